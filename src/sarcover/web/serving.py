"""Running a server until it is stopped."""

import gc
import logging
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import uvicorn

from sarcover.core.errors import SettingError
from sarcover.core.notes import note
from sarcover.core.settings import Settings
from sarcover.web.app import STATIC, create_app
from sarcover.web.site import OPENSTREETMAP, OPENSTREETMAP_CREDIT, Site, check_addresses
from sarcover.workspace import accounts, credentials
from sarcover.workspace.home import Workspace
from sarcover.workspace.jobs.worker import Worker
from sarcover.workspace.limits import LEASE_S

PORT = 8000


class Serving(Settings):
    """With no `port`, it takes the usual one, or any free one if that is in use."""

    host: str = "127.0.0.1"
    port: int | None = None
    url: str | None = None
    base_map: str = OPENSTREETMAP
    base_map_credit: str | None = None
    worker: bool = True

    @property
    def tiles(self) -> str | None:
        """The base map's address, if there is one."""
        return None if self.base_map.lower() == "none" else self.base_map


def listen(serving: Serving) -> socket.socket:
    """Done first, so that a port in use is refused before any long work."""
    check_addresses(serving.tiles, serving.url)
    family = socket.AF_INET6 if ":" in serving.host else socket.AF_INET
    for port in (PORT, 0) if serving.port is None else (serving.port,):
        try:
            listener = socket.create_server((serving.host, port), family=family, backlog=1024)
        except (OSError, OverflowError) as error:
            reason = getattr(error, "strerror", None) or error
        else:
            # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise SettingError(f"Cannot listen on {serving.host}, port {port} ({reason}). Give another --port or --host.")


def serve(
    root: Path,
    serving: Serving,
    listener: socket.socket,
    announce: Callable[[str, str | None], None],
    fill: Callable[[Workspace], str] | None = None,
) -> None:
    """`announce` is given the server's address, and a one-time link if there is one. `fill` may return its path."""
    with ExitStack() as stack:
        home = stack.enter_context(closing(Workspace(root, create=True)))
        credit = serving.base_map_credit or (OPENSTREETMAP_CREDIT if serving.tiles == OPENSTREETMAP else "")
        site = Site(home, serving.tiles, credit, serving.url)
        if serving.worker:
            stack.enter_context(Worker(home).running())
        path = fill(home) if fill else _setup_link(home)
        config = uvicorn.Config(
            create_app(site), log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=3
        )
        config.load()
        address = (serving.url or _address(listener)).removesuffix("/")
        if not STATIC.is_dir():
            note("The browser application is not built, so only the API is served. Install sarcover again.")
        if not _is_local(listener) and not site.is_secure:
            note("Other machines can connect, and passwords would travel unencrypted. Put a TLS proxy in front.")
        # The libraries' objects are never garbage, and searching them would hold up every request in flight.
        gc.freeze()
        announce(address, path and address + path)
        _log_faults()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def work(root: Path, announce: Callable[[], None], lease_s: float = LEASE_S) -> None:
    """Run a worker alone."""
    with closing(Workspace(root)) as home, suppress(KeyboardInterrupt), Worker(home, lease_s).running():
        announce()
        _log_faults()
        # A signal that another thread catches is acted on only when this one wakes.
        while True:
            time.sleep(0.2)


def _setup_link(home: Workspace) -> str | None:
    with home.writing() as db:
        return credentials.link(db, None, "setup") if accounts.needs_setup(db) else None


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _is_local(listener: socket.socket) -> bool:
    return listener.getsockname()[0].startswith(("127.", "::1"))


def _log_faults() -> None:
    handler, logger = logging.StreamHandler(), logging.getLogger("sarcover.worker")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger.addHandler(handler)
    logger.propagate = False
