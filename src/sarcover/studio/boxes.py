"""Tables of boxes, whose rows are top, left, bottom and right, and the runs of pixels that they are found from."""

import numpy as np

from sarcover.core.window import Window


def row_runs(values: np.ndarray, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The value and the box of each run of equal values along a row of a window."""
    fresh = np.ones(values.shape, bool)
    np.not_equal(values[:, 1:], values[:, :-1], out=fresh[:, 1:])
    starts = np.flatnonzero(fresh)
    rows, cols = np.divmod(starts, window.width)
    rows, cols = rows + window.row, cols + window.col
    return values.ravel()[starts], np.column_stack([rows, cols, rows + 1, cols + np.diff(starts, append=values.size)])


def enclose(boxes: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The box round the boxes of each of `count` groups. That of an empty group is inside out."""
    result = np.tile(np.array([[2**30], [2**30], [0], [0]], np.int32), count)
    for side, outermost in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        outermost.at(result[side], groups, boxes[:, side].astype(np.int32))
    return np.ascontiguousarray(result.T)


def longest_sides(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).max(axis=1)


def as_window(box: np.ndarray) -> Window:
    top, left, bottom, right = box.tolist()
    return Window(top, left, bottom - top, right - left)
