"""How far training has come, how fast it should learn there, and when it should stop."""

import time
from dataclasses import dataclass, field
from math import cos, inf, pi
from typing import Any

from sarcover.models.network import Network

EPOCHS = 30
# With a time limit and no number of epochs, the schedule may grow to this many times its usual length.
STRETCH = 6
WARMING, STEP_DECAY = 0.04, 0.95
# A later epoch is kept unless its held-out error is clearly the worse, since held-out ground is small and noisy.
SLACK, SLACK_SHARE = 0.01, 0.25
# With no gain for so long, the rate is brought down within this share of the schedule, and training ends.
COOLING = 0.15
# On a GPU, compiling takes a minute or two, so it pays only past this many pixels, and with time to spare.
COMPILE_PIXELS, COMPILE_S = 1e10, 600


@dataclass
class Schedule:
    """`progress` runs from 0 to 1: by steps, or by the clock where that is ahead. Epochs are equal parts of it."""

    settings: Network
    steps_per_epoch: int
    deadline: float | None
    step: int = 0
    progress: float = 0.0
    # Where the cooling after a plateau began.
    stalled: float | None = None
    history: list[dict[str, Any]] = field(default_factory=list)
    kept_epoch: int = 0

    def start(self) -> None:
        self._started, self._progress_at_start = time.monotonic(), self.progress

    @property
    def epochs(self) -> int:
        return self.settings.epochs or EPOCHS

    @property
    def epochs_done(self) -> int:
        return int(self.progress * self.epochs + 1e-9)

    @property
    def steps(self) -> int:
        stretched = self.deadline is not None and self.settings.epochs is None
        return self.epochs * self.steps_per_epoch * (STRETCH if stretched else 1)

    @property
    def end(self) -> float:
        return 1.0 if self.stalled is None else min(1.0, self.stalled + COOLING * (self.settings.schedule == "cosine"))

    @property
    def finished(self) -> bool:
        return self.progress >= self.end

    @property
    def epoch_ended(self) -> bool:
        return self.finished or self.epochs_done > (self.history[-1]["epoch"] if self.history else 0)

    @property
    def rate(self) -> float:
        if self.settings.schedule == "step":
            return self.settings.rate * STEP_DECAY**self.epochs_done
        cooling = 1 if self.stalled is None else (self.end - self.progress) / (self.end - self.stalled)
        warming = min(1, (self.progress + 1 / self.steps) / WARMING)
        return self.settings.rate * warming * cooling * (1 + cos(pi * self.progress)) / 2

    def worth_compiling(self, until: float, side_px: int) -> bool:
        """Whether the steps from now `until` that progress would repay it."""
        share = min(until, self.end) - self.progress
        left_s = inf if self.deadline is None else self.deadline - time.monotonic()
        pixels = share * self.steps * self.settings.batch_size * side_px**2
        return pixels > COMPILE_PIXELS and left_s * share > COMPILE_S * (1 - self.progress)

    def advance(self) -> None:
        self.step += 1
        self.progress = max(self.progress, self.step / self.steps)
        if self.deadline is not None:
            elapsed = (time.monotonic() - self._started) / max(self.deadline - self._started, 1e-9)
            self.progress = min(
                1.0, max(self.progress, self._progress_at_start + (1 - self._progress_at_start) * elapsed)
            )

    def record(self, loss: float, held_out_loss: float | None, held_out_accuracy: float | None) -> bool:
        """Close an epoch, and say whether its weights are the ones to keep."""
        epoch = max(1, self.epochs_done)
        self.history.append(
            {"epoch": epoch, "loss": loss, "held_out_loss": held_out_loss, "held_out_accuracy": held_out_accuracy}
        )
        if held_out_accuracy is not None:
            best = max(self.history, key=lambda entry: entry["held_out_accuracy"])
            gained = max(best["epoch"], min(self.history, key=lambda entry: entry["held_out_loss"])["epoch"])
            if self.stalled is None and epoch - gained >= (self.settings.patience or max(5, self.epochs * 2 // 5)):
                self.stalled = self.progress
            if 1 - held_out_accuracy > (1 - best["held_out_accuracy"]) * (1 + SLACK_SHARE) + SLACK:
                return False
        self.kept_epoch = epoch
        return True

    @property
    def thousandths(self) -> int:
        return int(1000 * min(1, self.progress / self.end))

    @property
    def last_epoch(self) -> str:
        return ", epoch {epoch} loss {loss:.3f}".format(**self.history[-1]) if self.history else ""

    def outcome(self) -> dict[str, Any]:
        hurried = self.step < 0.99 * self.end * self.steps
        return {
            "steps": self.step,
            "stopped_early": self.end < 1,
            "cut_short": hurried,
            "kept_epoch": self.kept_epoch,
            "history": self.history,
        }

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("step", "progress", "stalled", "history", "kept_epoch")}
