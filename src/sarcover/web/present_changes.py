"""Comparisons and watches as their owner is shown them."""

from collections.abc import Sequence

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.web import present
from sarcover.workspace import placement
from sarcover.workspace.access import Desk
from sarcover.workspace.changes import comparing, pictures, results, sights, steps, watches
from sarcover.workspace.changes.forms import WatchDraft
from sarcover.workspace.studio.shapes import in_degrees
from sarcover.workspace.tables import ACTIVE, Model, Scene
from sarcover.workspace.tables.changes import Change, ChangePatch, Watch

_PLAIN = "id", "name", "kind", "created", "before_date", "after_date", "simulated", "changed_ha", "patches", "waiting"


def change(desk: Desk, row: Change) -> results.Change:
    nothing = {"area_ha": None if row.changed_ha is None else 0}
    return results.Change(
        **{key: getattr(row, key) for key in (*_PLAIN, "revision", "caution", "watch_id", "watched_ha")},
        **{key: row.tally.get(key, nothing) for key in ("confirmed", "rejected")},
        approximate=row.by_hand,
        flag=watches.flag_of(row, desk.db.get(Watch, row.watch_id) if row.watch_id else None),
    )


def detail(desk: Desk, row: Change) -> results.ChangeDetail:
    address, found, scene = f"/api/changes/{row.id}", row.findings, desk.seen(Scene, row.dates[1]["scene_id"])
    return results.ChangeDetail(
        **dict(change(desk, row)),
        **{key: found[key] for key in ("figures", "kinds", "from_to")},
        bounds=found["footprint"] and placement.bounds_of(found["footprint"]),
        before_name=row.dates[0]["name"],
        after_name=row.dates[1]["name"],
        decisions=[{"name": name, "colour": colour} for name, colour in pictures.DECISIONS.items()],
        notes=row.notes,
        zones_id=row.zones_id,
        tiles=found["footprint"] and f"{address}/tiles/{{z}}/{{x}}/{{y}}.png",
        backdrop=scene and present.scene(desk, scene).tiles,
        picture=f"{address}/picture",
        looks=[{"key": key, "title": own.title, "help": own.help} for key, own in sights.of(desk, row).items()],
        report=f"{address}/{comparing.REPORT}",
        table=f"{address}/{comparing.TABLE}",
        raster=f"{address}/{comparing.RASTER}",
    )


def patches(change: Change, rows: Sequence[ChangePatch]) -> list[results.ChangedPatch]:
    grid, numbers = comparing.grid_of(change), change.findings.get("backed")
    backed = set(numbers or ())
    return [_patch(row, grid, None if numbers is None else row.number in backed) for row in rows]


def _patch(row: ChangePatch, grid: Grid, backed: bool | None) -> results.ChangedPatch:
    size_m, window = grid.pixel_size_m, Window(*row.window)
    corners = np.array([[window.row, window.bottom] * 2, [window.col] * 2 + [window.right] * 2], float)
    return results.ChangedPatch(
        **{key: getattr(row, key) for key in ("number", "what", "area_ha", "pixels", "change_db", "decision")},
        backed=backed,
        bounds=size_m and placement.bounds_of(in_degrees(grid, *corners).tolist()),
        across_m=size_m and size_m * pictures.side_px(window, False),
        wide_m=size_m and size_m * pictures.side_px(window, True),
        pictures=f"/api/changes/{row.change_id}/patches/{row.number}",
    )


def watch(desk: Desk, row: Watch) -> results.WatchDetail:
    model, job = desk.seen(Model, row.model_id), watches.job_of(desk, row)
    made, found = steps.changes_of(desk, row), steps.of(desk, row)
    working = row.job_key if job and job.status in ACTIVE else None
    # Without its model it knows none of its maps, but what it found before still holds.
    earlier = {} if row.model_id else {own.dates[1]["scene_id"]: own for own in made}
    observations = [
        results.Observation(
            scene_id=step.scene.id,
            name=step.scene.name,
            date=step.scene.date,
            state="compared" if own else "working" if working and step.key == working else step.state,
            remark=step.remark,
            change=own and change(desk, own),
        )
        for step in reversed(found)
        for own in [step.change or earlier.get(step.scene.id)]
    ]
    settings = {key: getattr(row, key) for key in WatchDraft.model_fields} | {"model_id": model.id if model else ""}
    return results.WatchDetail(
        id=row.id,
        settings=settings,
        model_name=model and model.name,
        class_name=next((own["name"] for own in (model.classes if model else ()) if own["id"] == row.class_id), None),
        boundary_name=row.boundary and row.boundary["name"],
        problem=watches.problem_of(desk, row),
        scenes=len(found),
        latest=max((step.scene.date for step in found if step.scene.date), default=None),
        pending=sum(own.state in ("waiting", "working") for own in observations),
        problems=sum(own.state == "problem" for own in observations),
        flagged=sum(watches.flag_of(own, row) == "open" for own in made),
        like_id=next((step.layer.id for step in found if step.layer), None),
        observations=observations,
    )
