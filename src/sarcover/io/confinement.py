"""Reading strangers' files. GDAL has many ways for one file to name another file or a host, and here they are shut."""

import os
from typing import Any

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
_confined = False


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


def open_raster(address: Any, driver: str | None, **options: Any) -> Any:
    """A rasterio dataset. Raises RasterioError.

    OVERVIEW_LEVEL=NONE would keep GDAL from following an OVERVIEW_FILE tag, but it hides the bands' names, so a file
    with that tag is refused instead.
    """
    dataset = DatasetReader(address, driver=driver or (list(RASTER_DRIVERS) if _confined else None), **options)
    if _confined and dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS") is not None:
        dataset.close()
        raise RasterioError("it names another file for its overviews, so save it again without them")
    return dataset


def refuse_entities(xml: bytes) -> bytes:
    """Raise ValueError for XML that declares entities. Without its zeros, UTF-16 is caught too."""
    if b"<!ENTITY" in xml.replace(b"\0", b""):
        raise ValueError("it declares XML entities, which are not read")
    return xml
