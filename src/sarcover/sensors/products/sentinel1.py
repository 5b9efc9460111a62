"""Sentinel-1 GRD, after ESA's Sentinel-1 Product Specification: a SAFE folder, its zip, or a cloud copy."""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.io.package import Package
from sarcover.radar.geometry import Geometry
from sarcover.radar.orbit import Orbit
from sarcover.sensors.metadata import polarisation
from sarcover.sensors.products.elements import every, number, numbers, table, text
from sarcover.sensors.products.product import Acquisition, Channel, Field, Product, counts_of, seconds, unsupported, utc
from sarcover.sensors.products.sentinel1_border import BorderNoise
from sarcover.sensors.products.sentinel1_tables import Tables

MANIFEST = "manifest.safe"
# From this version of the processor, the border holds zeros only.
CLEAN_BORDER_IPF = 2.9
_ORDER = "VV", "HH", "VH", "HV"
_PARTS = {
    "annotation": r"annotation/[^/]+\.xml",
    "measurement": r"measurement/[^/]+\.tiff?",
    "calibration": r"annotation/calibration/calibration-[^/]+\.xml",
    "noise": r"annotation/calibration/noise-[^/]+\.xml",
}


def find(package: Package) -> list[Product]:
    roots = {file.parent for file in package.ending(MANIFEST) if b"sentinel-1" in package.head(file).lower()}
    roots |= {
        file.parent.parent
        for file in package.files
        if file.parent.name in ("annotation", "measurement")
        and re.match(r"(s1[a-z]-)?(iw|ew|s\d)\d?-", file.name, re.I)
    }
    return [Sentinel1(package, root) for root in sorted(roots)]


class Sentinel1(Product):
    has_noise_tables = True

    def __init__(self, package: Package, root: PurePosixPath) -> None:
        self.package, self.name = package, (root.name or package.path.resolve().name).removesuffix(".SAFE")
        self._parts = {
            (part, polarisation(file.name)): file
            for file in package.files
            for part, pattern in _PARTS.items()
            if file.is_relative_to(root) and re.fullmatch(pattern, str(file.relative_to(root)))
        }
        listed, relative_orbit, self.ipf = self._manifest(root / MANIFEST)
        described = [name for name in _ORDER if ("annotation", name) in self._parts]
        imaged = [name for name in _ORDER if ("measurement", name) in self._parts]
        if not described:
            raise InputError(
                f"{self.name} has no annotation files (annotation/*.xml), so it can be neither calibrated nor "
                "geocoded. Download the whole product."
            )
        self.polarisations = tuple(imaged or described)
        self.missing = [
            self._expected(part, name)
            for name in self.polarisations
            for part in _PARTS
            if part != "noise" and (part, name) not in self._parts
        ]
        with package.interpreting(file := self._parts["annotation", described[0]]):
            annotation = package.xml(file)
            if (kind := text(annotation, "adsHeader/productType")) != "GRD":
                raise unsupported(self.name, kind, "GRD")
            self.geometry = _geometry(annotation)
            self.grid = self.geometry.grid
            self.acquisition = _acquisition(annotation, relative_orbit)
            self.denoised = annotation.findtext(".//thermalNoiseCorrectionPerformed", "").strip() == "true"
        for name in _ORDER:
            if name in (*listed, *described) and name not in self.polarisations:
                note(f"{self.name} lists {name}, but its image is absent, so that polarisation is skipped.")

    def channel(self, polarisation: str, calibration: str, denoise: bool) -> Channel:
        with self.package.interpreting(file := self._parts["calibration", polarisation]):
            tables = Tables(self.package.xml(file), calibration)
        if denoise and not self.denoised:
            if ("noise", polarisation) not in self._parts:
                raise InputError(
                    f"{self.name} lacks {self._expected('noise', polarisation)}. Download the whole product again, or "
                    "give --no-denoise."
                )
            with self.package.interpreting(file := self._parts["noise", polarisation]):
                tables.add_noise(self.package.xml(file), self.ipf, self.acquisition.mode)
        counts = counts_of(self.package.image(self._parts["measurement", polarisation]), self.grid.shape)
        return Channel(counts, tables.gain, tables.noise if tables.has_noise else None)

    def border(self, channels: dict[str, Channel]) -> Field | None:
        # Without a manifest, the date tells: version 2.90 came into use on 13 March 2018.
        old = self.ipf < CLEAN_BORDER_IPF if self.ipf else self.acquisition.start_time < "2018-03-13"
        return BorderNoise(channels[min(channels, key=_ORDER.index)]).mask if old else None

    def _manifest(self, file: PurePosixPath) -> tuple[list[str], int | None, float | None]:
        """The polarisations that it lists, the relative orbit and the processor's version."""
        if file not in self.package.files:
            return [], None, None
        with self.package.interpreting(file):
            manifest = self.package.xml(file)
            if (kind := manifest.findtext(".//{*}productType", "GRD").strip()) != "GRD":
                raise unsupported(self.name, kind, "GRD")
            software = manifest.find(".//{*}software[@name='Sentinel-1 IPF']")
            return (
                [(entry.text or "").strip() for entry in manifest.findall(".//{*}transmitterReceiverPolarisation")],
                int(manifest.findtext(".//{*}relativeOrbitNumber") or 0) or None,
                None if software is None else float(software.attrib["version"]),
            )

    def _expected(self, part: str, name: str) -> str:
        stem = next(self._parts[own, name].stem for own in ("annotation", "measurement") if (own, name) in self._parts)
        folder = f"annotation/calibration/{part}-" if part in ("calibration", "noise") else f"{part}/"
        return f"{folder}{stem}.{'tiff' if part == 'measurement' else 'xml'}"


