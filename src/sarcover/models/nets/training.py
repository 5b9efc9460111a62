"""From a course to a trained network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from sarcover import engine
from sarcover.models.allowance import Allowance
from sarcover.models.fusion import Fusion
from sarcover.models.lessons import Lessons
from sarcover.models.nets import hardware, pretrained
from sarcover.models.nets.architectures import build
from sarcover.models.nets.augmentation import Augmentation
from sarcover.models.nets.loop import Trainer
from sarcover.models.network import Encoded, Network, Trained

# A network to start from, and its number for each of the new classes that it knows.
Earlier = tuple[Trained, Mapping[int, int]]


def check(settings: Network) -> None:
    """Refuse now a device, an encoder or weights that would be refused once the features were ready."""
    hardware.device()
    with torch.random.fork_rng(devices=[]):
        _initial(settings.model_copy(update={"branches": ()} if isinstance(settings, Fusion) else {}), 1, 2, None)


def trainer(
    settings: Network,
    lessons: Lessons,
    names: Sequence[str],
    scaling: np.ndarray,
    class_weights: np.ndarray,
    seed: int,
    earlier: Earlier | None = None,
) -> Trainer:
    torch.manual_seed(seed)
    network = _initial(settings, len(names), len(class_weights), earlier)
    speckled = np.array([name.endswith("_db") for name in names])
    per_db = (speckled | np.array(["_mean_" in name and "_glcm_" not in name for name in names])) / scaling[1]
    return Trainer(
        network,
        settings,
        lessons,
        Augmentation(settings.augment, settings.gain_db, per_db, speckled, hardware.device()),
        class_weights,
        seed,
    )


def train(
    allowance: Allowance, ground: int, *arguments: Any
) -> tuple[dict[str, np.ndarray], np.ndarray, dict[str, Any]]:
    """The weights, each feature's importance, and the record of the run, for the arguments of `trainer`.

    `ground` is a checksum of the labels and features, which tells this run's checkpoint from others.
    """
    with (
        hardware.threads(engine.current().workers),
        hardware.memory_explained(),
        torch.random.fork_rng(devices=[]),
        torch.backends.cudnn.flags(enabled=True, benchmark=True),
    ):
        own = trainer(*arguments)
        record = own.run(allowance, ground)
        importance = own.importance()
        record |= own.conclude()
    return (
        {name: tensor.cpu().contiguous().numpy() for name, tensor in own.network.state_dict().items()},
        importance,
        record,
    )


def _initial(settings: Network, features: int, classes: int, earlier: Earlier | None) -> torch.nn.Module:
    network = build(settings, features, classes)
    if earlier:
        pretrained.load_earlier(network, earlier[0].weights, earlier[1])
    elif isinstance(settings, Encoded) and settings.weights != "none" and not settings.start:
        pretrained.load_encoder(network, settings)
    return network
