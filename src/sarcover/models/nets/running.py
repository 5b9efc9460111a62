"""A trained network, made as quick as it can be for prediction."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from sarcover.models.nets import hardware
from sarcover.models.nets.architectures import restored
from sarcover.models.network import Trained


class Runner:
    """Any thread may call it, and a worker uses one core. Inputs are (item, feature, row, column), with NaN."""

    def __init__(self, trained: Trained) -> None:
        settings, features = trained.settings, trained.scaling.shape[1]
        self.device = hardware.device()
        self.dtype = hardware.quick_type(self.device, settings.precision)
        with torch.random.fork_rng(devices=[]):
            network = restored(settings, trained.weights, features, trained.classes)
            network = without_norms(network, torch.randn(2, features, settings.side_px, settings.side_px))
        self.network = network.to(self.device, self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def weighted(self, tiles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each class's probability at each pixel, times the pixel's weight."""
        with torch.inference_mode():
            logits = self._logits(tiles).to(torch.float32, memory_format=torch.contiguous_format)
            return logits.softmax(1).mul_(torch.from_numpy(weights).to(self.device)).cpu().numpy()

    def classify(self, blocks: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self._logits(blocks).argmax(1).cpu().numpy()

    def _logits(self, inputs: np.ndarray) -> torch.Tensor:
        hardware.one_core()
        return self.network(
            torch.from_numpy(inputs).nan_to_num().to(self.device, self.dtype, memory_format=torch.channels_last)
        )


@torch.no_grad()
def without_norms(network: nn.Module, probe: torch.Tensor) -> nn.Module:
    """The same function with each batch normalisation folded into the convolution before it.

    The pairs are found by watching one call. If an output was used twice, the result differs, and nothing is folded.
    """
    folded = deepcopy(network)
    names = {layer: name for name, layer in folded.named_modules()}
    last: list[Any] = [None, None]
    pairs: list[tuple[Any, Any]] = []

    def watch(layer: nn.Module, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
        if type(layer) is nn.Conv2d:
            last[:] = layer, output
        elif type(layer) is nn.BatchNorm2d and inputs[0] is last[1]:
            pairs.append((last[0], layer))

    hooks = [layer.register_forward_hook(watch) for layer in names]
    expected = folded(probe)
    for hook in hooks:
        hook.remove()
    for convolution, norm in pairs:
        folded.set_submodule(names[convolution], fuse_conv_bn_eval(convolution, norm))
        folded.set_submodule(names[norm], nn.Identity())
    return folded if (folded(probe) - expected).abs().max() <= 1e-3 * expected.abs().max() else network
