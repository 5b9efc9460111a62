"""The state of a training run on disk, as plain tensors, so that it can resume after a kill."""

import json
import time
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from sarcover.core.notes import note
from sarcover.io.atomic import atomic

# Checkpoints are this many seconds apart at least, and take at most this share of the time.
INTERVAL_S, TIME_SHARE = 5.0, 0.02
Tensors = dict[str, torch.Tensor]


class Checkpoint:
    """With no path, nothing is kept."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._next = time.monotonic()

    def save(self, parts: dict[str, Tensors], state: dict[str, Any], final: bool = False) -> None:
        started = time.monotonic()
        if self.path is None or (not final and started < self._next):
            return
        flat = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, own in parts.items()
            for name, tensor in own.items()
        }
        with atomic(self.path, overwrite=True) as draft:
            draft.write_bytes(safetensors.torch.save(flat, {"state": json.dumps(state)}))
        self._next = started + max(INTERVAL_S, (time.monotonic() - started) / TIME_SHARE)

    def load(self) -> tuple[dict[str, Tensors], dict[str, Any]] | None:
        if self.path is None or not self.path.exists():
            return None
        parts: dict[str, Tensors] = {}
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                for key in file.keys():  # noqa: SIM118
                    part, _, name = key.partition("/")
                    parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
                return parts, json.loads(file.metadata()["state"])
        except (SafetensorError, OSError, ValueError, KeyError, TypeError):
            note(f"The checkpoint {self.path} is damaged, so training starts again.")
            return None
