"""A made-up radar pass, with a plain solution of its geometry that shares no code with the product's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyproj import Geod, Transformer
from scipy.optimize import brentq, fsolve

TO_EARTH = Transformer.from_crs("EPSG:4979", "EPSG:4978", always_xy=True)
START = np.datetime64("2021-06-01T05:00:00", "us")
EARTH_SPIN, GRAVITY = 7.292115e-5, 3.986004e14


def point(lon, lat, height):
    return np.array(TO_EARTH.transform(lon, lat, height))


@dataclass
class Flight:
    """A circular orbit over the turning Earth. The image's middle is at (`lon`, `lat`) on the ellipsoid.

    Lines and pixels count from the centre of the first, as vendors' do.
    """

    lon: float = 12.5
    lat: float = 42.0
    shape: tuple = (400, 600)
    spacing: float = 10.0
    heading: float = 192.0
    side: str = "right"
    across_km: float = 480.0
    bistatic: bool = True

    def state(self, time):
        radius, start, along = self._circle
        rate, since = np.sqrt(GRAVITY / radius**3), time - self.duration / 2
        turn = EARTH_SPIN * since
        spin = np.array([[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0], [0, 0, 1]])
        position = spin @ (radius * (start * np.cos(rate * since) + along * np.sin(rate * since)))
        velocity = spin @ (radius * rate * (along * np.cos(rate * since) - start * np.sin(rate * since)))
        return position, velocity - np.cross([0, 0, EARTH_SPIN], position)

    def seen(self, lon, lat, height):
        """Zero-Doppler time and slant range."""
        target = point(lon, lat, height)
        time = brentq(lambda t: (target - self.state(t)[0]) @ self.state(t)[1], -100, 100 + self.duration)
        return time, np.linalg.norm(target - self.state(time)[0])

    def locate(self, lon, lat, height):
        """Line and pixel."""
        time, slant = self.seen(lon, lat, height)
        a, b, c = self.slant_polynomial
        middle = (a + np.polyval([c, b, a], self.shape[1] * self.spacing)) / 2
        time -= self.bistatic * (slant - middle) / 299_792_458
        return (time - self.first_s) / self.line_s, (np.sqrt(b * b - 4 * c * (a - slant)) - b) / (2 * c) / self.spacing

    def ground(self, line, pixel, height=0.0):
        """Longitude and latitude."""
        offset = fsolve(
            lambda step: np.subtract(
                self.locate(self.lon + step[0] - 1, self.lat + step[1] - 1, height), (line, pixel)
            ),
            [1, 1],
            xtol=1e-9,
        )
        return (self.lon + offset[0] - 1 + 180) % 360 - 180, self.lat + offset[1] - 1

    def incidence(self, lon, lat):
        here = point(lon, lat, 0)
        sight = self.state(self.seen(lon, lat, 0)[0])[0] - here
        return np.degrees(np.arccos(sight @ (point(lon, lat, 1) - here) / np.linalg.norm(sight)))

    def stamp(self, time):
        return str(START + np.timedelta64(round(time * 1e6), "us"))

    @property
    def line_s(self):
        return self.spacing / 6800

    @property
    def duration(self):
        return self.shape[0] * self.line_s

    @cached_property
    def first_s(self):
        return round(self.seen(self.lon, self.lat, 0)[0] - self.duration / 2, 6)

    @cached_property
    def slant_polynomial(self):
        """In metres of ground range, in ascending powers."""
        slant, angle = self.seen(self.lon, self.lat, 0)[1], np.radians(self.incidence(self.lon, self.lat))
        around_middle = np.polynomial.Polynomial([slant, np.sin(angle), 0.55 * np.cos(angle) ** 2 / slant])
        return around_middle(np.polynomial.Polynomial([-self.shape[1] * self.spacing / 2, 1])).coef

    def states(self):
        """Time, position and velocity, every ten seconds."""
        times = round(self.first_s) + np.arange(-60, 70 + self.duration, 10)
        return [(self.stamp(time), *self.state(time)) for time in times]

    @cached_property
    def _circle(self):
        geod, turn = Geod(ellps="WGS84"), 90 if self.side == "right" else -90
        lon, lat, back = geod.fwd(self.lon, self.lat, self.heading - turn, self.across_km * 1000)
        above, ahead = point(lon, lat, 700e3), point(*geod.fwd(lon, lat, back - turn, 1000)[:2], 700e3)
        start = above / np.linalg.norm(above)
        along = ahead - above - start * ((ahead - above) @ start)
        return np.linalg.norm(above), start, along / np.linalg.norm(along)
