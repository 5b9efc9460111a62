"""The geometry of small SVG charts and maps. The template `plots.html` draws them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarcover import engine
from sarcover.assess.report.rendering import PICTURE_PX
from sarcover.core.window import Window
from sarcover.rasters.raster import Averaged, Raster
from sarcover.rasters.views import png_address

WIDTH, HEIGHT = 300, 220
RAMP = "#f4f6f8", "#fbe3a1", "#f2a04b", "#c8452c", "#5c1030"
_MAP_PX = 2 * PICTURE_PX


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def over(cls, title: str, values: Any, whole: bool = False) -> "Axis":
        """Round ticks that span the values. With `whole`, none is a fraction."""
        low, high = float(np.min(values)), float(np.max(values))
        rough = max((high - low) / 5, 1 if whole else 0.01)
        step = next(own for own in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough)) if own >= rough * 0.999)
        first = np.floor(low / step + 1e-6)
        ticks = (np.arange(first, max(np.ceil(high / step - 1e-6), first + 1) + 1) * step).tolist()
        return cls(title, ticks[0], ticks[-1], {tick: f"{round(tick, 6) + 0:g}" for tick in ticks})

    @classmethod
    def of_names(cls, names: Iterable[str]) -> "Axis":
        ticks: dict[float, str] = dict(enumerate(names))
        return cls("", -0.5, len(ticks) - 0.5, ticks)

    def share(self, values: Any) -> Any:
        return (np.asarray(values, float) - self.low) / (self.high - self.low)


class Chart:
    """Marks in the axes' units, kept as SVG paths with their attributes."""

    def __init__(self, title: str, x: Axis, y: Axis) -> None:
        self.title, self.x, self.y = title, x, y
        self.marks: list[dict[str, Any]] = []
        self.key: dict[str, str] = {}

    def line(self, x: Any, y: Any, colour: str, width: float = 1.6, label: str = "", **style: Any) -> None:
        self._add("M" + " ".join(self._points(x, y)), stroke=colour, fill="none", **{"stroke-width": width} | style)
        if label:
            self.key[label] = colour

    def dots(self, x: Any, y: Any, colour: str) -> None:
        for point in self._points(x, y):
            self._add(f"M{point}h0", stroke=colour, opacity=0.55, **{"stroke-width": 4})

    def bar(self, left: float, right: float, low: float, high: float, colour: str, **style: Any) -> None:
        corners = self._points([left, left, right, right], [low, high, high, low])
        self._add(f"M{' '.join(corners)}Z", fill=colour, **style)

    def _add(self, path: str, **style: Any) -> None:
        self.marks.append({"d": path, **style})

    def _points(self, x: Any, y: Any) -> list[str]:
        across, up = np.broadcast_arrays(WIDTH * self.x.share(x), HEIGHT * (1 - self.y.share(y)))
        return [f"{a:.1f},{b:.1f}" for a, b in zip(across.tolist(), up.tolist(), strict=True)]


class Overlay(NamedTuple):
    """Polygons in pixel coordinates. `opacity` is that of their fill."""

    label: str
    shapes: np.ndarray
    colour: str
    opacity: float = 0


def draw_map(
    raster: Raster, title: str, overlays: list[Overlay], ends: tuple[float, float] | None = None, whole: bool = True
) -> dict[str, Any]:
    """One band under outlines. Unless `whole`, it is cut to them. Colours span `ends`, or else most of the values."""
    window = raster.grid.window
    if not whole:
        west, north, east, south = shapely.total_bounds(np.concatenate([own.shapes for own in overlays]))
        window = Window.around(np.array([north, south]), np.array([west, east]))
        window = window.grow(max(window.shape) // 40 + 2).clip(raster.grid.window)
    step = -(-max(window.shape) // _MAP_PX)
    small = Window.around(
        *(np.array(own) // step for own in ((window.row, window.bottom - 1), (window.col, window.right - 1)))
    )
    values = np.empty(small.shape, np.float32)
    with engine.running(block_px=max(1, engine.current().block_px // step)):
        for part, block in engine.blocks(
            Averaged(raster, step).read if step > 1 else raster.read, small, "Drawing the map"
        ):
            values[part.within(small)] = block[0]
    low, high = ends or np.nanpercentile(values, [1, 99]).tolist()
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP])
    # Few levels keep the page small.
    level = np.round(np.nan_to_num((values - low) / max(high - low, 1e-6)) * 48) / 48 * (len(RAMP) - 1)
    channels = [np.interp(level, range(len(RAMP)), channel) for channel in stops.T]
    rgba = np.dstack([*channels, 255 * ~np.isnan(values)]).astype(np.uint8)
    unit = max(small.shape) / _MAP_PX
    flip = raster.grid.transform.e > 0

    def on_page(xy: np.ndarray) -> np.ndarray:
        x, y = (xy / step - [small.col, small.row]).T
        return np.column_stack([x, small.height - y if flip else y]) / unit

    width_m = small.width * step * (raster.grid.pixel_size_m or 1)
    bar_m = Axis.over("", [0, width_m]).ticks
    return {
        "title": title,
        "picture": png_address(np.ascontiguousarray(rgba[::-1]) if flip else rgba),
        "size": (round(small.width / unit, 1), round(small.height / unit, 1)),
        "layers": [(own, _path(shapely.transform(own.shapes, on_page))) for own in overlays if len(own.shapes)],
        "ends": (low, high),
        "ramp": RAMP,
        "bar": (list(bar_m)[1], list(bar_m)[1] / width_m * small.width / unit),
        "on_page": on_page,
    }


def _path(shapes: np.ndarray) -> str:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shapely.simplify(shapes, 0.4))))
    return "".join(
        "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in shapely.get_coordinates(ring).tolist()) + "Z" for ring in rings
    )
