"""Users and their passwords. Hashing is slow by design, so it is done outside any transaction."""

from functools import cache
from threading import Semaphore

from pwdlib import PasswordHash
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from sarcover.core.errors import InputError
from sarcover.core.legend import fold, tidy
from sarcover.workspace import credentials, limits, throttle
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, ForbiddenError, NotFoundError, NotSignedInError, TooManyError
from sarcover.workspace.forms import AccessRequest, PasswordChange, Reset, Setup, SignIn, UserChange
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import User

# A user, and the secret of their new session.
Entered = tuple[User, str]

_argon2 = PasswordHash.recommended()
# Each hash takes 64 MB.
_hashing = Semaphore(2)
_WRONG = "That name and password do not match."
_BARRED = {
    "waiting": "Your request is waiting for an administrator's approval.",
    "disabled": "This account has been disabled. Ask an administrator.",
}


def named(db: Session, name: str) -> User | None:
    return db.scalar(select(User).filter_by(key=_key(name)))


def require_named(db: Session, name: str) -> User:
    if (user := named(db, name)) is None:
        raise InputError(f"There is no user named {name!r}. `sarcover admin users` lists them.")
    return user


def add(db: Session, name: str, **columns: object) -> User:
    if named(db, name):
        raise ConflictError(f"The name “{name}” is taken. Choose another.")
    db.add(user := User(name=name, key=_key(name), **columns))
    db.flush()
    return user


def everyone(db: Session) -> list[User]:
    return list(db.scalars(select(User).order_by(User.status != "waiting", User.key)))


def needs_setup(db: Session) -> bool:
    return db.scalar(select(User.id).filter_by(role="admin").limit(1)) is None


def set_up(home: Workspace, form: Setup) -> Entered:
    """Make the first administrator."""
    hashed = _hash_for_link(home, form, "setup")
    with home.writing() as db:
        credentials.spend(db, form.secret, "setup")
        return _entered(db, add(db, form.name, password_hash=hashed, role="admin", status="active"))


def ask_for_access(home: Workspace, form: AccessRequest, address: str) -> None:
    throttle.count_try(home, f"\n{_key(form.name)}", address)
    hashed = _hash(form.password)
    with home.writing() as db:
        if needs_setup(db):
            raise ConflictError("This workspace has no administrator yet. Try again once it has been set up.")
        if db.scalars(select(func.count()).where(User.status == "waiting")).one() >= limits.WAITING_USERS:
            raise TooManyError("Too many requests are waiting. Ask an administrator to look at them.")
        add(db, form.name, password_hash=hashed, reason=form.reason)


def sign_in(home: Workspace, form: SignIn, address: str) -> Entered:
    tried = throttle.count_try(home, _key(form.name), address)
    with home.reading() as db:
        known = named(db, form.name)
    if not _matches(form.password, known) or known is None:
        raise NotSignedInError(_WRONG)
    with home.writing() as db:
        user = db.get(User, known.id)
        if user is None or user.password_hash != known.password_hash:
            raise NotSignedInError(_WRONG)
        throttle.forgive(db, tried)
        return _entered(db, user)


def enter(home: Workspace, secret: str) -> tuple[Entered, str]:
    """Sign in by a link. With the page that it leads to."""
    with home.writing() as db:
        page = credentials.find_link(db, secret, "enter").name
        return _entered(db, credentials.spend(db, secret, "enter")), page


def reset(home: Workspace, form: Reset) -> Entered:
    hashed = _hash_for_link(home, form, "reset")
    with home.writing() as db:
        user, secret = _entered(db, credentials.spend(db, form.secret, "reset"))
        user.password_hash = hashed
        return user, secret


def change_password(home: Workspace, user: User, form: PasswordChange, address: str) -> Entered:
    """It signs every other browser out. Tokens stay."""
    tried = throttle.count_try(home, user.key, address)
    if user.has_password and not _matches(form.current, user):
        raise ForbiddenError("That is not your present password.")
    hashed = _hash(form.password)
    with home.writing() as db:
        current = db.get_one(User, user.id)
        if current.password_hash != user.password_hash:
            raise ConflictError("Your password was changed or reset meanwhile.")
        current.password_hash = hashed
        throttle.forgive(db, tried)
        credentials.revoke_all(db, current, keep=credentials.TOKEN_SCOPES)
        return _entered(db, current)


def start_reset(db: Session, user: User) -> str:
    """End a user's password, sessions and tokens, and return the path of a link that sets a new password."""
    user.password_hash = None
    credentials.revoke_all(db, user)
    return credentials.link(db, user, "reset")


def other_user(desk: Desk, id: str) -> User:
    """For an administrator. Since none can change their own account, one is always left."""
    desk.db.refresh(own := desk.db.get_one(User, desk.user.id))
    Desk(desk.home, desk.db, own).require_admin()
    if (user := desk.db.get(User, id)) is None:
        raise NotFoundError("There is no such user.")
    if user.id == own.id or own.status != "active":
        raise ForbiddenError("You cannot do this to your own account. Ask another administrator.")
    return user


def change(db: Session, user: User, form: UserChange) -> None:
    user.role, user.status = form.role or user.role, form.status or user.status
    if user.status == "disabled":
        credentials.revoke_all(db, user)


def decline(db: Session, user: User) -> None:
    if user.status != "waiting":
        raise ConflictError("Only a request can be declined. Disable the account instead, which keeps its data.")
    db.delete(user)


def _entered(db: Session, user: User | None) -> Entered:
    assert user is not None
    if user.status in _BARRED:
        raise ForbiddenError(_BARRED[user.status])
    return user, credentials.issue(db, user, "session")[1]


def _key(name: str) -> str:
    return str(fold(tidy(name)))


def _hash_for_link(home: Workspace, form: Setup | Reset, scope: str) -> str:
    """The link is looked at first, so that a stranger cannot keep the server hashing."""
    with home.reading() as db:
        credentials.find_link(db, form.secret, scope)
    return _hash(form.password)


def _hash(password: str) -> str:
    with _hashing:
        return _argon2.hash(password)


@cache
def _decoy() -> str:
    return _hash("")


def _matches(password: str, user: User | None) -> bool:
    """It takes as long for a name that is unknown."""
    hashed = user.password_hash if user else None
    against = hashed or _decoy()
    with _hashing:
        return _argon2.verify(password, against) and hashed is not None
