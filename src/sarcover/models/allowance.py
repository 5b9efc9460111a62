"""The time that the networks of one job share, and where they keep their checkpoints."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from sarcover.io.atomic import PathLike

# What is left for saving, and for whatever follows the last network: a share of all the time, and seconds.
RESERVE, RESERVE_S = 0.02, 3.0


@dataclass
class Allowance:
    """Each of the `fits` still to come gets an equal share of the time left, less what testing it is likely to take."""

    minutes: float | None
    fits: int
    folder: Path | None
    started: float
    _ended: float | None = None
    _between_s: float = 0.0
    used: list[Path] = field(default_factory=list)

    def checkpoint(self, fingerprint: int) -> Path | None:
        """A file that only the very same run will ask for."""
        if self.folder:
            self.used.append(self.folder / f"{fingerprint:08x}.checkpoint")
        return self.used[-1] if self.folder else None

    def restart(self) -> None:
        self.started = time.monotonic()

    def deadline(self) -> float | None:
        """When the network that starts now must end, on the monotonic clock."""
        if self.minutes is None:
            return None
        now, fits = time.monotonic(), max(self.fits, 1)
        if self._ended is not None:
            self._between_s = now - self._ended
        left_s = self.started + 60 * self.minutes * (1 - RESERVE) - RESERVE_S - now
        return now + (left_s - (fits - 1) * self._between_s) / fits

    def count_one(self) -> None:
        self.fits, self._ended = self.fits - 1, time.monotonic()


_allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def allowed(minutes: float | None = None, fits: int = 1, checkpoints: PathLike | None = None) -> Iterator[Allowance]:
    """Share out time among the networks that are trained in the block. An outer block's allowance stands.

    Its files in the folder `checkpoints` are removed when it succeeds. Otherwise the same job resumes from them.
    """
    if (outer := _allowance.get()) is not None:
        yield outer
        return
    allowance = Allowance(minutes, fits, Path(checkpoints) if checkpoints else None, time.monotonic())
    token = _allowance.set(allowance)
    try:
        yield allowance
    finally:
        _allowance.reset(token)
    if allowance.folder and allowance.folder.is_dir():
        for file in allowance.used:
            file.unlink(missing_ok=True)
        if not any(allowance.folder.iterdir()):
            allowance.folder.rmdir()


@contextmanager
def checkpoints_of(output: Path | None) -> Iterator[Path | None]:
    """An output's own folder for checkpoints. Once the output is made, what earlier attempts left there goes too."""
    folder = output and output.with_name(output.name + ".checkpoints")
    yield folder
    if (
        folder
        and folder.is_dir()
        and all(re.search(r"^\.sarcover-|\.checkpoint$", entry.name) for entry in folder.iterdir())
    ):
        shutil.rmtree(folder)
