"""What a report says of where not to trust a map, and of its confidence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sarcover.assess.report.plots import Axis, Chart
from sarcover.core.errors import MismatchError
from sarcover.core.notes import without_notes
from sarcover.models.doubts import Doubts
from sarcover.models.model import Model
from sarcover.rasters.classmap import MODEL_TAG, ClassMap
from sarcover.rasters.scene import Scene
from sarcover.rasters.trust import Doubt, DoubtMap, shares_of


def doubts_of(classes: ClassMap, scene: Scene | None, model: Model | None) -> DoubtMap | None:
    """None unless the map is this model's, of this scene."""
    made = classes.record(MODEL_TAG)
    if not (scene and model and scene.grid.coincides(classes.grid) and made.get("fingerprint") == model.fingerprint):
        return None
    try:
        with without_notes():
            conformed = model.conform(scene, force=True)
    except MismatchError:
        return None
    return Doubts(classes, conformed, model.fitted, "can_be_uncertain" in made)


class Doubted:
    """The doubts of several maps, added up. One counts as checked only if it was in them all."""

    def __init__(self) -> None:
        self.pixels, self.checked = np.zeros(len(Doubt), np.int64), set(Doubt)

    def add(self, doubts: DoubtMap | None) -> ClassMap | None:
        """Returns the doubts, kept for their picture."""
        if doubts is None:
            return None
        kept = doubts.cached()
        self.pixels += kept.counts()
        self.checked &= set(doubts.checked)
        return kept

    @property
    def shares(self) -> dict[str, Any] | None:
        known = self.checked and self.pixels.any()
        return shares_of(self.pixels.tolist(), self.checked) if known else None


def reliability(figures: Mapping[str, Any]) -> Chart:
    chart = Chart(
        "Confidence against accuracy", Axis.over("Confidence", [0, 1]), Axis.over("Share that was right", [0, 1])
    )
    chart.line([0, 1], [0, 1], "#9aa5b1", 1, "Perfect", **{"stroke-dasharray": "3 3"})
    # A bin of a few pixels would only add noise.
    rows = [row for row in figures["reliability"] if row["share"] >= 0.005]
    points = [row["confidence"] for row in rows], [row["accuracy"] for row in rows]
    chart.line(*points, "#2b6c9e", label="This model")
    chart.dots(*points, "#2b6c9e")
    return chart
