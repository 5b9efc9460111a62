"""The layers of the fusion networks."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from sarcover.core.errors import SettingError

# On maps of at most this side, a CPU trains a convolution quicker as a matrix product.
SMALL_PX = 2
HIDDEN, SPECTRAL_HIDDEN, EMBEDDING = 128, 64, 32
# Middle fusion joins the sensors before this stage.
JOINT_STAGE = "layer3"


class Fused(nn.Module):
    """`branches` give each sensor's features and, for a cube, its own pixels along a side. `resnet` makes an encoder.

    The head has a hidden layer, without which late fusion could only add up what the sensors say apart.
    """

    def __init__(
        self, fusion: str, branches: Sequence[tuple[int, int]], classes: int, side_px: int, resnet: Any
    ) -> None:
        super().__init__()
        starts = accumulate((count for count, _ in branches), initial=0)
        spans = [
            (slice(start, start + count), own_px) for start, (count, own_px) in zip(starts, branches, strict=False)
        ]
        images = [[span] for span, own_px in spans if not own_px]
        self.inputs = [[span for (span,) in images]] if fusion == "early" and images else images
        encoders = [resnet(sum(span.stop - span.start for span in own)) for own in self.inputs]
        self.cubes = nn.ModuleList(_Spectral(span, own_px, side_px) for span, own_px in spans if own_px)
        self.joint: nn.Sequential | None = None
        features = sum(encoder.channels["layer4"] for encoder in encoders)
        if fusion == "middle" and len(images) > 1:
            first = encoders[0]
            stage, width = list(first._modules).index(JOINT_STAGE), first.channels["layer2"]
            mixing = nn.Sequential(
                nn.Conv2d(len(images) * width, width, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()
            )
            self.joint, features = nn.Sequential(mixing, first[stage:]), first.channels["layer4"]
            encoders = [encoder[:stage] for encoder in encoders]
        self.encoders = nn.ModuleList(encoders)
        self.head = nn.Sequential(
            nn.Linear(features + 2 * EMBEDDING * len(self.cubes), HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, classes)
        )

    def pretrainable(self) -> list[nn.Module]:
        """The parts whose layers have a ResNet's names."""
        return [*self.encoders, *(self.joint[1:] if self.joint else ())]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        maps = [
            encoder(torch.cat([inputs[:, span] for span in own], 1).contiguous(memory_format=torch.channels_last))
            for encoder, own in zip(self.encoders, self.inputs, strict=True)
        ]
        if self.joint is not None:
            maps = [self.joint(torch.cat(maps, 1))]
        return self.head(torch.cat([own.mean((2, 3)) for own in maps] + [cube(inputs) for cube in self.cubes], 1))


class _Spectral(nn.Module):
    """A cube's own pixels under a patch, each through two layers, as their mean and their maximum.

    The inputs repeat each of those pixels, so one of each is picked.
    """

    def __init__(self, span: slice, own_px: int, side_px: int) -> None:
        super().__init__()
        self.span = span
        self.picks = nn.Buffer(((torch.arange(own_px) + 0.5) * side_px / own_px).long(), persistent=False)
        self.layers = nn.Sequential(
            nn.Conv2d(span.stop - span.start, SPECTRAL_HIDDEN, 1),
            nn.ReLU(),
            nn.Conv2d(SPECTRAL_HIDDEN, EMBEDDING, 1, bias=False),
            nn.BatchNorm2d(EMBEDDING),
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        pixels = self.layers(inputs[:, self.span].index_select(2, self.picks).index_select(3, self.picks))
        return torch.cat([pixels.mean((2, 3)), pixels.amax((2, 3))], 1)


def resnet(name: str, side_px: int, features: int) -> nn.Module:
    """A timm ResNet without its head. `channels` has those of each stage."""
    import timm

    if not timm.is_model(name := name.partition(".")[0]) or not isinstance(
        model := timm.create_model(name, in_chans=features), timm.models.ResNet
    ):
        raise SettingError(f"The fusion networks take one of timm's ResNets, such as resnet18, and {name!r} is none.")
    stages: Any = nn.Sequential(OrderedDict(list(model.named_children())[:-2]))
    stages.channels = {entry["module"]: entry["num_chs"] for entry in model.feature_info}
    _suit_small_maps(stages, torch.zeros(1, features, side_px, side_px))
    return stages


@torch.no_grad()
def _suit_small_maps(network: nn.Module, probe: torch.Tensor) -> None:
    """Where a feature map has shrunk to one pixel, a convolution's outer taps see only padding.

    Without them it is the same function, and on patches of 32 pixels ResNet-18 has under half the weights to update.
    """

    def shrink(layer: Any, inputs: tuple[torch.Tensor]) -> None:
        if inputs[0].shape[-1] == 1 and layer.kernel_size == (3, 3) and layer.padding == (1, 1):
            layer.weight = nn.Parameter(layer.weight[:, :, 1:2, 1:2].clone())
            layer.kernel_size, layer.padding = (1, 1), (0, 0)
        if inputs[0].shape[-1] <= SMALL_PX and layer.groups == 1 and layer.dilation == (1, 1):
            layer.forward = partial(_as_product, layer)

    hooks = [layer.register_forward_pre_hook(shrink) for layer in network.modules() if type(layer) is nn.Conv2d]
    network.eval()(probe)
    network.train()
    for hook in hooks:
        hook.remove()


def _as_product(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    if not (layer.training and inputs.is_cpu):
        return nn.Conv2d.forward(layer, inputs)
    (size, _), (stride, _), (pad, _) = layer.kernel_size, layer.stride, layer.padding
    padded = functional.pad(inputs.permute(0, 2, 3, 1), (0, 0, pad, pad, pad, pad))
    taps = [slice(first, padded.shape[1] - size + first + 1, stride) for first in range(size)]
    columns = torch.cat([padded[:, down, across] for down in taps for across in taps], -1)
    return functional.linear(columns, layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias).permute(0, 3, 1, 2)
