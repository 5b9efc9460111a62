"""Reading strangers' files. GDAL has many ways for one file to name another file or a host, and here they are shut."""

import os
import re
from pathlib import Path
from typing import Any

import rasterio
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

RASTER_DRIVERS = "GTiff", "PNG", "JPEG", "BMP"
VECTOR_DRIVERS = {"GPKG", "GeoJSON", "ESRI Shapefile", "KML", "LIBKML", "FlatGeobuf", "OSM", "MEM", "Memory"}
_SETTINGS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
    "OGR_SQLITE_STATIC_VIRTUAL_OGR": "NO",
    "LIBKML_EXTERNAL_STYLE": "NO",
    "PROJ_NETWORK": "OFF",
    "HDF5_PLUGIN_PRELOAD": "::",
}
# The fields of an ENVI header that describe its own pixels.
_ENVI_COUNTS = "samples", "lines", "bands", "header offset", "data type", "byte order"
_ENVI_FIELDS = (
    *_ENVI_COUNTS,
    *("interleave", "map info", "projection info", "coordinate system string", "acquisition time", "band names"),
    *("wavelength", "wavelength units", "fwhm", "bbl", "data ignore value", "reflectance scale factor"),
    *("data gain values", "data offset values"),
)
ENVI_HEADER_BYTES = 2**20
_confined = False
_admitted: set[str] = set()


def confine() -> None:
    """For the rest of this process, open only self-contained formats, and never a file beside or behind them."""
    global _confined
    import pyogrio
    from pyogrio._ogr import _register_drivers

    os.environ.update(_SETTINGS)
    # pyogrio cannot be told which drivers to try, but GDAL drops those in OGR_SKIP whenever it registers them.
    pyogrio.set_gdal_config_options({"OGR_SKIP": ",".join(set(pyogrio.list_drivers()) - VECTOR_DRIVERS)})
    _register_drivers()
    if left := set(pyogrio.list_drivers()) - VECTOR_DRIVERS:
        raise RuntimeError(f"GDAL kept the drivers {', '.join(sorted(left))}, so uploads cannot be read safely.")
    _confined = True


def is_confined() -> bool:
    return _confined


def open_raster(address: Any, driver: str | None, **options: Any) -> Any:
    """A rasterio dataset. Raises RasterioError.

    OVERVIEW_LEVEL=NONE would keep GDAL from following an OVERVIEW_FILE tag, but it hides the bands' names, so a file
    with that tag is refused instead.
    """
    if str(address) in _admitted:
        with rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="TRUE"):
            return DatasetReader(address, driver="ENVI", **options)
    dataset = DatasetReader(address, driver=driver or (list(RASTER_DRIVERS) if _confined else None), **options)
    if _confined and dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS") is not None:
        dataset.close()
        raise RasterioError("it names another file for its overviews, so save it again without them")
    return dataset


def admit_envi(data: Path, header: bytes) -> None:
    """Let ENVI data be opened, which must lie alone in its folder. Raises ValueError.

    GDAL never sees the stranger's header, but one that is written beside the data from its known fields.
    """
    if len(header) > ENVI_HEADER_BYTES or not header.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"ENVI"):
        raise ValueError("it is no ENVI header")
    fields, lines = {}, iter(header.decode("utf-8", "replace").splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        parts = [value]
        while "{" in value and "}" not in parts[-1]:
            parts.append(next(lines, "}"))
        fields[" ".join(key.lower().replace("_", " ").split())] = " ".join(parts).strip()
    if fields.get("file compression", "0") != "0":
        raise ValueError("its data is compressed, which is not read here")
    if wrong := [key for key in _ENVI_COUNTS if not re.fullmatch("[0-9]{1,9}", fields.get(key, "0"))]:
        raise ValueError(f"its {wrong[0]} is no whole number")
    kept = ["ENVI"]
    for key in (key for key in _ENVI_FIELDS if key in fields):
        plain = re.sub(r"[{}\x00-\x1f]", " ", fields[key]).strip()
        # GDAL stops at a very long line, and joins the lines within braces.
        kept.append(f"{key} = " + ("{" + plain.replace(",", ",\n") + "}" if "{" in fields[key] else plain))
    data.with_suffix(".hdr").write_text("\n".join(kept) + "\n", "utf-8")
    _admitted.add(str(data.absolute()))


def refuse_entities(xml: bytes) -> bytes:
    """Raise ValueError for XML that declares entities. Without its zeros, UTF-16 is caught too."""
    if b"<!ENTITY" in xml.replace(b"\0", b""):
        raise ValueError("it declares XML entities, which are not read")
    return xml
