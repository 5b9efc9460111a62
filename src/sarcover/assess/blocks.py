"""A block CNN judged as its study judges it: on blocks that hold one class only."""

import numpy as np

from sarcover.assess.accuracy import count_pairs
from sarcover.models.block_cnn import BlockCnn
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.network import Trained
from sarcover.units.crops import Crops
from sarcover.units.sampling import draw

TESTED_BLOCKS, BATCH_BLOCKS = 2000, 128


def count_blocks(model: Model, testing: Examples) -> np.ndarray | None:
    """The pairs of reference and mapped class, for a sample of the test ground's pure blocks. None for other models."""
    trained = model.fitted.scorer
    if not (isinstance(trained, Trained) and isinstance(network := trained.settings, BlockCnn)):
        return None
    labels = testing.on_working_grids()
    sample = draw(network.trainable(labels), TESTED_BLOCKS, model.seed)
    crops = Crops([model.inputs(model.conform(entry).working) for entry in testing.scenes], labels)
    mapped = [np.empty(0, int)]
    for first in range(0, len(sample.pixels), BATCH_BLOCKS):
        blocks, _ = crops.cut(sample.pixels[first : first + BATCH_BLOCKS, :3], network.block_px)
        mapped.append(trained.runner.classify(np.moveaxis(blocks, -1, 1)))
    return count_pairs(sample.classes, model.fitted.classes[np.concatenate(mapped)], len(testing.legend))
