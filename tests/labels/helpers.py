import geopandas
import numpy as np
from rasterio.crs import CRS as RasterioCRS

import sarcover as sc
from tests.samples import CRS, TRANSFORM, halves, pixel_box

GRID = sc.Grid(64, 64, TRANSFORM, RasterioCRS.from_string(CRS))
QUICK = "--preset", "forest", "--set", "trees=10", "--folds", "0"
BLANK = -99


def ids(classes):
    """A ClassMap's ids, with BLANK where it has no class."""
    return classes.to_numpy().astype(int).filled(BLANK)


def read(source, **options):
    return ids(sc.read_labels(source, GRID, **options))


def named(classes):
    return dict(zip(classes.legend.ids, classes.legend.names, strict=True))


def pixels(result):
    """Each class's pixels, from the JSON of `labels` or `info`."""
    return {entry["id"]: entry["pixels"] for entry in result["classes"]}


def stripes(*values, dtype=None):
    """The base grid in upright stripes of equal width. Their number must divide 64."""
    return np.tile(np.repeat(np.array(values, dtype), 64 // len(values)), (64, 1))


def shapes(geometry, crs=CRS, **columns):
    return geopandas.GeoDataFrame(columns, geometry=geometry, crs=crs)


def stripe_polygons(**columns):
    """A polygon on each stripe, with the given fields."""
    width = 64 // len(next(iter(columns.values())))
    return shapes([pixel_box(0, col, 64, col + width) for col in range(0, 64, width)], **columns)


def saved(frame, path, **options):
    frame.to_file(path, **options)
    return path


def text_file(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def said(notes, *words):
    return any(all(word in note for word in words) for note in notes)


def is_halves(array, left=1, right=2):
    return np.array_equal(array, halves(left=left, right=right))
