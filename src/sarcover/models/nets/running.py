"""A trained network, made as quick as it can be for prediction."""

import numpy as np
import torch

from sarcover.models.nets import hardware
from sarcover.models.nets.architectures import restored
from sarcover.models.nets.streamlining import streamlined
from sarcover.models.network import Trained


class Runner:
    """Any thread may call it, and a worker uses one core. Inputs are (item, feature, row, column), with NaN."""

    def __init__(self, trained: Trained) -> None:
        settings, features = trained.settings, trained.scaling.shape[1]
        self.device = hardware.device()
        self.dtype = hardware.quick_type(self.device, settings.precision)
        with torch.random.fork_rng(devices=[]):
            network = restored(settings, trained.weights, features, trained.classes)
            network = streamlined(network, torch.randn(2, features, settings.side_px, settings.side_px))
        self.network = network.to(self.device, self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def weighted(self, tiles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each class's probability at each pixel, times the pixel's weight."""
        with torch.inference_mode(), hardware.memory_explained():
            logits = self._logits(tiles).to(torch.float32, memory_format=torch.contiguous_format)
            return logits.softmax(1).mul_(torch.from_numpy(weights).to(self.device)).cpu().numpy()

    def probabilities(self, patches: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), hardware.memory_explained():
            return self._logits(patches).float().softmax(1).cpu().numpy()

    def classify(self, blocks: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), hardware.memory_explained():
            return self._logits(blocks).argmax(1).cpu().numpy()

    def _logits(self, inputs: np.ndarray) -> torch.Tensor:
        hardware.one_core()
        return self.network(
            torch.from_numpy(inputs).nan_to_num().to(self.device, self.dtype, memory_format=torch.channels_last)
        )
