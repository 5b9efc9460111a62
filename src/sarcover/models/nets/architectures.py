"""The networks themselves."""

import logging
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from sarcover.core.errors import InputError, SettingError, listing
from sarcover.models.block_cnn import BlockCnn
from sarcover.models.network import Network
from sarcover.models.unet import Unet

VGG_CHANNELS, VGG_HIDDEN = (16, 32, 64), 53


def build(settings: Network, features: int, classes: int) -> nn.Module:
    """With random weights. Its last layer, which gives the classes, is named in `head_of`."""
    if isinstance(settings, BlockCnn):
        return small_vgg(features, classes, settings.block_px)
    assert isinstance(settings, Unet)
    return unet(settings, features, classes)


def head_of(network: nn.Module) -> str:
    return [name for name, layer in network.named_modules() if isinstance(layer, nn.Conv2d | nn.Linear)][-1]


def restored(settings: Network, weights: Mapping[str, np.ndarray], features: int, classes: int) -> nn.Module:
    network = build(settings, features, classes)
    own = network.state_dict()
    if own.keys() != weights.keys() or any(own[name].numel() != array.size for name, array in weights.items()):
        raise InputError("The model is damaged: its weights do not fit its network. Copy it again, or train it again.")
    network.load_state_dict({name: torch.tensor(array).reshape(own[name].shape) for name, array in weights.items()})
    return network.eval()


def small_vgg(features: int, classes: int, block_px: int) -> nn.Module:
    """Three pairs of 3 x 3 convolutions with batch normalisation, each pair pooled, and two full layers."""
    layers: list[nn.Module] = []
    for before, after in zip((features, *VGG_CHANNELS), VGG_CHANNELS, strict=False):
        for channels in before, after:
            layers += [
                nn.Conv2d(channels, after, 3, padding=1, bias=False),
                nn.BatchNorm2d(after),
                nn.ReLU(inplace=True),
            ]
        layers.append(nn.MaxPool2d(2))
    flat = VGG_CHANNELS[-1] * (block_px // 8) ** 2
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(flat, VGG_HIDDEN), nn.ReLU(), nn.Linear(VGG_HIDDEN, classes))


def unet(settings: Unet, features: int, classes: int) -> nn.Module:
    import segmentation_models_pytorch as smp
    import timm

    logging.getLogger("timm").setLevel(logging.ERROR)
    name = settings.encoder.partition(".")[0]
    if not timm.is_model(name):
        from difflib import get_close_matches

        similar = listing(
            get_close_matches(name, timm.list_models(), 3) or ["resnet18", "resnest26d", "efficientnet_b0"]
        )
        raise SettingError(f"timm has no encoder {name!r}. Try {similar}.")
    stated = timm.get_pretrained_cfg(name)
    sized = {"img_size": settings.side_px} if stated and stated.fixed_input_size else {}
    channels = [settings.width * 2**stage for stage in reversed(range(settings.stage_count))]
    try:
        return smp.Unet(
            f"tu-{name}",
            settings.stage_count,
            None,
            decoder_channels=channels,
            in_channels=features,
            classes=classes,
            **sized,
        )
    except (ValueError, RuntimeError, TypeError, AssertionError, IndexError) as error:
        raise SettingError(
            f"The encoder {name} does not fit a U-Net of {settings.stage_count} stages ({error}). "
            f"Choose one whose features halve "
            "in size from stage to stage, such as resnet18, convnext_nano or efficientnet_b0."
        ) from error
