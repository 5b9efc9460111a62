"""Reading and writing vector files: anything OGR reads, zips of them, and CSV tables of points."""

import math
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from sarcover.core.errors import InputError, LabelError, listing
from sarcover.core.grid import LONLAT, Grid
from sarcover.io import osm_file, tables
from sarcover.io.atomic import PathLike, atomic, write_failure
from sarcover.io.raster_file import existing

SUFFIXES = ".gpkg", ".shp", ".geojson", ".json", ".kml", ".kmz", ".fgb", ".gml", ".gdb", *osm_file.SUFFIXES, ".zip"

_AXES = {
    LONLAT: ("(lon|long|lng|longitude)(deg|dd|wgs84)?", "(lat|latitude)(deg|dd|wgs84)?"),
    None: (
        "(point|utm|coord)?(x|easting|east)(m|coord|coordinate)?",
        "(point|utm|coord)?(y|northing|north)(m|coord|coordinate)?",
    ),
}
# Larger files are read only where they meet the scene.
_WHOLE_FILE_BYTES = 200 * 2**20
# Korea's land register is delivered in cp949 with no .cpg. These fields mark it, as does A0, A1 and so on.
_REGISTER_FIELD = re.compile("pnu|jibun|jimok|lndcgr.*|지번.*|지목.*")


class Layer(NamedTuple):
    name: str
    frame: Any
    """A geopandas.GeoDataFrame."""


def is_vector(source: Any, encoding: str | None = None) -> bool:
    if not isinstance(source, str | Path):
        return hasattr(source, "geometry")
    suffix = Path(source).suffix.lower()
    if suffix in tables.SUFFIXES:
        return _point_header(tables.read_rows(source, encoding, most=10)) is not None
    return suffix in SUFFIXES


def read_layers(
    source: Any, layer: str | None = None, encoding: str | None = None, near: Grid | None = None
) -> list[Layer]:
    """Every layer that has geometry, or the one named. `source` is a path or a GeoDataFrame."""
    if not isinstance(source, str | Path):
        return [Layer("the table", source.to_frame("geometry") if source.ndim == 1 else source)]
    import pyogrio

    path = existing(source)
    if path.suffix.lower() in tables.SUFFIXES:
        return [Layer(path.stem, _read_points(path, encoding))]
    with _reading(path, encoding):
        datasets = _datasets(path, encoding)
        if extract := next((uri for uri, _ in datasets if uri.lower().endswith(osm_file.SUFFIXES)), None):
            return [Layer(osm_file.LAYER, osm_file.read_extract(extract, near))]
    with _reading(path, encoding or next((code_page for _, code_page in datasets if code_page), None)):
        found = [
            (uri, name, code_page)
            for uri, code_page in datasets
            for name, geometry in pyogrio.list_layers(uri)
            if geometry is not None
        ]
        if layer in (None, osm_file.LAYER) and (parts := osm_file.geofabrik_layers([entry[:2] for entry in found])):
            return [Layer(osm_file.LAYER, osm_file.read_geofabrik(parts, near))]
        chosen = [entry for entry in found if layer is None or entry[1].casefold() == layer.casefold()]
        if not chosen:
            wanted = f"layer named {layer!r}" if layer else "layer with geometry"
            raise InputError(f"{path} has no {wanted}. Its layers: {listing(e[1] for e in found) or 'none'}.")
        layers = []
        for uri, name, code_page in chosen:
            bounds = None
            if near is not None and near.is_georeferenced and path.stat().st_size > _WHOLE_FILE_BYTES:
                bounds = near.bounds(pyogrio.read_info(uri, layer=name)["crs"])
            options = {"layer": name, "encoding": code_page, "force_2d": True, "on_invalid": "fix"}
            frame = pyogrio.read_dataframe(uri, bbox=bounds, **options)
            if bounds and frame.empty:
                frame = pyogrio.read_dataframe(uri, max_features=1000, **options)
            layers.append(Layer(name, frame))
        return layers


def write_layer(path: PathLike, frames: Iterable[Any], overwrite: bool) -> None:
    """Write GeoDataFrames, one after another, as the single layer of a GeoPackage."""
    import pyogrio

    with atomic(path, overwrite) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        for frame in frames:
            try:
                pyogrio.write_dataframe(frame, draft, layer=Path(path).stem.removeprefix("gpkg"), append=draft.exists())
            except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
                raise write_failure(path, error) from error
        # The index is written last, and a failure there raises nothing.
        if not pyogrio.read_info(draft)["capabilities"]["fast_spatial_filter"]:
            raise OSError("its spatial index was cut short")


