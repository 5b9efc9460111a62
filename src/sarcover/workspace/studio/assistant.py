"""The segments and the quick model, kept in the server's memory from one edit to the next."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX
from sarcover.rasters.classmap import NO_CLASS
from sarcover.studio.index import IDS_FILE, SegmentIndex
from sarcover.studio.quick import QuickModel, tally
from sarcover.workspace import drawing, pictures, sweep
from sarcover.workspace.errors import ConflictError
from sarcover.workspace.home import Workspace
from sarcover.workspace.studio.edited import LABELLED, PATCH_PX, Edited, counts_in
from sarcover.workspace.studio.opening import Easel

_NO_TALLIES = np.empty((0, 3), np.int64)


@dataclass
class _Memory:
    """`tallies` has, for each tile, what its labels were when they were counted, and the count."""

    index: SegmentIndex
    lock: Lock = field(default_factory=Lock)
    tallies: dict[Window, tuple[Any, np.ndarray]] = field(default_factory=dict)
    fitted: tuple[Any, QuickModel] | None = None


@lru_cache(maxsize=8)
def _memory(folder: Path) -> _Memory:
    return _Memory(SegmentIndex(folder))


sweep.open_files.append(_memory.cache_clear)


def _folder(home: Workspace, easel: Easel) -> Path:
    if not easel.has_segments:
        raise ConflictError("The segments are not ready yet. The brush and the polygon work meanwhile.")
    return home.store / str(easel.scene.segments_folder)


def index_of(home: Workspace, easel: Easel) -> SegmentIndex:
    return _memory(_folder(home, easel)).index


def can_preview(easel: Easel) -> bool:
    pixels, predicted = counts_in(easel.legend)
    return easel.has_segments and int(np.count_nonzero(pixels > predicted)) > 1


def model_of(home: Workspace, easel: Easel) -> QuickModel:
    """It learns only from what the user labelled, and never from its own accepted guesses."""
    memory, key = _memory(_folder(home, easel)), (easel.layer and easel.layer.id, easel.revision)
    with memory.lock:
        if not memory.fitted or memory.fitted[0] != key:
            tallies = (
                _tallies(memory, pictures.edited(home, easel.layer), easel.layer.folder) if easel.layer else _NO_TALLIES
            )
            memory.fitted = key, QuickModel.fit(memory.index, tallies, len(easel.legend["classes"]))
        return memory.fitted[1]


def preview(home: Workspace, easel: Easel) -> drawing.Picture:
    def numbers(ids: np.ndarray) -> np.ndarray:
        model = model_of(home, easel)
        return (model.classify(ids[0]) + 1).astype(np.uint8) if model.can_predict else np.zeros(ids[0].shape, np.uint8)

    return drawing.Picture(drawing.from_file(_folder(home, easel) / IDS_FILE, numbers), pictures.palette(easel.legend))


def _tallies(memory: _Memory, labels: Edited, folder: str) -> np.ndarray:
    """Only the tiles that changed are counted again. They are kept by class id, which no change of legend alters."""
    parts = [_NO_TALLIES]
    for tile in labels.grid.window.tiles(TILE_PX):
        state = folder, *(labels.patches.get(square[:2]) for square in tile.squares(PATCH_PX))
        if any(state):
            if memory.tallies.get(tile, (None,))[0] != state:
                memory.tallies[tile] = state, _tally(memory.index, labels, tile)
            parts.append(memory.tallies[tile][1])
    found = np.concatenate(parts)
    found[:, 1] = labels.positions_of(found[:, 1])
    return found[found[:, 1] != NO_CLASS]


def _tally(index: SegmentIndex, labels: Edited, tile: Window) -> np.ndarray:
    ids, states = labels.planes(tile)
    if not (given := states == LABELLED).any():
        return _NO_TALLIES
    distinct = np.unique(runs(ids)[0])
    positions = np.where(given, np.searchsorted(distinct, ids), NO_CLASS).astype(np.int16)
    found = tally(index, tile, positions).astype(np.int64)
    found[:, 1] = distinct[found[:, 1]]
    return found
