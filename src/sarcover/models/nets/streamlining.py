"""Rewrites of a network that compute the same function with less work."""

from copy import deepcopy
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


@torch.no_grad()
def streamlined(network: nn.Module, probe: torch.Tensor) -> nn.Module:
    """Each rewrite is kept only if it leaves the output for `probe` as it was, since an encoder may be of any make."""
    expected = network(probe)
    for rewrite in _fold_norms, *([_fold_upsampling] if hasattr(network, "decoder") else []):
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
    channels = network.encoder.out_channels[-1]
    for index, block in enumerate(network.decoder.blocks):
        network.decoder.blocks[index] = _Upsampling(block, channels)
        channels = block.conv2[0].out_channels


def fold_for_training(network: Any) -> None:
    """The decoder's blocks keep their own weights, and split them anew at each step."""

    def forward(block: Any, coarse: torch.Tensor, height: int, width: int, skip_connection: Any = None) -> torch.Tensor:
        if (height, width) != (2 * coarse.shape[2], 2 * coarse.shape[3]):
            return type(block).forward(block, coarse, height, width, skip_connection)
        first, *rest = block.conv1
        result = _upsampled(coarse, skip_connection, *_split(first.weight, coarse.shape[1]), first.bias)
        for layer in *rest, block.conv2:
            result = layer(result)
        return result

    for block in network.decoder.blocks if hasattr(network, "decoder") else ():
        block.forward = partial(forward, block)


class _Upsampling(nn.Module):
    """A decoder block with its weights split once and for all."""

    def __init__(self, block: Any, channels: int) -> None:
        super().__init__()
        first, *rest = block.conv1
        self.coarse, self.skip = (nn.Buffer(own.clone()) for own in _split(first.weight, channels))
        self.bias, self.rest = first.bias, nn.Sequential(*rest, block.conv2)

    def forward(self, coarse: torch.Tensor, height: int, width: int, skip_connection: Any = None) -> torch.Tensor:
        return self.rest(_upsampled(coarse, skip_connection, self.coarse, self.skip, self.bias))


def _split(weight: torch.Tensor, channels: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Doubling each pixel and then applying three taps is a transposed convolution with four sums of them."""
    sums = functional.avg_pool2d(weight[:, :channels], 2, 1, 1, divisor_override=1)
    return sums.flip(2, 3).transpose(0, 1), weight[:, channels:]


def _upsampled(coarse: torch.Tensor, skip: Any, own: torch.Tensor, skips: torch.Tensor, bias: Any) -> torch.Tensor:
    """It never makes the enlarged image, nor its join with the skip: 4 products in place of 9."""
    result = functional.conv_transpose2d(coarse, own, bias, stride=2, padding=1)
    return result.add_(functional.conv2d(skip, skips, padding=1)) if skips.shape[1] else result
