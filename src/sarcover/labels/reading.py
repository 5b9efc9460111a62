"""Any label files as ClassMaps with one legend."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.notes import note
from sarcover.io.raster_file import open_stored
from sarcover.io.vector_file import is_vector
from sarcover.labels.classing import classify
from sarcover.labels.colours import found_colours, listed_colours
from sarcover.labels.legends import read_legend
from sarcover.labels.rasters import RasterSource, open_classes
from sarcover.labels.source import LabelOptions, Source
from sarcover.rasters.classmap import MODEL_TAG, ClassMap


def read_labels(source: Any, like: Any, **options: Any) -> Any:
    """Labels on the grid of `like`, which is a scene, a map, a Grid, a raster file or an array.

    `source` is a vector file, a raster, a mask, a CSV grid or point table, a GeoDataFrame or an array.
    Given a list of sources or of scenes, it returns a list with one legend, and settles what is
    unlabelled once for them all. The options are `field`, `layer`, `legend`, `unlabelled` (a value, or
    "none"), `presence`, `encoding` and `labels_crs`. With a map as `like`, the labels follow its legend.
    """
    several = isinstance(source, list | tuple), isinstance(like, list | tuple)
    sources, likes = source if several[0] else [source], like if several[1] else [like]
    if len(sources) != len(likes) and 1 not in (len(sources), len(likes)):
        raise SettingError(
            f"There are {len(likes)} scenes and {len(sources)} label files. "
            f"Give one label file for each scene, or one for all."
        )
    count = max(len(sources), len(likes))
    grids = [_grid_of(entry) for entry in likes] * (count // len(likes))
    known = like.legend if isinstance(like, ClassMap) else None
    maps = _read(list(sources) * (count // len(sources)), grids, LabelOptions(**options), known)
    return maps if any(several) else maps[0]


def _grid_of(like: Any) -> Grid:
    grid = getattr(like, "grid", like)
    return grid if isinstance(grid, Grid) else open_stored(like).grid


def given_legend(options: LabelOptions) -> Legend | None:
    if options.presence and options.legend not in (None, "none"):
        raise SettingError("--presence makes its own two classes, so it takes no --legend. Drop one of them.")
    return read_legend(options.legend, options.encoding) if options.legend not in (None, "none") else None


def _read(files: Sequence[Any], grids: Sequence[Grid], options: LabelOptions, known: Legend | None) -> list[ClassMap]:
    given = given_legend(options)
    if known is not None and options.legend == "none":
        known = known.without_codes()
    sources = [open_source(file, grid, options, given or known) for file, grid in zip(files, grids, strict=True)]
    maps = classify(sources, options, given, known)
    for source, labels in zip(sources, maps, strict=True):
        if source.has_predictions:
            labels.omits_predictions = True
            note(f"{source.name} holds accepted predictions, which never count as test ground.")
    return maps


def open_source(
    file: Any, grid: Grid, options: LabelOptions, legend: Legend | None, any_colours: bool = False
) -> Source:
    """With `any_colours`, an RGB mask needs no legend, and its colours are its codes."""
    if is_vector(file, options.encoding):
        # Imported here, as raster labels need no geometry libraries.
        from sarcover.labels.vectors import VectorSource

        return VectorSource(file, grid, options, legend)
    stored = open_classes(file, options.encoding, grid)
    if MODEL_TAG in stored.tags and options.predicted:
        stored.predicted = lambda window: np.ones(window.shape, bool)
    elif MODEL_TAG in stored.tags:
        note(
            f"{stored.name} is a model's map. Unless it has been corrected, an accuracy against it is only agreement "
            f"with that model."
        )
    palette = found_colours(stored, grid) if any_colours and not legend else listed_colours(legend)
    source = RasterSource(stored, grid, options, palette or legend)
    if palette and source.in_own_terms:
        source.legend, source.in_own_terms = palette, False
    return source
