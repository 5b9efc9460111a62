"""What is to be prepared: a vendor's product, or a scene that is on a map already."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.grid import LONLAT, Grid, Pair
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.io.package import Package, is_zip
from sarcover.io.raster_file import existing
from sarcover.preparation.options import Preparation
from sarcover.radar.geometry import Geometry
from sarcover.rasters.raster import Band, Raster, Selected
from sarcover.rasters.stack import Stack
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.sensors.products.finding import find_product
from sarcover.sensors.products.product import Channel, Field, Product


@dataclass(frozen=True)
class Source:
    """`power` opens the pixels of the named bands, followed by each one's thermal noise if that is to be removed."""

    name: str
    grid: Grid
    geometry: Geometry | None
    footprint: Pair | None
    spacing_m: float
    bands: tuple[str, ...]
    tags: dict[str, str]
    power: Callable[[Sequence[str]], Raster]
    files: Sequence[Path] = ()


def open_source(given: Any, options: Preparation, scene_options: SceneOptions) -> Source:
    if isinstance(given, str | os.PathLike):
        given = find_product(existing(Path(given))) or _no_archive(Path(given))
    source = (
        _of_product(given, options, scene_options)
        if isinstance(given, Product)
        else _of_scene(given, options, scene_options)
    )
    if source.geometry and options.dem is None:
        raise SettingError(
            f"{source.name} is in radar geometry, so it needs a DEM to become a map. Give --dem with a file, tiles or "
            "a folder, such as the Copernicus DEM. On flat ground, --dem none uses the product's own heights."
        )
    if not source.geometry and (options.flatten or options.layers):
        raise SettingError(
            f"{source.name} is not in radar geometry, which --flatten and --layers need. Leave them out."
        )
    return source


def _no_archive(path: Path) -> Path:
    """A download that holds no product would otherwise be called a damaged image."""
    if path.name.lower().endswith((".tar", ".tar.gz", ".tgz", ".7z", ".rar")):
        raise InputError(f"{path} is an archive other than a zip. Unpack it, and give its folder.")
    if path.suffix.lower() == ".zip" and path.is_file() and not is_zip(path):
        raise InputError(
            f"{path} is no zip, and has {path.stat().st_size:,} bytes. The download may have failed: try it again."
        )
    if (path.is_dir() or is_zip(path)) and (inner := Package(path).ending(".zip")):
        remedy = "Give each zip by name" if path.is_dir() else "Unzip it, and give those"
        raise InputError(f"{path} is no product, but holds {listing(map(str, inner))}. {remedy}.")
    return path


def _of_product(product: Product, options: Preparation, given: SceneOptions) -> Source:
    product.require_files()
    if given.units or given.nodata is not None:
        raise SettingError(f"{product.name} is calibrated by its own metadata, so it takes no --units or --nodata.")
    numbered = {str(number): name for number, name in enumerate(product.polarisations, 1)}
    bands = tuple(numbered.get(name, name.upper()) for name in given.bands or product.polarisations)
    if not set(bands) <= set(product.polarisations) or len(set(bands)) < len(bands):
        raise SettingError(
            f"--bands {','.join(bands)} does not fit {product.name}, which has {listing(product.polarisations)}."
        )
    keys = "mission", "start_time", "radar_band", "orbit_direction", "relative_orbit", "look_side"
    tags = {key: str(value) for key in keys if (value := getattr(product.acquisition, key))}
    tags |= {"products": product.name, "calibration": options.quantity}
    if product.has_noise_tables:
        tags["denoised"] = str(options.denoise).lower()
    if product.factor_in_doubt:
        product.factor_gives = tags["iceye_factor"] = options.iceye_factor or product.factor_gives
        if not options.iceye_factor:
            note(
                f"The calibration factor of {product.name} was taken to give sigma0. Some sources say beta0: "
                "see --iceye-factor."
            )
    elif options.iceye_factor not in (None, product.factor_gives):
        note(f"--iceye-factor is only for ICEYE's COG format, so it was not applied to {product.name}.")
    for caution in product.cautions:
        note(caution)

    def power(names: Sequence[str]) -> Raster:
        calibration = "beta0" if options.flatten else options.quantity
        opening = partial(product.channel, calibration=calibration, denoise=options.denoise)
        channels = dict(zip(names, engine.run(opening, names, "Opening"), strict=True))
        return _Calibrated(product.grid, channels, product.border(channels) if options.denoise else None, given.looks)

    return Source(
        product.name,
        product.grid,
        product.geometry,
        product.footprint,
        product.spacing_m,
        bands,
        tags,
        power,
        product.files,
    )


def _of_scene(given: Any, options: Preparation, scene_options: SceneOptions) -> Source:
    scene = read_scene(given, **dict(scene_options))
    if isinstance(scene, Stack):
        raise SettingError(
            f"{scene.name} is a stack or an optical image, whose sensors keep their own pixels, so it cannot be "
            "prepared, and takes no --aoi, --crs, --resolution or --like. Crop it with `sarcover stack --aoi`."
        )
    scene.require_pixels()
    grid, names = scene.grid, scene.raster.names
    if scene.placed_by_points:
        raise InputError(
            f"{scene.name} is in radar geometry, and has no product annotation with it, so it can be neither "
            "calibrated nor terrain-corrected. Give the whole product."
        )
    if options.calibration not in (None, scene.calibration):
        raise SettingError(f"{scene.name} is no vendor's product, so it cannot be calibrated. Leave out --calibration.")
    if not grid.pixel_size_m and (options.aoi or options.crs or options.resolution or options.like):
        raise SettingError(
            f"{scene.name} has no coordinate system, so it takes no --aoi, --crs, --resolution or --like."
        )

    def power(wanted: Sequence[str]) -> Raster:
        return Selected(scene.raster, [names.index(name) for name in wanted])

    footprint = grid.to_world(*grid.outline(), LONLAT) if grid.pixel_size_m else None
    return Source(
        scene.name, grid, None, footprint, grid.pixel_size_m or 1, tuple(names), dict(scene.raster.tags), power
    )


class _Calibrated(Raster):
    def __init__(self, grid: Grid, channels: dict[str, Channel], border: Field | None, looks: float | None) -> None:
        self.grid, self.channels, self.border = grid, list(channels.values()), border
        self.bands = tuple(Band(name, "power", looks) for name in channels)
        if any(channel.noise for channel in self.channels):
            self.bands += tuple(Band(name, "noise") for name in channels)

    def read(self, window: Window) -> np.ndarray:
        result = np.zeros((len(self.bands), *window.shape), np.float32)
        for index, channel in enumerate(self.channels):
            gain = channel.gain(window)
            np.square(channel.counts.read(window)[0], out=result[index])
            result[index] *= gain
            if channel.noise:
                np.multiply(channel.noise(window), gain, out=result[len(self.channels) + index])
        if self.border and (mask := self.border(window)).any():
            result[:, mask] = np.nan
        return result
