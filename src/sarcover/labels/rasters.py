"""Labels from rasters, PNG masks, CSV grids and arrays."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import LabelError, listing
from sarcover.core.grid import Grid
from sarcover.core.legend import MAX_CLASSES, MAX_ID, Code, Legend
from sarcover.core.notes import note
from sarcover.core.runs import recode, tally
from sarcover.core.window import Window
from sarcover.io import tables
from sarcover.io.csv_grid import CsvGrid
from sarcover.io.raster_file import open_stored
from sarcover.io.stored import Stored, StoredBand
from sarcover.labels.source import LabelOptions, Source
from sarcover.rasters.classmap import LEGEND_TAG, NO_CLASS, PREDICTED, ClassMap
from sarcover.rasters.nearest import nearest

BLANK = -(2**31)
# The largest label raster that is searched whole for a negative value.
_SEARCH_PIXELS = 2**26


def open_classes(source: Any, encoding: str | None = None, grid: Grid | None = None) -> Stored:
    """A raster file, a CSV grid, an array or a ClassMap. A CSV grid must have the size of `grid`, if given."""
    if isinstance(source, ClassMap):
        return _AsStored(source)
    if isinstance(source, str | Path) and Path(source).suffix.lower() in tables.SUFFIXES:
        return CsvGrid(source, encoding, grid)
    stored = open_stored(source)
    return (
        _Marked(stored)
        if LEGEND_TAG in stored.tags and [band.name for band in stored.bands[1:]] == [PREDICTED]
        else stored
    )


class _Marked(Stored):
    """A file of sarcover's whose second band marks accepted predictions."""

    def __init__(self, file: Stored) -> None:
        self.file, self.name, self.grid, self.dtype, self.tags = file, file.name, file.grid, file.dtype, file.tags
        self.bands, self.predicted = file.bands[:1], lambda window: file.read(window).data[1] == 1

    def read(self, window: Window) -> np.ma.MaskedArray:
        return self.file.read(window)[:1]


class _AsStored(Stored):
    """A ClassMap as the file that it would write."""

    def __init__(self, classes: ClassMap) -> None:
        self.classes, self.name, self.grid = classes, classes.name, classes.grid
        self.dtype, self.bands, self.has_mask = np.dtype(np.int32), (StoredBand(),), True
        self.tags = {LEGEND_TAG: json.dumps(classes.legend.to_json())}
        self.ids, self.predicted = np.array([*classes.legend.ids, BLANK], np.int32), classes.predicted

    def read(self, window: Window) -> np.ma.MaskedArray:
        return np.ma.masked_equal(self.ids[self.classes.read(window)][None], BLANK)


def stored_legend(stored: Stored) -> Legend | None:
    """The legend that sarcover wrote into a file."""
    try:
        return Legend.from_json(json.loads(stored.tags[LEGEND_TAG])) if LEGEND_TAG in stored.tags else None
    except (ValueError, KeyError, TypeError) as error:
        raise LabelError(f"The legend inside {stored.name} is damaged ({error}). Make the file again.") from error


