"""Any raster of backscatter as a Scene: the one place where units, bands and missing data are settled."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.settings import Settings, any_case
from sarcover.core.window import Window
from sarcover.io.raster_file import open_stored
from sarcover.io.stored import Stored
from sarcover.radar.survey import measure, survey
from sarcover.rasters.classmap import LEGEND_TAG
from sarcover.rasters.optical import Optical
from sarcover.rasters.raster import DERIVED, Band, Raster, Selected
from sarcover.rasters.scene import TERRAIN, Scene
from sarcover.sensors import metadata
from sarcover.sensors.border import Border, find_border
from sarcover.sensors.joining import join
from sarcover.sensors.optical.reading import is_optical, read_optical
from sarcover.sensors.products.finding import refuse_product
from sarcover.sensors.values import Power, Values, without_fill

MAX_BANDS = 64
LEAST_MEDIAN_DB = -90
UNIT_NAMES = {"db": "dB", "picture": "an uncalibrated picture", "amplitude": "amplitude", "power": "linear power"}


class SceneOptions(Settings):
    """What the user knows better than the file does."""

    units: Literal["power", "amplitude", "db", "picture"] | None = None
    looks: float | None = Field(None, ge=0.1, le=1e4)
    bands: tuple[str, ...] | None = None
    nodata: Literal["none"] | Annotated[float, Field(allow_inf_nan=True)] | None = None
    radar_band: str | None = None

    _any_case = field_validator("units", "nodata", mode="before")(any_case)

    @field_validator("bands", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        return names and tuple(str(name).strip() for name in names)

    @field_validator("radar_band")
    @classmethod
    def _letter(cls, value: str | None) -> str | None:
        if value is not None and (value := metadata.radar_band_letter(value)) is None:
            raise ValueError(f"it should be one of {', '.join(metadata.RADAR_BANDS)}")
        return value


def read_scene(source: Any, *, grid: Grid | None = None, **options: Any) -> Scene:
    """Open a raster file, a NumPy array or an xarray.DataArray as linear power.

    The options are `units` (power, amplitude, db or picture), `looks`, `bands` (to choose, order or
    name them), `nodata` (a value, or "none") and `radar_band`. Each is otherwise read from the metadata or
    worked out, with a note. `grid` places a NumPy array. Pixels are read when they are needed.
    A stack's JSON, and an image that says it is optical, are opened as a `Stack`.
    """
    given = SceneOptions(**options)
    if isinstance(source, Scene):
        if grid is not None or given != SceneOptions():
            raise SettingError(f"{source.name} is open already, so it takes no options. Give them with its file.")
        return source
    if (stack := _read_stack(source, given, grid)) is not None:
        return stack
    return read_radar(source, given, grid)


def read_radar(source: Any, given: SceneOptions, grid: Grid | None = None) -> Scene:
    """As backscatter, whatever the file says of itself."""
    refuse_product(source)
    stored = open_stored(source, grid)
    if grid is not None and grid != stored.grid:
        raise SettingError(f"{stored.name} is a file, with a grid of its own. Give `grid` only with an array.")
    _refuse_other_data(stored)
    chosen, names = _choose_bands(stored, given.bands)
    values = Values(stored, chosen, given.nodata, through_palette=True)
    units = given.units or _find_units(values)
    bands = tuple(
        Band(
            name, "picture" if units == "picture" else "power", given.looks or metadata.stated_looks(band, stored.tags)
        )
        for name, band in zip(names, values.stored_bands, strict=True)
    )
    tags = metadata.acquisition(stored.tags) | ({"radar_band": given.radar_band} if given.radar_band else {})
    border = _zero_border(values, units) if given.nodata is None else None
    if stored.placed_by_points:
        note(
            f"{stored.name} is placed by its ground control points. That is not terrain correction: "
            "hills are displaced."
        )
    # Only a scene that was written out says of its floats that they are a picture, and they are squared already.
    exported = units == "picture" and not given.units and stored.dtype.kind == "f"
    scene = measure(Power(values, "power" if exported else units, bands, border, tags), stored.name, units)
    return replace(scene, placed_by_points=stored.placed_by_points, terrain=read_terrain(stored))


def read_terrain(stored: Stored) -> Raster | None:
    """The bands that mark layover and shadow, as `prepare --layers` writes them."""
    names = [band.name.strip().casefold() for band in stored.bands]
    found = [name for name in TERRAIN if name in names]
    return Selected(Values(stored, [*map(names.index, found)]), range(len(found)), found) if found else None


def _read_stack(source: Any, given: SceneOptions, grid: Grid | None) -> Scene | None:
    """An optical image alone is a stack of one sensor, unless the user gives it a radar's units."""
    # Imported here, as a stack reads its radars through this module.
    from sarcover.sensors.stacks import is_stack, read_stack

    if is_stack(source):
        if given != SceneOptions():
            raise SettingError(f"{source} is a stack, which takes no options. Give them to `sarcover stack`.")
        return read_stack(source)
    if not isinstance(source, Optical):
        if given.units or not is_optical(source):
            return None
        source = read_optical(source, bands=given.bands, nodata=given.nodata, grid=grid)
    return join({source.kind: source}, source.name)


