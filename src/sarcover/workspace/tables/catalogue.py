"""Users, what they store, and their jobs."""

import datetime
import secrets
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, ForeignKey, Index, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, declared_attr, mapped_column, relationship, validates

from sarcover.core.legend import fold

Record = dict[str, Any]
ACTIVE = "queued", "running"
# All that a search looks at. The rows are wide, so it reads an index of these in their place.
_SEARCHED = (
    *("created", "id", "owner_id", "shared", "search_key", "area_code", "date", "radar_band", "band_key"),
    *("west", "south", "east", "north"),
)


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def new_id() -> str:
    return secrets.token_hex(12)


class Utc(TypeDecorator[datetime.datetime]):
    """SQLite forgets time zones."""

    impl, cache_ok = DateTime, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return value and value.astimezone(datetime.UTC).replace(tzinfo=None)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return value and value.replace(tzinfo=datetime.UTC)


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_key",
            "fk": "%(table_name)s_%(column_0_name)s_link",
            "ix": "%(table_name)s_by_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        int: BigInteger,
        datetime.datetime: Utc,
        Record: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }
    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-1)
    created: Mapped[datetime.datetime] = mapped_column(default=now, sort_order=-1)


def link(target: str, ondelete: str = "CASCADE", index: bool = True) -> Any:
    return mapped_column(ForeignKey(f"{target}.id", ondelete=ondelete), index=index)


class User(Row):
    """`key` is the name without its letter case. Someone who came by a link may have no password."""

    __tablename__ = "users"
    name: Mapped[str]
    key: Mapped[str] = mapped_column(index=True, unique=True)
    password_hash: Mapped[str | None]
    role: Mapped[str] = mapped_column(default="member")
    status: Mapped[str] = mapped_column(default="waiting")
    reason: Mapped[str] = mapped_column(default="")

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Credential(Row):
    """A session, a token or a link, by its `scope`. Only the digest of its secret is kept."""

    __tablename__ = "credentials"
    digest: Mapped[str] = mapped_column(index=True, unique=True)
    scope: Mapped[str]
    user_id: Mapped[str | None] = link("users")
    name: Mapped[str] = mapped_column(default="")
    expires: Mapped[datetime.datetime | None]


class Attempt(Row):
    """A try at signing in or at asking for access."""

    __tablename__ = "attempts"
    key: Mapped[str] = mapped_column(index=True)


class Owned(Row):
    __abstract__ = True
    noun: ClassVar[str]
    owner_id: Mapped[str] = link("users", "RESTRICT", index=False)


class Upload(Owned):
    """`offset` bytes are safely on the disk."""

    __tablename__, noun = "uploads", "upload"
    name: Mapped[str]
    suffix: Mapped[str]
    size: Mapped[int]
    offset: Mapped[int] = mapped_column(default=0)
    modified: Mapped[str]
    sha256: Mapped[str | None]
    touched: Mapped[datetime.datetime] = mapped_column(default=now)

    @property
    def file(self) -> str:
        return f"uploads/{self.id}{self.suffix}"


class Zones(Owned):
    """`fields` are those that sort the zones into a few kinds, each with its values."""

    __tablename__, noun = "zones", "set of zones"
    name: Mapped[str]
    count: Mapped[int]
    fields: Mapped[list[Any]] = mapped_column(default=list)
    zones: Mapped[list[Any]] = mapped_column(deferred=True)


class Entry(Owned):
    """What can be shared and searched for. Its files are in `folder`, which never changes once it is in the store."""

    __abstract__ = True
    name: Mapped[str]
    area_code: Mapped[str] = mapped_column(default="")
    search_key: Mapped[str]
    shared: Mapped[bool] = mapped_column(default=False)
    date: Mapped[datetime.date | None]
    radar_band: Mapped[str | None]
    bands: Mapped[list[Any]]
    band_key: Mapped[str]
    pixel_size_m: Mapped[float | None]
    simulated: Mapped[bool]
    folder: Mapped[str]
    notes: Mapped[list[Any]] = mapped_column(default=list)

    @declared_attr
    def owner(cls) -> Mapped[User]:
        return relationship(User)

    @validates("name", "area_code", "bands")
    def _index(self, key: str, value: Any) -> Any:
        if key == "bands":
            self.band_key = f",{','.join(value)},"
        else:
            texts = {"name": self.name or "", "area_code": self.area_code or "", key: value}
            self.search_key = str(fold("\n".join(texts.values())))
        return value


class Drawn(Entry):
    """An entry with pixels. `grid` is the JSON of where they now lie. `east` runs past 180 over the antimeridian."""

    __abstract__ = True
    grid: Mapped[str]
    footprint: Mapped[list[Any] | None]
    west: Mapped[float | None]
    south: Mapped[float | None]
    east: Mapped[float | None]
    north: Mapped[float | None]
    placed_by_hand: Mapped[bool] = mapped_column(default=False)
    opacity: Mapped[float]


