"""Range-Doppler geometry of a detected image: rows are zero-Doppler time, and columns ground range from near to far.

Pixel coordinates have a centre at 0.5, as everywhere. Heights are above the WGS 84 ellipsoid.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial

from sarcover.core.earth import earth_centred, geodetic, unit, upward
from sarcover.core.grid import Grid, Pair
from sarcover.radar.ground import Ground
from sarcover.radar.orbit import Orbit

LIGHT_M_S = 299_792_458.0
LAND_HEIGHTS_M = -600, 9100
TABLE_ENTRIES = 2048
# The range table reaches this far past the image, so that a stretch of terrain that crosses its edge is known.
TABLE_MARGIN_M = 500.0


@dataclass(frozen=True, eq=False)
class Geometry:
    """`slant_ranges` has a polynomial in metres of ground range, in ascending powers, for each of `range_rows`.

    With `bistatic`, a line's time is that of mid-swath, and an echo from farther off belongs to an earlier one.
    `own_heights` are the product's own, at rows and columns, as a table with its two axes.
    """

    grid: Grid
    orbit: Orbit
    side: int
    line_s: float
    azimuth_spacing_m: float
    range_spacing_m: float
    range_rows: np.ndarray
    slant_ranges: np.ndarray
    own_heights: tuple[np.ndarray, np.ndarray, np.ndarray]
    bistatic: bool = False

    def __post_init__(self) -> None:
        if not (self.line_s and min(self.azimuth_spacing_m, self.range_spacing_m, *self.grid.shape) > 0):
            raise ValueError("its size, pixel spacing or line interval is not positive")
        with np.errstate(all="ignore"):
            if not (np.diff(self._sampled[1]) > 0).all() or not np.isfinite(self.footprint).all():
                raise ValueError("its orbit and slant ranges do not meet the ground")

    @property
    def spacing_m(self) -> float:
        return max(self.azimuth_spacing_m, self.range_spacing_m)

    @property
    def mean_height_m(self) -> float:
        return float(self.own_heights[0].mean())

    def locate(self, ground: Ground, heights_m: np.ndarray) -> Pair:
        """Where the image shows the centres of a map window's pixels. NaN is off the swath, or of unknown height."""
        # Kernels are imported where they are used, so that telling what a file is needs no Numba.
        from sarcover.kernels.range_doppler import slant_positions

        lattice = ground.lattice
        lines, (rows, ranges) = (
            lattice.lines(np.array(self._on_ellipsoid(ground.lon, ground.lat))),
            np.empty((2, *heights_m.shape)),
        )
        heights_m = np.ascontiguousarray(heights_m, np.float32)
        slant_positions(heights_m, lines, lattice.window.row % lattice.step_px, lattice.step_px, rows, ranges)
        return rows, self.columns(rows, ranges)

    def misses(self, ground: Ground) -> bool:
        """Whether ground is surely off the image, at any height that land has. Over some kilometres, corners tell."""
        corners = np.ix_([0, -1], [0, -1])
        rows, row_rate, squares, rate = self._on_ellipsoid(ground.lon[corners], ground.lat[corners])
        heights_m = np.array(LAND_HEIGHTS_M)[:, None, None]
        rows, ranges_m = rows + heights_m * row_rate, np.sqrt(squares + heights_m * (rate + heights_m))
        near_m, far_m = self._sampled[1][:, 0].min(), self._sampled[1][:, -1].max()
        return bool(
            any(own.all() for own in (rows < -8, rows > self.grid.height + 8, ranges_m < near_m, ranges_m > far_m))
        )

    def columns(self, rows: np.ndarray, ranges_m: np.ndarray) -> np.ndarray:
        """The columns of slant ranges, which are overwritten."""
        from sarcover.kernels.range_doppler import look_up_columns

        look_up_columns(rows, ranges_m, *self._table)
        return ranges_m

    def slant_range_m(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """The polynomials are interpolated between their rows."""
        coefficients = [np.interp(rows, self.range_rows, series) for series in self.slant_ranges.T]
        return polynomial.polyval((cols - 0.5) * self.range_spacing_m, coefficients, tensor=False)

    def time_s(self, rows: np.ndarray, ranges_m: np.ndarray) -> np.ndarray:
        return (rows - 0.5) * self.line_s + self._delay_s(ranges_m)

    def ground(self, rows: np.ndarray, cols: np.ndarray, heights_m: np.ndarray | float) -> Pair:
        """The longitude and latitude of pixel coordinates, on ground of these heights."""
        ranges_m = self.slant_range_m(rows, cols)
        return geodetic(self.orbit.ground(self.time_s(rows, ranges_m), ranges_m, heights_m, self.side))[:2]

    def to_satellite(self, points: np.ndarray) -> np.ndarray:
        """Unit vectors from Earth-fixed points to where the satellite saw them from."""
        return unit(self.orbit.state(self.orbit.abreast(points))[0] - points)

    def own_height_m(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        from sarcover.kernels.bilinear import clamped

        table, *axes = self.own_heights
        down, across = (
            np.interp(np.nan_to_num(own), axis, np.arange(len(axis)) + 0.5)
            for own, axis in zip((rows, cols), axes, strict=True)
        )
        return clamped(table, np.atleast_2d(down), np.atleast_2d(across)).reshape(down.shape)

    @cached_property
    def footprint(self) -> Pair:
        """Longitudes and latitudes round the image, at its own heights."""
        rows, cols = self.grid.outline()
        return self.ground(rows, cols, self.own_height_m(rows, cols))

    @cached_property
    def incidence_deg(self) -> tuple[float, float]:
        """On the ellipsoid, at near and far range."""
        lon, lat = self.ground(np.full(2, self.grid.height / 2), np.array([0.5, self.grid.width - 0.5]), 0)
        near, far = np.degrees(np.arccos(np.vecdot(self.to_satellite(earth_centred(lon, lat)), upward(lon, lat))))
        return float(near), float(far)

    def _on_ellipsoid(self, lon: np.ndarray, lat: np.ndarray) -> list[np.ndarray]:
        """The image row and the squared slant range of places at height zero, and their growth with height."""
        points, up = earth_centred(lon, lat), upward(lon, lat)
        times_s = self.orbit.abreast(points)
        position, velocity = self.orbit.state(times_s)
        sight = points - position
        squares, rate = np.vecdot(sight, sight), 2 * np.vecdot(sight, up)
        squares[self.side * np.vecdot(sight, np.cross(velocity, position)) < 0] = np.nan
        ranges_m = np.sqrt(squares)
        time_rate = np.vecdot(up, velocity) / self.orbit.sweep(sight, velocity)
        time_rate -= self._delay_s(ranges_m + rate / (2 * ranges_m)) - self._delay_s(ranges_m)
        return [(times_s - self._delay_s(ranges_m)) / self.line_s + 0.5, time_rate / self.line_s, squares, rate]

    def _delay_s(self, ranges_m: np.ndarray) -> np.ndarray:
        return (ranges_m - self._sampled[1][:, [0, -1]].mean()) / LIGHT_M_S * self.bistatic

    @cached_property
    def _sampled(self) -> Pair:
        """Columns, and their slant ranges on evenly spaced rows from the first polynomial's to the last one's."""
        margin_px = TABLE_MARGIN_M / self.range_spacing_m
        cols = np.linspace(-margin_px, self.grid.width + margin_px, 2 * TABLE_ENTRIES)
        rows = np.linspace(self.range_rows[0], self.range_rows[-1], max(2, len(self.range_rows)))
        return cols, self.slant_range_m(rows[:, None], cols)

    @cached_property
    def _table(self) -> Pair:
        cols, ranges_m = self._sampled
        even_m, step_m = np.linspace(ranges_m[:, 0].min(), ranges_m[:, -1].max(), TABLE_ENTRIES, retstep=True)
        # Lines over higher ground begin and end at nearer ranges. Past its ends, each goes on in a straight line.
        table = np.array([np.interp(even_m, _continued(record), _continued(cols)) for record in ranges_m])
        per_row = (len(table) - 1) / (np.ptp(self.range_rows) or 1)
        return table, np.array([self.range_rows[0], per_row, even_m[0], 1 / step_m])


def _continued(values: np.ndarray) -> np.ndarray:
    return np.r_[values[0] - 1e6 * (values[1] - values[0]), values, values[-1] + 1e6 * (values[-1] - values[-2])]
