"""Capella GEO and GEC: a GeoTIFF, with its metadata beside it or in its description tag."""

import json
from pathlib import PurePosixPath

from affine import Affine

from sarcover.core.grid import Grid
from sarcover.io.package import Package
from sarcover.sensors.metadata import radar_band_of
from sarcover.sensors.products.geocoded import Geocoded
from sarcover.sensors.products.product import Acquisition, Product, beside, stem_of, unsupported, utc

_SUFFIX = "_extended"
_TAG = "tifftag_imagedescription"
_RADIOMETRIES = {"sigma_nought": "sigma0", "beta_nought": "beta0"}


def find(package: Package) -> list[Product]:
    files = [file for file in package.ending(".json") if _is_metadata(package.head(file).decode("latin-1"))]
    described = {file.with_name(stem_of(file).removesuffix(_SUFFIX)): file for file in files}
    for file in package.ending(".tif", ".tiff"):
        candidate = file.with_name(stem_of(file)) not in described and not stem_of(file).endswith("_preview")
        image = package.own_tiff(file) if candidate else None
        # Programs keep the tag when they calibrate the counts.
        if image and image.dtype == "uint16" and _is_metadata(image.tags.get(_TAG, "")):
            described[file] = file
    return [Capella(package, file) for file in described.values()]


def _is_metadata(text: str) -> bool:
    return '"collect"' in text and "capella" in text.lower()


class Capella(Geocoded):
    def __init__(self, package: Package, file: PurePosixPath) -> None:
        self.name = stem_of(file).removesuffix(_SUFFIX)
        tiff = beside(package, file, self.name, ".tif", ".tiff")
        with package.interpreting(file):
            found = json.loads(package.tiff(file).tags[_TAG]) if file == tiff else package.json(file)
            if (kind := found["product_type"]) not in ("GEO", "GEC"):
                raise unsupported(self.name, kind, "GEO")
            collect, image, radar = found["collect"], found["collect"]["image"], found["collect"]["radar"]
            if image["radiometry"] not in _RADIOMETRIES:
                raise ValueError(f"its radiometry is {image['radiometry']!r}, not sigma_nought or beta_nought")
            self.acquisition = Acquisition(
                mission=collect["platform"].capitalize(),
                product_type=kind,
                mode=collect["mode"],
                start_time=utc(collect["start_timestamp"]),
                stop_time=utc(collect["stop_timestamp"]),
                radar_band=radar_band_of(radar["center_frequency"] / 1e9),
                orbit_direction=collect["state"]["direction"],
                look_side=radar["pointing"],
                incidence_deg=(float(image["center_pixel"]["incidence_angle"]),),
                range_looks=image.get("range_looks"),
                azimuth_looks=image.get("azimuth_looks"),
                looks=image.get("enl"),
            )
            place = image["image_geometry"]
            stated = Grid(
                image["rows"],
                image["columns"],
                Affine.from_gdal(*place["geotransform"]),
                place["coordinate_system"]["wkt"],
            )
            name = radar["transmit_polarization"] + radar["receive_polarization"]
            self.factor_gives = _RADIOMETRIES[image["radiometry"]]
            self.missing = [] if tiff else [f"{self.name}.tif"]
            self._hold({name: (package.tiff(tiff) if tiff else None, float(image["scale_factor"]) ** 2)}, stated)
