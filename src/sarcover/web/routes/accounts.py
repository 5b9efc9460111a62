"""A user's own password and tokens, and for administrators, the other users."""

from fastapi import APIRouter, Response

from sarcover.web import schemas
from sarcover.web.gate import Here, InPerson
from sarcover.web.routes.auth import Address, welcome
from sarcover.workspace import accounts, credentials, forms

router = APIRouter()


@router.put("/account/password")
def change_password(
    site: Here, caller: InPerson, form: forms.PasswordChange, address: Address, response: Response
) -> schemas.Visit:
    return welcome(site, response, accounts.change_password(site.home, caller.user, form, address))


@router.get("/account/tokens")
def list_tokens(caller: InPerson) -> list[schemas.Token]:
    with caller.reading() as desk:
        return [schemas.Token.model_validate(row) for row in credentials.tokens(desk)]


@router.post("/account/tokens", status_code=201)
def add_token(caller: InPerson, form: forms.TokenDraft) -> schemas.NewToken:
    """The secret is shown only now."""
    with caller.writing() as desk:
        row, secret = credentials.add_token(desk, form)
        return schemas.NewToken(**dict(schemas.Token.model_validate(row)), secret=secret)


@router.delete("/account/tokens/{token_id}", status_code=204)
def revoke_token(caller: InPerson, token_id: str) -> None:
    with caller.writing() as desk:
        credentials.remove_token(desk, token_id)


@router.get("/users")
def list_users(caller: InPerson) -> list[schemas.User]:
    with caller.reading() as desk:
        desk.require_admin()
        return [schemas.User.model_validate(row) for row in accounts.everyone(desk.db)]


@router.patch("/users/{user_id}")
def change_user(caller: InPerson, user_id: str, form: forms.UserChange) -> schemas.User:
    with caller.writing() as desk:
        accounts.change(desk.db, user := accounts.other_user(desk, user_id), form)
        return schemas.User.model_validate(user)


@router.delete("/users/{user_id}", status_code=204)
def decline_user(caller: InPerson, user_id: str) -> None:
    with caller.writing() as desk:
        accounts.decline(desk.db, accounts.other_user(desk, user_id))


@router.post("/users/{user_id}/reset")
def start_reset(caller: InPerson, user_id: str) -> schemas.Link:
    """Ends the user's password, sessions and tokens. Hand them the link."""
    with caller.writing() as desk:
        return schemas.Link(path=accounts.start_reset(desk.db, accounts.other_user(desk, user_id)))
