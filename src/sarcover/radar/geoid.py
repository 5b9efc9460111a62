"""The EGM96 geoid, from NGA's public grid of a quarter of a degree."""

from functools import cache
from pathlib import Path

import numpy as np

from sarcover.kernels.bilinear import bilinear

# The file holds whole steps, differenced along both axes so that they compress.
FILE, STEP_M = Path(__file__).with_name("egm96.npz"), 0.02


def geoid_height_m(longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
    """The height of mean sea level above the ellipsoid, for arrays of two dimensions."""
    heights = np.empty((1, *longitude.shape), np.float32)
    with np.errstate(invalid="ignore"):
        bilinear(_nodes(), 0, 0, (latitude + 90) * 4 + 0.5, (longitude + 180) % 360 * 4 + 0.5, 0.5, heights)
    return heights[0]


@cache
def _nodes() -> np.ndarray:
    with np.load(FILE) as file:
        steps = file["differences"].cumsum(0, np.int16).cumsum(1, np.int16)
    return np.pad(steps, ((0, 1), (0, 1)), "wrap")[None] * np.float32(STEP_M)
