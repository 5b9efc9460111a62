"""ICEYE GRD, after the vendor's product documentation: a GeoTIFF with XML, or a COG with JSON."""

import json
import re
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.package import Package
from sarcover.io.raster_file import RasterFile
from sarcover.radar.geometry import Geometry
from sarcover.radar.orbit import Orbit
from sarcover.rasters.raster import Raster
from sarcover.sensors.products.elements import every, number, table, text
from sarcover.sensors.products.product import (
    Acquisition,
    Channel,
    Product,
    beside,
    counts_of,
    from_sigma0,
    seconds,
    stem_of,
    unsupported,
    utc,
)

_TIFFS = ".tif", ".tiff"
_TAG = "iceye_properties"


def find(package: Package) -> list[Product]:
    files = [file for file in package.ending(".xml") if re.search(b"<Metadata.*ICEYE", package.head(file, 2**20), re.S)]
    files += [file for file in package.ending(".json") if b'"iceye:' in package.head(file, 2**20)]
    described = {file.with_name(stem_of(file)): file for file in files}
    for file in package.ending(*_TIFFS, ".h5"):
        if file.with_name(stem_of(file)) in described:
            continue
        kind = re.fullmatch(r"ICEYE_(?:.*_)?(GRD|SLC)(?:_[\w-]*)?\.\w+", file.name, re.I)
        if kind and kind[1].upper() == "SLC":
            raise unsupported(file.name, "SLC", "GRD")
        if file.suffix.lower() in _TIFFS and (image := package.own_tiff(file)):
            if image.grid.is_georeferenced and not image.placed_by_points:
                continue
            if _TAG in image.tags:
                described[file] = file
            elif kind:
                raise InputError(
                    f"{file.name} holds ICEYE counts in radar geometry, and its metadata ({stem_of(file)}.xml or "
                    ".json) is not beside it. Put that file there."
                )
    return [Iceye(package, file) for file in described.values()]


class _Layout(NamedTuple):
    """`incidence` is a polynomial in the range pixel's index, and `slant_range` one in metres of ground range."""

    shape: tuple[int, int]
    first_time: str
    line_s: float
    states: tuple[list[str], np.ndarray, np.ndarray]
    spacings_m: tuple[float, float]
    slant_range: np.ndarray
    incidence: np.ndarray
    height_m: float
    factor: float
    turned: bool


