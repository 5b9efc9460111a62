"""Class grids as CSV: one cell for each pixel."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TextIO

import numpy as np

from sarcover.core.errors import LabelError
from sarcover.core.grid import Grid
from sarcover.core.legend import MAX_ID, as_code
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, atomic
from sarcover.io.stored import Stored, StoredBand
from sarcover.io.tables import BLANK_WORDS, find_delimiter, open_text
from sarcover.io.tiles import TILE_PX, TileStore

_BLANK = -(2**31)


class CsvGrid(Stored):
    """A grid of whole numbers, held compressed. Empty cells are masked; title rows and empty rows are passed over."""

    def __init__(self, path: PathLike, encoding: str | None = None, grid: Grid | None = None) -> None:
        self.name = Path(path).name
        self.dtype, self.bands, self.tags = np.dtype(np.int32), (StoredBand(),), {}
        with open_text(path, encoding) as file:
            delimiter = find_delimiter(file, otherwise=" ")
            # A row of empty cells is spacing, unless the grid only has its size with such rows counted.
            for keep_empty in (False, True) if grid else (False,):
                file.seek(0)
                shape = self._load(self._rows(file, delimiter, keep_empty), grid)
                if grid is None or shape == grid.shape:
                    self.grid = grid or Grid(*shape)
                    return
                if not keep_empty:
                    found = shape
        assert grid is not None
        raise LabelError(
            f"{self.name} has {found[0]} rows x {found[1]} columns, but the image has {grid.height} x "
            f"{grid.width}. A CSV grid needs one cell for each pixel, with no header row or index column."
        )

    def read(self, window: Window) -> np.ma.MaskedArray:
        return np.ma.masked_equal(self._store.read(window)[None], _BLANK)

    def _load(self, rows: Iterator[np.ndarray], grid: Grid | None) -> tuple[int, int]:
        height = width = 0
        for _, group in groupby(enumerate(rows), lambda pair: pair[0] // TILE_PX):
            band = [row for _, row in group]
            if not height:
                width = max(map(len, band))
                # Spreadsheets leave empty columns at the end, which may also be the image's last ones.
                while width > (grid.width if grid else 1) and all(
                    (row[width - 1 : width] == _BLANK).all() for row in band
                ):
                    width -= 1
                self._store = TileStore(Window(0, 0, 2**31, width), np.int32)
            for index, row in enumerate(band):
                if len(row) < width or (row[width:] != _BLANK).any():
                    raise LabelError(
                        f"Row {height + index + 1} of the grid in {self.name} has {len(row)} cells, where "
                        f"others have {width}. A CSV grid needs one cell for each pixel."
                    )
            values = np.stack([row[:width] for row in band])
            for tile in Window(height, 0, *values.shape).tiles(TILE_PX):
                self._store.put(tile, values[:, tile.col : tile.right])
            height += len(band)
        if not height:
            raise LabelError(f"{self.name} holds no grid of class numbers, and no columns named x and y.")
        self._store.extent = Window(0, 0, height, width)
        return height, width

    def _rows(self, file: TextIO, delimiter: str, keep_empty: bool) -> Iterator[np.ndarray]:
        started = False
        plain = re.compile(rf"(?:-?\d{{1,9}}{re.escape(delimiter)})*+-?\d{{1,9}}\n?", re.ASCII)
        known: dict[str, int | None] = {}
        for number, line in enumerate(file, 1):
            if plain.fullmatch(line):
                started = True
                yield np.fromstring(line, np.int32, sep=delimiter)
                continue
            cells = next(csv.reader([line.lstrip("\ufeff")], delimiter=delimiter, skipinitialspace=True), [])
            known |= {cell: _class_number(cell) for cell in set(cells) - known.keys()}
            row = [known[cell] for cell in cells]
            if all(value == _BLANK for value in row):
                if keep_empty and len(row) > 1:
                    yield np.array(row, np.int32)
            elif None not in row:
                started = True
                yield np.array(row, np.int32)
            elif _is_grid_row(row, started):
                column = row.index(None)
                raise LabelError(
                    f"{self.name}, line {number}, column {column + 1}: {cells[column][:40]!r} is not a class "
                    "number. A CSV grid holds whole numbers; name the classes with --legend."
                )


def _is_grid_row(row: list[int | None], started: bool) -> bool:
    """Whether a row with text in it is a faulty part of the grid, and not a title above it or a remark below."""
    filled = [value for value in row if value != _BLANK]
    return len(filled) > 1 if started else 2 * filled.count(None) < len(filled)


def _class_number(cell: str) -> int | None:
    text = cell.strip().casefold().replace("\u2212", "-")
    if text in BLANK_WORDS:
        return _BLANK
    # NumPy's savetxt writes 3 as 3.000000000000000000e+00.
    code = as_code(float(text) if re.fullmatch(r"-?\d+(\.\d+)?e[-+]\d+", text) else text)
    return code if isinstance(code, int) and abs(code) <= MAX_ID else None


def write_csv_grid(
    path: PathLike, blocks: Iterable[tuple[Window, np.ndarray]], spellings: list[int], overwrite: bool
) -> None:
    """Write blocks, given row by row, whose values index `spellings`."""
    table = np.array([str(number) for number in spellings], object)
    with atomic(path, overwrite) as draft, draft.open("w", newline="") as file:
        for _, band in groupby(blocks, lambda pair: pair[0].row):
            for row in np.hstack([block for _, block in band]):
                file.write(",".join(table[row].tolist()) + "\n")
