"""Simulated cities of square cells, each with or without a radar, an optical and a spectral trait."""

from typing import NamedTuple

import geopandas
import numpy as np
import shapely
from affine import Affine

import sarcover as sc
from tests.samples import CRS, NORTH, WEST, speckle, write_raster

TINY = {"encoder": "test_resnet", "patch_px": 16, "epochs": 4, "epoch_steps": 25, "rate": 0.005}
WAVELENGTHS_NM = np.linspace(400, 2500, 60)


class City(NamedTuple):
    sar: np.ndarray
    ms: np.ndarray
    hs: np.ndarray
    present: np.ndarray
    cell_px: int

    @property
    def grid(self):
        return sc.Grid(*self.sar.shape, Affine(3, 0, WEST, 0, -3, NORTH), CRS)

    @property
    def truth(self):
        return self.present.repeat(self.cell_px, 0).repeat(self.cell_px, 1)

    @property
    def inventory(self):
        rows, cols = np.nonzero(self.present)
        return self.area(*(self.cell_px * own for own in (rows, cols, rows + 1, cols + 1)))

    def area(self, top, left, bottom, right, **columns):
        corners = (
            *(self.grid.transform @ (np.array(left), np.array(bottom))),
            *(self.grid.transform @ (np.array(right), np.array(top))),
        )
        return geopandas.GeoDataFrame(columns, geometry=np.atleast_1d(shapely.box(*corners)), crs=CRS)

    @property
    def cube_grid(self):
        return self.grid.coarser(-(-self.sar.shape[0] // self.hs.shape[1]))

    def stack(self, *names):
        sensors = {
            "sar": lambda: sc.read_scene(self.sar, grid=self.grid, units="power", looks=4),
            "ms": lambda: sc.read_optical(self.ms, grid=self.grid),
            "hs": lambda: sc.read_optical(self.hs, grid=self.cube_grid),
        }
        names = names or list(sensors)
        return sc.stack({name: sensors[name]() for name in names}, shifts=dict.fromkeys(names[1:], "none"))

    def labels(self):
        return sc.read_labels(self.inventory, self.grid, presence=True)

    def write(self, folder, cli):
        folder.mkdir(exist_ok=True)
        write_raster(folder / "sar.tif", self.sar, ["HH"], transform=self.grid.transform)
        write_raster(folder / "ms.tif", self.ms, ["blue", "green", "red", "nir"], transform=self.grid.transform)
        write_raster(folder / "hs.tif", self.hs, transform=self.cube_grid.transform)
        self.inventory.to_file(folder / "inventory.gpkg")
        cli("stack", *(f"{name}={folder / name}.tif" for name in ("sar", "ms", "hs")), "-o", folder / "stack.json")
        return folder / "stack.json", folder / "inventory.gpkg"


def city(rule="and", seed=0, cells=12, cell_px=16, cube_px=8, share=0.4):
    """A cell is present if it has both the radar and the optical trait, just one of them (xor), or the spectral one."""
    random, size = np.random.default_rng(seed), cells * cell_px
    traits = random.random((3, cells, cells)) < np.array([share, share, share**2])[:, None, None]
    radar, optical, spectral = traits.repeat(cell_px, 1).repeat(cell_px, 2)
    ms = np.array([0.06, 0.1, 0.12, 0.3])[:, None, None] + np.array([0, 0, 0.06, -0.08])[:, None, None] * optical
    cover = (
        np.pad(spectral, (0, -size % cube_px), "edge").reshape(-(-size // cube_px), cube_px, -1, cube_px).mean((1, 3))
    )
    dip = np.exp(-0.5 * ((WAVELENGTHS_NM - 2200) / 50) ** 2)[:, None, None]
    hs = random.uniform(0.2, 0.3, cover.shape) * (1 - 0.4 * dip * cover)
    present = {"and": traits[0] & traits[1], "xor": traits[0] ^ traits[1], "spectral": traits[2]}[rule]
    noisy = [
        (own + random.normal(0, spread, own.shape)).astype(np.float32) for own, spread in ((ms, 0.015), (hs, 0.004))
    ]
    return City(speckle(np.where(radar, 0.2, 0.05), seed=seed), *noisy, present, cell_px)


def f1(mapped, truth):
    found = np.ma.filled(mapped, 0) == 1
    return 2 * np.sum(found & truth) / (found.sum() + truth.sum())
