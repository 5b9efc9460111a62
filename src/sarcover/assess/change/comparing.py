"""Change between two scenes or two class maps."""

from functools import partial
from typing import Any

import numpy as np

from sarcover.assess.change.kinds import kind_of
from sarcover.assess.change.maps import MapPair
from sarcover.assess.change.options import LEAST_PATCH_PX, ChangeOptions, Kind
from sarcover.assess.change.patches import OUTSIDE, Patches, States
from sarcover.assess.change.result import Changes
from sarcover.assess.change.scenes import ScenePair
from sarcover.assess.zonal.ground import Ground
from sarcover.assess.zonal.zones import placed_polygons
from sarcover.core.errors import InputError, SettingError
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.labels.maps import read_map
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import SceneOptions, read_scene

MAP_OPTIONS = "legend", "unlabelled"
# Where this share of two scenes moved the same way, their calibration is in doubt.
NEARLY_ALL = 0.9
# Where this share of two matched ones did, it may be the rest that moved.
MUCH = 0.15


def change(
    before: Any,
    after: Any,
    *,
    area: Any = None,
    before_trust: Any = None,
    after_trust: Any = None,
    encoding: str | None = None,
    layer: str | None = None,
    **options: Any,
) -> Changes:
    """What changed between two radar scenes, or between two class maps, on the first one's grid.

    Each is a file, an array, a Scene or a ClassMap. Only ground in the polygons of `area` counts. The options are
    `kind` (scenes or maps), `min_area_ha`, `shift` (metres east and north to move the second date, or 0) and
    `pixel_size_m`. Scenes also take `false_alarms`, `min_change_db`, `brightness` (match or keep), `force` and those of
    `read_scene`. Maps take `match_by` (id or name), those of `read_map`, and a raster of trust for each date.
    """
    scene_options, map_options = (
        {key: value for key in keys if (value := options.pop(key, None)) is not None}
        for keys in (SceneOptions.model_fields, MAP_OPTIONS)
    )
    settings, trusts = ChangeOptions(**options), (before_trust, after_trust)
    implied: Kind | None = (
        "scenes" if scene_options.keys() & {"units", "looks"} else "maps" if "legend" in map_options else None
    )
    kind = kind_of(before, after, settings.kind or implied, encoding)
    pair: ScenePair | MapPair
    if kind == "scenes":
        _refuse(
            {**map_options, "match_by": settings.match_by, "before_trust": before_trust, "after_trust": after_trust},
            "class maps",
        )
        mixed = isinstance(before, Scene) != isinstance(after, Scene)
        first, second = (
            own if mixed and isinstance(own, Scene) else read_scene(own, **scene_options) for own in (before, after)
        )
        pair = ScenePair(first, second, settings)
    else:
        _refuse({**scene_options, "brightness": settings.brightness}, "radar scenes")
        earlier, later = (read_map(own, encoding=encoding, **map_options) for own in (before, after))
        pair = MapPair(earlier, later, trusts, settings)
    ground = Ground(pair.grid, settings.pixel_size_m)
    if settings.min_area_ha and not ground.is_measured:
        raise SettingError(f"{pair.names[0]} has no georeference, so --min-area in hectares needs --pixel-size.")
    states: States = pair.states
    if area is not None:
        planes = len(pair.bands) if isinstance(pair, ScenePair) else 0
        states = partial(_inside, _placed(area, ground, layer, encoding), states, planes)
    least_px = LEAST_PATCH_PX if kind == "scenes" and settings.min_area_ha is None else 0
    result = Changes(pair, Patches(states, ground, pair.classes, least_px, settings.min_area_ha or 0))
    _remark(result, area is not None)
    return result


def _refuse(options: dict[str, Any], other: str) -> None:
    if flags := [f"--{key.replace('_', '-')}" for key, value in options.items() if value is not None]:
        raise SettingError(f"{', '.join(flags)} is for {other}, which these are not. Drop it, or give --as.")


def _placed(area: Any, ground: Ground, layer: str | None, encoding: str | None) -> Any:
    import shapely

    from sarcover.labels.geometry import read_polygons, source_name
    from sarcover.rasters.burning import Shapes, box

    shapes = placed_polygons(read_polygons(area, layer, encoding), ground, source_name(area))
    if not shapely.contains(box(ground.grid.window.grow(1)), shapes).all():
        note(f"Part of {source_name(area)} lies off the first date. Only the part on it is counted.")
    return Shapes(shapes)


def _inside(shapes: Any, states: States, planes: int, window: Window) -> tuple[np.ndarray, np.ndarray]:
    outside = shapes.last(window) < 0
    if outside.all():
        return np.full(window.shape, OUTSIDE, np.int32), np.zeros((planes, *window.shape), np.float32)
    own, values = states(window)
    return np.where(outside, np.int32(OUTSIDE), own), values


def _remark(result: Changes, in_area: bool) -> None:
    found, names = result.to_json(), result.pair.names
    if not found["compared_pixels"]:
        wanted = "a value" if result.kind == "scenes" else "a class that is not doubted"
        raise InputError(
            f"No pixel{' of the area' * in_area} has {wanted} in both {names[0]} and {names[1]}, so there is nothing "
            "to compare. Check that they cover the same ground."
        )
    if share := found["left_out_pixels"] / (found["left_out_pixels"] + found["compared_pixels"]):
        cause = "is missing" if result.kind == "scenes" else "has no class, or is doubted,"
        note(
            f"Left out {result.amount_text(found, 'left_out')}, {share:.1%} of the ground, which {cause} "
            "at either date."
        )
    if result.kind == "maps" and found["too_small_pixels"]:
        note(f"Change on {result.amount_text(found, 'too_small')} is in patches under --min-area, and counts as none.")
    if result.kind == "maps":
        return
    largest = max(found["classes"][1:], key=lambda entry: entry["pixels"])
    share = largest["pixels"] / found["compared_pixels"]
    if found["brightness_db"] and share > MUCH:
        note(
            f"{share:.0%} of the ground is {largest['name']} after the dates were matched. If it was the rest that "
            "changed, as in a great flood, this is the wrong way round: give --brightness keep."
        )
    elif share > NEARLY_ALL:
        note(
            f"Nearly all the ground is {largest['name']}. Unless that is so, the dates differ in their units or "
            "calibration: check those, or give --brightness match."
        )
