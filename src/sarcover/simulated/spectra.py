"""Made-up but plausible reflectance of a town's materials."""

import numpy as np

_KNOTS_NM = 400, 490, 555, 670, 705, 760, 870, 1100, 1250, 1450, 1660, 1930, 2200, 2500
_PERCENT = {
    "leaves": (2, 3, 7, 3.5, 10, 36, 41, 41, 36, 12, 21, 4, 10, 3),
    "grass": (3.5, 5.5, 11, 8, 15, 31, 35, 38, 36, 21, 29, 11, 17, 8),
    "soil": (7, 11, 16, 22, 23, 26, 29, 34, 36, 34, 38, 31, 32, 27),
    "asphalt": (7, 8, 9, 10, 10, 10.5, 11, 12, 13, 13.5, 14, 14, 14.5, 13),
    "tile": (5, 7, 11, 23, 25, 28, 29, 37, 42, 42, 46, 41, 41, 34),
    "concrete": (17, 22, 26, 28, 28.5, 29, 30, 32, 33, 31, 34, 28, 30, 24),
    "metal": (25, 27, 27, 26, 25.5, 24, 22, 21, 28, 34, 38, 41, 43, 44),
    "rust": (6, 7, 10, 16, 17, 19, 17, 22, 28, 31, 34, 33, 35, 32),
    "paint": (30, 46, 26, 9, 10, 22, 44, 46, 30, 20, 22, 34, 38, 33),
    "water": (4, 5, 6.5, 4, 3.5, 2, 1.5, 1, 0.8, 0.5, 0.5, 0.4, 0.4, 0.4),
}
MATERIALS = tuple(_PERCENT)
# Plastic sheeting absorbs here, well clear of the air's water bands.
FEATURE_NM, FEATURE_SIGMA_NM = 1700.0, 16.0


def spectra(wavelengths_nm: np.ndarray) -> np.ndarray:
    """Reflectance as (wavelength, material)."""
    from scipy.interpolate import PchipInterpolator

    percent = PchipInterpolator(_KNOTS_NM, list(_PERCENT.values()), axis=1)(np.clip(wavelengths_nm, 400, 2500))
    return (percent.T / 100).astype(np.float32)


def feature(wavelengths_nm: np.ndarray) -> np.ndarray:
    """The shape of the narrow absorption, 1 at its deepest."""
    return np.exp(-0.5 * ((wavelengths_nm - FEATURE_NM) / FEATURE_SIGMA_NM) ** 2).astype(np.float32)
