"""Where not to trust a stored map: its shares, its pictures, and the values under a click."""

from functools import cache

import numpy as np

from sarcover.core.window import Window
from sarcover.rasters.trust import LEGEND, MEANINGS, MISSING, Doubt
from sarcover.workspace import colours, drawing, pictures, stored
from sarcover.workspace.drawing import Picture
from sarcover.workspace.home import Workspace
from sarcover.workspace.results import Ramp
from sarcover.workspace.tables import Layer, Record

CONFIDENCE = Ramp(
    colours=["#7f0d22ff", "#d6452cff", "#fdb863ff", "#d5e6eeff", "#2b6c9eff"], low=0, high=1, unit="confidence"
)
VIEWS = {"key": "confidence", "title": "Confidence", "ramp": CONFIDENCE}, {"key": "doubts", "title": "Doubts"}


def of_doubts(home: Workspace, layer: Layer) -> Picture:
    """Ground with no doubt is left clear."""
    level = drawing.from_file(
        home.root / stored.trust_view(layer)["file"], lambda block: block[1] * (block[1] != MISSING)
    )
    return Picture(level, b"".join(bytes(entry.rgb) for entry in LEGEND))


def of_confidence(home: Workspace, layer: Layer) -> Picture:
    """Confidence says nothing of ground that is unfamiliar or hidden, so that is drawn as having none."""

    def numbers(block: np.ndarray) -> np.ndarray:
        return np.where(block[1] <= Doubt.UNCERTAIN, block[0] + 1, block[1] != MISSING)

    return Picture(drawing.from_file(home.root / stored.trust_view(layer)["file"], numbers), _palette())


@cache
def _palette() -> bytes:
    shades = colours.shades(np.linspace(0, 1, 101)[None, None], colours.ramp_spans(CONFIDENCE))
    return bytes(3) + colours.painter(CONFIDENCE)(shades)[..., :3].tobytes()


def at(home: Workspace, layer: Layer, pixel: Window) -> Record:
    """A map that was made before doubts were kept has only a score, and one with a likelihood not even that."""
    if layer.kind != "map" or (layer.has_likelihood and not layer.trust):
        return {}
    confidence, *rest = pictures.values_at(home, layer, stored.CONFIDENCE, pixel).tolist()
    if confidence == MISSING:
        return {}
    doubt = rest[0] if rest else Doubt.NONE
    return {
        "confidence": confidence / 100 if doubt <= Doubt.UNCERTAIN else None,
        "doubt": f"{LEGEND.names[doubt]}. {MEANINGS[Doubt(doubt)]}" if doubt else None,
    }
