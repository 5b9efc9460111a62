"""Labels from polygons, lines and points."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from sarcover import engine
from sarcover.core.errors import LabelError, listing
from sarcover.core.grid import Grid
from sarcover.core.legend import Code, Legend
from sarcover.core.notes import note
from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.io.osm_file import is_extract
from sarcover.io.tiles import TILE_PX, TileStore
from sarcover.io.vector_file import read_layers
from sarcover.labels.built_in import PRESENCE, recognise
from sarcover.labels.fields import Choice, choose_field, choose_layer
from sarcover.labels.geometry import is_void, place, source_name
from sarcover.labels.korea import KOREA_28
from sarcover.labels.osm_shapes import areas
from sarcover.labels.parcels import check_datum
from sarcover.labels.source import LabelOptions, Source
from sarcover.rasters.burning import Shapes, box
from sarcover.rasters.classmap import NO_CLASS, PREDICTED, ClassMap


class VectorSource(Source):
    unit = "shapes"

    def __init__(self, source: Any, grid: Grid, options: LabelOptions, legend: Legend | None) -> None:
        self.name, self.grid, self.presence = source_name(source), grid, options.presence
        layers = read_layers(source, options.layer, options.encoding, near=grid)
        if self.presence and len(layers) > 1 and not options.field:
            raise LabelError(
                f"{self.name} has several layers: {listing(layer.name for layer in layers)}. Choose one with --layer."
            )
        layer = choose_layer(layers, self.name, options.field, legend)
        # An extract's shapes are meant to overlap, and come in the order in which they do.
        self.layered = is_extract(layer.frame) and not options.field
        if self.layered:
            layer = layer._replace(frame=areas(layer.frame, grid, self.name))
        shapes = place(layer.frame, grid, self.name, options.labels_crs)
        if self.presence:
            choice = _presence(layer.frame, self.name, options.field)
        elif self.layered:
            choice = Choice("tags", layer.frame["tags"].tolist())
        else:
            choice = choose_field(layer.frame, self.name, options.field, legend)
            if not options.field and (len(layers) > 1 or len(layer.frame.columns) > 2 or choice.field.lower() == "id"):
                where = f" of the layer {layer.name!r}" if len(layers) > 1 else ""
                note(f"{self.name}: the classes were read from the field {choice.field!r}{where}. --field overrides.")
        self.legend = KOREA_28 if choice.of_parcels else _own_legend(choice, layer.frame)
        if choice.of_parcels and not options.labels_crs:
            check_datum(layer.frame.crs, self.name)
        if self.legend and (built_in := recognise(self.legend)) and built_in.is_mapping:
            self.legend, self.has_legend_tag = built_in, True
        here = ~shapely.is_missing(shapes)
        classed = np.array([code is not None for code in choice.codes])
        blank = np.count_nonzero(is_void(layer.frame.geometry.array))
        for count, lack in (blank, "geometry"), (np.count_nonzero(here & ~classed), "class"):
            if count:
                note(f"{self.name}: lost {count:,} features that have no {lack}.")
        predicted = here & classed & _is_predicted(layer.frame)
        self.has_predictions = bool(predicted.any()) and not options.predicted
        kept = here & classed & (options.predicted | ~predicted)
        self.shapes, self.predicted_shapes = shapes[kept], shapes[predicted]
        codes = np.array(choice.codes, object)
        self.codes: list[Any] = codes[kept].tolist()
        # A class that was only predicted stays in the legend, which is then the same with and without predictions.
        self.amounts = dict.fromkeys(codes[here & classed].tolist(), 0) | Counter(self.codes)

    def to_map(self, legend: Legend, positions: Mapping[Code, int]) -> ClassMap:
        classes = np.array([positions.get(code, NO_CLASS) for code in self.codes], np.int16)
        by_class = np.argsort(classes, kind="stable")[np.count_nonzero(classes == NO_CLASS) :]
        order = np.arange(len(classes)) if self.layered else by_class
        rest = legend.ids.index(0) if self.presence else NO_CLASS
        classes = np.append(classes[order], np.int16(rest))
        labels = _Burnt(self.name, self.grid, legend, self.shapes[order], classes, self.layered)
        if len(self.predicted_shapes):
            marked = Shapes(self.predicted_shapes)
            if self.has_predictions:
                # With presence, they would be among all the other ground, which is a class.
                return labels.where(lambda window: marked.last(window) < 0) if self.presence else labels
            labels.predicted = lambda window: marked.last(window) >= 0
        return labels


class _Burnt(ClassMap):
    """Shapes, in order of class, burnt once into a store. `classes` ends with that of all other ground.

    `layered` shapes are in any order, and each covers those before it.
    """

    def __init__(
        self, name: str, grid: Grid, legend: Legend, shapes: np.ndarray, classes: np.ndarray, layered: bool
    ) -> None:
        self.name, self.grid, self.legend = name, grid, legend
        self.store = TileStore(grid.window, np.int16)
        indexed = Shapes(shapes)

        def burn_tile(tile: Window) -> tuple[np.ndarray, int]:
            # A pixel's first shape has its lowest class and its last the highest, so they differ in a conflict.
            lowest, highest = indexed.first_and_last(tile)
            result = classes[highest]
            conflict = (result != classes[lowest]) & (not layered)
            result[conflict] = NO_CLASS
            self.store.put(tile, result)
            return np.union1d(runs(highest)[0], runs(lowest)[0]), int(np.count_nonzero(conflict))

        seen, conflicts = np.zeros(len(shapes) + 1, bool), 0
        for shown, count in engine.run(burn_tile, grid.window.tiles(TILE_PX), "Rasterising labels"):
            seen[shown] = True
            conflicts += count
        if conflicts:
            note(
                f"{name}: {conflicts:,} pixels lie in overlapping shapes of different classes, and were left "
                f"unlabelled."
            )
        unseen = shapes[~seen[:-1]]
        thin = shapely.area(unseen) < shapely.length(unseen)
        if not layered and (lost := np.count_nonzero(thin & shapely.within(unseen, box(grid.window)))):
            note(f"{name}: lost {lost:,} shapes that are too small or thin to hold a pixel's centre.")

    def read(self, window: Window) -> np.ndarray:
        return self.store.read(window)


def _is_own(frame: Any) -> bool:
    """Whether sarcover wrote the layer."""
    return {"class_id", "class_name"} <= set(frame.columns)


def _is_predicted(frame: Any) -> np.ndarray:
    """Which features are accepted predictions. Other formats keep the flag as a number or as text."""
    if not (_is_own(frame) and PREDICTED in frame.columns):
        return np.zeros(len(frame), bool)
    return frame[PREDICTED].astype(str).str.lower().isin(["true", "t", "1", "1.0"]).to_numpy(bool)


def _presence(frame: Any, name: str, field: str | None) -> Choice:
    """Every shape is present, unless a field says 0: the one asked for, or that of a presence map's own polygons."""
    if not field and _is_own(frame) and frame["class_name"].isin(PRESENCE.names).all():
        field = "class_id"
    return choose_field(frame, name, field, None) if field else Choice("", [1] * len(frame))


def _own_legend(choice: Choice, frame: Any) -> Legend | None:
    if choice.names is None:
        return None
    names = {
        code: name and str(name) for code, name in zip(choice.codes, choice.names, strict=True) if isinstance(code, int)
    }
    column = next((frame[key] for key in ("colour", "color") if key in frame.columns), ())
    colours = {
        code: text.lower()
        for code, text in zip(choice.codes, column, strict=False)
        if isinstance(code, int) and re.fullmatch("#[0-9a-fA-F]{6}", str(text))
    }
    return Legend.of({id: name or None for id, name in names.items()}, colours)
