"""Any optical source as an Optical: the one place where its bands, scale and missing data are settled."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from sarcover import engine
from sarcover.core.errors import InputError, SettingError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.settings import Settings, any_case
from sarcover.core.window import Window
from sarcover.rasters.optical import Optical
from sarcover.sensors.metadata import match_bands
from sarcover.sensors.optical import finding, screening
from sarcover.sensors.optical.bands import named
from sarcover.sensors.optical.delivery import Delivery, Plane, finest_grid
from sarcover.sensors.optical.masks import open_mask, sampled
from sarcover.sensors.optical.spectra import Spectra

KINDS = "optical", "hyperspectral"
# An image with more bands than this is hyperspectral.
MOST_MULTISPECTRAL = 30
MAX_BANDS = 1024


class _Options(Settings):
    bands: tuple[str | int, ...] | None
    nodata: Literal["none"] | Annotated[float, Field(allow_inf_nan=True)] | None


def is_optical(source: Any) -> bool:
    """Whether its metadata, its band names or its product's name say so. No pixels are surveyed."""
    if isinstance(source, Optical):
        return True
    with suppress(InputError, OSError):
        return finding.recognises(source)
    return False


def read_optical(
    source: Any,
    *,
    kind: str | None = None,
    mask: Any = None,
    bands: str | Sequence[str] | None = None,
    nodata: float | str | None = None,
    grid: Grid | None = None,
) -> Optical:
    """Open a multispectral, hyperspectral or thermal image: a file, a product, a list of band files or an array.

    `kind` is optical or hyperspectral, and otherwise follows from the number of bands. `mask` is a cloud mask, in place
    of the product's own. `bands` chooses, orders or names the bands. `nodata` is a value, or "none". `grid` places a
    NumPy array. Pixels are read when they are needed.
    """
    if kind not in (None, *KINDS):
        raise SettingError(f"The kind {kind!r} is not that of an optical image. Give {' or '.join(KINDS)}.")
    if isinstance(source, Optical):
        if kind not in (None, source.kind) or any(given is not None for given in (mask, bands, nodata, grid)):
            raise SettingError(f"{source.name} is open already, so it takes no options. Give them with its file.")
        return source
    given = _Options(bands=bands.split(",") if isinstance(bands, str) else bands, nodata=any_case(nodata))
    found = finding.find(source, grid)
    planes = _chosen(found, tuple(str(band).strip() for band in given.bands)) if given.bands else found.planes
    place = finest_grid(planes)
    if grid is not None and grid != place:
        raise SettingError(f"{found.name} is a file, with a grid of its own. Give `grid` only with an array.")
    if len(planes) > MAX_BANDS:
        raise InputError(f"{found.name} has {len(planes):,} bands, and the limit is {MAX_BANDS:,}. Export fewer.")
    if nodata is not None:
        planes = [replace(plane, nodata=None if given.nodata == "none" else given.nodata) for plane in planes]
    stated = kind or (None if given.bands else found.kind)
    cube = stated == "hyperspectral" if stated else len(planes) > MOST_MULTISPECTRAL
    settled: Literal["optical", "hyperspectral"] = "hyperspectral" if cube else "optical"
    zero_fill = nodata is None and (len(planes) > 1 or planes[0].wavelength_nm is not None or _is_kelvin(planes[0]))
    planes = _settle(found, planes, place, settled, zero_fill)
    clouds = found.mask if mask is None else open_mask(mask)
    if clouds is None and found.lacks:
        note(found.lacks)
    ready = replace(found, planes=planes, mask=clouds and clouds.over(place, found.name), kind=settled)
    return Optical(Spectra(ready, place, zero_fill), found.name, settled)


def _is_kelvin(plane: Plane) -> bool:
    """Whether it is a temperature, in which 0 can only be fill, and not a difference between two."""
    if plane.quantity != "temperature" or plane.offset:
        return False
    numbers = sampled(plane.stored, plane.index)
    return bool(numbers.any() and np.median(numbers[numbers != 0]) * plane.scale > 100)


def _chosen(found: Delivery, wanted: tuple[str, ...]) -> list[Plane]:
    names = [plane.name for plane in found.planes]
    order, renamed = match_bands(found.name, names, list(range(len(names))), wanted)
    if renamed:
        return named([replace(plane, name=name) for plane, name in zip(found.planes, renamed, strict=True)], found.name)
    return [found.planes[index] for index in order]


def _settle(found: Delivery, planes: list[Plane], grid: Grid, kind: str, zero_fill: bool) -> list[Plane]:
    """The bands that are of use, each with its quantity. What sarcover wrote has been through this already."""
    cube = kind == "hyperspectral"
    if all(plane.quantity and not plane.fault for plane in planes) and (found.kind == kind or not cube):
        return planes
    if cube:
        planes = [screening.absorbed(plane) for plane in planes]
        if all(plane.wavelength_nm for plane in planes):
            planes.sort(key=lambda plane: plane.wavelength_nm or 0)
    known, left = [plane for plane in planes if plane.fault], [plane for plane in planes if not plane.fault]
    if not left:
        return screening.sound(known, found.name)
    numbers = screening.sample(left, grid, zero_fill)
    left = screening.screened(left, numbers, cube)
    planes = screening.sound(known + left, found.name)
    if all(plane.quantity for plane in planes):
        return planes
    return screening.as_reflectance(planes, numbers[[not plane.fault for plane in left]], found.name)


def describe(optical: Optical) -> dict[str, Any]:
    """What `sarcover info` shows of it."""

    def count(window: Window) -> np.ndarray:
        return np.array([optical.valid.read(window).sum(), optical.clouded(window).sum()])

    counts = [own for _, own in engine.blocks(count, optical.grid.window, "Counting pixels")]
    valid, clouded = np.sum(counts, axis=0).tolist()
    return {
        "kind": optical.kind,
        **optical.grid.describe(),
        "quantity": optical.bands[0].quantity,
        "bands": [
            {"name": band.name} | ({"wavelength_nm": band.wavelength_nm} if band.wavelength_nm else {})
            for band in optical.bands
        ],
        "valid_pixels": valid,
        "clouded_pixels": clouded,
        **{
            key: optical.raster.tags[key]
            for key in ("mission", "start_time", "simulated")
            if key in optical.raster.tags
        },
    }
