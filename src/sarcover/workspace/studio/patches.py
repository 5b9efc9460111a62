"""A layer's edits in the catalogue. A patch is never changed, so every revision can be read again."""

from functools import lru_cache
from typing import Any

from sqlalchemy import select, tuple_, update
from sqlalchemy.orm import Session

from sarcover.workspace.home import Workspace
from sarcover.workspace.studio.edited import Patches
from sarcover.workspace.tables import Layer, Patch, Record


def read(db: Session, layer_id: str, revision: int) -> Patches:
    own = select(Patch.top, Patch.left, Patch.content).filter_by(layer_id=layer_id).where(Patch.since <= revision)
    rows = db.execute(own.where(Patch.until.is_(None)).union_all(own.where(Patch.until > revision)))
    return {(top, left): content for top, left, content in rows}


@lru_cache(maxsize=32)
def at(home: Workspace, layer_id: str, revision: int) -> Patches:
    """Of a revision that has been committed."""
    with home.reading() as db:
        return read(db, layer_id, revision)


def write(db: Session, layer: Layer, changes: dict[tuple[int, int], Any]) -> None:
    """As part of the revision that has just been made. A square whose content is None loses its edits."""
    if changes:
        present = update(Patch).filter_by(layer_id=layer.id, until=None)
        db.execute(present.where(tuple_(Patch.top, Patch.left).in_(changes)).values(until=layer.revision))
    for (top, left), content in changes.items():
        if content:
            db.add(Patch(layer_id=layer.id, top=top, left=left, since=layer.revision, content=content))


def replace(db: Session, layer: Layer, patches: Patches) -> None:
    present = read(db, layer.id, layer.revision)
    write(db, layer, {key: patches.get(key) for key in {*present, *patches} if present.get(key) != patches.get(key)})


def for_order(home: Workspace, order: Record) -> dict[str, Patches]:
    """The edits of each set of labels that an order names, at the revision that it names."""
    values = (own for value in order.values() for own in (value if isinstance(value, list) else [value]))
    views = (value for value in values if isinstance(value, dict) and {"id", "revision", "file"} <= value.keys())
    return {view["id"]: at(home, view["id"], view["revision"]) for view in views}
