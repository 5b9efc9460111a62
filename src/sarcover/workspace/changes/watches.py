"""Watched areas. An upload only wakes a watch, and a worker sends its jobs, so no watch can fail an upload."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import ColumnElement, Connection, Select, event, func, select, update

from sarcover.core.errors import SettingError
from sarcover.workspace import limits, maps, stored, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.changes import comparing, steps
from sarcover.workspace.changes.forms import WatchDraft
from sarcover.workspace.changes.steps import Step
from sarcover.workspace.errors import TooManyError
from sarcover.workspace.forms import Classification
from sarcover.workspace.jobs import queue
from sarcover.workspace.jobs.queue import Finished
from sarcover.workspace.tables import ACTIVE, Job, Layer, Model, Record, Scene, User, Zones
from sarcover.workspace.tables.changes import Change, Watch

MOST_WATCHES = 200
# A change to any other setting leaves the work as it is.
_WORK = {"area_code", "model_id", "zones_id", "min_area_ha", "since", "with_shared", "with_doubted"}
# Among what a watch has `tried`: the key of a fault in the watch itself, and the texts of steps that went well.
_FAULT = "fault"
_DELETED = "Its map has been deleted.", "Its comparison has been deleted."


def own(desk: Desk) -> Sequence[Watch]:
    return desk.db.scalars(select(Watch).filter_by(owner_id=desk.user.id).order_by(Watch.area_code)).all()


def add(desk: Desk, form: WatchDraft) -> Watch:
    watch = Watch(owner_id=desk.user.id, tried={})
    edit(desk, watch, form)
    if len(own(desk)) >= MOST_WATCHES:
        raise TooManyError(f"You may have {MOST_WATCHES} watches. Delete one first.")
    desk.db.add(watch)
    desk.db.flush()
    return watch


def edit(desk: Desk, watch: Watch, form: WatchDraft) -> None:
    model, area = desk.find(Model, form.model_id), desk.find(Zones, form.zones_id) if form.zones_id else None
    if form.class_id is not None and form.class_id not in [entry["id"] for entry in model.classes]:
        raise SettingError(f"“{model.name}” has no class {form.class_id}. Choose one of its own, or any change.")
    if any(getattr(watch, key) != getattr(form, key) for key in _WORK):
        _stop(desk, watch)
    for key, value in form:
        setattr(watch, key, value)
    watch.boundary = {"id": area.id, "name": area.name, "bounds": zones.bounds_of(area)} if area else None
    for change in steps.changes_of(desk, watch) if watch.id else ():
        change.watched_ha = _watched_ha(watch, change)
    watch.due = desk.db.info["news"] = True


def retry(desk: Desk, watch: Watch) -> None:
    """Take again each step that failed, or whose result was deleted."""
    if (job := job_of(desk, watch)) is None or job.status not in ACTIVE:
        watch.job_id = None
    watch.tried = {}
    watch.due = desk.db.info["news"] = True


def remove(desk: Desk, watch: Watch) -> None:
    """Its maps and comparisons stay."""
    _stop(desk, watch)
    desk.db.delete(watch)


def wake(desk: Desk, *area_codes: str) -> None:
    """Something has happened to one of the user's scenes, which has or had one of these codes."""
    concerned = (Watch.owner_id == desk.user.id) | Watch.with_shared
    desk.db.execute(update(Watch).where(Watch.area_code.in_(area_codes), concerned).values(due=True))
    desk.db.info["news"] = True


@event.listens_for(Layer, "after_delete")
def _wake_for_map(mapper: object, connection: Connection, layer: Layer) -> None:
    """The next date needs another to be compared with."""
    connection.execute(update(Watch).filter_by(owner_id=layer.owner_id, area_code=layer.area_code).values(due=True))


@cache
def ready() -> Select[str]:
    """The ids of the watches that are due and that nothing holds up."""
    active = select(func.count()).select_from(Job).where(Job.status.in_(ACTIVE))
    return (
        select(Watch.id)
        .join(User, User.id == Watch.owner_id)
        .join(Model, Model.id == Watch.model_id)
        .where(Watch.due, User.status == "active", (Model.owner_id == Watch.owner_id) | Model.shared)
        .where(Watch.boundary.is_(None) | Watch.zones_id.is_not(None))
        .where(active.where(Job.id == Watch.job_id).scalar_subquery() == 0)
        .where(active.where(Job.owner_id == Watch.owner_id).scalar_subquery() < limits.QUEUED_JOBS)
    )


def problem_of(desk: Desk, watch: Watch) -> str | None:
    """Why it has stopped, where its owner can mend that."""
    if not desk.seen(Model, watch.model_id):
        return "Its model has been deleted or made private, so nothing is being watched. Choose another."
    if watch.boundary and not watch.zones_id:
        return f"Its boundary “{watch.boundary['name']}” has been deleted, so nothing is being watched. Choose another."
    job = job_of(desk, watch)
    if watch.due and not (job and job.status in ACTIVE) and queue.is_full(desk):
        return f"You have {limits.QUEUED_JOBS} jobs waiting, which is the limit. It goes on when one of them ends."
    return None if watch.due else watch.tried.get(_FAULT)


