"""Fewer threads for a network that must share its cores."""

import time
from statistics import median

import torch

WATCH_S, LEAST_STEPS = 1.5, 4
# Under this share of the processor time that the threads could use, something else may be using it.
BUSY_SHARE = 0.75


class Pace:
    """Threads wait for one another at every layer, so one that is held up makes a step several times slower.

    Call it after each step. Where time is being lost it tries half the threads, and keeps that if it is quicker.
    """

    def __init__(self) -> None:
        self._ends: list[tuple[float, float]] = []
        self._before: tuple[int, float] | None = None
        self._settled = False

    def __call__(self) -> None:
        if self._settled:
            return
        self._ends.append((time.monotonic(), time.process_time()))
        (began, used), (now, using) = self._ends[0], self._ends[-1]
        if len(self._ends) <= LEAST_STEPS or now - began < WATCH_S:
            return
        step_s = median(late[0] - early[0] for early, late in zip(self._ends, self._ends[1:], strict=False))
        threads, before, self._ends, self._before = torch.get_num_threads(), self._before, [], None
        if before and step_s > before[1]:
            self._settled = True
            torch.set_num_threads(before[0])
        elif threads > 1 and using - used < BUSY_SHARE * threads * (now - began):
            self._before = threads, step_s
            torch.set_num_threads(threads // 2)
