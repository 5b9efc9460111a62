"""Who may see what: the one resolver from a user and an id to an object."""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, bindparam, select
from sqlalchemy.orm import Session

from sarcover.workspace.errors import ForbiddenError, NotFoundError
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Entry, Owned, Row, User

Found = TypeVar("Found", bound=Owned)
_INPUTS: dict[str, type[Owned]] = {mapper.class_.__tablename__: mapper.class_ for mapper in Row.registry.mappers}


@cache
def _by_id(table: type[Owned]) -> Any:
    """Building the statement would take longer than running it, and every tile needs it."""
    return select(table).where(table.id == bindparam("id"))


@dataclass(frozen=True)
class Desk:
    """One user's view of a workspace, for the length of one transaction. An administrator sees no more than others."""

    home: Workspace
    db: Session
    user: User

    def visible(self, table: Any) -> ColumnElement[bool]:
        """`seen`, as a condition for a query of entries."""
        return (table.owner_id == self.user.id) | table.shared

    def owns(self, row: Owned) -> bool:
        return row.owner_id == self.user.id

    def seen(self, table: type[Found], id: str | None) -> Found | None:
        row = self.db.scalar(_by_id(table), {"id": id}) if id else None
        return row if row and (self.owns(row) or (isinstance(row, Entry) and row.shared)) else None

    def find(self, table: type[Found], id: str | None) -> Found:
        if (row := self.seen(table, id)) is None:
            raise NotFoundError(f"There is no such {table.noun}. It may have been deleted, or made private.")
        return row

    def own(self, table: type[Found], id: str | None) -> Found:
        """One that the user may change."""
        if not self.owns(row := self.find(table, id)):
            raise ForbiddenError(f"Only its owner can change this {table.noun}.")
        return row

    def sees_all(self, inputs: list[Any]) -> bool:
        """Whether the user can still see each of a job's inputs."""
        return self.user.status == "active" and all(self.seen(_INPUTS[table], id) for table, id in inputs)

    def require_admin(self) -> None:
        if self.user.role != "admin":
            raise ForbiddenError("Only an administrator can do this.")