def rest(watch: Watch) -> None:
    """After a fault, until it is next woken."""
    text = "It has stopped short, after a fault that the server's log has. Try again, or tell its administrator."
    watch.due, watch.tried = False, watch.tried | {_FAULT: text}


def count_troubled(desk: Desk) -> int:
    """The user's watches that have stopped, or could not take a scene. Every page asks, so no steps are worked out."""

    def is_troubled(watch: Watch) -> bool:
        failed = any(text not in _DELETED for key, text in watch.tried.items() if key != _FAULT)
        unfit = steps.scenes_of(desk, watch).where(Scene.date.is_(None) | Scene.footprint.is_(None))
        return bool(failed or problem_of(desk, watch) or desk.db.scalar(select(unfit.exists())))

    return sum(map(is_troubled, own(desk)))


def job_of(desk: Desk, watch: Watch) -> Job | None:
    return desk.seen(Job, watch.job_id)


def advance(desk: Desk, watch: Watch) -> None:
    """Send the next job of a watch that is `ready`. Every scene is mapped before any is compared."""
    job = job_of(desk, watch)
    if job and watch.job_key and job.error != queue.GONE:
        ending = "Its result has been deleted." if job.status == "done" else "It was cancelled."
        watch.tried = watch.tried | {watch.job_key: job.error or ending}
    watch.job_id = watch.job_key = None
    found = steps.of(desk, watch)
    watch.tried = {key: text for step in found for key, text in _settled(step, watch.tried)}
    waiting = [step for step in found if step.key]
    unmapped = [step for step in waiting if not step.layer]
    if not unmapped:
        _retire(desk, watch, found)
    if step := unmapped[0] if unmapped else waiting[-1] if waiting else None:
        watch.job_id, watch.job_key = _send(desk, watch, step).id, step.key
    watch.due = step is not None


def publish(desk: Desk, done: Finished) -> Record:
    if "model" in done.order:
        return maps.publish(desk, done)
    watch, change = desk.own(Watch, done.order["watch_id"]), comparing.record(desk, done)
    change.watch_id, change.key, change.watched_ha = watch.id, done.order["key"], _watched_ha(watch, change)
    return {"change_id": change.id}


def flag_of(change: Change, watch: Watch | None) -> str | None:
    if not watch or (change.watched_ha or 0) <= watch.threshold_ha:
        return None
    return "reviewed" if not change.waiting else "dismissed" if change.dismissed else "open"


def open_flags(desk: Desk) -> int:
    """`flag_of`, as one query."""
    is_open: ColumnElement[bool] = (Change.watched_ha > Watch.threshold_ha) & (Change.waiting > 0) & ~Change.dismissed
    found = select(func.count()).select_from(Change).join(Watch, Watch.id == Change.watch_id)
    return desk.db.scalars(found.where(Change.owner_id == desk.user.id, is_open)).one()


def _settled(step: Step, tried: Record) -> list[tuple[str, str]]:
    """What its owner has deleted is not made again unasked, nor is a failure repeated."""
    results = zip((step.map_key, step.change_key), (step.layer, step.change), _DELETED, strict=True)
    return [(key, text if result else tried[key]) for key, result, text in results if key and (result or key in tried)]


def _send(desk: Desk, watch: Watch, step: Step) -> Job:
    if step.earlier and step.layer:
        area = desk.find(Zones, watch.zones_id) if watch.zones_id else None
        order, inputs = comparing.order_for([step.earlier, step.layer], area, watch)
        scenes = [desk.find(Scene, step.earlier.scene_id), step.scene]
        # A map of other sensors may rightly change where the radar does not.
        scenes = scenes if all(scene.kind == "sar" for scene in scenes) else []
        order |= {"watch_id": watch.id, "key": step.change_key, "scenes": [*map(stored.view, scenes)]}
        return queue.submit(desk, "watch", f"Watch: compare {order['name']}", order, [*inputs, *scenes])
    (job,) = maps.classify(desk, Classification(model_id=watch.model_id, scene_ids=[step.scene.id]))
    job.kind, job.title = "watch", f"Watch: classify {step.scene.name}"
    return job


def _retire(desk: Desk, watch: Watch, found: list[Step]) -> None:
    """Drop comparisons whose dates no longer follow one another, unless they hold decisions or cannot be made again."""
    current = {step.change_key for step in found}
    for change in steps.changes_of(desk, watch):
        if change.key in current:
            continue
        change.watch_id = change.watched_ha = None
        if not change.tally and all(desk.seen(Layer, own["layer_id"]) for own in change.dates):
            desk.db.delete(change)


def _stop(desk: Desk, watch: Watch) -> None:
    if job := job_of(desk, watch):
        queue.cancel(job)
    watch.job_id = None


def _watched_ha(watch: Watch, change: Change) -> float:
    """The hectares that count towards its threshold."""
    kinds = (own for own in change.findings["kinds"] if watch.class_id in (None, *own["class_ids"]))
    return max(round(sum(own["area_ha"] - own.get("unbacked_ha", 0) for own in kinds), 4), 0)
