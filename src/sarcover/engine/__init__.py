"""The block runner: bounded work in flight, results in order, progress and cancelling."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, NamedTuple, TypeVar

from sarcover.core.errors import CancelledError, SettingError
from sarcover.core.window import Window

Item = TypeVar("Item")
Result = TypeVar("Result")


class Progress(NamedTuple):
    """How far one step has come."""

    step: str
    done: int
    total: int
    elapsed_s: float

    @property
    def left_s(self) -> float | None:
        return self.elapsed_s * (self.total - self.done) / self.done if self.done else None


@dataclass(frozen=True)
class Engine:
    """How work is run. None of it changes a result, but for the rounding of a network's sums."""

    workers: int
    block_px: int = 512
    progress: Callable[[Progress], None] | None = None
    cancel: Event | None = None
    executor: Executor | None = None
    stage: str = ""
    device: str = "auto"

    def check(self) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise CancelledError("Cancelled.")

    def report(self, step: str, done: int, total: int, started: float) -> None:
        self.check()
        if self.progress is not None:
            name = f"{self.stage}: {step.lower()}" if self.stage else step
            self.progress(Progress(name, done, total, time.monotonic() - started))


_engine: ContextVar[Engine | None] = ContextVar("engine", default=None)


def current() -> Engine:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _engine.get() or Engine(cores or 1)


@contextmanager
def running(**changes: Any) -> Iterator[None]:
    """Set how the work inside the block is run. What is left out, or None, stays as it was.

    `workers` is the number of threads, and `block_px` the side of a block. `progress` is called with a
    `Progress`. Setting the `cancel` event raises `CancelledError`. An `executor` replaces the threads.
    `device` is where networks run: auto, cpu or cuda.
    """
    engine = replace(current(), **{key: value for key, value in changes.items() if value is not None})
    if engine.workers < 1 or engine.block_px < 1:
        raise SettingError(f"Workers ({engine.workers}) and block size ({engine.block_px}) must both be 1 or more.")
    if engine.device not in ("auto", "cpu", "cuda"):
        raise SettingError(f"--device {engine.device} is not available. Use auto, cpu or cuda.")
    token = _engine.set(engine)
    try:
        yield
    finally:
        _engine.reset(token)


def cpu_only(what: str) -> None:
    """Refuse a GPU that was asked for and would not be used."""
    if current().device == "cuda":
        raise SettingError(f"--device cuda is for networks, and {what} runs on the CPU. Use auto or cpu.")


def stage(name: str) -> AbstractContextManager[None]:
    """Name the larger job that the steps inside the block are part of, for progress."""
    outer = current().stage
    return running(stage=f"{outer}, {name.lower()}" if outer else name)


def run(function: Callable[[Item], Result], items: Iterable[Item], step: str) -> Iterator[Result]:
    """`function` of each item, in order, with at most three items in flight for each worker."""
    engine, started, queue = current(), time.monotonic(), deque(items)
    total = len(queue)
    flying: deque[Future[Result]] = deque()
    with ExitStack() as stack:
        executor = engine.executor or stack.enter_context(ThreadPoolExecutor(engine.workers, "sarcover"))
        stack.callback(lambda: [future.cancel() for future in flying])
        engine.report(step, 0, total, started)
        for done in range(1, total + 1):
            while queue and len(flying) < 3 * engine.workers:
                flying.append(executor.submit(function, queue.popleft()))
            yield flying.popleft().result()
            engine.report(step, done, total, started)


def blocks(function: Callable[[Window], Result], window: Window, step: str) -> Iterator[tuple[Window, Result]]:
    """Each block of a window with `function` of it, row by row."""
    parts = list(window.tiles(current().block_px))
    return zip(parts, run(function, parts, step), strict=True)
