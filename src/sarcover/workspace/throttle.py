"""The limit on guessing passwords, and on asking for access."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from sarcover.workspace.errors import TooManyError
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Attempt, now

MINUTES = 10
# Tries in that time. The limit on a name alone is high, so that one stranger cannot lock its owner out.
PER_NAME_AND_ADDRESS, PER_ADDRESS, PER_NAME = 8, 40, 100


def count_try(home: Workspace, name: str, address: str) -> list[str]:
    """Record a try before it is judged, so that many at once gain nothing. Returns what `forgive` takes."""
    allowed = {f"both {address} {name}": PER_NAME_AND_ADDRESS, f"at {address}": PER_ADDRESS, f"as {name}": PER_NAME}
    with home.writing() as db:
        db.execute(delete(Attempt).where(Attempt.created < now() - timedelta(minutes=MINUTES)))
        for key, most in allowed.items():
            if db.scalars(select(func.count()).where(Attempt.key == key)).one() >= most:
                raise TooManyError(f"There have been too many tries. Wait {MINUTES} minutes.")
        db.add_all(rows := [Attempt(key=key) for key in allowed])
    return [row.id for row in rows]


def forgive(db: Session, tried: list[str]) -> None:
    db.execute(delete(Attempt).where(Attempt.id.in_(tried)))