class Iceye(Product):
    def __init__(self, package: Package, file: PurePosixPath) -> None:
        self.package, self.name = package, stem_of(file)
        self.file = beside(package, file, self.name, *_TIFFS)
        self.missing = [] if self.file else [f"{self.name}.tif"]
        self.factor_in_doubt = file.suffix.lower() != ".xml"
        with package.interpreting(file):
            if not self.factor_in_doubt:
                layout = self._from_xml(package.xml(file))
            else:
                item = json.loads(self._image.tags[_TAG]) if file == self.file else package.json(file)
                layout = self._from_json(item.get("properties", item))
            if not layout.factor > 0:
                raise ValueError("its calibration factor is not positive")
            self._layout, self.grid = layout, Grid(*layout.shape)
            times, positions, velocities = layout.states
            self.geometry = Geometry(
                self.grid,
                Orbit(seconds(times, layout.first_time), positions, velocities, self.grid.height * layout.line_s),
                {"right": 1, "left": -1}[self.acquisition.look_side],
                layout.line_s,
                *layout.spacings_m,
                range_rows=np.zeros(1),
                slant_ranges=layout.slant_range[None],
                own_heights=(np.array([[layout.height_m]]), np.zeros(1), np.zeros(1)),
            )
            angles = polyval(np.array([0, self.grid.width - 1]), layout.incidence)
            self.acquisition = replace(self.acquisition, incidence_deg=tuple(angles.tolist()))
        if "scan" in self.acquisition.mode:
            self.cautions = [f"{self.name} is of a scan mode, which ICEYE describes as uncalibrated."]

    def channel(self, polarisation: str, calibration: str, denoise: bool) -> Channel:
        layout = self._layout
        assert self.file is not None
        counts = counts_of(self.package.image(self.file), layout.shape[::-1] if layout.turned else layout.shape)

        def gain(window: Window) -> Any:
            angles = polyval(np.arange(window.col, window.right), layout.incidence)
            return np.float32(layout.factor * from_sigma0(calibration, angles) / from_sigma0(self.factor_gives, angles))

        return Channel(_Unturned(counts, self.acquisition.look_side == "left") if layout.turned else counts, gain)

    @cached_property
    def _image(self) -> RasterFile:
        assert self.file is not None
        return self.package.tiff(self.file)

    def _from_xml(self, root: Any) -> _Layout:
        if (kind := text(root, "product_level")) != "GRD":
            raise unsupported(self.name, kind, "GRD")
        self.polarisations = (text(root, "polarization").upper(),)
        self.acquisition = Acquisition(
            mission=text(root, "satellite_name"),
            product_type="GRD",
            mode=text(root, "acquisition_mode").lower(),
            start_time=utc(text(root, "acquisition_start_utc")),
            stop_time=utc(text(root, "acquisition_end_utc")),
            radar_band="X",
            orbit_direction=text(root, "orbit_direction").lower(),
            look_side=text(root, "look_side").lower(),
            incidence_deg=(),
            range_looks=number(root, "range_looks"),
            azimuth_looks=number(root, "azimuth_looks"),
            absolute_orbit=int(root.findtext("orbit_absolute_number") or 0) or None,
        )
        states, spacing_m = every(root, "Orbit_State_Vectors/orbit_vector"), number(root, "range_spacing")
        slant_range, incidence = (
            table(every(root, f"{name}_Coefficients/coefficient"), "value")[:, 0]
            for name in ("GRSR", "Incidence_Angle")
        )
        return _Layout(
            (int(text(root, "number_of_azimuth_samples")), int(text(root, "number_of_range_samples"))),
            text(root, "zerodoppler_start_utc"),
            number(root, "azimuth_time_interval"),
            (
                [text(state, "time") for state in states],
                table(states, "posX", "posY", "posZ"),
                table(states, "velX", "velY", "velZ"),
            ),
            (number(root, "azimuth_spacing"), spacing_m),
            slant_range,
            incidence * spacing_m ** np.arange(len(incidence)),
            number(root, "avg_scene_height"),
            number(root, "calibration_factor"),
            _is_turned(root.findtext("data_orientation") or "native"),
        )

    def _from_json(self, found: dict[str, Any]) -> _Layout:
        if "GRD" not in (kind := found["sar:product_type"]).upper():
            raise unsupported(self.name, kind, "GRD")
        mapping = found.get("iceye:amplitude_mapping") or "clip"
        if (function := mapping["function"] if isinstance(mapping, dict) else mapping) not in ("minmax", "clip"):
            raise InputError(
                f"The amplitude mapping of {self.name} is {function!r}, whose inverse the vendor's tools disagree on. "
                "Order the product with a linear mapping (minmax or clip)."
            )
        first, last = (found[f"iceye:zero_doppler_{end}_datetime"] for end in ("start", "end"))
        self.polarisations = (found["sar:polarizations"][0].upper(),)
        self.acquisition = Acquisition(
            mission=found.get("platform", "ICEYE"),
            product_type="GRD",
            mode=found.get("sar:instrument_mode", "").lower(),
            start_time=utc(found.get("start_datetime", first)),
            stop_time=utc(found.get("end_datetime", last)),
            radar_band="X",
            orbit_direction=found["sat:orbit_state"].lower(),
            look_side=found["sar:observation_direction"].lower(),
            incidence_deg=(),
            range_looks=found.get("sar:looks_range"),
            azimuth_looks=found.get("sar:looks_azimuth"),
        )
        turned, states = _is_turned(found.get("iceye:orientation", "native")), found["iceye:orbit_states"]
        # ICEYE lists the shape as columns, then rows.
        stored = self._image.grid.shape if self.file else found["proj:shape"][::-1]
        if sorted(found.get("proj:shape", stored)) != sorted(stored):
            raise ValueError(f"it describes an image of {found['proj:shape']}, and the TIFF was cut to {list(stored)}")
        lines, samples = map(int, stored[::-1] if turned else stored)
        positions, velocities = (np.array([state[key] for state in states], float) for key in ("position", "velocity"))
        return _Layout(
            (lines, samples),
            first,
            float(seconds(last, first)) / (lines - 1),
            ([state["time"] for state in states], positions, velocities),
            (float(found["sar:pixel_spacing_azimuth"]), float(found["sar:pixel_spacing_range"])),
            np.array(found["iceye:ground_to_slant_coeff"], float),
            np.array(found["iceye:incidence_angle_coeffs"], float),
            float(found["iceye:average_scene_height"]),
            float(found["iceye:calibration_factor"]),
            turned,
        )


def _is_turned(orientation: str) -> bool:
    if (name := re.sub("[^a-z]", "", orientation.lower())) not in ("native", "shadowsdown"):
        raise ValueError(f"its orientation is {orientation!r}, not native or shadows-down")
    return name == "shadowsdown"


class _Unturned(Raster):
    """An image stored with shadows down has range along its rows, and time backwards if the radar looked left."""

    def __init__(self, source: Raster, backwards: bool) -> None:
        self.source, self.backwards = source, backwards
        self.grid, self.bands = Grid(*source.grid.shape[::-1]), source.bands

    def read(self, window: Window) -> np.ndarray:
        left = self.grid.height - window.bottom if self.backwards else window.row
        stored = self.source.read(Window(window.col, left, window.width, window.height))
        return np.ascontiguousarray(stored.swapaxes(1, 2)[:, :: -1 if self.backwards else 1])
