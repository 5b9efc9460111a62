"""The ragged border of zeros that radar products have round their swath, often with no no-data tag."""

from dataclasses import dataclass

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.stored import Stored


@dataclass(frozen=True)
class Border:
    """For each row and each column, where its values start and stop once the zeros at its ends are left off."""

    row_spans: np.ndarray
    col_spans: np.ndarray

    def mask(self, window: Window) -> np.ndarray | None:
        """The window's pixels that are in the border, or None for none."""
        left, right = self.row_spans[:, window.row : window.bottom, None]
        top, bottom = self.col_spans[:, None, window.col : window.right]
        if (
            left.max() <= window.col
            and right.min() >= window.right
            and top.max() <= window.row
            and bottom.min() >= window.bottom
        ):
            return None
        rows, cols = (axis.astype(np.int32) for axis in np.ogrid[window.slices])
        return (cols < left) | (cols >= right) | (rows < top) | (rows >= bottom)

    def count(self, extent: Window) -> int:
        return sum(int(np.count_nonzero(mask)) for part in extent.tiles(512) if (mask := self.mask(part)) is not None)


def find_border(stored: Stored, bands: list[int]) -> Border | None:
    """The runs from a row's or a column's end that are zero in every one of the bands, if there are any."""
    height, width = stored.grid.shape

    def filled(window: Window) -> np.ndarray:
        return (stored.read(window).data[bands] != 0).any(axis=0)

    frame = [Window(0, 0, 1, width), Window(height - 1, 0, 1, width)]
    frame += [Window(top, col, min(512, height - top), 1) for top in range(0, height, 512) for col in (0, width - 1)]
    if all(edge.all() for edge in engine.run(filled, frame, "Looking for a border")):
        return None

    def spans(window: Window) -> list[np.ndarray]:
        block, found = filled(window), []
        for lines, start, whole in (block, window.col, width), (block.T, window.row, height):
            ends = start + lines.argmax(axis=1), start + lines.shape[1] - lines[:, ::-1].argmax(axis=1)
            found.append(np.where(lines.any(axis=1), ends, [[whole], [0]]))
        return found

    border = Border(
        *(np.full((2, lines), [[length], [0]], np.int32) for lines, length in ((height, width), (width, height)))
    )
    for window, found in engine.blocks(spans, stored.grid.window, "Tracing the border"):
        for known, lines, new in zip((border.row_spans, border.col_spans), window.slices, found, strict=True):
            known[:, lines] = np.minimum(known[0, lines], new[0]), np.maximum(known[1, lines], new[1])
    return border