class Codes:
    """A raster's values as int32 on a grid, by nearest neighbour, with BLANK for what it declares blank.

    A colour is one number, 0xRRGGBB. `fills` are the user's blank values, which need not fit in an int32.
    """

    hides_predicted = False

    def __init__(self, stored: Stored, grid: Grid, nodata: float | None, fills: Sequence[Code] = ()) -> None:
        self.stored, self.grid, self.nodata = stored, grid, nodata
        self.fills = [float(fill) for fill in fills if re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", str(fill))]
        self.in_colour = len(stored.bands) == 3 and stored.dtype == np.uint8
        if (len(stored.bands) > 1 and not self.in_colour) or stored.dtype.kind == "c":
            raise LabelError(
                f"{stored.name} has {len(stored.bands)} bands of {stored.dtype}. Expected one band of class "
                "numbers, or an RGB mask. Check the order of the arguments."
            )
        unplaced = stored.grid.transform.is_identity or grid.transform.is_identity
        if unplaced and stored.grid.shape != grid.shape:
            raise LabelError(
                f"{stored.name} has {stored.grid.height} rows x {stored.grid.width} columns, but the image has "
                f"{grid.height} x {grid.width}. Without a georeference on both, they must be the same size."
            )
        self.aligned = unplaced or grid.coincides(stored.grid)

    def read(self, window: Window) -> np.ndarray:
        if self.aligned:
            return self.read_own(window)
        return nearest(self.read_own, self.stored.grid, self.grid, window, np.int32(BLANK))

    def read_own(self, window: Window) -> np.ndarray:
        """A window of the raster's own grid."""
        block = self.stored.read(window)
        values, blank = block.data, np.ma.getmaskarray(block)[0]
        if self.nodata is not None:
            blank = blank | (values == self.nodata).all(axis=0)
        if self.hides_predicted and self.stored.predicted:
            blank = blank | self.stored.predicted(window)
        if values.dtype.kind == "f":
            blank = blank | ~np.isfinite(values[0])
        with np.errstate(invalid="ignore"):
            codes = values[0].astype(np.int32)
        if self.in_colour:
            codes = codes << 16 | values[1].astype(np.int32) << 8 | values[2]
        elif not np.can_cast(values.dtype, np.int32) and (wrong := (codes != values[0]) & ~blank).any():
            self._require_fills(values[0][wrong])
            blank = blank | wrong
        np.copyto(codes, BLANK, where=blank)
        return codes

    def _require_fills(self, values: np.ndarray) -> None:
        """Values that cannot be classes must be blanks: the user's, or hugely negative, as GIS programs write."""
        wrong = values[(values >= -MAX_ID) & ~np.isin(values, np.array(self.fills).astype(values.dtype))]
        if wrong.size:
            raise LabelError(
                f"{self.stored.name} holds {wrong[0]!s}, but classes are whole numbers up to {MAX_ID}. If it was "
                "resampled, do that by nearest neighbour; if that value is blank, name it with --unlabelled."
            )


class RasterSource(Source):
    unit = "pixels"

    def __init__(self, stored: Stored, grid: Grid, options: LabelOptions, legend: Legend | None) -> None:
        self.name, self.grid = stored.name, grid
        nodata = stored.bands[0].nodata
        # A presence mask often declares its zeros as no-data, so that they draw transparent.
        if options.unlabelled == "none" or (options.presence and nodata == 0):
            nodata = None
        self.codes = Codes(stored, grid, nodata, options.unlabelled if isinstance(options.unlabelled, tuple) else ())
        self.has_predictions = self.codes.hides_predicted = stored.predicted is not None and not options.predicted
        self.legend = stored_legend(stored)
        self.has_legend_tag = self.legend is not None
        self.declared = nodata is not None
        found = self._count()
        # Where the raster's values are not the codes themselves: each value's code.
        self.values: dict[int, Code] = {value: value for value in found}
        if stored.name.lower().endswith((".jpg", ".jpeg")):
            raise LabelError(f"{self.name} is a JPEG, whose compression changes class numbers. Save the mask as PNG.")
        if self.codes.in_colour:
            self.values = self._colours(found, legend, options.presence)
        elif stored.palette is not None and self.legend is None and np.ptp(stored.palette[:, :3], axis=1).any():
            listed = [value for value in found if 0 <= value < len(stored.palette)]
            self.legend = Legend.of(
                dict.fromkeys(listed), {value: "#" + bytes(stored.palette[value, :3]).hex() for value in listed}
            )
        self.amounts = Counter()
        for value, code in self.values.items():
            self.amounts[code] += found[value]
        self.has_negatives = min(found, default=0) < 0 or (not self.declared and self._negatives_elsewhere())
        if not found and not self.codes.aligned:
            self._require_overlap()
        if grid.is_georeferenced and not self.codes.aligned and not stored.grid.is_georeferenced:
            note(f"{self.name} has no coordinate system, so the scene's was used.")

    def to_map(self, legend: Legend, positions: Mapping[Code, int]) -> ClassMap:
        return RasterClasses(
            self.codes, legend, {value: positions[code] for value, code in self.values.items() if code in positions}
        )

    def _count(self) -> dict[int, int]:
        found: Counter[int] = Counter()
        for _, part in engine.blocks(lambda window: tally(self.codes.read(window)), self.grid.window, "Reading labels"):
            found.update(part)
            if len(found) > (2**20 if self.codes.in_colour else MAX_CLASSES + 2):
                raise LabelError(
                    f"{self.name} holds more than {MAX_CLASSES:,} different values, which is the limit for classes. "
                    f"Is it an image?"
                )
        hidden = found.pop(BLANK, 0)
        # Paint programs add an alpha band to every PNG. One that hides nothing declares nothing.
        self.declared |= self.codes.stored.has_mask and (hidden > 0 or not self.name.lower().endswith(".png"))
        return dict(sorted(found.items()))

    def _negatives_elsewhere(self) -> bool:
        """Whether the part of the file that is off the scene shows -1 to be its blank, so that 0 is a class."""
        stored = self.codes.stored
        if self.codes.aligned or stored.dtype.kind == "u" or stored.grid.height * stored.grid.width > _SEARCH_PIXELS:
            return False
        parts = engine.blocks(lambda window: (stored.read(window) < 0).any(), stored.grid.window, "Reading labels")
        return any(negative for _, negative in parts)

    def _colours(self, found: dict[int, int], legend: Legend | None, presence: bool) -> dict[int, Code]:
        known: dict[int, Code] = {int(entry.colour[1:], 16): entry.id for entry in legend or ()}
        unknown = {colour: count for colour, count in found.items() if colour not in known}
        if presence or (all(colour % 0x010101 == 0 for colour in found) and (set(unknown) - {0} or not known)):
            return {colour: colour // 0x010101 or int(colour > 0) for colour in found}
        commonest = listing((f"#{colour:06x}" for colour in sorted(unknown, key=lambda colour: -unknown[colour])), 6)
        if len(unknown) == len(found):
            raise LabelError(
                f"{self.name} is an RGB mask, with the colours {commonest}. "
                f"Give a --legend whose colour column lists them."
            )
        if unknown:
            note(
                f"{self.name}: {sum(unknown.values()):,} pixels in {len(unknown):,} unknown colours ({commonest}) "
                f"were left unlabelled."
            )
        self.declared = self.in_own_terms = True
        return {colour: known[colour] for colour in found if colour in known}

    def _require_overlap(self) -> None:
        from sarcover.labels.geometry import no_overlap

        own = self.codes.stored.grid
        if not self.grid.overlaps(own):
            raise no_overlap(self.name, own.bounds(), own.crs if own.is_georeferenced else None, self.grid)


class RasterClasses(ClassMap):
    """A raster's codes as positions in a legend."""

    def __init__(self, codes: Codes, legend: Legend, positions: Mapping[int, int]) -> None:
        self.codes, self.grid, self.legend, self.name = codes, codes.grid, legend, codes.stored.name
        self.keys = np.array(sorted(positions), np.int32)
        if (marks := codes.stored.predicted) and not codes.hides_predicted:
            self.predicted = (
                marks if codes.aligned else partial(nearest, marks, codes.stored.grid, self.grid, fill=np.False_)
            )
        self.positions = np.array([*(positions[key] for key in sorted(positions)), NO_CLASS], np.int16)
        # Most maps are plain bytes, and a table of all 256 is several times as quick as decoding them.
        self._by_byte, stored = None, codes.stored
        if (
            codes.aligned
            and stored.dtype == np.uint8
            and not (codes.in_colour or codes.hides_predicted or stored.has_mask)
        ):
            values = np.arange(256, dtype=np.int32)
            self._by_byte = recode(np.where(values == codes.nodata, BLANK, values), self.keys, self.positions)

    def read(self, window: Window) -> np.ndarray:
        if self._by_byte is not None:
            return self._by_byte.take(self.codes.stored.read(window).data[0])
        return recode(self.codes.read(window), self.keys, self.positions)
