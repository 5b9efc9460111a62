"""The network that settings describe."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch
from torch import nn

from sarcover.core.errors import InputError
from sarcover.models.block_cnn import BlockCnn
from sarcover.models.fusion import Fusion
from sarcover.models.nets.definitions import small_vgg, unet
from sarcover.models.nets.fusing import Fused, resnet
from sarcover.models.network import Network
from sarcover.models.unet import Unet


def build(settings: Network, features: int, classes: int) -> nn.Module:
    """With random weights."""
    if isinstance(settings, BlockCnn):
        return small_vgg(features, classes, settings.block_px)
    if isinstance(settings, Fusion):
        branches = settings.branches or [(features, 0)]
        if sum(count for count, _ in branches) != features:
            raise InputError(
                "The model is damaged: its sensors do not fit its features. Copy it again, or train it again."
            )
        encoder = partial(resnet, settings.encoder, settings.patch_px)
        return Fused(settings.fusion, branches, classes, settings.patch_px, encoder)
    assert isinstance(settings, Unet)
    return unet(features, classes, settings.encoder, settings.stage_count, settings.width, settings.side_px)


def head_of(network: nn.Module) -> str:
    """The name of the last layer, which gives the classes."""
    return [name for name, layer in network.named_modules() if isinstance(layer, nn.Conv2d | nn.Linear)][-1]


def restored(settings: Network, weights: Mapping[str, np.ndarray], features: int, classes: int) -> nn.Module:
    network = build(settings, features, classes)
    own = network.state_dict()
    if own.keys() != weights.keys() or any(own[name].numel() != array.size for name, array in weights.items()):
        raise InputError("The model is damaged: its weights do not fit its network. Copy it again, or train it again.")
    network.load_state_dict({name: torch.tensor(array).reshape(own[name].shape) for name, array in weights.items()})
    return network.eval()
