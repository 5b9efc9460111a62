"""Designing spatial folds that are as far apart as they can be while every class stays testable."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.assess.sectors import sectors
from sarcover.assess.splits import CellFolds, Lattice, gap_text
from sarcover.core.errors import SettingError
from sarcover.core.grid import Grid
from sarcover.core.runs import tally
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap

CELLS_PER_FOLD = 3
# Cells may shrink to this part of their first size to make a class testable. Smaller ones would flatter.
SHRINK_LIMIT = 0.4
_MOST_TILES, _TILE_SPAN = 512, 2**20
# Sectors are made of about this many cells at most.
_SECTOR_CELLS = 2500


class _Site(NamedTuple):
    """Scenes that share ground, in pixels of the first one's grid. Cells are made of whole tiles."""

    reference: Grid
    gap_px: float
    tile_px: float


class _Layout(NamedTuple):
    """Cells of `tiles` tiles a side (0 for whole sites) as rows of (site, row, column), and each one's fold."""

    tiles: int
    cells: np.ndarray
    folds: np.ndarray
    testable: int


def design_folds(
    labels: Sequence[ClassMap], gaps_px: Sequence[float], folds: int, seed: int, by: str = "auto"
) -> CellFolds:
    """Folds of square cells or of whole scenes, balanced by class. There are fewer if the labels lie in fewer cells.

    Scenes that overlap share their cells, so that no ground is tested at one date and trained on at
    another. With `by="auto"`, three or more separate places are held out whole if that loses no class. "sectors"
    cuts one place into wedges, and "geographic" does so if that loses no class.
    """
    grids = [layer.grid for layer in labels]
    members = find_sites(grids, max(gaps_px), unplaced_apart=by == "scenes")
    sites = [_site(grids, gaps_px, members, number) for number in range(max(members) + 1)]
    tiles, counts = _count_tiles(labels, members, sites)
    arrange = partial(_arrange, tiles, counts, folds, seed)
    layout, in_sectors = arrange(0), False
    if by != "scenes":
        sizes = np.unique(np.geomspace(1, _MOST_TILES, 40).round().astype(int))[::-1].tolist()
        wanted = max(CELLS_PER_FOLD * folds, 4 * len(layout.cells))
        largest = next((size for size in sizes if _substantial_cells(tiles, counts, size) >= wanted), 1)
        cells = max(
            (arrange(size) for size in sizes if SHRINK_LIMIT * largest <= size <= largest),
            key=lambda option: option.testable,
        )
        if by == "cells" or len(layout.cells) < min(folds, 3) or layout.testable < cells.testable:
            layout = cells
        if by in ("sectors", "geographic") and len(sites) == 1:
            size = next(size for size in sizes[::-1] if len(_cells(tiles, size)[0]) <= _SECTOR_CELLS)
            wedges = arrange(size, wedges=True)
            if in_sectors := by == "sectors" or wedges.testable >= layout.testable:
                layout = wedges
        elif by == "sectors":
            raise SettingError(f"Sectors are cut from one place, and these scenes show {len(sites)}. Drop --split.")
    count = int(layout.folds.max(initial=0)) + 1
    lattices = [_lattice(site, number, layout) for number, site in enumerate(sites)]
    if layout.tiles:
        cell, gap = (gap_text(grids[0], length) for length in (lattices[0].cell_px, lattices[0].gap_px))
        shape = "that are geographic sectors" if in_sectors else f"of {len(layout.cells)} cells, each {cell} square"
        held = f"{shape}, with training kept {gap} away"
    else:
        held = f"that hold out whole scenes, from {len(layout.cells)} places"
    description = f"Spatial cross-validation: {count} folds {held}."
    return CellFolds(count, description, grids, [lattices[site] for site in members], bool(layout.tiles))


def find_sites(grids: Sequence[Grid], margin_px: float = 0, unplaced_apart: bool = False) -> list[int]:
    """For each grid, the number of its group of grids that touch. Unplaced images of one size may be one place."""

    def touch(first: Grid, second: Grid) -> bool:
        if first.transform.is_identity or second.transform.is_identity:
            return not unplaced_apart and first.shape == second.shape and first.transform == second.transform
        return first.overlaps(second, margin_px) and second.overlaps(first, margin_px)

    groups = list(range(len(grids)))
    for later, grid in enumerate(grids):
        for earlier in range(later):
            if groups[earlier] != groups[later] and touch(grids[earlier], grid):
                low, high = sorted((groups[earlier], groups[later]))
                groups = [low if group == high else group for group in groups]
    return np.unique(groups, return_inverse=True)[1].tolist()


