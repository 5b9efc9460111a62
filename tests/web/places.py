"""Places on the base grid, and corners for a plain picture of its size."""

import numpy as np
from PIL import Image
from pyproj import Transformer

from tests.samples import CRS, TRANSFORM, base_power, halves

CORNERS = [{"lat": 50.01, "lon": 10.0}, {"lat": 50.0, "lon": 10.02}]


def lonlat(row, col):
    """Of pixel coordinates on the base grid."""
    return Transformer.from_crs(CRS, 4326, always_xy=True).transform(*(TRANSFORM @ (col, row)))


def picture(path):
    Image.fromarray((np.sqrt(base_power()) * 300).clip(0, 255).astype(np.uint8)).save(path)
    return path


def csv_grid(path, classes=None):
    np.savetxt(path, halves() if classes is None else classes, "%d", ",")
    return path
