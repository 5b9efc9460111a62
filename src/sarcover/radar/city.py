"""A simulated town, as a fine X-band and a coarse C-band radar would see it.

The backscatter is made up to look plausible. It is for trials and tests, and says nothing of accuracy on
real ground.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sarcover.io.atomic import PathLike, check_output
from sarcover.io.vector_file import write_layer
from sarcover.radar.fabric import SURFACES, Fabric, Reflectivity
from sarcover.radar.simulation import Speckled, simulated_grid, simulated_layer
from sarcover.radar.town import USES, Parcel, plan_town
from sarcover.rasters.raster import Averaged

PIXEL_M, COARSER = 2.5, 4
FINE_LOOKS, COARSE_LOOKS = 3.0, 4.4
OPEN_GROUND, BUILT_SHARE = (14100, 21000, 31000), 0.25


class City(NamedTuple):
    """Where `simulate_city` put its files."""

    fine: Path
    coarse: Path
    labels: Path


def simulate_city(
    folder: PathLike, seed: int = 0, size: int = 1024, looks: float | None = None, overwrite: bool = False
) -> City:
    """Write a simulated town: X-band VV of `size` pixels at 2.5 m, C-band VV and VH at 10 m, and its parcels."""
    grid = simulated_grid(size, PIXEL_M, seed, looks)
    city = City(*(check_output(Path(folder, name), overwrite) for name in ("fine.tif", "coarse.tif", "labels.gpkg")))
    parcels = plan_town(size * PIXEL_M, seed)
    fabric = _fabric(parcels, seed)
    fine = Reflectivity(grid, fabric, {"VV": 0})
    coarse = Averaged(Reflectivity(grid, fabric, {"VV": 1, "VH": 2}), COARSER)
    Speckled(fine, looks or FINE_LOOKS, (seed, 2), "X").write(city.fine, overwrite)
    Speckled(coarse, looks or COARSE_LOOKS, (seed, 3), "C").write(city.coarse, overwrite)
    write_layer(city.labels, [_label_table(parcels)], overwrite)
    return city


def simulate_later(path: PathLike, seed: int = 0, size: int = 1024, overwrite: bool = False) -> None:
    """Write the same town's X-band scene at a later date, when some of its open ground has been built on."""
    grid, parcels = simulated_grid(size, PIXEL_M, seed, None), plan_town(size * PIXEL_M, seed)
    for index, draw in enumerate(np.random.default_rng([seed, 5]).random(len(parcels))):
        if parcels[index].code in OPEN_GROUND and draw < BUILT_SHARE:
            parcels[index] = parcels[index]._replace(code=11210 if draw < BUILT_SHARE / 2 else 12100)
    means = Reflectivity(grid, _fabric(parcels, seed), {"VV": 0})
    Speckled(means, FINE_LOOKS, (seed, 6), "X").write(path, overwrite)


def _fabric(parcels: list[Parcel], seed: int) -> Fabric:
    return Fabric(parcels, [SURFACES[parcel.code] for parcel in parcels], PIXEL_M, seed)


def _label_table(parcels: list[Parcel]) -> Any:
    codes = [parcel.code for parcel in parcels]
    return simulated_layer(
        [parcel.shape for parcel in parcels],
        code_2018=[str(code) for code in codes],
        class_2018=[USES[code] for code in codes],
    )
