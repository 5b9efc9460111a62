"""What every request passes before any route: the host, who is asking, proof against forgery, and a limit on its size.

All of /api is shut unless it is listed here, so that a new route cannot be left open by mistake.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sarcover.web.site import Site
from sarcover.workspace import credentials, limits
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ForbiddenError
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import User

CSRF_HEADER = "x-csrf-token"
_PUBLIC = re.compile(r"(?!/api(/|$)).*|/api/(health|openapi\.json|auth/.*)", re.DOTALL)
_TILE = re.compile(r"/api/\w+/\w+/tiles/\d+/\d+/\d+\.png")
_SAFE = "GET", "HEAD"
_PUBLIC_BODY_BYTES = 2**14
_TOO_LARGE = "That is too much to send at once."


@dataclass(frozen=True)
class Caller:
    """Someone who is signed in. `scope` is that of the secret which they showed."""

    home: Workspace
    user: User
    scope: str

    @contextmanager
    def reading(self) -> Iterator[Desk]:
        with self.home.reading() as db:
            yield Desk(self.home, db, self.user)

    @contextmanager
    def writing(self) -> Iterator[Desk]:
        with self.home.writing() as db:
            yield Desk(self.home, db, self.user)


async def _caller(request: Request) -> Caller:
    return request.state.caller


async def _in_person(request: Request) -> Caller:
    """A token that leaks must not be able to make itself a lasting way in."""
    if request.state.caller.scope != "session":
        raise ForbiddenError("A token cannot manage accounts or tokens. Sign in with a password.")
    return request.state.caller


async def _site(request: Request) -> Site:
    return request.app.state.site


Signed = Annotated[Caller, Depends(_caller)]
InPerson = Annotated[Caller, Depends(_in_person)]
Here = Annotated[Site, Depends(_site)]


def csrf_proof(session: str) -> str:
    """Another site can make a browser send the cookie, but cannot read this."""
    return hashlib.sha256(f"csrf {session}".encode(errors="replace")).hexdigest()


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app, self.site = app, site
        self.headers = [(name.encode(), value.encode()) for name, value in site.headers().items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name.lower() for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(pair for pair in self.headers if pair[0] not in own)]
            await send(message)

        try:
            receive = self._admit(Request(scope, receive))
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                scope, receive, guarded
            )
            return
        await self.app(scope, receive, guarded)

    def _admit(self, request: Request) -> Receive:
        path, changes = request.scope["path"], request.method not in _SAFE
        if not self.site.answers_to(request.headers.get("host", "")):
            raise HTTPException(421, "This server does not answer to that name. Its administrator can give it a URL.")
        if _PUBLIC.fullmatch(path):
            if changes and request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
                raise HTTPException(403, "This request came from another site.")
            return _limited(request, _PUBLIC_BODY_BYTES)
        secret, scopes = self._shown(request)
        # SQLite's readers never wait, so this is quicker here than on a thread.
        if not (found := credentials.holder(self.site.home, secret, scopes)):
            raise HTTPException(401, "Sign in first.", {"WWW-Authenticate": "Bearer"})
        proof = request.headers.get(CSRF_HEADER, "").encode()
        if changes and found[1] == "session" and not secrets.compare_digest(proof, csrf_proof(secret).encode()):
            raise HTTPException(403, "This request did not come from the workspace's own page. Reload, and try again.")
        request.state.caller = Caller(self.site.home, *found)
        streamed = request.method == "PATCH" and path.startswith("/api/uploads/")
        return request.receive if streamed else _limited(request, limits.BODY_BYTES)

    def _shown(self, request: Request) -> tuple[str, tuple[str, ...]]:
        """The secret, and what it may be. An address ends up in logs and project files, so it can only open tiles."""
        tiles = ("tiles",) if request.method in _SAFE and _TILE.fullmatch(request.scope["path"]) else ()
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return bearer.strip(), ("full", *tiles)
        if b"token=" in request.scope["query_string"] and "token" in request.query_params:
            return request.query_params["token"], tiles
        return request.cookies.get(self.site.cookie, ""), ("session",)


def _limited(request: Request, most: int) -> Receive:
    if int(request.headers.get("content-length", 0)) > most:
        raise HTTPException(413, _TOO_LARGE)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return receive
