"""The simulated ground as PlanetScope, PRISMA and Landsat deliver it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from affine import Affine
from shapely.affinity import translate

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.atomic import write_text
from sarcover.io.cog import Layout, cog_writer
from sarcover.io.prisma_writer import write_prisma
from sarcover.io.stored import StoredBand
from sarcover.radar.simulation import draws
from sarcover.rasters.raster import Averaged, Raster
from sarcover.simulated.ground import (
    COARSER,
    FEATURE_DEPTHS,
    MARGIN_M,
    PIXEL_M,
    WARMER_K,
    Ground,
    Materials,
    Widened,
    covered,
    warmth_k,
)
from sarcover.simulated.sites import plan_clouds, shadow
from sarcover.simulated.spectra import MATERIALS, feature, spectra

TAGS = {"simulated": "true"}
PLANETSCOPE_NM = {
    "coastal_blue": 442,
    "blue": 490,
    "green_i": 531,
    "green": 565,
    "yellow": 610,
    "red": 665,
    "rededge": 705,
    "nir": 865,
}
_UDM2 = "clear", "snow", "shadow", "haze_light", "haze_heavy", "cloud", "confidence", "udm1"

# PRISMA's slots run from long to short, and some are empty.
VNIR_NM = np.r_[np.zeros(3), np.linspace(977, 407, 63)]
SWIR_NM = np.r_[np.linspace(2497, 943, 171), np.zeros(2)]
WATER_NM, DEAD_NM = ((1350, 1450), (1810, 1950)), (1190, 2400)
# Where the cube says that it is, east and north of where it is.
SHIFT_M = 81.0, -60.0

OUTSKIRTS_K, CORE_K, CLOUD_K = 311.0, 4.0, 283.0
KELVIN_SCALE, KELVIN_OFFSET = 0.00341802, 149.0
_QA_CLEAR, _QA_CLOUD, _QA_SHADOW = 21824, 22280, 23888
_MTL = """GROUP = LANDSAT_METADATA_FILE
  GROUP = PRODUCT_CONTENTS
    ORIGIN = "Simulated by sarcover"
    SIMULATED = "true"
    LANDSAT_PRODUCT_ID = "{product}"
    PROCESSING_LEVEL = "L2SP"
    COLLECTION_NUMBER = 02
    FILE_NAME_BAND_ST_B10 = "{image}"
    FILE_NAME_QUALITY_L1_PIXEL = "{mask}"
  END_GROUP = PRODUCT_CONTENTS
  GROUP = IMAGE_ATTRIBUTES
    SPACECRAFT_ID = "LANDSAT_8"
    SENSOR_ID = "OLI_TIRS"
    DATE_ACQUIRED = 2020-01-01
  END_GROUP = IMAGE_ATTRIBUTES
  GROUP = LEVEL2_SURFACE_TEMPERATURE_PARAMETERS
    TEMPERATURE_MULT_BAND_ST_B10 = {scale}
    TEMPERATURE_ADD_BAND_ST_B10 = {offset}
  END_GROUP = LEVEL2_SURFACE_TEMPERATURE_PARAMETERS
