"""`prepare` beside Orfeo ToolBox: CPU time, geometry over real hills, and a whole product from a deflated zip.

The products have the real metadata of a Sentinel-1 pass over Rome, and simulated pixels. Give `speed`, `geometry` or
`whole` to run only that part. `whole` needs 12 GB of disk.
"""

import logging
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine
from harness import ONE_THREAD, command, finish, need, otb_lee, real_data, sarcover, verdict
from rasterio.control import GroundControlPoint

import sarcover as sc
from sarcover.radar.ground import Ground
from sarcover.radar.speckle import FILTERS
from sarcover.sensors.dem import read_dem

GEOID = Path("/usr/share/proj/egm96_15.gtx")
logging.getLogger("sarcover").setLevel(logging.ERROR)
SAMPLES = real_data() / "products/sentinel1"


def make_product(folder, date, shape=None, rows_of=None):
    """A SAFE folder, cut to `shape`, with uncompressed striped images as ESA's are. Returns it and its VV image."""
    zipfile.ZipFile(next(SAMPLES.glob(f"*_{date}T*.zip"))).extractall(folder)
    root = next(folder.glob("*.SAFE"))
    (root / "measurement").mkdir(exist_ok=True)
    for file in sorted(root.glob("annotation/s1*.xml")):
        text = file.read_text()
        for axis, side in zip(("Lines", "Samples"), shape or (), strict=False):
            text = re.sub(rf"(<numberOf{axis}>)\d+", rf"\g<1>{side}", text, count=1)
        file.write_text(text)
        height, width = (int(re.search(rf"<numberOf{axis}>(\d+)", text)[1]) for axis in ("Lines", "Samples"))
        names = "line", "pixel", "longitude", "latitude", "height"
        grid = text.partition("<geolocationGrid>")[2]
        points = [
            GroundControlPoint(*map(float, own))
            for own in zip(*(re.findall(f"<{name}>(.*?)<", grid) for name in names), strict=True)
        ]
        tiff = root / f"measurement/{file.stem}.tiff"
        profile = {"height": height, "width": width, "count": 1, "dtype": "uint16", "gcps": points, "crs": "EPSG:4326"}
        with rasterio.open(tiff, "w", driver="GTiff", **profile) as dataset:
            dataset.update_tags(TIFFTAG_IMAGEDESCRIPTION=f"Sentinel-1{root.name[2]} IW GRD HR L1")
            for top in range(0, height, 512):
                block = (rows_of or fields)(top, min(512, height - top), width)
                dataset.write(block.astype("uint16"), 1, window=((top, top + len(block)), (0, width)))
    return root, tiff


