"""The WGS 84 ellipsoid. Vectors are Earth-fixed, in metres, along the last axis."""

import numpy as np

RADIUS_M, ECCENTRICITY2 = 6378137.0, 6.69437999014e-3
DEGREE_M = np.radians(RADIUS_M)


def earth_centred(longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
    """The point on the ellipsoid."""
    lon, lat = np.radians(longitude), np.radians(latitude)
    normal = RADIUS_M / np.sqrt(1 - ECCENTRICITY2 * np.sin(lat) ** 2)
    across = normal * np.cos(lat)
    return np.stack([across * np.cos(lon), across * np.sin(lon), normal * (1 - ECCENTRICITY2) * np.sin(lat)], -1)


def upward(longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
    """The unit vector along which heights are measured."""
    lon, lat = np.radians(longitude), np.radians(latitude)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def geodetic(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Longitude, latitude and height, by Bowring's formula."""
    x, y, z = np.moveaxis(points, -1, 0)
    across, squash = np.hypot(x, y), np.sqrt(1 - ECCENTRICITY2)
    reduced, bulge = np.arctan2(z, across * squash), ECCENTRICITY2 * RADIUS_M
    lat = np.arctan2(z + bulge / squash * np.sin(reduced) ** 3, across - bulge * np.cos(reduced) ** 3)
    height = across * np.cos(lat) + z * np.sin(lat) - RADIUS_M * np.sqrt(1 - ECCENTRICITY2 * np.sin(lat) ** 2)
    return np.degrees(np.arctan2(y, x)), np.degrees(lat), height


def unwrapped(longitude: np.ndarray, near: float) -> np.ndarray:
    """Longitudes within 180 degrees of `near`, so that ground across the antimeridian stays in one piece."""
    return longitude - 360 * np.round((np.nan_to_num(longitude, posinf=0) - near) / 360)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None]
