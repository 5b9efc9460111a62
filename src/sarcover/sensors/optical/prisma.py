"""PRISMA level 2D: geocoded surface reflectance, in one HDF5 file."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from affine import Affine

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid, as_crs
from sarcover.io.hdf5 import Hdf5Cube, attributes, child, descendant, open_hdf5
from sarcover.sensors.optical.delivery import Delivery, Plane
from sarcover.sensors.optical.files import Files

PIXEL_M = 30
SWATH = "PRS_L2D_HCO"


def claims(files: Files) -> list[PurePosixPath]:
    def is_prisma(file: PurePosixPath) -> bool:
        if file.name.upper().startswith("PRS_") or files.package.zipped:
            return file.name.upper().startswith("PRS_") or file.suffix.lower() == ".he5"
        with suppress(OSError), open_hdf5(files.package, file) as root:
            return bool(_swaths(root))
        return file.suffix.lower() == ".he5"

    return list(filter(is_prisma, files.matching("", (".he5", ".h5", ".hdf5"))))


def _swaths(root: Any) -> list[str]:
    return [name for name in descendant(root, "HDFEOS", "SWATHS") or () if str(name).startswith("PRS_")]


def deliver(files: Files) -> Delivery:
    file, package = files.one(claims(files), "PRISMA scenes"), files.package
    with package.interpreting(file):
        root = open_hdf5(package, file)
        if SWATH not in (swaths := _swaths(root)):
            level = re.search(r"PRS_(L\w+?)_", " ".join([*swaths, file.name]))
            if level is None or level[1] == "L2D":
                raise KeyError(f"swath {SWATH}")
            raise InputError(
                f"{file.name} is a PRISMA {level[1]} product, which lies on no map grid. Order the scene as L2D."
            )
        stated, fields = attributes(root), descendant(root, "HDFEOS", "SWATHS", SWATH, "Data Fields")
        planes = _planes(fields, stated, "Vnir", file.name, 0)
        planes += _planes(
            fields, stated, "Swir", file.name, max((p.wavelength_nm or 0 for p in planes if not p.fault), default=0)
        )
        if len({plane.stored.grid for plane in planes}) != 1:
            raise ValueError("its two cubes differ in size, or have no wavelengths")
    lowered = {key.lower(): value for key, value in stated.items()}
    tags = {"mission": "PRISMA", "start_time": lowered.get("product_starttime"), "simulated": lowered.get("simulated")}
    planes.sort(key=lambda plane: plane.wavelength_nm or 0)
    return Delivery(file.name, planes, {key: value for key, value in tags.items() if value})


def _planes(fields: Any, stated: dict[str, str], part: str, name: str, overlap_nm: float) -> list[Plane]:
    """A spectrometer's bands, named by their slots, which stay the same where their wavelengths drift."""
    cube = descendant(fields, f"{part.upper()}_Cube")
    if cube is None:
        raise KeyError(f"{part.upper()}_Cube of its own")
    flags = child(fields, f"{part.upper()}_PIXEL_L2_ERR_MATRIX")
    wavelengths = np.array(stated[f"List_Cw_{part}"].split(), float)
    if cube.ndim != 3 or cube.shape[1] != len(wavelengths) or cube.dtype.kind not in "uif" or not cube.size:
        raise ValueError(f"its {part.upper()}_Cube is {cube.shape}, not (row, {len(wavelengths)} bands, column)")
    if flags is not None and flags.shape != cube.shape:
        raise ValueError(f"its error matrix is {flags.shape}, and its cube {cube.shape}")
    low, high = (float(stated[f"L2Scale{part}{end}"]) for end in ("Min", "Max"))
    if not 0 < high - low < np.inf:
        raise ValueError(f"its L2Scale{part}Min and Max are {low:g} and {high:g}")
    stored = Hdf5Cube(cube, flags, name, _grid(stated, cube.shape[0], cube.shape[2]))
    return [
        Plane(
            stored,
            slot,
            f"{part.lower()}{slot + 1}",
            float(f"{nm:g}"),
            "reflectance",
            (high - low) / 65535,
            low,
            fault="in the spectrometers' overlap" if nm <= overlap_nm else None,
        )
        for slot, nm in enumerate(wavelengths.tolist())
        if nm > 0
    ]


def _grid(stated: dict[str, str], height: int, width: int) -> Grid:
    """The stated corners are the centres of pixels."""
    x, y = (
        np.array([float(stated[f"Product_{corner}corner_{axis}"]) for corner in ("UL", "UR", "LL", "LR")])
        for axis in ("easting", "northing")
    )
    spanned = np.array([np.ptp(y), np.ptp(x)]) / PIXEL_M + 1
    if not np.allclose(spanned, (height, width), rtol=0, atol=1.5):
        raise ValueError(
            f"its corners span {spanned[0]:.0f} x {spanned[1]:.0f} pixels of {PIXEL_M} m, "
            f"and its cube has {height} x {width}"
        )
    transform = Affine(PIXEL_M, 0, x.min() - PIXEL_M / 2, 0, -PIXEL_M, y.max() + PIXEL_M / 2)
    return Grid(height, width, transform, as_crs(int(float(stated["Epsg_Code"]))))
