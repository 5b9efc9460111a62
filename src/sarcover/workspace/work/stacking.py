"""Stored scenes, lined up and copied into a stack."""

from sarcover import engine
from sarcover.core.errors import SarcoverError
from sarcover.core.notes import without_notes
from sarcover.preparation.stacking import in_words, stack
from sarcover.rasters.scene import Scene
from sarcover.sensors.stack_file import Shift
from sarcover.sensors.stacks import Aligned
from sarcover.workspace import placement, results
from sarcover.workspace.stacks import title_of
from sarcover.workspace.tables import Record
from sarcover.workspace.work import showing
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.polygons import zones_file


def preview(bench: Bench) -> Record:
    try:
        joined = _joined(bench)
        sensors = [_described(member, joined) for member in bench.order["members"]]
        found = results.StackPreview(sensors=sensors, footprint=placement.footprint(joined.grid))
    except SarcoverError as error:
        found = results.StackPreview(problem=bench.plain(error))
    return {"stack": found.model_dump(mode="json")}


def add_stack(bench: Bench) -> Record:
    joined, sensors, views = _joined(bench), [], list[Record]()
    for member in bench.order["members"]:
        shown = _described(member, joined)
        sensor, path = joined[shown.name], bench.out / f"{shown.name}.tif"
        grid, leads = placement.as_text(sensor.grid), None if views else joined.grid
        with engine.stage(shown.title):
            showing.store(sensor, path)
            own = (
                [showing.draw_radar(sensor, path.with_stem(f"{path.stem}_display"), leads)]
                if isinstance(sensor, Scene)
                else showing.draw_optical(path, leads)
            )
        for view in own:
            title = shown.title if len(own) == 1 else f"{shown.title}, in {view['title'].lower()}"
            views.append(
                view | {"key": f"{shown.name}_{view['key']}", "title": title} | ({"grid": grid} if views else {})
            )
        kept = {"name": shown.name, "kind": shown.kind, "file": path.name, "grid": grid, "bands": sensor.raster.names}
        sensors.append(kept | {"radar_band": member["scene"]["radar_band"], "shown": shown.model_dump()})
    facts = {"height": joined.grid.height, "width": joined.grid.width, "has_georeference": True, "mission": None}
    return {
        "own_grid": placement.as_text(joined.grid),
        "bands": next((own["bands"] for own in sensors if own["kind"] == "sar"), sensors[0]["bands"]),
        "facts": facts,
        "sensors": sensors,
        "views": views,
    }


def _joined(bench: Bench) -> Aligned:
    """Its notes are of the shifts, which each sensor's own sentence gives."""
    order = bench.order
    area = zones_file(bench, order["zones"], "area") if order["zones"] else order["area"] and tuple(order["area"])
    sensors = {own["name"]: bench.sensor(own["scene"]) for own in order["members"]}
    shifts = {
        own["name"]: (own["shift"]["east_m"], own["shift"]["north_m"]) for own in order["members"] if own["shift"]
    }
    with without_notes():
        return stack(sensors, aoi=area, shifts=shifts, name=order["name"])


def _described(member: Record, joined: Aligned) -> results.Sensor:
    name = member["name"]
    sensor, shift = joined[name], joined.shifts[name]
    return results.Sensor(
        name=name,
        title=title_of(name),
        kind=member["scene"]["kind"],
        scene_name=member["scene"]["name"],
        band_count=len(sensor.bands),
        pixel_size_m=sensor.grid.pixel_size_m,
        east_m=round(shift.applied_m[0], 1),
        north_m=round(shift.applied_m[1], 1),
        shift=shift.status,
        alignment=_in_words(shift),
    )


def _in_words(shift: Shift) -> str:
    other = f"the {title_of(shift.against or '').lower()} image"
    moved = f"Moved {in_words(shift.applied_m)}" if any(shift.applied_m) else "Not moved"
    return {
        "reference": "It stays where it is, and the others are matched to it.",
        "corrected": f"{moved}, to match {other}.",
        "aligned": f"Not moved: it matches {other} already.",
        "given": f"{moved}, by choice.",
    }.get(shift.status, "Not moved: no clear match was found. If it lies off the others, set its shift yourself.")
