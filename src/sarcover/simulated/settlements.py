"""A simulated city for mapping informal settlements.

All of it is made up to look plausible. It is for trials and tests, and says nothing of accuracy on real ground.
"""

from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.vector_file import write_layer
from sarcover.radar.city import FINE_LOOKS
from sarcover.radar.fabric import Reflectivity
from sarcover.radar.simulation import Speckled, simulated_grid, simulated_layer
from sarcover.simulated import products
from sarcover.simulated.ground import PIXEL_M, Ground
from sarcover.simulated.sites import Signal, plan_neighbourhoods

_PLANETSCOPE, _LANDSAT = "planetscope/20200101_120000_00_0000_3B_", "landsat/LC08_L2SP_000000_20200101_20200101_02_T1_"


class Settlements(NamedTuple):
    """Where `simulate_settlements` put its files."""

    sar: Path
    planetscope: Path
    planetscope_mask: Path
    prisma: Path
    landsat: Path
    landsat_mask: Path
    landsat_metadata: Path
    inventory: Path
    unlisted: Path
    truth: Path
    context: Path


_NAMES = (
    "sar.tif",
    f"{_PLANETSCOPE}AnalyticMS_SR_8b.tif",
    f"{_PLANETSCOPE}udm2.tif",
    "prisma.he5",
    f"{_LANDSAT}ST_B10.TIF",
    f"{_LANDSAT}QA_PIXEL.TIF",
    f"{_LANDSAT}MTL.txt",
    "inventory.gpkg",
    "unlisted.gpkg",
    "truth.gpkg",
    "context.gpkg",
)


def simulate_settlements(
    folder: PathLike,
    seed: int = 0,
    size: int = 1024,
    looks: float | None = None,
    overwrite: bool = False,
    signal: Signal = "all",
    shift: bool = True,
) -> Settlements:
    """Write a simulated city of `size` pixels at 3 m: four sensors, an inventory of settlements and neighbourhoods.

    `signal` is where the evidence lies. With all, each sensor has part of it, and some settlements are unlisted.
    With joint, a settlement has a radar and an optical trait, and as many decoys have each trait alone. With spectral,
    only a narrow absorption in the cube shows it. `shift` misplaces the cube by 101 m.
    """
    grid = simulated_grid(size, PIXEL_M, seed, looks)
    if signal not in get_args(Signal):
        raise SettingError(f"Cannot simulate the signal {signal!r}. Use all, joint or spectral.")
    files = Settlements(*(check_output(Path(folder, name), overwrite) for name in _NAMES))
    ground = Ground(grid, signal, seed)
    power = Reflectivity(grid, ground.fabric(ground.radar_sites), {"HH": 0})
    Speckled(power, looks or FINE_LOOKS, (seed, 2), "X").write(files.sar, overwrite, {"calibration": "sigma0"})
    products.planetscope(ground, files.planetscope, files.planetscope_mask, overwrite)
    products.prisma(ground, files.prisma, shift, overwrite)
    products.landsat(ground, files.landsat, files.landsat_mask, files.landsat_metadata, overwrite)
    _write_polygons(ground, files, overwrite)
    return files


def _write_polygons(ground: Ground, files: Settlements, overwrite: bool) -> None:
    sites = sorted(ground.settlements, key=lambda site: site.role)
    truth = simulated_layer([site.shape for site in sites], name=_numbered("Settlement", len(sites)))
    listed = np.array([site.role == "listed" for site in sites])
    cells, high = plan_neighbourhoods(ground.extent_m, sites, ground.seed)
    context = simulated_layer(
        list(cells), name=_numbered("Neighbourhood", len(cells)), vulnerability=np.where(high, "high", "low")
    )
    layers = {
        files.inventory: truth[listed],
        files.unlisted: truth[~listed],
        files.truth: truth,
        files.context: context,
    }
    for path, layer in layers.items():
        write_layer(path, [layer], overwrite)


def _numbered(word: str, count: int) -> list[str]:
    return [f"{word} {number + 1}" for number in range(count)]
