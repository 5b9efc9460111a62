"""What happens round every verb: notes, progress, output and refusals."""

import json
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

from sarcover import engine
from sarcover.core.errors import CancelledError, SarcoverError
from sarcover.core.notes import collect_notes, logger
from sarcover.core.text import printable

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

# Seconds between two showings of progress: on a terminal, and in a log.
_PACE_S = {True: 0.1, False: 5.0}


def perform(work: Callable[[], "Outcome | None"], given: dict[str, Any], cpu_verb: str | None) -> None:
    """Run a verb and print its outcome. This is the boundary: nothing leaves it as a traceback."""
    display = _Display(given["quiet"])
    try:
        with (
            display.attached(),
            collect_notes() as notes,
            engine.running(progress=display.show, **{key: given.get(key) for key in ("workers", "block_px", "device")}),
        ):
            if cpu_verb:
                engine.cpu_only(cpu_verb)
            outcome = work()
    except (KeyboardInterrupt, CancelledError):
        _stop("Cancelled. No partial output was left.", 130)
    except SarcoverError as error:
        _stop(f"Error: {error}", 1)
    except MemoryError:
        _stop("Error: out of memory. Try fewer --workers, or --set samples=N with a smaller N.", 1)
    except Exception as error:
        if os.environ.get("SARCOVER_DEBUG"):
            raise
        _stop(f"Error: {type(error).__name__}: {error}. This is a fault in sarcover; SARCOVER_DEBUG=1 shows where.", 70)
    if outcome is None:
        return
    sys.stdout.write(
        json.dumps({**outcome.data, "notes": notes}, allow_nan=False) if given["as_json"] else _shown(outcome.text)
    )
    sys.stdout.write("\n")


def _shown(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def _stop(message: str, status: int) -> NoReturn:
    sys.stderr.write(printable(message) + "\n")
    raise SystemExit(status)


class _Display(logging.Handler):
    """Notes and progress on standard error. On a terminal, progress rewrites one line."""

    def __init__(self, quiet: bool) -> None:
        super().__init__()
        self.quiet, self.terminal, self.shown_at = quiet, sys.stderr.isatty(), time.monotonic()

    @contextmanager
    def attached(self) -> Iterator[None]:
        logger.addHandler(self)
        # So that a polite kill clears up like Ctrl-C.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, before)
            logger.removeHandler(self)
            self._write("")

    def emit(self, record: logging.LogRecord) -> None:
        self._write(f"Note: {printable(record.getMessage())}\n")

    def show(self, progress: engine.Progress) -> None:
        if self.quiet or time.monotonic() - self.shown_at < _PACE_S[self.terminal] or progress.left_s is None:
            return
        self.shown_at = time.monotonic()
        minutes, seconds = divmod(round(progress.left_s), 60)
        share = progress.done / progress.total
        bar = f"[{'#' * round(20 * share):<20}] " if self.terminal else ""
        self._write(f"{bar}{progress.step}: {share:.0%}, {minutes}:{seconds:02} left" + ("" if self.terminal else "\n"))

    def _write(self, text: str) -> None:
        sys.stderr.write(("\r\x1b[K" if self.terminal else "") + text)
        sys.stderr.flush()
