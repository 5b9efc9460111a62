"""Rasters as pictures and as xarray objects."""

import base64
import io
import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from affine import Affine
from isal import isal_zlib

from sarcover.core.grid import Grid
from sarcover.kernels.decibels import to_db

PICTURE_PX = 900
LIKELIHOOD_RAMP = "#f5f3ee", "#f7dc8f", "#f0953c", "#cf3f35", "#5e0f3f"


def step_px(grid: Grid, longest_px: int) -> int:
    return -(-max(grid.shape) // longest_px)


def north_up(picture: np.ndarray, grid: Grid) -> np.ndarray:
    return picture[::-1] if grid.is_georeferenced and grid.transform.e > 0 else picture


def stretch(values: np.ndarray) -> np.ndarray:
    """One band or three as RGBA, each from its 2nd to its 98th percentile. Missing ground is clear."""
    valid = np.isfinite(values).all(axis=0)
    rgba = np.zeros((*valid.shape, 4), np.uint8)
    if valid.any():
        shown = values[:, valid].T
        low, high = np.percentile(shown, [2, 98], axis=0)
        rgba[valid, :3] = 255 * np.clip((shown - low) / np.maximum(high - low, 1e-12), 0, 1)
        rgba[valid, 3] = 255
    return rgba


def radar_picture(power: np.ndarray) -> np.ndarray:
    """Power in dB: one band in grey, two as first, second and first again, more by their first three."""
    return stretch(to_db(power[{1: [0], 2: [0, 1, 0]}.get(len(power), [0, 1, 2])]))


def likelihood_colours(scores: np.ndarray) -> np.ndarray:
    """Scores from 0 to 1 as RGBA. NaN is clear."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in LIKELIHOOD_RAMP])
    rgb = [np.interp(np.nan_to_num(scores), np.linspace(0, 1, len(stops)), own) for own in stops.T]
    return np.stack([*rgb, 255 * ~np.isnan(scores)], -1).astype(np.uint8)


def as_png(rgba: np.ndarray) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(rgba).save(buffer, "png")
    return buffer.getvalue()


def png_address(rgba: np.ndarray) -> str:
    """A picture that a page can show without a request."""
    return "data:image/png;base64," + base64.b64encode(as_png(rgba)).decode()


def palette_png(numbers: np.ndarray, palette: bytes) -> bytes:
    """A PNG in which 0 is clear. ISA-L deflates speckle several times as fast as Pillow can, and tiles wait on it."""
    height, width = numbers.shape
    rows = np.zeros((height, width + 1), np.uint8)
    rows[:, 1:] = numbers
    header, pixels = struct.pack(">IIBBxxx", width, height, 8, 3), isal_zlib.compress(rows.data, 1)
    chunks = b"IHDR" + header, b"PLTE" + palette, b"tRNS\0", b"IDAT" + pixels, b"IEND"
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + isal_zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def as_xarray(array: np.ndarray, grid: Grid, attrs: Mapping[str, Any], names: Sequence[str] = ()) -> Any:
    """A DataArray georeferenced as rioxarray and odc-geo expect."""
    import xarray

    transform = Affine.identity() if grid.control_points else grid.transform
    reference = {"GeoTransform": " ".join(map(repr, transform.to_gdal()))}
    if grid.crs is not None:
        reference["crs_wkt"] = reference["spatial_ref"] = grid.crs.to_wkt()
    if grid.control_points:
        features = [
            {
                "type": "Feature",
                "properties": {"id": str(number), "info": "", "row": point.row, "col": point.col},
                "geometry": {"type": "Point", "coordinates": [point.x, point.y, 0.0]},
            }
            for number, point in enumerate(grid.control_points, 1)
        ]
        reference["gcps"] = json.dumps({"type": "FeatureCollection", "features": features})
    coords: dict[str, Any] = {"spatial_ref": ((), 0, reference)}
    if transform.b == transform.d == 0:
        coords["y"] = transform.f + transform.e * (np.arange(grid.height) + 0.5)
        coords["x"] = transform.c + transform.a * (np.arange(grid.width) + 0.5)
    if names:
        coords["band"] = list(names)
    return xarray.DataArray(array, coords, ("band", "y", "x")[-array.ndim :], attrs=dict(attrs))
