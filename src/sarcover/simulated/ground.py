"""The city's ground as each sensor meets it: structure for the radar, materials for light, and heat."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.radar.fabric import SURFACES, Fabric, Plots, Surface
from sarcover.radar.town import Parcel, plan_town
from sarcover.rasters.burning import Shapes
from sarcover.rasters.raster import Band, Raster
from sarcover.simulated.sites import Role, Signal, plan_sites
from sarcover.simulated.spectra import MATERIALS

PIXEL_M, COARSER = 3.0, 10
# The coarse sensors see this far past the fine ones on every side.
MARGIN_PX = 50
MARGIN_M = MARGIN_PX * PIXEL_M
WARMER_K = 2.0
# The share of light that settlements absorb in the narrow feature.
FEATURE_DEPTHS = {"all": 0.06, "joint": 0.0, "spectral": 0.7}
LOOK_ALIKE_SHARE = 0.09

# Codes beside the Urban Atlas ones of the town.
SHACKS, TERRACES, BARE_LOT, WORKSHOPS, RADAR_TRAIT, OPTICAL_TRAIT = range(1, 7)
_MOTORWAY, _WATER, _HOUSING = 12210, 50000, (11210, 11220, 11230)
_SURFACES = SURFACES | {
    SHACKS: Surface((-11, -10, -17), 8.5, 0.85, 0.8, 3, 0.08, 0.01),
    TERRACES: Surface((-12, -10, -17), 10, 0.92, 0.8, 4, 0.05, 0.006),
    BARE_LOT: Surface((-12, -13, -21), 9, 0.06, 0.7, 3, 0.04, 0.002),
    WORKSHOPS: Surface((-14, -12, -19), 14, 0.85, 0.8, 4, 0.02, 0.012),
    RADAR_TRAIT: Surface((7, 4, -4), scatterers=0.02),
    OPTICAL_TRAIT: Surface((-11, -10, -17), 8.5, 1, 0.95),
}


class _Look(NamedTuple):
    """Two materials that the open ground mixes, those that a roof is drawn from, and the use's own warmth."""

    ground: str
    roofs: str = "concrete"
    warmth_k: float = 0


_LOOKS = {
    11100: _Look("asphalt concrete", "concrete concrete tile asphalt concrete tile", 0.5),
    11210: _Look("grass concrete", "tile tile concrete tile metal concrete", 0.2),
    11220: _Look("grass soil", "tile tile concrete"),
    11230: _Look("grass grass", "tile tile concrete", -0.4),
    12100: _Look("asphalt concrete", "metal metal concrete", 0.9),
    12210: _Look("asphalt asphalt", warmth_k=0.9),
    12220: _Look("asphalt asphalt", warmth_k=0.4),
    14100: _Look("grass leaves", warmth_k=-2),
    21000: _Look("grass soil"),
    31000: _Look("leaves grass", warmth_k=-2.5),
    50000: _Look("water water", warmth_k=-4),
    SHACKS: _Look("soil soil", "metal rust metal rust concrete tile"),
    TERRACES: _Look("soil concrete", "tile concrete metal concrete rust tile", 0.3),
    BARE_LOT: _Look("soil soil", "metal rust", 0.5),
    WORKSHOPS: _Look("soil asphalt", "metal rust metal", 0.6),
    OPTICAL_TRAIT: _Look("paint paint", "paint"),
}
_ROOF_CHOICES = 6


