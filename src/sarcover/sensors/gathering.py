"""One sensor from one source or several: tiles to mosaic, separate bands, or both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note, without_notes
from sarcover.core.window import Window
from sarcover.io.raster_file import open_stored
from sarcover.radar.survey import measure, survey
from sarcover.rasters.optical import Optical
from sarcover.rasters.placing import Mosaic, cropped, window_of
from sarcover.rasters.raster import Raster, Selected
from sarcover.rasters.regridding import Joined, Repeated, on_grid, pixel_ratio
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor
from sarcover.sensors import metadata
from sarcover.sensors.image import SceneOptions, read_radar, read_scene
from sarcover.sensors.kinds import Kind
from sarcover.sensors.optical.reading import read_optical
from sarcover.sensors.sorting import images_among

# A mosaic of parts that lie far apart is a mistake, and nearly all gap.
MOST_EMPTY_RATIO = 100
SAME_GROUND = 0.9


def gather(name: str, sources: Sequence[Any], kind: Kind | None, options: SceneOptions, masks: Sequence[Any]) -> Sensor:
    """Where parts overlap, the first that has a value gives it. `masks` has one for all the parts, or one for each."""
    if any(isinstance(source, Optical if kind == "sar" else Scene) for source in sources):
        raise SettingError(f"{name} mixes radar and optical images. Give each kind a NAME of its own.")
    if kind == "sar":
        if masks:
            raise SettingError(f"{name} is radar, and --mask is for the clouds of an optical sensor. Leave it out.")
        return _radar(name, sources, options)
    if unused := [key for key in ("units", "looks", "radar_band") if getattr(options, key)]:
        raise SettingError(
            f"--{unused[0].replace('_', '-')} is for radar, and {name} is optical. "
            f"If it is not, give --kind {name}=sar."
        )
    return _optical(name, sources, kind, options, masks)


def _radar(name: str, sources: Sequence[Any], options: SceneOptions) -> Scene:
    if len(sources) == 1:
        return _scene(sources[0], options)
    each = options.model_copy(update={"bands": None})
    scenes = [_scene(source, options if _count(source) > 1 else each) for source in sources]
    groups = _by_bands(name, scenes)
    grid = _grid_round(name, [scene.raster for scene in scenes])
    raster: Raster = Joined([_mosaic(name, parts, grid) for parts in groups])
    if options.bands and all(_count(source) == 1 for source in sources):
        raster = _chosen(name, raster, options.bands)
    with without_notes():
        whole = measure(raster, name, scenes[0].units)
    return replace(whole, placed_by_points=any(scene.placed_by_points for scene in scenes))


def _scene(source: Any, options: SceneOptions) -> Scene:
    return read_scene(source, **dict(options)) if isinstance(source, Scene) else read_radar(source, options)


def _count(source: Any) -> int:
    return len((source if isinstance(source, Scene) else open_stored(source)).bands)


def _by_bands(name: str, scenes: Sequence[Scene]) -> list[list[Raster]]:
    """The parts of each band, or of each set of bands that come together."""
    groups: dict[frozenset[str], list[Raster]] = {}
    for scene in scenes:
        names = scene.raster.names
        if names == ["b1"] and (stated := metadata.polarisation(scene.name)):
            names = [stated]
        elif names == ["b1"]:
            earlier = [part for parts in groups.values() for part in parts if part.grid.coincides(scene.grid)]
            if earlier and _same_gaps(scene.raster, earlier[0]):
                names = [f"b{len(earlier) + 1}"]
                note(f"{name}: {scene.name} covers the same ground as an earlier file, so it is band {names[0]}.")
        parts = groups.setdefault(frozenset(names), [])
        order = parts[0].names if parts else names
        parts.append(Selected(scene.raster, [names.index(band) for band in order], order))
    if sum(map(len, groups)) > len(frozenset().union(*groups)):
        held = "; ".join(f"{scene.name} has {', '.join(scene.raster.names)}" for scene in scenes)
        raise InputError(f"The files of {name} differ in their bands: {held}. Choose the same ones with --bands.")
    return list(groups.values())


def _same_gaps(raster: Raster, other: Raster) -> bool:
    """Whether both have values on nearly the same ground, as bands have and parts of a mosaic have not."""
    patches = survey(Joined([raster, other]).read, raster.grid.window)
    both, either = (sum(test(~np.isnan(patch), axis=0).sum() for patch in patches) for test in (np.all, np.any))
    return bool(both > SAME_GROUND * either)


def _chosen(name: str, raster: Raster, wanted: Sequence[str]) -> Raster:
    """`--bands` for separate files: a choice among their bands, or a name for each."""
    known = {key: index for index, band in enumerate(raster.names) for key in (band.casefold(), str(index + 1))}
    order = [known.get(band.casefold(), -1) for band in wanted]
    if -1 not in order and len(set(order)) == len(order):
        return Selected(raster, order)
    if len({band.casefold() for band in wanted}) == len(wanted) == len(raster.bands):
        return Selected(raster, range(len(wanted)), wanted)
    raise SettingError(f"--bands {','.join(wanted)} does not fit {name}, whose files hold {listing(raster.names)}.")


def _optical(name: str, sources: Sequence[Any], kind: Any, options: SceneOptions, masks: Sequence[Any]) -> Optical:
    pieces = images_among(sources)
    if len(masks) not in (0, 1, len(pieces)):
        raise SettingError(f"{name} has {len(pieces)} images and {len(masks)} masks. Give one mask, or one for each.")
    each = list(masks) if len(masks) > 1 else [masks[0] if masks else None] * len(pieces)
    parts = [
        piece
        if isinstance(piece, Optical)
        else read_optical(piece, kind=kind, mask=mask, bands=options.bands, nodata=options.nodata)
        for piece, mask in zip(pieces, each, strict=True)
    ]
    if len(parts) > 1:
        empty = [part for part in parts if not survey(part.selected([0]).read, part.grid.window, 1)]
        for part in empty[len(empty) == len(parts) :]:
            note(f"{name}: {part.name} is all cloud or missing, and is left out.")
            parts.remove(part)
    if len(parts) == 1:
        return parts[0]
    common = _common_bands(name, parts)
    rasters = [part.selected([part.raster.names.index(band) for band in common]) for part in parts]
    return Optical(_mosaic(name, rasters, _grid_round(name, rasters)), name, parts[0].kind)


def _common_bands(name: str, parts: Sequence[Optical]) -> list[str]:
    """Cubes each lose bad bands of their own. Other images must have the same ones."""
    common = [band for band in parts[0].raster.names if all(band in part.raster.names for part in parts)]
    most = max(len(part.bands) for part in parts)
    if len(common) < (most / 2 if parts[0].kind == "hyperspectral" else most):
        held = listing((f"{part.name} has {len(part.bands)} ({listing(part.raster.names, 4)})" for part in parts), 4)
        raise InputError(f"The files of {name} differ in their bands: {held}. Choose the same ones with --bands.")
    if len(common) < most:
        note(f"{name} keeps the {len(common)} bands that all its files have.")
    return common


def _grid_round(name: str, parts: Sequence[Raster]) -> Grid:
    """The first part's pixels, as far as all of them reach."""
    first = parts[0].grid
    if not all(part.grid.is_georeferenced for part in parts):
        if any(part.grid != first for part in parts):
            raise InputError(
                f"The files of {name} differ in extent and lack a coordinate system, so they make no mosaic."
            )
        return first
    windows = [window_of(part.grid, first) for part in parts]
    top, left = min(own.row for own in windows), min(own.col for own in windows)
    height, width = max(own.bottom for own in windows) - top, max(own.right for own in windows) - left
    if height * width > MOST_EMPTY_RATIO * sum(own.height * own.width for own in windows):
        across_km = max(height, width) * (first.pixel_size_m or 0) / 1000
        raise InputError(
            f"The files of {name} are spread over {across_km:,.0f} km, far apart. Give those of one place."
        )
    return cropped(first, Window(top, left, height, width))


def _mosaic(name: str, parts: Sequence[Raster], grid: Grid) -> Raster:
    said = [{"what they measure": part.bands[0].quantity, **part.tags} for part in parts]
    for key in "what they measure", "radar_band", "calibration":
        values = {own[key] for own in said if key in own}
        if len(values) > 1:
            raise InputError(
                f"The files of {name} differ in {key.replace('_', ' ')} ({listing(sorted(values))}), so they "
                "cannot be mosaicked. Give them as two sensors."
            )

    def placed(part: Raster) -> Raster:
        # Interpolation would give one part of a radar mosaic smoother speckle than another.
        keep = part.bands[0].looks and not part.grid.offset_of(grid) and pixel_ratio(grid, part.grid) < 1.5
        return Repeated(part, grid) if keep else on_grid(part, grid)

    mosaic = Mosaic([(placed(part), window_of(part.grid, grid)) for part in parts])
    if len({part.bands for part in parts}) > 1:
        mosaic.bands = tuple(replace(band, looks=None) for band in mosaic.bands)
    return mosaic
