"""Signing in and out. These routes need no login."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from sarcover.web import schemas
from sarcover.web.gate import Here, csrf_proof
from sarcover.web.site import Site
from sarcover.workspace import accounts, credentials, forms
from sarcover.workspace.errors import ForbiddenError

router = APIRouter(prefix="/auth")


async def _address(request: Request) -> str:
    return request.client.host if request.client else ""


Address = Annotated[str, Depends(_address)]


def welcome(site: Site, response: Response, entered: accounts.Entered) -> schemas.Visit:
    user, secret = entered
    seconds = int(credentials.LIFETIMES["session"].total_seconds())
    response.set_cookie(site.cookie, secret, seconds, httponly=True, samesite="lax", secure=site.is_secure)
    return schemas.Visit(user=user, csrf=csrf_proof(secret))


@router.get("/session")
def read_session(site: Here, request: Request) -> schemas.Visit:
    secret = request.cookies.get(site.cookie, "")
    if found := credentials.holder(site.home, secret, ("session",)):
        return schemas.Visit(user=found[0], csrf=csrf_proof(secret))
    with site.home.reading() as db:
        return schemas.Visit(needs_setup=accounts.needs_setup(db))


@router.post("/sign-in")
def sign_in(site: Here, form: forms.SignIn, address: Address, response: Response) -> schemas.Visit:
    return welcome(site, response, accounts.sign_in(site.home, form, address))


@router.post("/sign-out", status_code=204)
def sign_out(site: Here, request: Request, response: Response) -> None:
    if secret := request.cookies.get(site.cookie):
        with site.home.writing() as db:
            credentials.revoke(db, secret)
    response.delete_cookie(site.cookie)


@router.post("/request", status_code=202, response_class=Response)
def ask_for_access(site: Here, form: forms.AccessRequest, address: Address) -> None:
    accounts.ask_for_access(site.home, form, address)


@router.post("/setup")
def set_up(site: Here, form: forms.Setup, response: Response) -> schemas.Visit:
    """Make the first administrator, with the secret from the link that the server printed."""
    return welcome(site, response, accounts.set_up(site.home, form))


@router.post("/reset")
def reset_password(site: Here, form: forms.Reset, response: Response) -> schemas.Visit:
    return welcome(site, response, accounts.reset(site.home, form))


@router.get("/enter/{secret}", status_code=303)
def enter(site: Here, secret: str) -> RedirectResponse:
    """A one-time link that signs in."""
    try:
        entered, page = accounts.enter(site.home, secret)
    except ForbiddenError:
        return RedirectResponse("/#/sign-in?expired", 303)
    welcome(site, response := RedirectResponse(page, 303), entered)
    return response
