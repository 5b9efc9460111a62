"""Places on the base grid, and corners for a plain picture of its size."""

import numpy as np
from PIL import Image
from pyproj import Transformer

from tests.samples import CRS, TRANSFORM, base_power, halves, write_raster

CORNERS = [{"lat": 50.01, "lon": 10.0}, {"lat": 50.0, "lon": 10.02}]


def lonlat(row, col):
    """Of pixel coordinates on the base grid."""
    return Transformer.from_crs(CRS, 4326, always_xy=True).transform(*(TRANSFORM @ (col, row)))


def picture(path):
    Image.fromarray((np.sqrt(base_power()) * 300).clip(0, 255).astype(np.uint8)).save(path)
    return path


def reflectance():
    """Blue, green, red and near infrared: plants on the left, and red roofs on the right."""
    sides = (0.03, 0.08), (0.09, 0.1), (0.04, 0.3), (0.5, 0.2)
    noise = np.random.default_rng(0).normal(0, 0.001, (4, 64, 64))
    return (np.array([halves((64, 64), *side) for side in sides]) + noise).astype(np.float32)


def optical(path, **profile):
    return write_raster(path, reflectance(), ["blue", "green", "red", "nir"], **profile)


def thermal(path):
    """27 degrees Celsius on the left, and 37 on the right."""
    return write_raster(path, halves((64, 64), 300.15, 310.15).astype(np.float32), tags={"units": "K"})


def envi(path, header=""):
    """The data and the header of `reflectance`, with more lines."""
    path.unlink(missing_ok=True)
    write_raster(path, reflectance(), driver="ENVI")
    with path.with_suffix(".hdr").open("a") as file:
        file.write("wavelength units = nm\nwavelength = {490,\n560, 665,\n842}\n" + header)
    return path, path.with_suffix(".hdr")


def csv_grid(path, classes=None):
    np.savetxt(path, halves() if classes is None else classes, "%d", ",")
    return path