def _refuse_other_data(stored: Stored) -> None:
    if stored.dtype.kind == "c":
        raise InputError(f"{stored.name} holds complex (SLC) values. Give a detected image, such as a GRD.")
    if LEGEND_TAG in stored.tags:
        raise InputError(f"{stored.name} is a class map, not a radar scene. Check the order of the arguments.")


def _choose_bands(stored: Stored, wanted: tuple[str, ...] | None) -> tuple[list[int], list[str]]:
    """The positions of the bands to use, and their names."""
    raw = [band.name.strip() for band in stored.bands] if stored.palette is None else [""] * 3
    chosen = [0] if _is_grey_in_colour(stored) else list(range(len(raw)))
    if wanted:
        chosen, renamed = metadata.match_bands(stored.name, raw, chosen, wanted)
        raw = list(renamed) if renamed else [raw[index] for index in chosen]
    else:
        radar = [
            index for index in chosen if stored.palette is not None or not metadata.is_auxiliary(stored.bands[index])
        ]
        if radar and radar != chosen:
            left_out = listing(raw[index] for index in chosen if index not in radar)
            note(f"{stored.name}: left out {left_out}, which is not backscatter. --bands chooses otherwise.")
            chosen = radar
        raw = [raw[index] for index in chosen]
    if len(chosen) > MAX_BANDS:
        raise InputError(
            f"{stored.name} has {len(chosen)} bands, and the limit is {MAX_BANDS}. Choose some with --bands."
        )
    derived = [
        stored.bands[i].name
        for i in chosen
        if stored.palette is None and stored.bands[i].tags.get("quantity") in DERIVED
    ]
    if derived:
        raise InputError(
            f"{stored.name} holds {listing(derived, 3)}, which is not backscatter. "
            f"Give the scene that it was made from."
        )
    for names in [metadata.polarisation(name) or name for name in raw], raw:
        generic = any(re.fullmatch(r"(b|bands?|layer|channel)?[ _]?\d*", name, re.IGNORECASE) for name in names)
        if not generic and len({name.casefold() for name in names}) == len(names):
            return chosen, names
    return chosen, [f"b{number}" for number in range(1, len(chosen) + 1)]


def _is_grey_in_colour(stored: Stored) -> bool:
    """Whether three bands are one grey picture, to within what JPEG does to it."""
    if stored.palette is not None:
        return bool(np.ptp(stored.palette[:, :3], axis=1).max() == 0)
    if (
        len(stored.bands) != 3
        or stored.dtype.kind != "u"
        or any(metadata.polarisation(band.name) for band in stored.bands)
    ):
        return False
    patches = survey(_without_zeros(Values(stored, range(3))), stored.grid.window, 8)
    return all(np.nanmax(np.fmax.reduce(patch) - np.fmin.reduce(patch)) <= 2 for patch in patches)


def _without_zeros(values: Values) -> Any:
    def read(window: Window) -> np.ndarray:
        block = without_fill(values.read(window))
        block[:, (block == 0).all(axis=0)] = np.nan
        return block

    return read


def _find_units(values: Values) -> str:
    stored = values.stored
    stated = {metadata.stated_units(band, stored.tags) for band in values.stored_bands} - {None}
    if len(stated) > 1:
        raise InputError(
            f"The bands of {stored.name} are in different units ({listing(sorted(map(str, stated)))}). "
            f"Choose some with --bands."
        )
    if units := next(iter(stated), None):
        return units
    whole = stored.dtype.kind != "f" and not any(band.is_scaled for band in values.stored_bands)
    patches = [] if whole and stored.dtype.kind == "u" else survey(_without_zeros(values), stored.grid.window, 16)
    if sum(np.count_nonzero(patch < 0) - np.count_nonzero(patch > 0) for patch in patches) > 0:
        units, reason = "db", "most values are negative"
        if (median := np.nanmedian(np.concatenate(patches, axis=None))) < LEAST_MEDIAN_DB:
            raise InputError(
                f"The values of {stored.name} have a median of {median:g}, which is too low even for dB. If they are "
                "scaled, add the scale tag (gdal_edit -scale 0.01); if that is a fill value, give it as --nodata."
            )
    elif whole:
        units, reason = (
            ("picture", "it has 8 bits") if stored.dtype.itemsize == 1 else ("amplitude", "it holds integers")
        )
    else:
        units, reason = "power", "it holds mostly positive decimals"
    if patches or whole:
        note(f"{stored.name} was taken as {UNIT_NAMES[units]}, since {reason}. --units overrides.")
    return units


def _zero_border(values: Values, units: str) -> Border | None:
    stored = values.stored
    declared = stored.marks_missing or any(value is not None for value in values.nodata)
    if (
        declared
        or units in ("db", "picture")
        or stored.dtype.itemsize == 1
        or any(band.offset for band in values.stored_bands)
    ):
        return None
    border = find_border(stored, values.chosen)
    if border is not None:
        note(
            f"{stored.name}: {border.count(stored.grid.window):,} pixels of a zero border were taken as missing. "
            "--nodata none keeps them."
        )
    return border