def _datasets(path: Path, encoding: str | None) -> list[tuple[str, str | None]]:
    """Each dataset in a file or a zip, with the encoding to insist on.

    Only shapefiles have a choice. One with no .cpg is held to its usual code page, since OGR would otherwise
    take any for Latin-1.
    """
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            files = [PurePosixPath(name) for name in archive.namelist() if not name.startswith("__MACOSX")]
        # A file geodatabase is a folder.
        names = dict.fromkeys(name.parent if name.parent.suffix.lower() == ".gdb" else name for name in files)
        members = {
            f"/vsizip/{{{path.absolute()}}}/{name}": name for name in names if name.suffix.lower() in SUFFIXES[:-1]
        }
        members = {uri: name for uri, name in members.items() if name.suffix != ".json"} or members
        if not members:
            raise InputError(f"{path} holds no vector file, only {listing(files, 4) or 'nothing'}. Unzip it first.")
    else:
        members = {str(path.absolute()): PurePosixPath(path.name)}
        files = [PurePosixPath(path.stem + suffix) for suffix in (".cpg", ".CPG") if path.with_suffix(suffix).exists()]
    declared = {name.with_suffix("") for name in files if name.suffix.lower() == ".cpg"}
    code_pages = {
        name: encoding or (None if name.with_suffix("") in declared else _usual_code_page(uri))
        for uri, name in members.items()
        if name.suffix.lower() == ".shp"
    }
    return [(uri, code_pages.get(name)) for uri, name in members.items()]


def _usual_code_page(shapefile: str) -> str:
    import pyogrio

    fields = pyogrio.read_info(shapefile, encoding="ISO-8859-1")["fields"]
    names = [name.encode("latin-1").decode("cp949", "replace").lower() for name in fields]
    return "cp949" if any(map(_REGISTER_FIELD.fullmatch, names)) or names[:3] == ["a0", "a1", "a2"] else "UTF-8"


@contextmanager
def _reading(path: Path, encoding: str | None) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
    except UnicodeError:
        raise tables.undecodable(path, encoding) from None
    except (DataSourceError, DataLayerError, zipfile.BadZipFile, OSError) as error:
        cause = str(error).split("; It might help")[0].rstrip(".")
        raise InputError(f"Cannot read {path} as a vector file: {cause}. Check that it is whole.") from error
    if any("couldn't be converted" in str(warning.message) for warning in caught):
        raise tables.undecodable(path, encoding)


def _point_header(rows: list[tables.Row]) -> tuple[int, int, int, str | None] | None:
    """The header's place among the rows, the columns of x and y, and the CRS that their names imply."""
    for index, row in enumerate(rows[:10]):
        keys = [tables.column_key(cell) for cell in row.cells]
        for crs, axes in _AXES.items():
            x, y = (next((i for i, key in enumerate(keys) if re.fullmatch(axis, key)), None) for axis in axes)
            if x is not None and y is not None:
                return index, x, y, crs
    return None


def _read_points(path: Path, encoding: str | None) -> Any:
    import geopandas

    rows = tables.read_rows(path, encoding)
    header = _point_header(rows)
    if header is None:
        raise InputError(f"{path} has no columns named x and y, or lon and lat. Name them in its first row.")
    index, x, y, crs = header
    names = rows[index].cells
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path.name} has two columns named {twice[0]!r}. Rename or remove one.")
    records, points = [], []
    for line, cells in rows[index + 1 :]:
        if cells == names:
            continue
        if any(cells[len(names) :]):
            raise LabelError(f"{path.name}, line {line}: it has more cells than the header. Quote text with commas.")
        cells = cells + [""] * (len(names) - len(cells))
        # A lone cell is a remark under the table.
        if sum(map(bool, cells)) == 1:
            continue
        try:
            points.append([_coordinate(cells[x]), _coordinate(cells[y])])
        except ValueError:
            raise LabelError(
                f"{path.name}, line {line}: {cells[x]!r} and {cells[y]!r} are not two coordinates. "
                "Write plain decimal numbers, with no thousands separators."
            ) from None
        records.append(
            {name: cells[i] or None for i, name in enumerate(names) if name and i not in (x, y) and name != "geometry"}
        )
    geometry = geopandas.points_from_xy([point[0] for point in points], [point[1] for point in points])
    geometry[[not math.isfinite(sum(point)) for point in points]] = None
    return geopandas.GeoDataFrame(records, geometry=geometry, crs=crs)


def _coordinate(cell: str) -> float:
    """NaN for a blank cell, so that its point is counted as lost."""
    text = cell.replace(",", ".").replace("\u2212", "-")
    return math.nan if text.casefold() in tables.BLANK_WORDS else float(text)
