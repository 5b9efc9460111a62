"""Writing a cube in the layout of a PRISMA L2D product."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, atomic

_SWATH, _WIDTH_NM = "HDFEOS/SWATHS/PRS_L2D_HCO", 11.0


def write_prisma(
    path: PathLike,
    grid: Grid,
    vnir_nm: np.ndarray,
    swir_nm: np.ndarray,
    blocks: Iterable[tuple[Window, np.ndarray]],
    tags: Mapping[str, str],
    overwrite: bool,
) -> None:
    """Blocks are (slot, row, column), VNIR and then SWIR, of reflectance times 65,535. An empty slot is at 0 nm."""
    import h5py

    with atomic(path, overwrite) as draft, h5py.File(draft, "w") as file:
        file.attrs.update(
            {
                key: np.bytes_(text)
                for key, text in {"Product_ID": "PRS_L2D_STD", "Processing_Level": "2D", **tags}.items()
            }
        )
        file.attrs.update(_place(grid) | _slots("Vnir", vnir_nm) | _slots("Swir", swir_nm))
        fields, places = (file.create_group(f"{_SWATH}/{name} Fields") for name in ("Data", "Geolocation"))
        for name, slots in ("VNIR", vnir_nm), ("SWIR", swir_nm):
            shape = grid.height, len(slots), grid.width
            fields.create_dataset(f"{name}_Cube", shape, np.uint16)
            fields.create_dataset(f"{name}_PIXEL_L2_ERR_MATRIX", shape, np.uint8)
        longitude, latitude = (
            places.create_dataset(name, grid.shape, np.float32) for name in ("Longitude", "Latitude")
        )
        for window, block in blocks:
            rows, cols = window.slices
            for name, part in zip(("VNIR", "SWIR"), np.split(block, [len(vnir_nm)]), strict=True):
                fields[f"{name}_Cube"][rows, :, cols] = part.transpose(1, 0, 2)
            centres = np.mgrid[rows, cols] + 0.5
            longitude[rows, cols], latitude[rows, cols] = grid.to_world(centres[0], centres[1], LONLAT)


def _place(grid: Grid) -> dict[str, Any]:
    """The CRS, and the centres of the corner pixels."""
    assert grid.crs is not None
    found: dict[str, Any] = {"Epsg_Code": np.uint32(grid.crs.to_epsg())}
    eastings, northings = grid.to_world(np.repeat([0.5, grid.height - 0.5], 2), np.tile([0.5, grid.width - 0.5], 2))
    for corner, easting, northing in zip(("UL", "UR", "LL", "LR"), eastings, northings, strict=True):
        found |= {f"Product_{corner}corner_easting": easting, f"Product_{corner}corner_northing": northing}
    return found


def _slots(name: str, wavelengths_nm: np.ndarray) -> dict[str, Any]:
    used = wavelengths_nm > 0
    return {
        f"List_Cw_{name}": wavelengths_nm.astype(np.float32),
        f"List_Cw_{name}_Flags": used.astype(np.uint8),
        f"List_Fwhm_{name}": (used * _WIDTH_NM).astype(np.float32),
        f"L2Scale{name}Min": np.float32(0),
        f"L2Scale{name}Max": np.float32(1),
    }