END_GROUP = LANDSAT_METADATA_FILE
END
"""


def planetscope(ground: Ground, image: Path, mask: Path, overwrite: bool) -> None:
    """Eight bands of reflectance times 10,000, and the UDM2 mask. Clouds hide a site only where the signal is all."""
    from scipy.ndimage import gaussian_filter

    kept_clear = [] if ground.signal == "all" else [site.shape for site in ground.sites]
    clouds = plan_clouds(ground.extent_m, kept_clear, ground.seed)
    cloudy, shaded = covered(clouds), covered([shadow(cloud) for cloud in clouds])
    materials, colours = Materials(ground), spectra(np.array(list(PLANETSCOPE_NM.values())))

    def reflectance(window: Window) -> np.ndarray:
        grown = window.grow(8)
        inner, cloud, shade = window.within(grown), cloudy(grown), shaded(grown)
        values = gaussian_filter(_mixed(colours, materials(grown)), 0.55, axes=(1, 2))
        # Both thin out towards their edges, and end within their masks.
        opacity, darkness = (
            flag * (2 * gaussian_filter(flag.astype(np.float32), 2) - 0.6).clip(0.3, 1) for flag in (cloud, shade)
        )
        values = (values * (1 - 0.65 * darkness) * (1 - opacity) + 0.65 * opacity)[:, *inner]
        return _counts(1e4 * (values + 0.003 * draws((ground.seed, 15), len(values), window, "standard_normal")))

    def flags(window: Window) -> np.ndarray:
        cloud = cloudy(window)
        shade, none = shaded(window) & ~cloud, np.zeros_like(cloud)
        return np.array([~(cloud | shade), none, shade, none, none, cloud, none + 95, 2 * cloud], np.uint8)

    _write(image, reflectance, ground.grid, np.uint16, list(PLANETSCOPE_NM), 0, overwrite)
    _write(mask, flags, ground.grid, np.uint8, _UDM2, None, overwrite)


def prisma(ground: Ground, path: Path, shift: bool, overwrite: bool) -> None:
    """The materials mixed by area at 30 m, with noise, junk where the air absorbs, and dead bands."""
    slots_nm = np.r_[VNIR_NM, SWIR_NM]
    weights = _coarse(ground, Materials(ground), MATERIALS)
    settled = _coarse(ground, covered([site.shape for site in ground.settlements]))
    colours, absorbed = spectra(slots_nm), FEATURE_DEPTHS[ground.signal] * feature(slots_nm)[:, None, None]
    wet = np.any([(low < slots_nm) & (slots_nm < high) for low, high in WATER_NM], axis=0)
    empty = slots_nm == 0
    empty[[np.abs(slots_nm - dead).argmin() for dead in DEAD_NM]] = True

    def reflectance(window: Window) -> np.ndarray:
        noise = draws((ground.seed, 16), len(slots_nm), window, "standard_normal")
        values = _mixed(colours, weights.read(window)) * (1 - absorbed * settled.read(window)) + 0.003 * noise
        values[wet] = 0.3 * np.abs(noise[wet])
        counts = _counts(65535 * values)
        counts[empty] = 0
        return counts

    grid = weights.grid
    if shift:
        grid = replace(grid, transform=Affine.translation(*SHIFT_M) @ grid.transform)
    with engine.running(block_px=128):
        write_prisma(path, grid, VNIR_NM, SWIR_NM, engine.blocks(reflectance, grid.window, "Writing"), TAGS, overwrite)


def landsat(ground: Ground, image: Path, mask: Path, metadata: Path, overwrite: bool) -> None:
    """Surface temperature at 30 m, its quality mask and its MTL file.

    A pixel whose centre is in a site that the optical image shows is WARMER_K warmer than it would be. A cloud hides
    the first listed settlement.
    """
    from scipy.ndimage import gaussian_filter

    uses = _coarse(ground, warmth_k(ground))
    warm = covered([translate(site.shape, MARGIN_M, MARGIN_M) for site in ground.optical_sites], PIXEL_M * COARSER)
    hidden = [site.shape.buffer(35) for site in ground.settlements if site.role == "listed"][:1]
    cloudy, shaded = _coarse(ground, covered(hidden)), _coarse(ground, covered([shadow(cloud) for cloud in hidden]))

    def temperature(window: Window) -> np.ndarray:
        grown = window.grow(5).clip(uses.grid.window)
        south, east = (
            ((index + 0.5) * COARSER * PIXEL_M - MARGIN_M) / ground.extent_m - 0.5 for index in np.ogrid[window.slices]
        )
        # The thermal sensor's own pixel is 100 m.
        kelvin = gaussian_filter(uses.read(grown)[0], 1.2)[None, *window.within(grown)] + WARMER_K * warm(window)
        kelvin += OUTSKIRTS_K + CORE_K * np.exp(-(south**2 + east**2) / 0.2) - 3 * shaded.read(window)
        kelvin += cloudy.read(window) * (CLOUD_K - kelvin) + 0.15 * draws(
            (ground.seed, 17), 1, window, "standard_normal"
        )
        return _counts((kelvin - KELVIN_OFFSET) / KELVIN_SCALE)

    def flags(window: Window) -> np.ndarray:
        found = [cloudy.read(window) > 0, shaded.read(window) > 0]
        return np.select(found, [_QA_CLOUD, _QA_SHADOW], _QA_CLEAR).astype(np.uint16)

    _write(image, temperature, uses.grid, np.uint16, ["ST_B10"], 0, overwrite)
    _write(mask, flags, uses.grid, np.uint16, ["QA_PIXEL"], 1, overwrite)
    product = metadata.name.removesuffix("_MTL.txt")
    text = _MTL.format(product=product, image=image.name, mask=mask.name, scale=KELVIN_SCALE, offset=KELVIN_OFFSET)
    write_text(metadata, text, overwrite)


def _coarse(ground: Ground, make: Callable[[Window], np.ndarray], names: Sequence[str] = ("share",)) -> Raster:
    return Averaged(Widened(ground, make, names), COARSER)


def _mixed(colours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # einsum adds in one order for any window, where BLAS would not.
    return np.einsum("bm,mrc->brc", colours, weights)


def _counts(values: np.ndarray) -> np.ndarray:
    """Whole numbers from 1, since 0 is fill."""
    return values.round().clip(1, 65535).astype(np.uint16)


def _write(
    path: Path,
    read: Callable[[Window], np.ndarray],
    grid: Grid,
    dtype: type,
    names: Sequence[str],
    nodata: int | None,
    overwrite: bool,
) -> None:
    layout = Layout(grid, np.dtype(dtype), [StoredBand(name, nodata) for name in names], TAGS, shades=nodata == 0)
    with cog_writer(path, layout, overwrite) as write:
        # Readers pass over sarcover's own outputs in a product's folder. Band -1 is the file, and GDAL drops "".
        write.tag(-1, sarcover_version="")
        for window, block in engine.blocks(read, grid.window, "Writing"):
            write(window, block)