def _site(grids: Sequence[Grid], gaps_px: Sequence[float], members: list[int], number: int) -> _Site:
    own = [index for index, site in enumerate(members) if site == number]
    reference = grids[own[0]]
    gap_px = max(gaps_px[i] * (grids[i].pixel_size_m or 1) / (reference.pixel_size_m or 1) for i in own)
    gap_px = float(np.ceil(round(gap_px, 1)))
    return _Site(reference, gap_px, max(2 * gap_px, 8, -(-max(reference.shape) // _MOST_TILES)))


def _count_tiles(labels: Sequence[ClassMap], members: list[int], sites: list[_Site]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (site, tile row, tile column, class) that have labels, and how many."""
    classes = len(labels[0].legend)

    def count(layer: ClassMap, number: int, window: Window) -> np.ndarray:
        block = layer.read(window)
        if block.max() == NO_CLASS:
            return np.empty((0, 5), np.int64)
        located = layer.grid.locate(window, sites[number].reference)
        rows, cols = (np.floor(axis / sites[number].tile_px).astype(np.int64) + _TILE_SPAN // 2 for axis in located)
        found = tally(((rows * _TILE_SPAN + cols) * classes + block)[block != NO_CLASS])
        row, col, position = np.unravel_index(list(found), (_TILE_SPAN, _TILE_SPAN, classes))
        return np.column_stack(
            [np.full(len(found), number), row - _TILE_SPAN // 2, col - _TILE_SPAN // 2, position, list(found.values())]
        )

    parts = [
        part
        for layer, number in zip(labels, members, strict=True)
        for _, part in engine.blocks(partial(count, layer, number), layer.grid.window, "Laying out folds")
    ]
    entries = np.concatenate(parts)
    return entries[:, :4], entries[:, 4]


def _cells(tiles: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The cells that have labels, and the cell of each entry."""
    places = np.column_stack([tiles[:, 0], tiles[:, 1:3] // size if size else 0 * tiles[:, 1:3]])
    _, first, which = np.unique(places @ [4 * _TILE_SPAN**2, 2 * _TILE_SPAN, 1], return_index=True, return_inverse=True)
    return places[first], which


def _substantial_cells(tiles: np.ndarray, counts: np.ndarray, size: int) -> int:
    """The number of cells with labels, leaving out slivers."""
    amounts = np.bincount(_cells(tiles, size)[1], counts)
    return int(np.count_nonzero(amounts * len(amounts) >= 0.3 * amounts.sum()))


def _arrange(tiles: np.ndarray, counts: np.ndarray, folds: int, seed: int, size: int, wedges: bool = False) -> _Layout:
    """Deal out the cells, those that matter most to a class first, each to the fold that has least of its classes."""
    cells, which = _cells(tiles, size)
    present, classes = np.unique(tiles[:, 3], return_inverse=True)
    amounts = np.zeros((len(cells), len(present) + 1))
    np.add.at(amounts, (which, classes), counts)
    amounts[:, -1] = amounts.sum(axis=1)
    shares = amounts / np.maximum(amounts.sum(axis=0), 1)
    held = np.zeros((max(1, min(folds, len(cells))), shares.shape[1]))
    chosen = np.zeros(len(cells), np.int16)
    weight = shares.max(axis=1) * np.random.default_rng(seed).uniform(0.7, 1, len(cells))
    if wedges:
        chosen = np.unique(sectors(cells[:, 1:], shares, len(held)), return_inverse=True)[1].astype(np.int16)
        np.add.at(held, chosen, shares)
    for cell in () if wedges else np.argsort(-weight):
        chosen[cell] = np.argmin(held @ shares[cell])
        held[chosen[cell]] += shares[cell]
    return _Layout(size, cells, chosen, int(np.count_nonzero(held[:, :-1].max(axis=0) <= 0.85)))


def _lattice(site: _Site, number: int, layout: _Layout) -> Lattice:
    own = layout.cells[:, 0] == number
    places = layout.cells[own, 1:]
    if not layout.tiles or not own.any():
        return Lattice(site.reference, np.inf, 0, (0, 0), np.array([[layout.folds[own].max(initial=-1)]]))
    # A rim of cells with no fold, to which everything further out is clipped.
    extent = Window.around(*places.T).grow(1)
    table = np.full(extent.shape, -1, np.int16)
    table[places[:, 0] - extent.row, places[:, 1] - extent.col] = layout.folds[own]
    return Lattice(site.reference, layout.tiles * site.tile_px, site.gap_px, (extent.row, extent.col), table)
