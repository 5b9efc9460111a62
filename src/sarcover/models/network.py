"""What all neural networks share, short of torch: their training settings, and their weights as plain arrays."""

import os
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator, model_validator

from sarcover import engine
from sarcover.core.errors import LabelError, SettingError
from sarcover.features.definition import Features
from sarcover.models.learner import Learner
from sarcover.models.lessons import Lessons
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene
from sarcover.units.sampling import Sample

AUGMENTATIONS = "flips", "turns", "gain", "tint", "speckle", "patches"
WEIGHT_PREFIX = "net."
SENTINEL1 = "torchgeo/resnet50_sentinel1_all_moco"
EARLIER_FILE = " (an earlier file)"
_LIBRARIES = "torch", "timm", "segmentation_models_pytorch", "cv2"


def require_deep(what: str, libraries: Sequence[str] = _LIBRARIES) -> None:
    if not all(map(find_spec, libraries)):
        raise SettingError(
            f"{what} needs the extra `deep`, which is not installed. In sarcover's folder, run: pip install '.[deep]'"
        )


class TooFewUnitsError(LabelError):
    """Fewer than two classes have a block or a patch to learn from."""


class Course(NamedTuple):
    """The ground to learn from, all on the model's own pixels. Classes are the network's numbers, from 0.

    `reach_px` is how far from a pixel another one can change its features. `sensors` gives each one's number of
    features and, for a cube, the pixels that one of its own spans. `names` are the classes'.
    """

    inputs: Sequence[Raster]
    labels: Sequence[ClassMap]
    sample: Sample
    samples: int
    reach_px: int
    radar_band: str | None
    seed: int
    sensors: Sequence[tuple[int, float | None]]
    names: Sequence[str]


class Network(Learner):
    """The schedule suits the labels, unless `epochs` and `epoch_steps` say otherwise, and fits into `max_minutes`.

    Batch normalisation keeps fixed statistics over the last `frozen_norms` of the schedule, since those of a batch of a
    few fields wander by more than similar classes differ.

    Training stops after `patience` epochs with no gain on the `held_out` share of the labels. `start` is a saved model
    whose network, features and scaling to begin with.
    """

    # The settings that shape the network, which one that starts from another must take over.
    shape: ClassVar[tuple[str, ...]]

    epochs: int | None = Field(None, ge=1, le=100_000)
    epoch_steps: int | None = Field(None, ge=1, le=1_000_000)
    max_minutes: float | None = Field(None, gt=0, le=1e6)
    batch: int | None = Field(None, ge=2, le=4096)
    rate: float = Field(3e-3, gt=0, le=1)
    schedule: Literal["cosine", "step"] = "cosine"
    weight_decay: float = Field(0.05, ge=0, le=1)
    augment: tuple[str, ...] = ("flips", "turns", "gain")
    gain_db: float = Field(0.3, ge=0, le=10)
    frozen_norms: float = Field(0.5, ge=0, le=0.9)
    held_out: float = Field(0.08, ge=0, le=0.25)
    patience: int | None = Field(None, ge=1)
    precision: Literal["auto", "full"] = "auto"
    start: str | None = None

    @field_validator("augment", mode="before")
    @classmethod
    def _chosen(cls, value: Any) -> tuple[str, ...]:
        names = set(re.split(r"[,+\s]+", value.strip().lower()) if isinstance(value, str) else value) - {"none"}
        if not names <= set(AUGMENTATIONS):
            raise ValueError(f"choose from {', '.join(AUGMENTATIONS)}, or none")
        return tuple(name for name in AUGMENTATIONS if name in names)

    @field_validator("start", mode="before")
    @classmethod
    def _path(cls, value: Any) -> Any:
        return value and str(value)

    @abstractmethod
    def settled(self, course: Course) -> "Network":
        """The same with a value for all that depends on the labels."""

    @abstractmethod
    def lessons(self, course: Course) -> tuple[Lessons, dict[str, Any]]:
        """What to train on, and any counts of each class to record."""

    @abstractmethod
    def view(self, trained: "Trained", inputs: Raster, scene: Scene, features: Features) -> Raster:
        """Each class's probability, from standardised features."""

    @property
    @abstractmethod
    def side_px(self) -> int:
        """The side of what the settled network takes."""

    @property
    @abstractmethod
    def batch_size(self) -> int: ...

    def likelihood(self, trained: "Trained", inputs: Raster) -> Raster | None:
        """Probabilities to show in place of the view's, where that is coarse."""
        return None

    def trainable(self, labels: Sequence[ClassMap]) -> Sequence[ClassMap]:
        """The labels that it can learn from."""
        return labels

    def explain_unlearnt(self, names: Sequence[str], enough: bool) -> None:
        """Say why these classes are not `trainable`: as a note if `enough` others are, or else as a refusal."""

    def fixed_scaling(self, names: Sequence[str]) -> np.ndarray | None:
        """The means and deviations that pretrained weights expect, if they do."""
        return None

    def restore(self, arrays: dict[str, np.ndarray]) -> "Trained":
        weights = {
            name.removeprefix(WEIGHT_PREFIX): array for name, array in arrays.items() if name.startswith(WEIGHT_PREFIX)
        }
        return Trained(self, weights, arrays["scaling"], len(arrays["classes"]))

    def without_paths(self) -> "Network":
        """As it is saved: a file by its name, which tells nothing of the machine, marked so that it is not opened."""
        return self.model_copy(update={"start": self.start and Path(self.start).name + EARLIER_FILE})


