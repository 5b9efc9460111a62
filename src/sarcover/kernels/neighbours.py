"""Whether points lie among the examples of any class."""

import numpy as np

from sarcover.kernels.compile import kernel


@kernel
def among(points: np.ndarray, axes: np.ndarray, examples: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """For each of (point, measure): whether some class has its `needed` examples within a distance of 1.

    `axes` (class, axis, measure) give each class's own coordinates, and `examples` (class, axis, example) are in
    those. Neighbouring points are alike, so the class that last matched is tried first.
    """
    classes, size, count = examples.shape
    found, squares, last = np.zeros(len(points), np.bool_), np.empty(count, np.float32), 0
    for point in range(len(points)):
        for step in range(classes):
            own = (last + step) % classes
            squares[:] = 0
            for axis in range(size):
                place = np.float32(0)
                for measure in range(size):
                    place += axes[own, axis, measure] * points[point, measure]
                for example in range(count):
                    away = examples[own, axis, example] - place
                    squares[example] += away * away
            near = 0
            for example in range(count):
                near += squares[example] <= 1
            if near >= needed[own]:
                found[point], last = True, own
                break
    return found