def _acquisition(annotation: Element, relative_orbit: int | None) -> Acquisition:
    angles = table(every(annotation, ".//geolocationGridPoint"), "incidenceAngle")
    return Acquisition(
        mission="Sentinel-1" + text(annotation, "adsHeader/missionId").removeprefix("S1"),
        product_type="GRD",
        mode=re.sub(r"S\d", "SM", text(annotation, "adsHeader/mode")),
        start_time=utc(text(annotation, "adsHeader/startTime")),
        stop_time=utc(text(annotation, "adsHeader/stopTime")),
        radar_band="C",
        orbit_direction=text(annotation, "generalAnnotation/productInformation/pass").lower(),
        look_side="right",
        incidence_deg=(float(angles.min()), float(angles.max())),
        range_looks=float(annotation.findtext(".//rangeProcessing/numberOfLooks") or 0) or None,
        azimuth_looks=float(annotation.findtext(".//azimuthProcessing/numberOfLooks") or 0) or None,
        absolute_orbit=int(text(annotation, "adsHeader/absoluteOrbitNumber")),
        relative_orbit=relative_orbit,
    )


def _geometry(annotation: Element) -> Geometry:
    (image,) = every(annotation, "imageAnnotation/imageInformation")
    first, line_s = text(image, "productFirstLineUtcTime"), number(image, "azimuthTimeInterval")
    grid = Grid(int(text(image, "numberOfLines")), int(text(image, "numberOfSamples")))
    states = every(annotation, "generalAnnotation/orbitList/orbit")
    positions, velocities = (table(states, *(f"{name}/{axis}" for axis in "xyz")) for name in ("position", "velocity"))
    orbit = Orbit(
        seconds([text(state, "time") for state in states], first), positions, velocities, grid.height * line_s
    )

    points = table(every(annotation, ".//geolocationGridPoint"), "line", "pixel", "height")
    (lines, row), (pixels, col) = (np.unique(axis, return_inverse=True) for axis in points.T[:2])
    heights = np.full((len(lines), len(pixels)), points[:, 2].mean())
    heights[row, col] = points[:, 2]

    records = every(annotation, "coordinateConversion/coordinateConversionList/coordinateConversion")
    record_lines = seconds([text(record, "azimuthTime") for record in records], first) / line_s
    # The polynomials are interpolated in time, but each line of the geolocation grid was made with the nearest one,
    # a tenth of a second away. Moving them by that gap honours both.
    gaps = lines[:, None] - record_lines
    record_lines += np.median(np.take_along_axis(gaps, np.abs(gaps).argmin(axis=1, keepdims=True), 1))
    polynomials = [
        np.polynomial.Polynomial(numbers(record, "grsrCoefficients"))(np.polynomial.Polynomial([-origin, 1])).coef
        if (origin := number(record, "gr0"))
        else numbers(record, "grsrCoefficients")
        for record in records
    ]
    return Geometry(
        grid=grid,
        orbit=orbit,
        side=1,
        line_s=line_s,
        azimuth_spacing_m=number(image, "azimuthPixelSpacing"),
        range_spacing_m=number(image, "rangePixelSpacing"),
        range_rows=record_lines + 0.5,
        slant_ranges=np.array(polynomials),
        own_heights=(heights, lines + 0.5, pixels + 0.5),
        bistatic=True,
    )
