"""What an upload must pass before it is read in earnest: it refers to nothing outside itself, and is within limits."""

import json
import re
import shutil
import sqlite3
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.io import osm_file, vector_file
from sarcover.io.confinement import refuse_entities
from sarcover.io.package import Package, is_zip
from sarcover.io.raster_file import RasterFile
from sarcover.workspace import limits
from sarcover.workspace.errors import TooLargeError

_MAGIC = {".gpkg": b"SQLite format 3\0", ".shp": b"\0\0\x27\x0a", ".fgb": b"fgb", ".kmz": b"PK\x03\x04"}
_FILE_IN_CRS = re.compile(r'(PARAMETERFILE\["[^"]*",\s*"|(grids|file|init)=)[^\s"]*[/\\]')


def raster(path: Path, most_bands: int = limits.BANDS) -> RasterFile:
    """By its header alone."""
    file = RasterFile(path, probe=False)
    image(file.grid, len(file.bands), path.name, most_bands)
    return file


def image(grid: Grid, bands: int, name: str, most_bands: int) -> None:
    size(grid, name)
    if bands > most_bands:
        raise TooLargeError(f"{name} has {bands:,} bands, and the limit is {most_bands}.")
    if bands > limits.BANDS and grid.height * grid.width * bands > limits.CUBE_VALUES:
        raise TooLargeError(
            f"{name} has {bands} bands of {grid.height:,} x {grid.width:,} pixels, and the limit is "
            f"{limits.CUBE_VALUES:,} values. Cut it to a smaller area."
        )


def optical_package(package: Package) -> None:
    """Each image in a zip or a tar, whichever of them its reader goes on to open."""
    if jpeg := package.ending(".jp2"):
        raise InputError(f"{jpeg[0].name} is JPEG 2000, which is not read here. Save the bands as GeoTIFF.")
    for member in package.ending(".tif", ".tiff"):
        file = package.tiff(member)
        image(file.grid, len(file.bands), member.name, limits.SPECTRAL_BANDS)


def size(grid: Grid, name: str) -> None:
    _crs(grid.crs, name)
    if grid.height * grid.width > limits.PIXELS or max(grid.shape) > limits.SIDE_PX:
        raise TooLargeError(
            f"{name} has {grid.height:,} x {grid.width:,} pixels, and the limit is {limits.PIXELS:,} in all and "
            f"{limits.SIDE_PX:,} a side. Cut it to a smaller area."
        )


def archive(path: Path, most_bytes: int = limits.UNZIPPED_BYTES) -> None:
    """No reader inflates a member past the size that it declares, so those sizes bound what is written."""
    with parsing(path), zipfile.ZipFile(path) as opened:
        _listing(path, [(member.filename, member.file_size) for member in opened.infolist()], most_bytes)


def tar(path: Path) -> None:
    """A sparse member may declare far more than the tar holds."""
    with parsing(path), tarfile.open(path, "r:") as opened:
        members = [(member.name, member.size) for member in islice(opened, limits.ZIP_MEMBERS + 1)]
    _listing(path, members, limits.UNZIPPED_BYTES)


def _listing(path: Path, members: list[tuple[str, int]], most_bytes: int) -> None:
    if len(members) > limits.ZIP_MEMBERS:
        raise TooLargeError(f"{path.name} holds {len(members):,} files, and the limit is {limits.ZIP_MEMBERS:,}.")
    _bytes(path, sum(size_bytes for _, size_bytes in members), most_bytes)
    if len(dict(members)) < len(members):
        raise InputError(f"{path.name} holds two files of one name. Zip it again.")


def vectors(path: Path, encoding: str | None, near: Grid | None = None) -> list[vector_file.Layer]:
    """The layers of a file of shapes."""
    import shapely

    _bytes(path, path.stat().st_size, limits.VECTOR_BYTES)
    with parsing(path):
        _vector_content(path, path.suffix, zips=2)
    layers = vector_file.read_layers(path, encoding=encoding, near=near)
    for _, frame in layers:
        _crs(frame.crs, path.name)
    vertices = sum(int(shapely.get_num_coordinates(frame.geometry.array).sum()) for _, frame in layers)
    if vertices > limits.LABEL_VERTICES:
        raise TooLargeError(
            f"{path.name} has {vertices:,} corners, and the limit is {limits.LABEL_VERTICES:,}. Simplify the shapes."
        )
    return layers