class Ground:
    """A town with its sites. Each sensor is given only the sites that it can see, so it is blind to the others."""

    def __init__(self, grid: Grid, signal: Signal, seed: int) -> None:
        self.grid, self.signal, self.seed, self.extent_m = grid, signal, seed, grid.width * PIXEL_M
        side_px = -(-grid.width // COARSER) * COARSER + 2 * MARGIN_PX
        self.wide = Window(-MARGIN_PX, -MARGIN_PX, side_px, side_px)
        self.town = [
            parcel._replace(shape=shapely.transform(parcel.shape, lambda xy: xy - MARGIN_M))
            for parcel in plan_town(side_px * PIXEL_M, seed)
        ]
        if signal == "all":
            self.town = _with_look_alikes(self.town, seed)
        avoided = shapely.union_all([parcel.shape for parcel in self.town if parcel.code in (_MOTORWAY, _WATER)])
        self.sites = plan_sites(self.extent_m, avoided, signal, seed)
        self.settlements = [site for site in self.sites if site.role in ("listed", "unlisted")]
        self.radar_sites = self._seen(RADAR_TRAIT, "optical decoy")
        self.optical_sites = self._seen(OPTICAL_TRAIT, "radar decoy")

    def _seen(self, trait: int, unseen: Role) -> list[Parcel]:
        code = trait if self.signal == "joint" else SHACKS
        sites = [] if self.signal == "spectral" else self.sites
        return [Parcel(site.shape, code, site.angle) for site in sites if site.role != unseen]

    def fabric(self, sites: list[Parcel]) -> Fabric:
        parcels = self.town + sites
        return Fabric(parcels, [_SURFACES[parcel.code] for parcel in parcels], PIXEL_M, self.seed)


def _with_look_alikes(town: list[Parcel], seed: int) -> list[Parcel]:
    """The town with some blocks of housing turned into what a settlement may be mistaken for."""
    draws = np.random.default_rng([seed, 13]).random(len(town)) / LOOK_ALIKE_SHARE
    return [
        parcel._replace(code=(TERRACES, BARE_LOT, WORKSHOPS)[int(3 * draw)])
        if parcel.code in _HOUSING and draw < 1
        else parcel
        for parcel, draw in zip(town, draws, strict=True)
    ]


def covered(shapes_m: Sequence[Any], pixel_m: float = PIXEL_M) -> Callable[[Window], np.ndarray]:
    """A function that tells which pixels of a window these shapes hold."""
    shapes = Shapes(shapely.transform(np.array(shapes_m, object), lambda xy: xy / pixel_m))
    return lambda window: shapes.last(window) >= 0


class Materials:
    """How much of each material a fine pixel shows, times its brightness, under a sun in the north-east."""

    def __init__(self, ground: Ground) -> None:
        self.fabric = ground.fabric(ground.optical_sites)
        looks = [_LOOKS[parcel.code] for parcel in ground.town + ground.optical_sites]
        self.grounds = np.array([_numbers(look.ground) for look in looks]).T
        self.roofs = np.array([np.resize(_numbers(look.roofs), _ROOF_CHOICES) for look in looks])
        self.blends = np.random.default_rng([ground.seed, 14]).random(len(looks), np.float32)

    def __call__(self, window: Window) -> np.ndarray:
        plots = Plots(self.fabric, window)
        (roof, tone), tree = plots.building(), plots.tree()
        patchy = plots.chance(4, plots.south // 11, (plots.east + plots.south // 11 * 4) // 11)
        # Built ground changes from yard to yard, and a field is much the same all over.
        blend = np.where(plots.built > 0, 0.5 * patchy + 0.3 * self.blends[plots.parcel], self.blends[plots.parcel])
        blend = np.where(roof | tree, 0, blend)
        first, second = self.grounds[:, plots.parcel]
        first = np.where(tree, MATERIALS.index("leaves"), first)
        first = np.where(roof, self.roofs[plots.parcel, (tone * 59 % _ROOF_CHOICES).astype(int)], first)
        shaded = plots.building(-0.3 * plots.height_m, -0.3 * plots.height_m)[0]
        light = np.where(tree, 0.7 + 0.4 * plots.chance(2, plots.south // 5, plots.east // 5), 0.96 + 0.08 * patchy)
        light = np.where(roof, 0.75 + 0.5 * tone, np.where(shaded, 0.4 * light, light))
        weights, (rows, cols) = np.zeros((len(MATERIALS), *window.shape), np.float32), np.indices(window.shape)
        weights[first, rows, cols] = light * (1 - blend)
        weights[second, rows, cols] += light * blend
        return weights


def _numbers(materials: str) -> list[int]:
    return [MATERIALS.index(name) for name in materials.split()]


class Widened(Raster):
    """Planes that `make` gives for any window of the fine grid, over the city and its margin."""

    def __init__(self, ground: Ground, make: Callable[[Window], np.ndarray], names: Sequence[str]) -> None:
        self.grid, self.make = ground.grid.cropped(ground.wide), make
        self.bands = tuple(Band(name, "share") for name in names)

    def read(self, window: Window) -> np.ndarray:
        planes = self.make(window._replace(row=window.row - MARGIN_PX, col=window.col - MARGIN_PX))
        return planes.reshape(-1, *window.shape).astype(np.float32)


def warmth_k(ground: Ground) -> Callable[[Window], np.ndarray]:
    """A function that gives the warmth of the town's own land use, whatever sites lie on it."""
    shapes, warmth = ground.fabric([]).shapes, np.array([_LOOKS[parcel.code].warmth_k for parcel in ground.town])
    return lambda window: warmth[shapes.last(window)]
