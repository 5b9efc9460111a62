"""The saved model format. Every version that was ever released must go on opening.

Version 1 had no calibration, no labelled segments and no examples of its ground.
"""

from typing import Any

import numpy as np

from sarcover.core.errors import InputError, SarcoverError
from sarcover.core.legend import Legend
from sarcover.features.definition import Features
from sarcover.features.sensors import Frozen
from sarcover.io.archive import read_archive, write_archive
from sarcover.io.atomic import PathLike
from sarcover.models.calibration import Calibration, Figures
from sarcover.models.familiarity import Familiarity
from sarcover.models.fitted import Fitted
from sarcover.models.recipe import LEARNERS, PARTS, Recipe
from sarcover.models.stack_domain import read_domain
from sarcover.units.pooling import Pooling
from sarcover.units.sampling import Sampling

FORMAT, VERSION = "sarcover-model", 2
_ARRAYS = "classes", "importance", "histograms", "histogram_ranges"


def save(path: PathLike, recipe: Recipe, seed: int, fitted: Fitted, overwrite: bool) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "preset": recipe.preset,
        "kind": recipe.learner.kind,
        **{name: part.model_dump() for name, part in recipe.parts().items()},
        "seed": seed,
        "legend": fitted.legend.to_json(),
        "domain": fitted.domain.model_dump(),
        "record": fitted.record,
    }
    arrays = {name: getattr(fitted, name) for name in _ARRAYS} | {"grey_edges": fitted.frozen.edges}
    arrays |= {f"components.{sensor}": axes for sensor, axes in fitted.frozen.components.items()}
    arrays |= fitted.familiarity.arrays() if fitted.familiarity else {}
    arrays |= {"calibration": fitted.calibration.weights} if fitted.calibration else {}
    arrays |= {} if fitted.labelled_segments is None else {"labelled_segments": fitted.labelled_segments}
    write_archive(path, document, arrays | fitted.scorer.arrays(), overwrite)


def load(path: PathLike) -> tuple[Recipe, int, Fitted]:
    document, arrays = read_archive(path)
    try:
        if document["format"] != FORMAT:
            raise ValueError("it is another kind of file")
        if document["version"] <= VERSION:
            return _build(document, arrays)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, SarcoverError) as error:
        raise InputError(
            f"The model {path} is damaged: {str(error).rstrip('.')}. Copy it again, or train it again."
        ) from error
    raise InputError(
        f"The model {path} has format version {document['version']}, and this release reads up to {VERSION}. "
        f"Upgrade sarcover."
    )


def _build(document: dict[str, Any], arrays: dict[str, np.ndarray]) -> tuple[Recipe, int, Fitted]:
    kinds: list[Any] = [Features, Sampling, Pooling, LEARNERS[document["kind"]]]
    parts = [kind(**document[name]) for name, kind in zip(PARTS, kinds, strict=True)]
    recipe = Recipe(str(document["preset"]), *parts)
    domain = read_domain(document["domain"])
    cubes = {name: len(part.bands) for name, part in domain.parts.items() if part.kind == "hyperspectral"}
    for part in domain.parts.values():
        part.check()
    bands, segments = sum(len(part.levels_db) for part in domain.parts.values()), arrays.get("labelled_segments")
    fitted = Fitted(
        legend=Legend.from_json(document["legend"]),
        domain=domain,
        frozen=Frozen(arrays["grey_edges"], {name: arrays[f"components.{name}"] for name in cubes}),
        scorer=recipe.learner.restore(arrays),
        record=dict(document["record"]),
        **{name: arrays[name] for name in _ARRAYS},
        labelled_segments=segments,
        familiarity=Familiarity.restore(arrays, bands),
        calibration=Calibration.restore(arrays),
    )
    classes, features = len(fitted.classes), len(domain.feature_names(recipe.features))
    if "confidence" in fitted.record:
        fitted.record["confidence"] = Figures(**fitted.record["confidence"]).model_dump(mode="json")
    fitted.scorer.check(features, classes)
    shapes = (
        (fitted.frozen.edges.shape, (bands, recipe.features.glcm_levels - 1)),
        *(
            (fitted.frozen.components[name].shape, (1 + min(count, recipe.features.components), count))
            for name, count in cubes.items()
        ),
        (np.shape(fitted.record["labelled_pixels"]), (len(fitted.legend),)),
        *([] if segments is None else [(segments.shape, (max(segments.size, 1),))]),
        (fitted.classes.shape, (classes,)),
        (fitted.importance.shape, (features,)),
        (fitted.histograms.shape[:-1], (features, classes)),
        (fitted.histogram_ranges.shape, (features, 2)),
    )
    if any(found != expected for found, expected in shapes):
        raise ValueError("its arrays do not fit its description")
    if fitted.classes.dtype != np.int16 or not 0 <= fitted.classes.min() <= fitted.classes.max() < len(fitted.legend):
        raise ValueError("a class is not in its legend")
    return recipe, int(document["seed"]), fitted
