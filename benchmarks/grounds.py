"""The labelled scenes, each cut once into tuning ground and scoring ground.

Settings are chosen inside the tuning ground alone: Flevoland's training squares, and the top half of each chip.
"""

import logging
from typing import NamedTuple

import numpy as np
import rasterio
from harness import real_data
from scipy.ndimage import maximum_filter

import sarcover as sc

GAP_PX = 8
logging.getLogger("sarcover").setLevel(logging.ERROR)


class Place(NamedTuple):
    """A scene, its class ids with -1 for unlabelled, and its tuning ground."""

    scene: sc.Scene
    truth: np.ndarray
    tuning: np.ndarray

    @property
    def scoring(self):
        return apart(self.tuning)


def apart(mask):
    """The ground that is more than the gap from a mask."""
    return ~maximum_filter(mask, 2 * GAP_PX + 1)


def chequer(shape, side_px):
    rows, cols = np.indices(shape)
    return (rows // side_px + cols // side_px) % 2 == 0


def flevoland():
    folder = real_data() / "flevoland"
    scene = sc.read_scene(folder / "intensity.tif")
    truth = sc.read_labels(folder / "labels.tif", scene).to_numpy().astype(int).filled(-1)
    return [Place(scene, truth, chequer(truth.shape, 128))]


def chips(folder, scene_name, label_name):
    places = []
    for path in sorted((real_data() / folder).glob(f"*{scene_name}.tif")):
        with rasterio.open(str(path).replace(scene_name, label_name)) as dataset:
            truth = dataset.read(1).astype(int)
        places.append(Place(sc.read_scene(path), truth, np.indices(truth.shape)[0] < len(truth) // 2 - GAP_PX))
    return [place for place in places if not place.scene.is_empty]


def floods():
    return chips("sen1floods11", "S1Hand", "LabelHand")


def terramesh():
    return chips("terramesh", "S1RTC", "LULC")


def outcomes(model, places, training, testing):
    """Fit on the training masks. For the tested pixels, the true classes and the mapped ones."""
    used = [(place, mask) for place, mask in zip(places, training, strict=True) if mask.any()]
    labels = [np.ma.masked_where(~mask | (place.truth < 0), place.truth) for place, mask in used]
    scenes = [place.scene for place, _ in used]
    model.fit(scenes, sc.read_labels(labels, scenes, unlabelled="none"), force=True)
    pairs = []
    for place, mask in zip(places, testing, strict=True):
        if mask.any():
            mapped = model.predict(place.scene, force=True).to_numpy()
            tested = mask & (place.truth >= 0) & ~np.ma.getmaskarray(mapped)
            pairs.append(np.array([place.truth[tested], mapped.data[tested]]))
    return np.hstack(pairs)


def error(model, places, splits):
    """The share of wrong pixels over several splits, each of which is training masks and test masks."""
    truth, mapped = np.hstack([outcomes(model, places, *split) for split in splits])
    return float(np.mean(truth != mapped))


def chip_by_chip(places, testing):
    """Each chip in turn is tested on its mask, by a model that saw only the others' tuning ground."""
    return [
        (
            [place.tuning & (place is not out) for place in places],
            [mask & (place is out) for place, mask in zip(places, testing, strict=True)],
        )
        for out in places
    ]
