"""The networks' layers, with random weights. They need torch, and nothing of GDAL."""

import logging

from torch import nn

from sarcover.core.errors import SettingError, listing

VGG_CHANNELS, VGG_HIDDEN = (16, 32, 64), 53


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


def unet(features: int, classes: int, encoder: str, stages: int, width: int, side_px: int) -> nn.Module:
    import segmentation_models_pytorch as smp
    import timm

    logging.getLogger("timm").setLevel(logging.ERROR)
    name = encoder.partition(".")[0]
    if not timm.is_model(name):
        from difflib import get_close_matches

        similar = listing(
            get_close_matches(name, timm.list_models(), 3) or ["resnet18", "resnest26d", "efficientnet_b0"]
        )
        raise SettingError(f"timm has no encoder {name!r}. Try {similar}.")
    stated = timm.get_pretrained_cfg(name)
    sized = {"img_size": side_px} if stated and stated.fixed_input_size else {}
    channels = [width * 2**stage for stage in reversed(range(stages))]
    try:
        return smp.Unet(
            f"tu-{name}", stages, None, decoder_channels=channels, in_channels=features, classes=classes, **sized
        )
    except (ValueError, RuntimeError, TypeError, AssertionError, IndexError) as error:
        raise SettingError(
            f"The encoder {name} does not fit a U-Net of {stages} stages ({error}). "
            f"Choose one whose features halve "
            "in size from stage to stage, such as resnet18, convnext_nano or efficientnet_b0."
        ) from error
