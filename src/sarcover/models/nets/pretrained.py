"""Starting weights: an encoder's from elsewhere, or all of an earlier network's."""

import logging
import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import nn

from sarcover.core.errors import InputError, SettingError
from sarcover.models.fusion import Fusion
from sarcover.models.nets.architectures import head_of
from sarcover.models.nets.fusing import Fused
from sarcover.models.network import SENTINEL1, Encoded

_FILES = {SENTINEL1: "resnet50_sentinel1_all_moco-906e4356.pth"}
_WRAPPERS = r"^((module|backbone|encoder_q|encoder|model)\.)+"
_REMEDY = "Give --set weights=FILE for a copy on this machine, or --set weights=none to start from random weights."


def load_encoder(network: nn.Module, settings: Encoded) -> None:
    """Every layer of each encoder gets its weights, or none does."""
    # timm renames some layers when it takes an encoder's stages apart.
    found = {
        re.sub(_WRAPPERS, "", name).replace(".", "_"): tensor for name, tensor in _read(weights_file(settings)).items()
    }
    for encoder in network.pretrainable() if isinstance(network, Fused) else [network.get_submodule("encoder.model")]:
        _load(encoder, found, settings)


def _load(encoder: nn.Module, found: Mapping[str, torch.Tensor], settings: Encoded) -> None:
    """The first layer is spread over any number of features. One without its outer taps takes the middle one."""
    wanted = encoder.state_dict()
    first = next(name for name, tensor in wanted.items() if tensor.ndim == 4)
    for name, own in wanted.items():
        tensor = found.get(name.replace(".", "_"), own if name.endswith("num_batches_tracked") else None)
        if tensor is not None and name == first and tensor.ndim == 4 and tensor.shape[1] != own.shape[1]:
            tensor = tensor.float().sum(1, keepdim=True).repeat(1, own.shape[1], 1, 1) / own.shape[1]
        if (
            tensor is not None
            and tensor.shape[2:] == (3, 3)
            and own.shape[2:] == (1, 1)
            and isinstance(settings, Fusion)
        ):
            tensor = tensor[:, :, 1:2, 1:2]
        if tensor is None or tensor.shape != own.shape:
            raise SettingError(
                f"The weights {settings.weights} do not fit the encoder {settings.encoder}: {name} is "
                f"{'absent' if tensor is None else 'of another shape'}. "
                f"Give --set encoder= with the one that they are for."
            )
        wanted[name] = tensor
    encoder.load_state_dict(wanted)


def load_earlier(network: nn.Module, weights: Mapping[str, np.ndarray], classes: Mapping[int, int]) -> None:
    """`classes` gives the earlier number of each class that both networks have. The others start afresh."""
    state, head = network.state_dict(), head_of(network) + "."
    for name, own in state.items():
        earlier = torch.tensor(weights[name])
        if name.startswith(head):
            own[list(classes)] = earlier[list(classes.values())]
        else:
            own.copy_(earlier.reshape(own.shape))


def weights_file(settings: Encoded) -> Path:
    """The user's file, or a download, which the Hugging Face client caches."""
    if (path := Path(settings.weights).expanduser()).is_file():
        return path
    repository = settings.weights
    if repository == "imagenet":
        import timm

        stated = (
            timm.get_pretrained_cfg(settings.encoder, allow_unregistered=True) if _has_tag(settings.encoder) else None
        )
        if not (stated and stated.hf_hub_id):
            raise SettingError(f"timm has no pretrained weights for {settings.encoder}. {_REMEDY}")
        repository = stated.hf_hub_id
    elif not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repository) or path.suffix in (
        ".pth",
        ".pt",
        ".bin",
        ".safetensors",
        ".ckpt",
    ):
        raise InputError(f"The weights {repository} do not exist. Give a file, imagenet, sentinel1, or weights=none.")
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(repository, _FILES.get(repository, "model.safetensors")))
    except Exception as error:
        # The client lets through the errors of whichever HTTP library it uses.
        raise InputError(
            f"The weights {repository} could not be downloaded ({type(error).__name__}). {_REMEDY}"
        ) from error


def _has_tag(encoder: str) -> bool:
    import timm

    return "." not in encoder or encoder in timm.list_pretrained(encoder)


def _read(path: Path) -> dict[str, torch.Tensor]:
    """Nothing in the file is run: torch's reader is held to plain tensors."""
    try:
        with path.open("rb") as file:
            is_safetensors = file.read(9)[8:] == b"{"
        found: Any = safetensors.torch.load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
        found = found.get("state_dict", found.get("model", found))
        return {name: tensor for name, tensor in found.items() if isinstance(tensor, torch.Tensor)}
    except (
        SafetensorError,
        pickle.UnpicklingError,
        RuntimeError,
        OSError,
        EOFError,
        AttributeError,
        LookupError,
    ) as error:
        raise InputError(
            f"{path} holds no weights that can be read safely. Expected safetensors or a torch state dict. {_REMEDY}"
        ) from error
