"""Any GeoTIFF, ENVI file or array of optical bands, or several files of one scene."""

from collections.abc import Sequence

from sarcover.core.errors import InputError
from sarcover.io.stored import Stored
from sarcover.rasters.classmap import LEGEND_TAG
from sarcover.rasters.optical import KIND_TAG
from sarcover.sensors import metadata
from sarcover.sensors.optical import bands
from sarcover.sensors.optical.delivery import Delivery


def says_optical(stored: Stored) -> bool:
    if LEGEND_TAG in stored.tags or any(metadata.polarisation(band.name) for band in stored.bands):
        return False
    planes = bands.named(bands.stated_planes(stored), stored.name)
    if any("quantity" in band.tags for band in stored.bands):
        return all(plane.quantity for plane in planes)
    if stored.dtype.itemsize == 1 and len(planes) <= 3:
        return False
    return any(plane.wavelength_nm for plane in planes) or (
        len(planes) in (12, 13) and bands.says_sentinel2(stored.name)
    )


def deliver(files: Sequence[Stored], name: str) -> Delivery:
    if LEGEND_TAG in files[0].tags:
        raise InputError(f"{name} is a class map, not an optical image. Check the order of the arguments.")
    planes = bands.named([plane for stored in files for plane in bands.stated_planes(stored)], name)
    tags = files[0].tags
    return Delivery(
        name,
        planes,
        {key: tags[key] for key in ("simulated", "mission", "start_time") if key in tags},
        kind=tags.get(KIND_TAG),
    )