def _vector_content(path: Path, suffix: str, zips: int) -> None:
    """GDAL goes by content, so each file must be what its name says. Raises ValueError."""
    with path.open("rb") as file:
        start = file.read(1024)
    if not start.startswith(_MAGIC.get(suffix, b"")):
        raise ValueError(f"it is not what the ending {suffix} says")
    if suffix in (".zip", ".kmz"):
        _members(path, zips)
    elif suffix in osm_file.SUFFIXES:
        osm_file.check_start(start, suffix)
    elif suffix == ".gpkg":
        _geopackage(path)
    elif suffix in (".geojson", ".json"):
        json.loads(path.read_bytes().decode("utf-8-sig", "replace"), object_pairs_hook=_json_object, strict=False)
    elif suffix == ".kml":
        if not re.match(rb"(\xef\xbb\xbf)?\s*<", refuse_entities(path.read_bytes())):
            raise ValueError("it is not KML")
    elif suffix in (".gml", ".gdb"):
        raise ValueError(f"{suffix} files are not read here, so save it as a GeoPackage")


def _members(path: Path, zips: int) -> None:
    if not zips or not is_zip(path):
        raise ValueError("it is no plain zip")
    archive(path, limits.VECTOR_BYTES)
    with zipfile.ZipFile(path) as opened, tempfile.TemporaryDirectory() as folder:
        for member in opened.infolist():
            name = PurePosixPath(member.filename)
            # GDAL reads such a name as that of another member, which would then go unchecked.
            if ".." in re.split(r"[/\\]", member.filename) or member.filename.startswith(("/", "\\")):
                raise ValueError(f"the name {member.filename[:80]!r} leads out of the zip")
            if name.suffix.lower() in vector_file.SUFFIXES[:-1] and not member.filename.startswith("__MACOSX"):
                with opened.open(member) as packed, (copy := Path(folder, "member")).open("wb") as file:
                    shutil.copyfileobj(packed, file)
                _vector_content(copy, name.suffix.lower(), zips - 1)


def _geopackage(path: Path) -> None:
    """A virtual table can be a window on any file. Only those of the spatial index are let through."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        statements = [str(sql) for (sql,) in database.execute("SELECT sql FROM sqlite_master")]
    index = r"""CREATE VIRTUAL TABLE ("[^"]+"|'[^']+'|\w+) USING rtree\s*\([\w\s,]+\)"""
    for sql in statements:
        if not re.match(r"\s*CREATE\s+(TABLE|TRIGGER|VIEW|(UNIQUE\s+)?INDEX)\b|None$", sql, re.I) and not re.fullmatch(
            index, sql, re.I
        ):
            raise ValueError("it has a table that is drawn from elsewhere")


def _json_object(pairs: list[tuple[str, Any]]) -> Any:
    """GDAL would fetch a coordinate system that is given as a link. Only types are kept, to save memory."""
    for key, value in pairs:
        if key.partition("\0")[0].lower() == "crs" and any(
            kind.startswith(("link", "url")) for kind in (value if isinstance(value, set) else ())
        ):
            raise ValueError("its coordinate system is a link to elsewhere")
    return {str(value).lower() for key, value in pairs if key.partition("\0")[0].lower() == "type"}


def _crs(crs: Any, name: str) -> None:
    if crs is not None and _FILE_IN_CRS.search(crs.to_wkt(version="WKT2_2019")):
        raise InputError(f"The coordinate system of {name} names another file. Save it in a standard one.")


def _bytes(path: Path, size_bytes: int, most: int) -> None:
    if size_bytes > most:
        raise TooLargeError(
            f"{path.name} holds {size_bytes / limits.GIGABYTE:,.1f} GB, and the limit is {most // limits.GIGABYTE} GB."
        )


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        ValueError,
        RuntimeError,
        EOFError,
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        sqlite3.Error,
    ) as error:
        raise InputError(f"Cannot use {path.name}: {error}. Check that it is whole, or save it again.") from error