class Encoded(Network):
    """One with a timm `encoder`. Its `weights` are none, imagenet, sentinel1, a Hugging Face repository or a file."""

    encoder: str = Field("resnet18", pattern=r"^[A-Za-z0-9_]+(\.[A-Za-z0-9_]+)?$")
    weights: str = "none"

    @field_validator("weights", mode="before")
    @classmethod
    def _spelt(cls, value: Any) -> Any:
        text = os.fspath(value) if isinstance(value, os.PathLike) else "none" if value in (None, False) else value
        named = {"none": "none", "imagenet": "imagenet", "sentinel1": SENTINEL1}
        return named.get(text.strip().lower().replace("-", ""), text) if isinstance(text, str) else text

    @model_validator(mode="before")
    @classmethod
    def _named_by_weights(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Weights that belong to one encoder bring it along."""
        weights = str(cls._spelt(values.get("weights", "none")))
        if weights.startswith("timm/") or weights == SENTINEL1:
            return values | {"encoder": "resnet50" if weights == SENTINEL1 else weights[5:].partition(".")[0]}
        return (
            values | {"encoder": values["encoder"].removeprefix("tu-")}
            if isinstance(values.get("encoder"), str)
            else values
        )

    def without_paths(self) -> "Network":
        local = {"weights": Path(self.weights).name + EARLIER_FILE} if Path(self.weights).expanduser().is_file() else {}
        return super().without_paths().model_copy(update=local)


@dataclass(frozen=True, eq=False)
class Trained:
    """A network's weights, by their names in torch, and the mean and deviation of each feature."""

    settings: Network
    weights: Mapping[str, np.ndarray]
    scaling: np.ndarray
    classes: int
    _runners: dict[str, Any] = field(default_factory=dict)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"scaling": self.scaling} | {WEIGHT_PREFIX + name: self.weights[name] for name in sorted(self.weights)}

    def check(self, features: int, classes: int) -> None:
        if self.scaling.shape != (2, features) or self.scaling.dtype != np.float32 or not (self.scaling[1] > 0).all():
            raise ValueError("its scaling does not fit its features")
        if not self.weights or not all(np.isfinite(array).all() for array in self.arrays().values()):
            raise ValueError("a weight is not a number")

    @property
    def runner(self) -> Any:
        """The network, made ready to predict on the device that is in use."""
        require_deep(f"A {self.settings.kind} model")
        from sarcover.models.nets.running import Runner

        device = engine.current().device
        if device not in self._runners:
            self._runners[device] = Runner(self)
        return self._runners[device]
