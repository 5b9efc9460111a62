"""The faint noise along the edges of Sentinel-1 images from before 2018.

Only the unbroken run from an edge is taken, and only while it is fainter than thermal noise, which even the calmest
water returns. So dark ground near an edge stays valid.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sarcover.core.window import Window
from sarcover.sensors.products.product import Channel

MARGIN_PX = 1000
# Border noise stays below this many counts, this share of the thermal noise, and this share of the ground inside.
LOUDEST_COUNTS, NOISE_SHARE, GROUND_SHARE = 30, 0.75, 0.5
RUN_PX, GROUND_PX = 8, 64


class BorderNoise:
    def __init__(self, channel: Channel) -> None:
        self.channel, self.shape = channel, channel.counts.grid.shape

    def mask(self, window: Window) -> np.ndarray:
        result = np.zeros(window.shape, bool)
        for axis, side in enumerate(self.shape):
            depth = min(MARGIN_PX, side // 2)
            for start, inwards in (0, 1), (side - depth, -1):
                strip = window._replace(col=start, width=depth) if axis else window._replace(row=start, height=depth)
                if depth >= RUN_PX and min((shared := strip.clip(window)).shape):
                    result[shared.within(window)] |= self._runs(strip, axis, inwards)[shared.within(strip)]
        return result

    def _runs(self, strip: Window, axis: int, inwards: int) -> np.ndarray:
        def from_edge(values: np.ndarray) -> np.ndarray:
            return np.moveaxis(values, axis, -1)[:, ::inwards]

        power = from_edge(np.nan_to_num(np.square(self.channel.counts.read(strip)[0])))
        limit = np.minimum(LOUDEST_COUNTS**2, GROUND_SHARE * power[:, -GROUND_PX:].mean(axis=1, keepdims=True))
        if self.channel.noise:
            # The table is zero over the border itself.
            noise = from_edge(self.channel.noise(strip))[:, -1:]
            limit = np.where(noise > 0, np.minimum(limit, NOISE_SHARE * noise), limit)
        ahead = sum(np.moveaxis(sliding_window_view(power, RUN_PX, axis=1), -1, 0)) / RUN_PX
        ground = (power[:, : 1 - RUN_PX] >= limit) & (ahead >= limit)
        border = np.arange(power.shape[1]) < ground.argmax(axis=1)[:, None]
        return np.moveaxis(border[:, ::inwards], -1, axis)