def fields(top, height, width):
    random = np.random.default_rng(top)
    means = random.uniform(50, 300, (-(-height // 32), -(-width // 32))).astype("float32").repeat(32, 0).repeat(32, 1)
    return np.maximum(means[:height, :width] * np.sqrt(random.standard_gamma(4.4, (height, width), "float32") / 4.4), 1)


def make_dem(folder, product):
    """Simulated hills of 50 to 950 m, in the tiles of a global DEM."""
    west, south, east, north = np.add(sc.open_product(product).describe()["bounds_degrees"], (-0.1, -0.1, 0.1, 0.1))
    folder.mkdir()
    steps = np.arange(3600, dtype="float32") / 3600
    for lon in range(int(np.floor(west)), int(np.ceil(east))):
        for lat in range(int(np.floor(south)), int(np.ceil(north))):
            heights = 500 + 450 * np.sin((lon + steps) * 60) * np.cos((lat + 1 - steps[:, None]) * 70)
            place = {"crs": "EPSG:4326", "transform": Affine(1 / 3600, 0, lon, 0, -1 / 3600, lat + 1)}
            profile = {
                "height": 3600,
                "width": 3600,
                "count": 1,
                "dtype": "float32",
                "tiled": True,
                "compress": "deflate",
                "predictor": 3,
            }
            with rasterio.open(
                folder / f"{lat}_{lon}_DEM.tif", "w", driver="GTiff", zlevel=1, **place, **profile
            ) as dataset:
                dataset.write(heights, 1)
    return folder


def otb_ortho(image, output, dem, grid, spacing_m):
    west, north = grid.transform @ (0, 0)
    place = {"ulx": west, "uly": north, "sizex": grid.width, "sizey": grid.height, "spacingx": 10, "spacingy": -10}
    options = [part for key, value in place.items() for part in (f"-outputs.{key}", value)]
    options += ["-map", "epsg", "-map.epsg.code", grid.crs.to_epsg(), "-elev.dem", dem, "-elev.geoid", GEOID]
    options += ["-interpolator", "linear", "-opt.gridspacing", spacing_m]
    return command(need("otbcli_OrthoRectification"), "-io.in", image, "-io.out", output, *options, env=ONE_THREAD)


def speed(folder):
    rows = []
    for side in 4096, 6144:
        (here := folder / str(side)).mkdir()
        product, tiff = make_product(here, "20211223", (side, side))
        dem, output = make_dem(here / "dem", product), here / "ours.tif"
        arguments = "prepare", product, "--dem", dem, "--workers", 1, "-o", output
        ours = sarcover(*arguments, repeats=3).cpu_s
        calibrate = need("otbcli_SARCalibration"), "-in", tiff, "-out", here / "sigma.tif", "-lut", "sigma"
        steps = [command(*calibrate, env=ONE_THREAD), otb_lee(here / "sigma.tif", here / "lee.tif")]
        steps.append(otb_ortho(here / "lee.tif", here / "otb.tif", dem, sc.read_scene(output).grid, 40))
        with rasterio.open(here / "otb.tif") as theirs:
            assert (theirs.read(1) > 0).sum() > 0.9 * side**2, "Orfeo ToolBox did not map the whole image"
        peer = sum(step.cpu_s for step in steps)
        parts = " + ".join(f"{step.cpu_s:.1f}" for step in steps)
        rows.append(
            [
                f"{side**2 / 1e6:.0f} Mpx, CPU s",
                f"{ours:.2f}",
                parts,
                f"{peer / ours:.1f}x",
                verdict(peer / ours, 2.5, 5),
            ]
        )
        if side == 4096:
            for extra in (
                *(("--speckle", name) for name in FILTERS[1:]),
                ("--flatten",),
                ("--layers", "all"),
                ("--resolution", 30),
            ):
                own = sarcover(*arguments, *extra, repeats=2).cpu_s
                rows.append([f"  with {' '.join(map(str, extra))}", f"{own:.2f}", "", f"{peer / own:.1f}x", ""])
        shutil.rmtree(here)
    return rows


def geometry(folder):
    """Images whose values are their own line or pixel show where Orfeo ToolBox takes each map pixel from."""
    grid = sc.Grid(900, 700, Affine(10, 0, 289_500, 0, -10, 4_657_300), "EPSG:32633")
    with rasterio.open(SAMPLES / "Rome-30m-DEM.tif") as source:
        for name, heights in ("hills", source.read()), ("flat", source.read() * 0 + 50):
            (folder / name).mkdir()
            with rasterio.open(folder / name / "dem.tif", "w", **source.profile | {"crs": "EPSG:4326"}) as copy:
                copy.write(heights)
    gaps = {"hills": [], "flat": []}
    for axis in 0, 1:
        product, tiff = make_product(
            folder, "20211223", rows_of=lambda top, *shape, axis=axis: np.indices(shape)[axis] + top * (1 - axis)
        )
        for name, found in gaps.items():
            otb_ortho(tiff, folder / "otb.tif", folder / name, grid, 10)
            ground = Ground.of(grid, grid.window)
            ours = sc.open_product(product).geometry.locate(
                ground, read_dem([folder / name], None, grid).heights_m(ground)
            )
            with rasterio.open(folder / "otb.tif") as theirs:
                found.append(ours[axis] - 0.5 - theirs.read(1))
    flat, left = np.hypot(*gaps["flat"]), np.hypot(*np.subtract(gaps["hills"], gaps["flat"]))
    return [
        ["Gap on flat ground, mean and largest px", f"{flat.mean():.3f}, {flat.max():.3f}", "", "", ""],
        [
            "Gap left on hills, mean and largest px",
            f"{left.mean():.3f}, {left.max():.3f}",
            "",
            "",
            verdict(-left.max(), -0.2),
        ],
    ]


def whole(folder):
    product, _ = make_product(folder, "20210809")
    dem = make_dem(folder / "dem", product)
    with zipfile.ZipFile(archive := folder / "product.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for file in sorted(product.rglob("*")):
            packed.write(file, file.relative_to(folder))
    west, south, east, north = sc.open_product(product).describe()["bounds_degrees"]
    area = ",".join(map(str, np.add([(west + east) / 2, (south + north) / 2] * 2, (-0.13, -0.09, 0.13, 0.09))))
    rows = []
    for name, source, extra in (
        ("Whole VV and VH, folder", product, ()),
        ("Whole VV and VH, deflated zip", archive, ()),
        ("20 km of them, folder", product, ("--aoi", area)),
        ("20 km of them, deflated zip", archive, ("--aoi", area)),
    ):
        cost = sarcover("prepare", source, "--dem", dem, *extra, "-o", folder / "out.tif")
        (folder / "out.tif").unlink()
        rows.append(
            [
                name,
                f"{cost.wall_s:.1f} s, {cost.cpu_s:.1f} CPU s, {cost.peak_mb:.0f} MB",
                "",
                "",
                verdict(-cost.peak_mb, -2048),
            ]
        )
    return rows


if __name__ == "__main__":
    table = []
    for part in speed, geometry, whole:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                table += part(Path(scratch))
    finish(["What", "sarcover", "Orfeo ToolBox", "Ratio", ""], table)
