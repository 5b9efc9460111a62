"""Tiny products and DEMs in the vendors' layouts."""

import json
import shutil
import zipfile

import h5py
import numpy as np
import rasterio
from affine import Affine
from pyproj import Transformer

from tests.products.flight import Flight
from tests.samples import NORTH, TRANSFORM, WEST, write_raster

ICEYE_FACTOR, CAPELLA_SCALE, BETA_AMPLITUDE = 8e-6, 1e-3, 474.0


def xml(tag, content):
    """A dict gives children, a list repeats the tag, and an array gives numbers with spaces between."""
    if isinstance(content, list):
        return "".join(xml(tag, entry) for entry in content)
    if isinstance(content, dict):
        content = "".join(xml(*entry) for entry in content.items())
    elif isinstance(content, np.ndarray):
        content = " ".join(map(str, content.tolist()))
    return f"<{tag}>{content}</{tag}>"


def write_counts(path, counts, **profile):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_raster(path, np.rint(counts).astype(np.uint16), **{"crs": None, "transform": None, **profile})


def sigma_amplitude(line, pixel):
    """The calibration table, which bilinear interpolation gives exactly."""
    return 660 - 0.05 * np.asarray(pixel) + 0.02 * np.asarray(line)


def sentinel1(
    folder,
    flight=None,
    counts=None,
    mission="S1A",
    mode="IW",
    ipf=3.4,
    cloud=False,
    noise=1000.0,
    kind="GRD",
    height=0.0,
):
    """A SAFE folder. `counts` has an array or a number for each polarisation.

    With new noise tables, the right half of the image has 1.5 times `noise`. The tables stop short of the image.
    """
    flight, counts = flight or Flight(), counts or {"VV": 200, "VH": 100}
    lines, samples = flight.shape
    root = folder / (f"{mission}_{mode}_{kind}H_1SDV_20210601T050000_TEST" + ("" if cloud else ".SAFE"))
    (root / "annotation/calibration").mkdir(parents=True)
    listed = "".join(
        f"<s:transmitterReceiverPolarisation>{name}</s:transmitterReceiverPolarisation>" for name in counts
    )
    (root / "manifest.safe").write_text(
        f'<x xmlns:s="http://www.esa.int/safe/sentinel-1.0"><s:software name="Sentinel-1 IPF" version="{ipf:06.2f}"/>'
        f"<s:productType>{kind}</s:productType><s:relativeOrbitNumber>22</s:relativeOrbitNumber>{listed}</x>"
    )
    points = []
    for line in 0, lines - 1:
        for pixel in 0, samples - 1:
            lon, lat = flight.ground(line, pixel, height)
            place = {"longitude": lon, "latitude": lat, "height": height, "incidenceAngle": flight.incidence(lon, lat)}
            points.append({"line": line, "pixel": pixel, **place})
    first, last = flight.stamp(flight.first_s), flight.stamp(flight.first_s + flight.duration)
    orbit = [
        {
            "time": time,
            "position": dict(zip("xyz", position, strict=True)),
            "velocity": dict(zip("xyz", velocity, strict=True)),
        }
        for time, position, velocity in flight.states()
    ]
    conversion = [
        {"azimuthTime": time, "gr0": 0, "grsrCoefficients": flight.slant_polynomial} for time in (first, last)
    ]
    pixels, angles = (
        np.array([0, samples // 2, samples - 1]),
        np.radians([point["incidenceAngle"] for point in points[:2]]),
    )
    vectors = [
        {
            "line": line,
            "pixel": pixels,
            "sigmaNought": sigma_amplitude(line, pixels),
            "betaNought": np.full(3, BETA_AMPLITUDE),
            "gamma": sigma_amplitude(line, pixels) * np.sqrt(np.cos(np.interp(pixels, pixels[::2], angles))),
            "dn": np.full(3, BETA_AMPLITUDE),
        }
        for line in (0, lines + 50)
    ]
    short = {"pixel": np.array([0, samples - 40])}
    if ipf < 2.9:
        noises = {
            "noiseVectorList": {
                "noiseVector": [{"line": line, **short, "noiseLut": np.full(2, noise)} for line in (0, lines - 40)]
            }
        }
    else:
        halves = (0, samples // 2 - 1, 1.0), (samples // 2, samples - 1, 1.5)
        blocks = [
            {
                "firstAzimuthLine": 0,
                "lastAzimuthLine": lines - 1,
                "firstRangeSample": left,
                "lastRangeSample": right,
                "line": np.array([0, lines - 40]),
                "noiseAzimuthLut": np.full(2, factor),
            }
            for left, right, factor in halves
        ]
        noises = {
            "noiseRangeVectorList": {
                "noiseRangeVector": [
                    {"line": line, **short, "noiseRangeLut": np.full(2, noise)} for line in (0, lines - 40)
                ]
            },
            "noiseAzimuthVectorList": {"noiseAzimuthVector": [] if mode.startswith("S") else blocks},
        }
    for number, (name, values) in enumerate(counts.items(), 1):
        stem = f"{mode}-{name}" if cloud else f"{mission}-{mode}-{kind}-{name}-20210601t050000-00{number}"
        stem = stem.lower()
        header = {
            "missionId": mission,
            "productType": kind,
            "polarisation": name,
            "mode": mode,
            "startTime": first,
            "stopTime": last,
            "absoluteOrbitNumber": 30148,
        }
        image = {
            "productFirstLineUtcTime": first,
            "azimuthTimeInterval": flight.line_s,
            "numberOfLines": lines,
            "numberOfSamples": samples,
            "rangePixelSpacing": flight.spacing,
            "azimuthPixelSpacing": flight.spacing,
        }
        annotation = {
            "adsHeader": header,
            "generalAnnotation": {
                "productInformation": {"pass": "Descending" if 90 < flight.heading < 270 else "Ascending"},
                "orbitList": {"orbit": orbit},
            },
            "imageAnnotation": {
                "imageInformation": image,
                "processingInformation": {"thermalNoiseCorrectionPerformed": "false"},
            },
            "geolocationGrid": {"geolocationGridPointList": {"geolocationGridPoint": points}},
            "coordinateConversion": {"coordinateConversionList": {"coordinateConversion": conversion}},
        }
        (root / f"annotation/{stem}.xml").write_text(xml("product", annotation))
        (root / f"annotation/calibration/calibration-{stem}.xml").write_text(
            xml("calibration", {"calibrationVectorList": {"calibrationVector": vectors}})
        )
        (root / f"annotation/calibration/noise-{stem}.xml").write_text(xml("noise", noises))
        write_counts(root / f"measurement/{stem}.tiff", np.broadcast_to(values, flight.shape))
    return root


def zipped(folder, path=None):
    made = shutil.make_archive(str(folder.with_name(folder.stem)), "zip", folder.parent, folder.name)
    assert zipfile.is_zipfile(made)
    return folder.with_name(folder.stem + ".zip").rename(path or made)


def iceye(folder, flight, counts=200, cog=False, turned=False, **changes):
    """The TIFF of a GRD, with XML beside it or, with `cog`, JSON. The flight must not be bistatic."""
    name, (lines, samples) = "ICEYE_X7_GRD_SM_154171_20210601T050000", flight.shape
    counts = np.broadcast_to(counts, flight.shape)
    if turned:
        counts = (counts[::-1] if flight.side == "left" else counts).T
    near, far = (flight.incidence(*flight.ground(lines / 2, pixel)) for pixel in (0, samples - 1))
    first, last = flight.stamp(flight.first_s), flight.stamp(flight.first_s + (lines - 1) * flight.line_s)
    tiff = write_counts(folder / f"{name}.tif", counts)
    if cog:
        properties = {
            "platform": "ICEYE-X7",
            "sar:product_type": "GRD-COG",
            "sar:instrument_mode": "stripmap",
            "sar:observation_direction": flight.side,
            "sar:polarizations": ["VV"],
            "sar:pixel_spacing_range": flight.spacing,
            "sar:pixel_spacing_azimuth": flight.spacing,
            "sat:orbit_state": "descending",
            "proj:shape": counts.shape[::-1],
            "iceye:calibration_factor": ICEYE_FACTOR,
            "iceye:ground_to_slant_coeff": flight.slant_polynomial.tolist(),
            "iceye:incidence_angle_coeffs": [near, (far - near) / (samples - 1)],
            "iceye:zero_doppler_start_datetime": first + "Z",
            "iceye:zero_doppler_end_datetime": last + "Z",
            "iceye:orientation": "shadows-down" if turned else "native",
            "iceye:average_scene_height": 0.0,
            "iceye:amplitude_mapping": {"function": "minmax"},
            "iceye:orbit_states": [
                {"time": time + "Z", "position": [*position], "velocity": [*velocity]}
                for time, position, velocity in flight.states()
            ],
        }
        tiff.with_suffix(".json").write_text(json.dumps({"type": "Feature", "properties": properties | changes}))
        return tiff
    names = [kind + axis for kind in ("pos", "vel") for axis in "XYZ"]
    metadata = {
        "Orbit_State_Vectors": {
            "orbit_vector": [
                {"time": time, **dict(zip(names, [*position, *velocity], strict=True))}
                for time, position, velocity in flight.states()
            ]
        },
        "GRSR_Coefficients": {"coefficient": [{"value": value} for value in flight.slant_polynomial]},
        "Incidence_Angle_Coefficients": {
            "coefficient": [{"value": near}, {"value": (far - near) / (samples - 1) / flight.spacing}]
        },
        "product_level": "GRD",
        "satellite_name": "ICEYE-X7",
        "acquisition_mode": "stripmap",
        "look_side": flight.side,
        "acquisition_start_utc": flight.stamp(flight.first_s - 0.3),
        "acquisition_end_utc": last,
        "zerodoppler_start_utc": first,
        "number_of_azimuth_samples": lines,
        "number_of_range_samples": samples,
        "orbit_direction": "DESCENDING",
        "polarization": "VV",
        "azimuth_looks": 1,
        "range_looks": 1,
        "range_spacing": flight.spacing,
        "azimuth_spacing": flight.spacing,
        "azimuth_time_interval": flight.line_s,
        "avg_scene_height": 0,
        "calibration_factor": ICEYE_FACTOR,
        "data_orientation": "shadows_down" if turned else "native",
    }
    tiff.with_suffix(".xml").write_text(xml("Metadata", metadata | changes))
    return tiff


def capella(folder, counts, kind="GEO", transform=TRANSFORM, in_tag=False):
    """The TIFF, on the base grid, with its metadata beside it or in its description."""
    geometry = {
        "geotransform": transform.to_gdal(),
        "coordinate_system": {"wkt": rasterio.CRS.from_epsg(32634).to_wkt()},
    }
    image = {
        "rows": counts.shape[0],
        "columns": counts.shape[1],
        "scale_factor": CAPELLA_SCALE,
        "radiometry": "sigma_nought",
        "enl": 9.0,
        "center_pixel": {"incidence_angle": 30.0},
        "image_geometry": geometry,
    }
    radar = {"center_frequency": 9.65e9, "pointing": "left", "transmit_polarization": "H", "receive_polarization": "H"}
    times = {"start_timestamp": "2024-07-09T04:03:29.010153366Z", "stop_timestamp": "2024-07-09T04:03:57.901172422Z"}
    collect = {
        **times,
        "platform": "capella-14",
        "mode": "spotlight",
        "image": image,
        "radar": radar,
        "state": {"direction": "ascending"},
    }
    text, name = json.dumps({"product_type": kind, "collect": collect}), f"CAPELLA_C14_SP_{kind}_HH_20240709040329"
    tags = {"TIFFTAG_IMAGEDESCRIPTION": text} if in_tag else None
    tiff = write_counts(folder / f"{name}.tif", counts, crs="EPSG:32634", transform=transform, tags=tags)
    if not in_tag:
        (folder / f"{name}_extended.json").write_text(text)
    return tiff


def cosmo(folder, counts, mission="CSK", kind="GTC_B", geotiff=False, mosaic=False, root=None, swath=None):
    """The HDF5 file or the TIFF, on the base grid. For CSK, sigma0 is 1e-6 of the counts squared; for CSG, 4e-6."""
    name = f"{'CSKS2' if mission == 'CSK' else 'CSG_SSAR1'}_{kind}_HI_07_HH_RA_FF_20230502035109"
    common = {
        "Mission ID": mission,
        "Product Type": kind,
        "Scene Sensing Start UTC": "2023-05-02 03:51:09.187492041",
        "Scene Sensing Stop UTC": "2023-05-02 03:51:15.887412952",
        "Orbit Direction": "ASCENDING",
        "Look Side": "RIGHT",
        "Projection ID": "UTM",
        "Map Projection Zone": 34,
        "Map Projection False East-North": np.array([500_000.0, 0.0]),
    }
    image = {
        "Top Left East-North": np.array([WEST, NORTH]),
        "Column Spacing": 10.0,
        "Line Spacing": 10.0,
        "Near Incidence Angle": 29.0,
        "Far Incidence Angle": 31.0,
    }
    if mission == "CSK":
        own = {"Polarisation": "HH", "Calibration Constant": 1e24 / 8}
        common |= {
            "Rescaling Factor": 2.0,
            "Reference Slant Range": np.int32(1_000_000),
            "Reference Slant Range Exponent": 1.5,
            "Reference Incidence Angle": 30.0,
            "Range Spreading Loss Compensation Geometry": "ZERO DOPPLER",
            "Incidence Angle Compensation Geometry": "ZERO DOPPLER",
            "Calibration Constant Compensation Flag": 0,
        }
    else:
        own, common["Polarization"], image["Rescaling Factor"] = {}, "HH", 500.0
    common, own = common | (root or {}), own | (swath or {})
    folder.mkdir(parents=True, exist_ok=True)
    if geotiff:
        sections = {
            section: "".join(
                xml("Attribute", value).replace(">", f' Name="{key}">', 1) for key, value in values.items()
            )
            for section, values in {"_ROOT_": common, "S01": own, "IMG": image}.items()
        }
        (folder / f"{name}.attribs.xml").write_text(xml("HDF5Attributes", sections))
        return write_counts(folder / f"{name}.IMG.tif", counts, crs="EPSG:32634", transform=TRANSFORM)
    with h5py.File(folder / f"{name}.h5", "w") as file:
        group = file.create_group("S01")
        key = "IMG" if mission == "CSG" else "MBI" if mosaic else "SBI"
        dataset = (file if mosaic else group).create_dataset(key, data=np.rint(counts).astype(">u2"), chunks=True)
        group.create_dataset("QLK", data=np.ones((4, 4), np.uint8))
        for node, values in (file, common), (group, own), (dataset, image):
            node.attrs.update(
                {key: np.bytes_(value) if isinstance(value, str) else value for key, value in values.items()}
            )
    return folder / f"{name}.h5"


def dem(path, heights, bounds=(12.4, 41.93, 12.6, 42.07), step=1 / 3600, dtype=np.float32, **profile):
    """`heights` is a number, or a function of longitude and latitude."""
    west, south, east, north = bounds
    rows, cols = np.indices((round((north - south) / step), round((east - west) / step))) + 0.5
    transform = Affine(step, 0, west, 0, -step, north)
    values = heights(*(transform @ (cols, rows))) if callable(heights) else np.full(rows.shape, heights)
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_raster(path, values.astype(dtype), **{"crs": "EPSG:4326", "transform": transform, **profile})


def with_targets(shape, places, background=100, peak=30_000):
    """Counts with a small round target at each (line, pixel), which need not be whole."""
    lines, pixels = np.ogrid[: shape[0], : shape[1]]
    spots = sum(np.exp(-((lines - line) ** 2 + (pixels - pixel) ** 2) / 2) for line, pixel in places)
    return np.sqrt(background**2 + peak**2 * spots)


def pixel_of(dataset, lon, lat):
    """The row and column of a place, with a centre at 0.5."""
    col, row = ~dataset.transform @ Transformer.from_crs("EPSG:4326", dataset.crs, always_xy=True).transform(lon, lat)
    return row, col


def value_at(path, lon, lat):
    with rasterio.open(path) as dataset:
        row, col = map(int, pixel_of(dataset, lon, lat))
        return dataset.read(window=((row, row + 1), (col, col + 1)))[:, 0, 0]


def miss_px(path, lon, lat, reach=10):
    """How far the centre of the bright target near a place lies from it."""
    with rasterio.open(path) as dataset:
        row, col = pixel_of(dataset, lon, lat)
        top, left = int(row) - reach, int(col) - reach
        power = np.pad(dataset.read(1), reach, constant_values=np.nan)[top + reach :, left + reach :]
    power = power[: 2 * reach, : 2 * reach]
    assert np.nanmax(power) > 20 * np.nanmedian(power), "no target there"
    weights = np.nan_to_num(power - np.nanmedian(power))
    rows, cols = np.indices(power.shape) + 0.5
    return np.hypot(np.average(rows + top, weights=weights) - row, np.average(cols + left, weights=weights) - col)
