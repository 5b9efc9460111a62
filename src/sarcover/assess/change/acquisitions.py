"""Whether two scenes can be compared: their bands, their radars, their orbits and their processing."""

from dataclasses import replace

from sarcover.core.errors import InputError, MismatchError, listing
from sarcover.core.notes import note
from sarcover.models.domain import SWAP_MARGIN_DB, is_named, object_to
from sarcover.rasters.raster import Selected
from sarcover.rasters.scene import Scene
from sarcover.sensors.joining import sensor_list, sensors_of
from sarcover.sensors.metadata import acquisition_date, polarisation

_VIEWS = {"orbit_direction": "orbit directions", "look_side": "look sides", "relative_orbit": "relative orbits"}


def radar_of(scene: Scene) -> Scene:
    """A stack's one radar, on its own grid."""
    sensors = sensors_of(scene)
    radars = {name: sensor for name, sensor in sensors.items() if isinstance(sensor, Scene)}
    if len(radars) != 1:
        raise InputError(
            f"{scene.name} holds {sensor_list(sensors)}, and the test of change needs one radar scene for each date. "
            "Give that radar's own file, or classify both dates and compare the maps."
        )
    ((name, radar),) = radars.items()
    if len(sensors) > 1:
        note(f"Of {scene.name}, only the radar, {name}, was compared, on its own grid.")
    radar.require_pixels()
    return radar


def with_same_bands(before: Scene, after: Scene, force: bool) -> tuple[Scene, Scene]:
    """The bands that both have, in the first date's order: by name, or else by position."""
    ours, theirs = ([name.casefold() for name in scene.raster.names] for scene in (before, after))
    held = " and ".join(f"{scene.name} has {listing(scene.raster.names)}" for scene in (before, after))
    if is_named(ours) and is_named(theirs) and (shared := [name for name in ours if name in theirs]):
        if len(shared) < max(len(ours), len(theirs)):
            note(f"{held}. Only the bands that both have were compared.")
        return _select(before, list(map(ours.index, shared))), _select(after, list(map(theirs.index, shared)))
    if len(ours) != len(theirs):
        raise MismatchError(f"The bands cannot be matched: {held}. Choose or name them with --bands.")
    if all(any(map(polarisation, names)) for names in (ours, theirs)):
        object_to([f"The polarisations differ: {held}, so their difference is no change on the ground."], force)
    elif len(ours) > 1:
        first, second = (scene.levels_db[:, 50] - scene.levels_db[:, 50].mean() for scene in (before, after))
        as_given, best = (
            abs(first - second).sum(),
            sum(abs(a - b) for a, b in zip(sorted(first), sorted(second), strict=True)),
        )
        if as_given > max(2 * best, best + SWAP_MARGIN_DB):
            problem = f"The bands of {after.name} are not named, and fit those of {before.name} far better swapped."
            object_to([f"{problem} Name the bands in both files."], force)
        if ours != theirs:
            note(f"{held}. They were matched by position.")
    return before, after


def _select(scene: Scene, order: list[int]) -> Scene:
    if order == list(range(len(scene.bands))):
        return scene
    return replace(scene, raster=Selected(scene.raster, order), levels_db=scene.levels_db[order])


def check_acquisitions(before: Scene, after: Scene, force: bool) -> None:
    """Name every recorded difference that looks like change and is none."""

    def differing(key: str, unit: str = "") -> str | None:
        first, second = (scene.raster.tags.get(key, "").strip() for scene in (before, after))
        differ = first and second and first.casefold() != second.casefold()
        return f"{before.name} is {first}{unit} and {after.name} is {second}{unit}" if differ else None

    if which := differing("radar_band", "-band"):
        object_to([f"The radar frequencies differ: {which}, so their difference is no change on the ground."], force)
    for key, title in _VIEWS.items():
        if which := differing(key):
            note(
                f"The {title} differ: {which}. Slopes and buildings look different from another angle, and will show "
                "as change. Compare dates of the same orbit where you can."
            )
            break
    if which := differing("denoised"):
        note("Thermal noise was removed from only one date, so dark ground such as water may show as change.")
    first, second = (acquisition_date(scene.raster.tags, "") for scene in (before, after))
    if first and second and first > second:
        note(f"{before.name} is of {first}, which is later than {after.name}, of {second}. Check their order.")
