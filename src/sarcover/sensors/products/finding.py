"""Which product a path is, by its content."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import Any

from sarcover.core.errors import InputError, listing
from sarcover.io.package import Package, is_zip
from sarcover.io.raster_file import existing
from sarcover.sensors.metadata import polarisation

SUPPORTED = "Sentinel-1 GRD, ICEYE GRD, COSMO-SkyMed GTC or GEC, or Capella GEO or GEC"
_SIDE_FILES = ".xml", ".json", ".h5", ".hdf5"


def open_product(path: Any) -> Any:
    """A vendor's product, from its zip, its folder or one of its main files. Only its metadata is read."""
    if (product := find_product(existing(path))) is None:
        raise InputError(f"{path} is not a product that can be read. Expected {SUPPORTED}.")
    return product


def find_product(path: Path) -> Any:
    """The Product at a path, or None. One that is incomplete or of an unsupported type is refused."""
    if (package := _package(path)) is None:
        return None
    # Imported here, so that an ordinary image costs nothing.
    from sarcover.sensors.products import capella, cosmo, iceye, sentinel1

    for reader in sentinel1, iceye, cosmo, capella:
        if len(products := reader.find(package)) > 1:
            raise InputError(
                f"{path} holds several products ({listing(entry.name for entry in products)}). Give each by itself."
            )
        if products:
            product, name = products[0], polarisation(path.name)
            if path.absolute().parent.name == "measurement" and name and name in product.polarisations:
                product.polarisations = (name,)
                product.missing = [file for file in product.missing if polarisation(Path(file).name) == name]
            product.package = package
            return product
    return None


def refuse_product(source: Any) -> None:
    """Raw counts are no scene, whatever GDAL makes of their file."""
    if isinstance(source, str | os.PathLike) and (product := find_product(existing(source))):
        raise InputError(
            f"{source} is a {product.acquisition.mission} product, whose counts are not calibrated yet. "
            "Make a scene of it first, with `sarcover prepare` or sarcover.prepare()."
        )


def _package(path: Path) -> Package | None:
    """The files that could make a product together with this one."""
    if path.is_dir() or is_zip(path):
        return Package(path)
    folder = path.absolute().parent
    if path.name.lower() == "manifest.safe":
        return Package(folder)
    if folder.name in ("measurement", "annotation") and any(
        (folder.parent / name).exists() for name in ("manifest.safe", "annotation")
    ):
        return Package(folder.parent)
    if path.suffix.lower() not in (".tif", ".tiff", *_SIDE_FILES) or not path.is_file():
        return None
    stem = re.sub("^DFDN_|_extended$", "", path.name.partition(".")[0])
    twins = re.compile(
        rf"{re.escape(stem)}(_extended)?((\.S01)?\.(IMG|SBI|MBI|attribs))?\.(tiff?|xml|json|h5|hdf5)", re.I
    )
    if path.suffix.lower() not in _SIDE_FILES and not twins.fullmatch(path.name):
        return None
    names = sorted({path.name, *(entry.name for entry in folder.iterdir() if twins.fullmatch(entry.name))})
    package = Package(folder, names)
    # A scene or a map is often named after its product.
    return None if len(names) > 1 and package.is_output(PurePosixPath(path.name)) else package
