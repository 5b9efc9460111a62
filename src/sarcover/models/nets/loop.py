"""The one training loop."""

import time
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sarcover import engine
from sarcover.core.errors import SettingError
from sarcover.core.notes import note
from sarcover.models.allowance import Allowance
from sarcover.models.lessons import Lessons, balanced_accuracy
from sarcover.models.nets import hardware
from sarcover.models.nets.architectures import head_of
from sarcover.models.nets.augmentation import Augmentation
from sarcover.models.nets.checkpoint import Checkpoint, Tensors
from sarcover.models.nets.pace import Pace
from sarcover.models.nets.replay import Replay
from sarcover.models.nets.schedule import Schedule
from sarcover.models.nets.streamlining import fold_for_training
from sarcover.models.network import Network
from sarcover.rasters.classmap import NO_CLASS

Batch = tuple[torch.Tensor, torch.Tensor]
# For a GPU: the batches that are cut ahead, and the steps that wait in its queue.
AHEAD, QUEUED = 4, 2
SETTLING_STEPS = 100
IMPORTANCE_PIXELS = 2**17


class Trainer:
    """Every random draw is keyed by its step, so a run that resumes ends where an unbroken one would."""

    def __init__(
        self,
        network: nn.Module,
        settings: Network,
        lessons: Lessons,
        augmentation: Augmentation,
        class_weights: np.ndarray,
        seed: int,
    ) -> None:
        self.settings, self.lessons, self.augmentation, self.seed = settings, lessons, augmentation, seed
        self.device = augmentation.device
        self.dtype = hardware.quick_type(self.device, settings.precision)
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.device.type == "cuda":
            fold_for_training(network)
        self.class_weights = torch.tensor(class_weights, dtype=torch.float32, device=self.device)
        groups = [
            {
                "params": [own for own in network.parameters() if (own.ndim > 1) == decays],
                "weight_decay": settings.weight_decay * decays,
            }
            for decays in (True, False)
        ]
        self.optimiser = torch.optim.AdamW(groups, settings.rate, fused=True)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=self.dtype == torch.float16)
        self._norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
        self._norm_mode: tuple[bool | None, float] = None, 0
        self._compiled, self._replay = False, Replay()
        self._sent: deque[torch.cuda.Event] = deque()
        self.loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor] = self._loss

    def run(self, allowance: Allowance, ground: int) -> dict[str, Any]:
        """Train, leave the network with the weights to keep, and return what a report shows of the run."""
        steps = self.settings.epoch_steps or ceil(self.lessons.crops_per_epoch / self.settings.batch_size)
        schedule = Schedule(self.settings, steps, allowance.deadline())
        checkpoint = Checkpoint(allowance.checkpoint(self._fingerprint(ground, allowance.minutes)))
        kept, started = self._resume(checkpoint, schedule), time.monotonic()
        losses: list[torch.Tensor] = []
        # The number of threads changes the rounding, so it is left alone in a run that should repeat.
        pace = Pace() if schedule.deadline and self.device.type == "cpu" else lambda: None
        for done, (inputs, labels) in enumerate(self.batches(schedule.step)):
            if schedule.finished:
                break
            self._freeze_norms(schedule)
            losses.append(self.step(inputs, labels, schedule.step, schedule.rate))
            # The first step compiles, and must not use up the warming.
            if not done:
                schedule.start()
            schedule.advance()
            pace()
            if schedule.epoch_ended:
                if schedule.record(self._mean_loss(losses), *self.check()):
                    kept = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
                unfinished = {} if schedule.finished else self._state()
                checkpoint.save({"kept": kept, **unfinished}, schedule.state(), schedule.finished)
                losses.clear()
            engine.current().report(f"Training{schedule.last_epoch}", schedule.thousandths, 1000, started)
        self.network.load_state_dict(kept)
        allowance.count_one()
        return {
            "device": self.device.type,
            "precision": str(self.dtype).removeprefix("torch."),
            "parameters": sum(own.numel() for own in self.network.parameters()),
            **schedule.outcome(),
        }

    def _mean_loss(self, losses: list[torch.Tensor]) -> float:
        if not np.isfinite(loss := torch.stack(losses).mean().item()):
            raise SettingError(
                f"Training diverged at a rate of {self.settings.rate:g}. Give a lower --set rate=, or precision=full."
            )
        return round(loss, 5)

    def batches(self, first: int) -> Iterator[Batch]:
        """Without end. For a GPU they are cut ahead, in threads. A CPU has no core to spare for that."""

        def cut(step: int) -> Batch:
            inputs, labels = map(
                torch.from_numpy, self.lessons.draw(self.settings.batch_size, np.random.default_rng([self.seed, step]))
            )
            return (inputs.pin_memory(), labels.pin_memory()) if self.device.type == "cuda" else (inputs, labels)

        if self.device.type != "cuda":
            yield from map(cut, count(first))
        with ThreadPoolExecutor(min(AHEAD, engine.current().workers)) as pool:
            coming = deque(pool.submit(cut, step) for step in range(first, first + AHEAD))
            for step in count(first + AHEAD):
                coming.append(pool.submit(cut, step))
                yield coming.popleft().result()

    def step(self, inputs: torch.Tensor, labels: torch.Tensor, step: int, rate: float) -> torch.Tensor:
        """One update. A GPU may still be at work on it when this returns."""
        random = np.random.default_rng([self.seed, step, 1])
        inputs, labels = self.augmentation(*self._placed(inputs, labels), random)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        gradients = self._replayed if self.device.type == "cuda" else self._gradients
        loss = gradients(_channels_first(inputs), labels)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return loss.clone()

    def _gradients(self, inputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        self.optimiser.zero_grad()
        loss = self.loss(inputs, labels)
        self.scaler.scale(loss).backward()
        return loss.detach()

    def _replayed(self, inputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """Few steps wait in the GPU's queue, so that the clock, and a cancellation, keep pace with the work."""
        self._sent.append(torch.cuda.current_stream().record_event())
        if len(self._sent) > QUEUED:
            self._sent.popleft().synchronize()
        return self._replay(self._gradients, inputs, labels)

    def check(self) -> tuple[float | None, float | None]:
        """The loss and the accuracy on the held-out ground. For blocks, the accuracy is balanced over the classes."""
        inputs, labels = self.lessons.checks
        if not (labelled := labels != NO_CLASS).any():
            return None, None
        loss, mapped = self._judge(inputs, labels)
        accuracy = (
            balanced_accuracy(labels, mapped) if self.lessons.whole else np.mean(mapped[labelled] == labels[labelled])
        )
        return round(loss, 5), round(float(accuracy or 0), 5)

    def importance(self) -> np.ndarray:
        """How much the loss on training crops grows when each feature is taken from another crop.

        Features that the lessons group are taken together, and share what they earn.
        """
        inputs, labels = self.lessons.draw(
            max(2, IMPORTANCE_PIXELS // self.lessons.size_px**2), np.random.default_rng(self.seed)
        )
        sizes = self.lessons.groups or [1] * inputs.shape[-1]
        if len(sizes) == 1:
            return np.ones(inputs.shape[-1])
        base, others = self._judge(inputs, labels)[0], np.roll(inputs, 1, 0)
        losses = [
            self._judge(np.where(one, others, inputs), labels)[0]
            for one in np.eye(len(sizes), dtype=bool).repeat(sizes, 1)
        ]
        return (np.maximum(np.array(losses) - base, 0) / sizes).repeat(sizes)

    def conclude(self) -> dict[str, Any]:
        """Let the lessons move the network's last layer, as to a threshold. Returns what they record of that."""

        @torch.no_grad()
        def logits(inputs: np.ndarray) -> np.ndarray:
            return self._logits(_channels_first(torch.from_numpy(inputs).to(self.device).float())).cpu().numpy()

        self.network.eval()
        offsets, record = self.lessons.conclude(logits)
        if offsets is not None:
            self.network.get_parameter(head_of(self.network) + ".bias").data += torch.tensor(
                offsets, device=self.device
            )
        return record

    def _freeze_norms(self, schedule: Schedule) -> None:
        """The statistics to keep are averaged over more batches first. Early on, the weights move too fast for that."""
        early, share = schedule.step < SETTLING_STEPS, self.settings.frozen_norms
        learning = early or schedule.progress < 1 - share
        if self.device.type == "cuda" and learning != self._norm_mode[0]:
            self._compile(schedule.worth_compiling(1 - share if learning else 1, self.lessons.size_px))
        mode = learning, 0.1 if early and not self._compiled else 0.03
        if mode != self._norm_mode:
            self._norm_mode, self._replay = mode, Replay()
            for norm in self._norms:
                norm.training, norm.momentum = mode

    def _compile(self, wanted: bool) -> None:
        """Fuse the kernels, anew when the norms freeze. Where no compiler works, the network runs as it is."""
        self._compiled, self.loss = wanted, self._loss
        if wanted:
            torch._dynamo.config.suppress_errors = True
            warnings.filterwarnings("ignore", r"\s*Online softmax")
            self.loss = torch.compile(self._loss, dynamic=False)

    def _loss(self, inputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        total, weight = self._cross_entropy(self._logits(inputs), labels)
        return total / weight.clamp(min=1e-6)

    def _logits(self, inputs: torch.Tensor) -> torch.Tensor:
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            return self.network(inputs).to(torch.float32, memory_format=torch.contiguous_format)

    def _cross_entropy(self, logits: torch.Tensor, labels: torch.Tensor) -> Batch:
        """Its weighted sum, and the sum of weights. Unlabelled and missing pixels are in neither."""
        total = functional.cross_entropy(logits, labels, self.class_weights, ignore_index=NO_CLASS, reduction="sum")
        return total, (self.class_weights[labels] * (labels != NO_CLASS)).sum()

    @torch.no_grad()
    def _judge(self, inputs: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
        modes = {layer: layer.training for layer in self.network.modules()}
        self.network.eval()
        sums, mapped = torch.zeros(2, device=self.device), []
        for batch in zip(
            *(torch.from_numpy(own).split(self.settings.batch_size) for own in (inputs, labels)), strict=True
        ):
            values, reference = self._placed(*batch)
            logits = self._logits(_channels_first(values))
            sums += torch.stack(self._cross_entropy(logits, reference))
            mapped.append(logits.max(1).indices.cpu().numpy())
        for layer, training in modes.items():
            layer.training = training
        return (sums[0] / sums[1].clamp(min=1e-6)).item(), np.concatenate(mapped)

    def _placed(self, inputs: torch.Tensor, labels: torch.Tensor) -> Batch:
        return inputs.to(self.device, non_blocking=True).float(), labels.to(self.device, non_blocking=True).long()

    def _fingerprint(self, ground: int, minutes: float | None) -> int:
        """Of all that decides the result."""
        settings = self.settings.model_dump_json() + str((self.seed, minutes, self.class_weights.tolist()))
        return zlib.crc32(settings.encode() + next(self.network.parameters()).detach().cpu().numpy().tobytes(), ground)

    def _state(self) -> dict[str, Tensors]:
        moments = self.optimiser.state_dict()["state"]
        flat = {f"{index}.{name}": tensor for index, own in moments.items() for name, tensor in own.items()}
        return {"network": self.network.state_dict(), "optimiser": flat}

    def _resume(self, checkpoint: Checkpoint, schedule: Schedule) -> Tensors:
        if (found := checkpoint.load()) is None:
            return {}
        parts, state = found
        vars(schedule).update(state)
        if "network" in parts:
            self.network.load_state_dict(parts["network"])
            own = [tensor for group in self.optimiser.param_groups for tensor in group["params"]]
            for key, tensor in parts["optimiser"].items():
                index, name = key.split(".")
                # The fused optimiser needs its moments laid out as the weights are.
                place = tensor.to(self.device) if name == "step" else torch.empty_like(own[int(index)]).copy_(tensor)
                self.optimiser.state[own[int(index)]][name] = place
        note(f"Resumed training from its checkpoint, after epoch {schedule.history[-1]['epoch']}.", always=True)
        return parts["kept"]


def _channels_first(inputs: torch.Tensor) -> torch.Tensor:
    """Missing pixels take each feature's mean. The memory keeps its channels last, which is quickest."""
    return inputs.nan_to_num().contiguous().permute(0, 3, 1, 2)
