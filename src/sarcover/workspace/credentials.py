"""Secrets that stand for a user: sessions, API tokens and one-time links."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from sarcover.workspace import limits
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ForbiddenError, NotFoundError, TooManyError
from sarcover.workspace.forms import TokenDraft
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Credential, User, now

TOKEN_SCOPES = "full", "tiles"
LIFETIMES = {
    "session": timedelta(days=14),
    "setup": timedelta(days=7),
    "reset": timedelta(days=2),
    "enter": timedelta(days=1),
}
_LINKS = {"setup": "/#/setup/", "reset": "/#/reset/", "enter": "/api/auth/enter/"}
_HOLDER = select(User.__table__, Credential.scope, Credential.expires).join_from(User, Credential)
_HOLDER = _HOLDER.where(Credential.digest == bindparam("digest"), User.status == "active")


def digest(secret: str) -> str:
    """The secrets are long and random, so a quick hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(db: Session, user: User | None, scope: str, name: str = "") -> tuple[Credential, str]:
    secret, expires = secrets.token_urlsafe(32), now() + LIFETIMES[scope] if scope in LIFETIMES else None
    row = Credential(digest=digest(secret), scope=scope, user_id=user and user.id, name=name, expires=expires)
    db.add(row)
    db.flush()
    return row, secret


def holder(home: Workspace, secret: str, scopes: tuple[str, ...]) -> tuple[User, str] | None:
    """The active user whom a secret of one of these scopes stands for, and its scope.

    Every request asks, so it goes without a session, which would take longer to open than the query to run.
    """
    with home.engine.connect() as connection:
        found = connection.execute(_HOLDER, {"digest": digest(secret)}).first()
    if not found or found.scope not in scopes or (found.expires and found.expires <= now()):
        return None
    return User(**dict(zip(found._fields[:-2], found, strict=False))), found.scope


def link(db: Session, user: User | None, scope: str, page: str = "/") -> str:
    """The path of a new one-time link that leads to a page. It takes the place of earlier ones of its kind."""
    db.execute(delete(Credential).filter_by(scope=scope, user_id=user and user.id))
    return _LINKS[scope] + issue(db, user, scope, page)[1]


def find_link(db: Session, secret: str, scope: str) -> Credential:
    row = db.scalar(select(Credential).filter_by(digest=digest(secret), scope=scope).where(Credential.expires > now()))
    if row is None:
        raise ForbiddenError("This link has been used, or has run out. Ask for a new one.")
    return row


def spend(db: Session, secret: str, scope: str) -> User | None:
    """Use up a link, and return whose it was."""
    db.delete(row := find_link(db, secret, scope))
    return db.get(User, row.user_id) if row.user_id else None


def revoke(db: Session, secret: str) -> None:
    db.execute(delete(Credential).filter_by(digest=digest(secret)))


def revoke_all(db: Session, user: User, keep: tuple[str, ...] = ()) -> None:
    db.execute(delete(Credential).filter_by(user_id=user.id).where(Credential.scope.not_in(keep)))


def tokens(desk: Desk) -> list[Credential]:
    own = select(Credential).filter_by(user_id=desk.user.id).where(Credential.scope.in_(TOKEN_SCOPES))
    return list(desk.db.scalars(own.order_by(Credential.created.desc())))


def add_token(desk: Desk, draft: TokenDraft) -> tuple[Credential, str]:
    if len(tokens(desk)) >= limits.TOKENS:
        raise TooManyError(f"You have {limits.TOKENS} tokens, which is the limit. Revoke one first.")
    return issue(desk.db, desk.user, draft.scope, draft.name)


def remove_token(desk: Desk, id: str) -> None:
    if (row := next((token for token in tokens(desk) if token.id == id), None)) is None:
        raise NotFoundError("There is no such token.")
    desk.db.delete(row)
