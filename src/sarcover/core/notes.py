"""Notes: what was assumed, repaired or left out on the user's behalf."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger("sarcover")
_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_muted = ContextVar("muted", default=False)
_wording: ContextVar[Callable[[str], str]] = ContextVar("wording", default=str)


def note(text: str, always: bool = False) -> None:
    """Log a note, at warning level so that it shows without any logging set-up. `always` passes `without_notes`."""
    notes, text = _collected.get(), _wording.get()(text)
    if (_muted.get() and not always) or text in (notes or ()):
        return
    if notes is not None:
        notes.append(text)
    logger.warning(text)


@contextmanager
def collect_notes() -> Iterator[list[str]]:
    """Gather the notes made inside the block, each once. Nested blocks share one list."""
    notes = _collected.get()
    if notes is None:
        notes = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


@contextmanager
def reworded(wording: Callable[[str], str]) -> Iterator[None]:
    """Pass the notes made inside the block through `wording`, for readers who have no command line."""
    token = _wording.set(wording)
    try:
        yield
    finally:
        _wording.reset(token)


@contextmanager
def without_notes() -> Iterator[None]:
    """Drop the notes made inside the block, for work that repeats what has been noted already."""
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)
