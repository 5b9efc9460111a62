"""A satellite's path, and the zero-Doppler condition."""

import numpy as np
from numpy.polynomial import polynomial

from sarcover.core.earth import earth_centred, geodetic, unit, upward

DEGREE = 7
LEAST_STATES = 4
# The fit is trusted this far past its first and last state.
REACH_S = 3.0


class Orbit:
    """Earth-fixed states, fitted by polynomials in seconds from the image's first line.

    Velocities get a fit of their own, since the processor used them and they are not quite the positions' derivative.
    """

    def __init__(self, times_s: np.ndarray, positions: np.ndarray, velocities: np.ndarray, duration_s: float) -> None:
        times_s, distinct = np.unique(times_s, return_index=True)
        near = np.abs(times_s - duration_s / 2) < duration_s / 2 + 120
        times_s, states = times_s[near], np.hstack([positions, velocities])[distinct[near]]
        if len(times_s) < LEAST_STATES or times_s[0] > REACH_S or times_s[-1] < duration_s - REACH_S:
            raise ValueError("its orbit does not cover the time of the image")
        self._span = times_s[0] - REACH_S, times_s[-1] + REACH_S
        self._middle, self._half = duration_s / 2, np.ptp(times_s) / 2
        self._fit = polynomial.polyfit((times_s - self._middle) / self._half, states, min(DEGREE, len(times_s) - 1))
        self._turning = polynomial.polyval(0, polynomial.polyder(self._fit[:, 3:])) / self._half

    def state(self, times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions and velocities."""
        states = np.moveaxis(polynomial.polyval((times_s - self._middle) / self._half, self._fit), 0, -1)
        return states[..., :3], states[..., 3:]

    def abreast(self, points: np.ndarray) -> np.ndarray:
        """The times at which the line of sight to points is at right angles to the velocity, by Newton's method."""
        times_s = np.full(points.shape[:-1], self._middle)
        for _ in range(4):
            position, velocity = self.state(times_s)
            sight = points - position
            times_s = np.clip(times_s + np.vecdot(sight, velocity) / self.sweep(sight, velocity), *self._span)
        return times_s

    def sweep(self, sight: np.ndarray, velocity: np.ndarray) -> np.ndarray:
        """How fast the product of line of sight and velocity falls."""
        return np.vecdot(velocity, velocity) - np.vecdot(sight, self._turning)

    def frame(self, times_s: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Positions, and the unit vectors across and down of the zero-Doppler plane. `side` is 1 for right, or -1."""
        position, velocity = self.state(times_s)
        right = unit(np.cross(velocity, position))
        return position, side * right, unit(np.cross(velocity, right))

    def ground(self, times_s: np.ndarray, ranges_m: np.ndarray, heights_m: np.ndarray | float, side: int) -> np.ndarray:
        """The points at these heights that are seen at these times and slant ranges."""
        position, across, down = self.frame(times_s, side)
        radius2 = np.vecdot(position, position)
        below_m = np.linalg.norm(earth_centred(*geodetic(position)[:2]), axis=-1) + heights_m
        look = np.arccos(np.clip((radius2 + ranges_m**2 - below_m**2) / (2 * np.sqrt(radius2) * ranges_m), 0, 0.999))
        for _ in range(5):
            sine, cosine = np.sin(look)[..., None], np.cos(look)[..., None]
            points = position + ranges_m[..., None] * (sine * across + cosine * down)
            lon, lat, found_m = geodetic(points)
            look = look + (heights_m - found_m) / (
                ranges_m * np.vecdot(upward(lon, lat), cosine * across - sine * down)
            )
        return points
