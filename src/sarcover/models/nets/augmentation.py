"""Other views of a batch that a radar could have taken, made on the device that trains."""

from collections.abc import Sequence

import numpy as np
import torch

# The most speckle that is added, as the deviation of its dB: that of about ten looks.
SPECKLE_DB = 1.4
PATCHED_SHARE = 0.5
# In standard deviations of a feature.
TINT = 0.15


class Augmentation:
    """`per_db` is how far each standardised feature moves when power rises by a decibel: 0 for textures and ratios.

    Gain stands for calibration and incidence, and moves all bands together. Speckle is drawn for each pixel, on the
    features in `speckled`. A patch is a rectangle of another crop with its labels, so that a class is not learnt from
    its neighbours alone. A tint moves each feature by itself, as haze does, so that a place is not known by its hue.
    """

    def __init__(
        self, kinds: Sequence[str], gain_db: float, per_db: np.ndarray, speckled: np.ndarray, device: torch.device
    ) -> None:
        self.kinds, self.gain_db, self.device = kinds, gain_db, device
        self.per_db, self.speckled = (
            torch.tensor(own, dtype=torch.float32, device=device) for own in (per_db, per_db * speckled)
        )

    def __call__(
        self, inputs: torch.Tensor, labels: torch.Tensor, random: np.random.Generator
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Inputs are (crop, row, column, feature). Labels are (crop, row, column), or one for each crop."""
        count, size = inputs.shape[:2]

        def drawn(values: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(values).to(self.device, non_blocking=True)

        def where(mask: torch.Tensor, change: object) -> tuple[torch.Tensor, torch.Tensor]:
            assert callable(change)
            return torch.where(mask[..., None], change(inputs), inputs), torch.where(
                mask, change(labels), labels
            ) if labels.ndim > 1 else labels

        moves = [lambda own: own.flip(1), lambda own: own.flip(2)] * ("flips" in self.kinds)
        for move in moves + [lambda own: own.transpose(1, 2)] * ("turns" in self.kinds):
            inputs, labels = where(drawn(random.random((count, 1, 1)) < 0.5), move)
        if "gain" in self.kinds:
            inputs = inputs + drawn(random.normal(0, self.gain_db, (count, 1, 1, 1)).astype(np.float32)) * self.per_db
        if "tint" in self.kinds:
            inputs = inputs + drawn(random.normal(0, TINT, (count, 1, 1, inputs.shape[-1])).astype(np.float32))
        if "speckle" in self.kinds:
            generator = torch.Generator(self.device).manual_seed(int(random.integers(2**62)))
            noise = torch.randn(inputs.shape, generator=generator, device=self.device)
            inputs = inputs + noise * (
                drawn(random.uniform(0, SPECKLE_DB, (count, 1, 1, 1)).astype(np.float32)) * self.speckled
            )
        if "patches" in self.kinds and labels.ndim > 1:
            middles, reaches = random.uniform(0, size, (2, count, 1)), random.uniform(size / 8, size / 2, (2, count, 1))
            rows, cols = drawn(
                (np.abs(np.arange(size) - middles) < reaches) & (random.random((count, 1)) < PATCHED_SHARE)
            )
            inputs, labels = where(rows[:, :, None] & cols[:, None, :], lambda own: own.roll(1, 0))
        return inputs, labels
