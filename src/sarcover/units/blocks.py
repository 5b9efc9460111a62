"""Square blocks that hold one class only."""

import numpy as np

from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap


class PureBlocks(ClassMap):
    """A pixel has a class if all of the block whose top left corner it is has that class. So every position counts."""

    def __init__(self, labels: ClassMap, block_px: int) -> None:
        self.labels, self.block_px = labels, block_px
        self.grid, self.legend, self.name = labels.grid, labels.legend, labels.name

    def read(self, window: Window) -> np.ndarray:
        wider = Window(window.row, window.col, *(side + self.block_px - 1 for side in window.shape))
        classes, inside = np.full(wider.shape, NO_CLASS, np.int16), wider.clip(self.grid.window)
        classes[inside.within(wider)] = self.labels.read(inside)
        for _ in "rows", "columns":
            # Two runs of one class that touch or overlap make a longer one.
            run = 1
            while run < self.block_px:
                step = min(run, self.block_px - run)
                classes, run = np.where(classes[:-step] == classes[step:], classes[:-step], NO_CLASS), run + step
            classes = classes.T
        return np.ascontiguousarray(classes)
