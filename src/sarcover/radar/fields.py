"""Simulated fields of even backscatter: the set-up on which segmentation is judged."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat, field_validator

from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.settings import Settings
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.tiles import TileStore
from sarcover.radar.simulation import Speckled, simulated_grid
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.raster import Band, Raster

PIXEL_M, LOOKS = 10.0, 3.0
# Curved fields are straight ones seen through a smooth warp. Its sway and scale are in sides of the mean field.
WAVES, SWAY, SCALE = 24, 0.145, 0.57


class FieldSettings(Settings):
    """Each field is the ground nearest to one random point, and has a random class. Its pixels average `field_px`."""

    field_px: float = Field(1200, ge=16)
    curved: bool = False
    means: tuple[PositiveFloat, ...] = Field((1, 2, 3, 4, 5, 6), min_length=2, max_length=255)
    correlation: float = Field(0, ge=0, le=0.95)
    training_share: float = Field(0.5, gt=0, lt=1)

    @field_validator("means", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.split(",") if isinstance(value, str) else value


class Fields(NamedTuple):
    """Where `simulate_fields` put its files. `train` and `test` are `truth` on a random share of the fields each."""

    scene: Path
    truth: Path
    train: Path
    test: Path
    fields: Path
    test_area: Path


def simulate_fields(
    folder: PathLike,
    seed: int = 0,
    size: int = 1024,
    looks: float | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Fields:
    """Write a one-band scene of fields, their classes from 1, and their ids. The settings are `FieldSettings`."""
    from scipy.spatial import KDTree

    plan, grid = FieldSettings(**settings), simulated_grid(size, PIXEL_M, seed, looks)
    names = (*(f"{name}.tif" for name in Fields._fields[:-1]), "test-area.gpkg")
    files = Fields(*(check_output(Path(folder, name), overwrite) for name in names))
    random, side = np.random.default_rng([seed, 5]), np.sqrt(plan.field_px)
    count = max(2 * len(plan.means), round(size * size / plan.field_px))
    centres = KDTree(random.uniform(0, size, (count, 2)))
    waves = random.normal(0, 1 / (SCALE * side), (2, WAVES, 2)), random.uniform(0, 2 * np.pi, (2, WAVES, 1))

    def field_at(window: Window) -> np.ndarray:
        places = np.mgrid[window.slices].reshape(2, -1) + 0.5
        if plan.curved:
            shifts = [
                sum(np.cos(pace @ places + phase) for pace, phase in zip(*own, strict=True))
                for own in zip(*waves, strict=True)
            ]
            places = places + SWAY * side * np.sqrt(2 / WAVES) * np.array(shifts)
        return centres.query(places.T)[1].reshape(window.shape)

    # Every class has the same number of fields, and the same share of them for training.
    ranks, classes = np.divmod(np.arange(count), len(plan.means))
    training = ranks < np.clip(round(plan.training_share * count / len(plan.means)), 1, count // len(plan.means) - 1)
    ids = TileStore(grid.window, np.int32, field_at)
    legend = Legend.of({number: f"Mean {mean:g}" for number, mean in enumerate(plan.means, 1)})
    means = _Means(grid, ids, np.array(plan.means, np.float32)[classes])
    Speckled(means, looks or LOOKS, (seed, 6), "C", plan.correlation).write(files.scene, overwrite)
    for path, shown in (files.truth, True), (files.train, training), (files.test, ~training):
        _FieldClasses(grid, legend, ids, np.where(shown, classes, NO_CLASS)).write(path, overwrite)
    _FieldClasses(grid, Legend.of({1: "Simulated test fields"}), ids, np.where(training, NO_CLASS, 0)).write(
        files.test_area, overwrite
    )
    cog.write_ids(
        files.fields,
        lambda window: ids.read(window).astype(np.uint32) + 1,
        grid,
        "field",
        _FieldClasses.tags,
        overwrite,
    )
    return files


class _Means(Raster):
    def __init__(self, grid: Grid, ids: TileStore, means: np.ndarray) -> None:
        self.grid, self.ids, self.means, self.bands = grid, ids, means, (Band("VV", "power"),)

    def read(self, window: Window) -> np.ndarray:
        return self.means[self.ids.read(window)][None]


class _FieldClasses(ClassMap):
    tags = {"simulated": "true"}  # noqa: RUF012

    def __init__(self, grid: Grid, legend: Legend, ids: TileStore, positions: np.ndarray) -> None:
        self.grid, self.legend, self.ids, self.positions = grid, legend, ids, positions.astype(np.int16)

    def read(self, window: Window) -> np.ndarray:
        return self.positions[self.ids.read(window)]
