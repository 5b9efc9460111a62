"""`summarize --ring 250` for all of ReNaBaP's polygons, against rasterstats for the polygons alone.

Our time is the whole command's, with its start and its CSV table. Theirs is the one call, on polygons that are
already read and projected. The rasters are simulated, span Argentina, and have pixels only near the polygons.

    python benchmarks/zones.py [FOLDER]
"""

import sys
import tempfile
import time
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from affine import Affine
from harness import finish, real_data, sarcover, verdict
from rasterstats import zonal_stats

RING_M = 250
# The coordinate system, the pixel's side in its units, the type and the tile's side, or 0 for strips.
RASTERS = {
    "degrees, 1 km, strips": ("EPSG:4326", 0.01, "float32", 0),
    "degrees, 250 m": ("EPSG:4326", 0.0025, "float32", 256),
    "degrees, 30 m": ("EPSG:4326", 0.00027, "float32", 512),
    "UTM, 500 m, strips": ("EPSG:32720", 500, "float32", 0),
    "UTM, 30 m": ("EPSG:32720", 30, "float32", 256),
    "Web Mercator, 100 m": ("EPSG:3857", 100, "int16", 256),
    "UTM, 30 m, classes": ("EPSG:32720", 30, "uint8", 256),
}


def simulate(path, polygons, pixel, dtype, tile):
    margin = 0.02 if polygons.crs.is_geographic else 2000
    west, south, east, north = polygons.total_bounds + np.array([-1, -1, 1, 1]) * margin
    size = {"width": int((east - west) / pixel) + 1, "height": int((north - south) / pixel) + 1}
    layout = {"tiled": True, "blockxsize": tile, "blockysize": tile, "compress": "deflate"} if tile else {}
    profile = {"crs": polygons.crs, "transform": Affine(pixel, 0, west, 0, -pixel, north), "nodata": 0, **size}
    random = np.random.default_rng(0)
    with rasterio.open(path, "w", count=1, dtype=dtype, sparse_ok=True, **profile, **layout) as dataset:
        windows = [window for _, window in dataset.block_windows(1)]
        boxes = shapely.box(*np.array([dataset.window_bounds(window) for window in windows]).T)
        for index in np.unique(shapely.STRtree(boxes).query(polygons.geometry, "dwithin", margin / 4)[1]):
            shape = windows[index].height, windows[index].width
            if dtype == "uint8":
                values = np.kron(random.integers(1, 9, (tile // 8, tile // 8)), np.ones((8, 8)))[: shape[0], : shape[1]]
            else:
                values = random.normal(300, 50 if dtype == "int16" else 2, shape)
            dataset.write(values.astype(dtype), 1, window=windows[index])


def theirs(polygons, path, categorical):
    started = time.process_time(), time.perf_counter()
    zonal_stats(list(polygons.geometry), path, **({"categorical": True} if categorical else {"stats": "mean max"}))
    return time.process_time() - started[0], time.perf_counter() - started[1]


def main(folder):
    inventory, rows = real_data() / "labels" / "renabap_argentina_no_dbf.zip", []
    for number, (name, (crs, pixel, dtype, tile)) in enumerate(RASTERS.items()):
        polygons, path = geopandas.read_file(inventory).to_crs(crs), folder / f"country-{number}.tif"
        if not path.exists():
            simulate(path, polygons, pixel, dtype, tile)
        options = "--zones", inventory, "--ring", RING_M, "-o", folder / "zones.csv"
        ours = sarcover("summarize", path, *options)
        cpu_s, wall_s = theirs(polygons, path, dtype == "uint8")
        figures = ours.cpu_s, ours.wall_s, cpu_s, wall_s, wall_s / ours.wall_s
        rows.append([name, *(f"{own:.2f}" for own in figures), f"{ours.peak_mb:.0f}", verdict(figures[-1], 1)])
    finish(["Raster", "Ours, CPU s", "Wall s", "rasterstats, CPU s", "Wall s", "Times as fast", "Our MB", ""], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
