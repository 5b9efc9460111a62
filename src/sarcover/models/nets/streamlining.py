"""Rewrites of a trained network that compute the same function with less work."""

from copy import deepcopy
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

# Doubling each pixel and then applying three taps is a transposed convolution with these four sums of them.
_TAPS = [[0, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 0]]


@torch.no_grad()
def streamlined(network: nn.Module, probe: torch.Tensor) -> nn.Module:
    """Each rewrite is kept only if it leaves the output for `probe` as it was, since an encoder may be of any make."""
    expected = network(probe)
    for rewrite in _fold_norms, _fold_upsampling:
        rewrite(candidate := deepcopy(network), probe)
        if (candidate(probe) - expected).abs().max() <= 1e-3 * expected.abs().max():
            network = candidate
    return network


def _fold_norms(network: nn.Module, probe: torch.Tensor) -> None:
    """Fold each batch normalisation into the convolution before it. The pairs are found by watching one call."""
    names = {layer: name for name, layer in network.named_modules()}
    last: list[Any] = [None, None]
    pairs: list[tuple[Any, Any]] = []

    def watch(layer: nn.Module, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
        if type(layer) is nn.Conv2d:
            last[:] = layer, output
        elif type(layer) is nn.BatchNorm2d and inputs[0] is last[1]:
            pairs.append((last[0], layer))

    hooks = [layer.register_forward_hook(watch) for layer in names]
    network(probe)
    for hook in hooks:
        hook.remove()
    for convolution, norm in pairs:
        network.set_submodule(names[convolution], fuse_conv_bn_eval(convolution, norm))
        network.set_submodule(names[norm], nn.Identity())


def _fold_upsampling(network: Any, probe: torch.Tensor) -> None:
    if hasattr(network, "decoder"):
        channels = network.encoder.out_channels[-1]
        for index, block in enumerate(network.decoder.blocks):
            network.decoder.blocks[index] = _Upsampling(block, channels)
            channels = block.conv2[0].out_channels


class _Upsampling(nn.Module):
    """A decoder block that never makes the enlarged image, nor its join with the skip: 4 products in place of 9."""

    def __init__(self, block: Any, channels: int) -> None:
        super().__init__()
        first, taps = block.conv1[0], torch.tensor(_TAPS, dtype=torch.float32)
        self.coarse = nn.Buffer(torch.einsum("ya,oiab,xb->ioyx", taps, first.weight[:, :channels], taps))
        self.skip, self.bias = nn.Buffer(first.weight[:, channels:].clone()), first.bias
        self.rest = nn.Sequential(*list(block.conv1)[1:], block.conv2)

    def forward(
        self, coarse: torch.Tensor, height: int, width: int, skip_connection: torch.Tensor | None = None
    ) -> torch.Tensor:
        result = functional.conv_transpose2d(coarse, self.coarse, self.bias, stride=2, padding=1)
        if self.skip.shape[1]:
            assert skip_connection is not None
            result += functional.conv2d(skip_connection, self.skip, padding=1)
        return self.rest(result)