class Scene(Drawn):
    """`own_grid` is the file's. `facts` are the rest of what was read from it, and `views` the ways to draw it.

    A stack's `sensors` are copies in its own folder, so it owes nothing to the scenes that it was made from.
    """

    __tablename__, noun = "scenes", "scene"
    __table_args__ = (Index("scenes_for_search", *_SEARCHED),)
    kind: Mapped[str]
    views: Mapped[list[Any]]
    sensors: Mapped[list[Any]] = mapped_column(default=list)
    own_grid: Mapped[str] = mapped_column(deferred=True)
    facts: Mapped[Record]
    placement: Mapped[Record]
    placement_revision: Mapped[int]
    segments_folder: Mapped[str | None]
    segments_version: Mapped[int | None]


class PlacementRevision(Row):
    __tablename__ = "placements"
    __table_args__ = (Index(None, "scene_id", "revision", unique=True),)
    scene_id: Mapped[str] = link("scenes", index=False)
    revision: Mapped[int]
    placement: Mapped[Record]


class Layer(Drawn):
    """A map or labels, as its newest revision has them.

    It repeats its scene's date and place, so that it can be shared without the scene, and outlive it. Each class in
    `legend` also has its `pixels` and its `original` name. Labels that lie on the ground have a `source`, from which
    they are rasterised again. Labels that were begun in the studio have no `folder`.
    """

    __tablename__, noun = "layers", "map or labels"
    __table_args__ = (Index("layers_for_search", *_SEARCHED, "kind", "scene_id"),)
    kind: Mapped[str]
    scene_id: Mapped[str | None] = link("scenes", "SET NULL")
    model_id: Mapped[str | None] = link("models", "SET NULL")
    has_likelihood: Mapped[bool] = mapped_column(default=False)
    trust: Mapped[Record | None]
    edited_revision: Mapped[int]
    revision: Mapped[int]
    legend: Mapped[Record]
    source: Mapped[Record | None]
    undo_to: Mapped[int | None]
    redo_to: Mapped[int | None]


class LayerRevision(Row):
    __tablename__ = "layer_revisions"
    __table_args__ = (Index(None, "layer_id", "revision", unique=True),)
    layer_id: Mapped[str] = link("layers", index=False)
    revision: Mapped[int]
    change: Mapped[str]
    folder: Mapped[str]
    grid: Mapped[str]
    placed_by_hand: Mapped[bool]
    legend: Mapped[Record]
    source: Mapped[Record | None]
    undo_to: Mapped[int | None]
    redo_to: Mapped[int | None]
    notes: Mapped[list[Any]]


class Patch(Row):
    """The edits to one square of a layer, from the revision `since` up to, but not in, `until`."""

    __tablename__ = "patches"
    __table_args__ = (Index(None, "layer_id", "until"),)
    layer_id: Mapped[str] = link("layers", index=False)
    top: Mapped[int]
    left: Mapped[int]
    since: Mapped[int]
    until: Mapped[int | None]
    content: Mapped[bytes]


class CategoryTable(Owned):
    """Which class each of a source's categories goes to."""

    __tablename__, noun = "category_tables", "table"
    name: Mapped[str]
    assignments: Mapped[list[Any]]


class Model(Entry):
    """`date` is the day it was added. An imported one was trained on no `scene_ids`."""

    __tablename__, noun = "models", "model"
    preset: Mapped[str]
    classes: Mapped[list[Any]]
    accuracy: Mapped[Record | None]
    scene_ids: Mapped[list[Any]]
    sensors: Mapped[list[Any]] = mapped_column(default=list)


class Study(Owned):
    """Leads or a study, of a map or of a scene's temperatures. It is never shared, and outlives them."""

    __tablename__, noun = "studies", "study"
    kind: Mapped[str]
    name: Mapped[str]
    layer_id: Mapped[str | None] = link("layers", "SET NULL")
    scene_id: Mapped[str | None] = link("scenes", "SET NULL")
    folder: Mapped[str]
    headline: Mapped[str]
    notes: Mapped[list[Any]]
    findings: Mapped[Record] = mapped_column(deferred=True)


class Job(Owned):
    """`order` is all that its work needs, and `inputs` the table and id of each thing that its owner must still see.

    While it runs, `attempt` names its folder and is the proof of its lease.
    """

    __tablename__, noun = "jobs", "job"
    __table_args__ = (Index(None, "owner_id", "created"),)
    kind: Mapped[str]
    title: Mapped[str]
    status: Mapped[str] = mapped_column(default="queued", index=True)
    order: Mapped[Record] = mapped_column(deferred=True)
    inputs: Mapped[list[Any]]
    attempt: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)
    lease: Mapped[datetime.datetime | None]
    step: Mapped[str] = mapped_column(default="")
    progress: Mapped[float | None]
    error: Mapped[str | None]
    notes: Mapped[list[Any]] = mapped_column(default=list)
    outcome: Mapped[Record] = mapped_column(default=dict)
    folder: Mapped[str | None]
    finished: Mapped[datetime.datetime | None]
