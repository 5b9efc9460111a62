"""What a model was trained on, and whether a new scene is like it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sarcover.core.errors import MismatchError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.settings import Settings
from sarcover.features.definition import Features
from sarcover.features.stack import feature_names
from sarcover.radar.speckle import SpeckleFilter
from sarcover.radar.survey import measure
from sarcover.rasters.raster import Averaged, Selected
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Stack
from sarcover.sensors.joining import sensor_list
from sarcover.sensors.metadata import polarisation

SIZE_TOLERANCE = 1.5
# Shares of a scene's values outside the training range that earn a note and a refusal.
OUTSIDE_NOTED, OUTSIDE_REFUSED = 0.25, 0.9
SHIFT_NOTED_DB = 4.0
SWAP_MARGIN_DB = 3.0


class Conformed(NamedTuple):
    """A scene with the model's bands, and the same at the model's pixel size, `factor` times coarser."""

    scene: Scene
    working: Scene
    factor: int


class Domain(Settings):
    """`levels_db` holds percentiles 0 to 100 of each band."""

    kind: ClassVar[str] = "sar"

    bands: tuple[str, ...]
    quantity: str
    radar_band: str | None
    pixel_size_m: float | None
    speckle_filter: str | None
    looks: tuple[float, ...]
    levels_db: tuple[tuple[float, ...], ...]
    calibration: str | None = None
    denoised: bool | None = None
    iceye_factor: str | None = None

    @classmethod
    def of(cls, scenes: Sequence[Scene]) -> "Domain":
        """What several training scenes can share: the best-named one's bands, and the coarsest one's pixels."""
        first = next((scene for scene in scenes if is_named(scene.raster.names)), scenes[0])
        return cls(
            bands=first.raster.names,
            quantity=first.bands[0].quantity,
            radar_band=next((scene.radar_band for scene in scenes if scene.radar_band), None),
            pixel_size_m=max((scene.grid.pixel_size_m or 0 for scene in scenes), default=0) or None,
            speckle_filter=next((scene.speckle_filter for scene in scenes if scene.speckle_filter), None),
            calibration=next((scene.calibration for scene in scenes if scene.calibration), None),
            **{key: first.raster.tags.get(key) for key in ("denoised", "iceye_factor")},
            looks=[band.looks for band in first.bands],
            levels_db=first.levels_db.tolist(),
        )

    def conform(self, scene: Scene, force: bool = False, training: bool = False) -> Conformed:
        """Convert what can be converted, and refuse what would give a wrong map, unless `force`.

        Training scenes may differ in brightness as much as their ground does.
        """
        scene = _radar_of(scene)
        scene.require_pixels()
        scene = self.match_bands(scene, force)
        factor = coarsening(scene.name, scene.grid, self.pixel_size_m, "averaged in power")
        working = scene if factor == 1 else measure(Averaged(scene.raster, factor), scene.name, scene.units)
        if not scene.speckle_filter and (recorded := SpeckleFilter.recorded(self.speckle_filter)):
            note(f"{scene.name} was put through {self.speckle_filter}, as the model's training data had been.")
            working = measure(SpeckleFilter(working, *recorded), scene.name, scene.units)
        outside = share_outside(working, self.levels_db)
        problems = self._problems(working, 0 if training and outside < 1 else outside)
        object_to(problems, force)
        if not problems and not training:
            self._note_differences(working, outside)
        return Conformed(scene, working, factor)

    def conformed(self, scene: Scene, force: bool, training: bool) -> Scene:
        return self.conform(scene, force, training).working

    def fits(self, scene: Scene) -> bool:
        """Whether a scene has the model's bands already."""
        return not isinstance(scene, Stack) and scene.raster.names == list(self.bands)

    def names_by_sensor(self, features: Features) -> dict[str, list[str]]:
        return {self.kind: [name for part in feature_names(features, self.bands).values() for name in part]}

    def feature_names(self, features: Features) -> list[str]:
        return [name for names in self.names_by_sensor(features).values() for name in names]

    @property
    def parts(self) -> Mapping[str, Any]:
        """Each sensor's domain."""
        return {self.kind: self}

    def with_levels(self, levels_db: Sequence[Any]) -> "Domain":
        """The same with other percentiles, which are given for each sensor."""
        return self.model_copy(update={"levels_db": levels_db[0]})

    def describe(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"levels_db"})

    def check(self) -> None:
        if np.shape(self.levels_db) != (len(self.bands), 101) or len(self.looks) != len(self.bands):
            raise ValueError("a sensor's bands do not fit its description")

    def check_product(self, name: str, radar_band: str, polarisations: Sequence[str], force: bool) -> None:
        """Refuse now what would be refused after a product had been prepared."""
        if all(map(polarisation, self.bands)) and not set(self.bands) <= set(polarisations):
            raise MismatchError(
                f"{name} has the bands {', '.join(polarisations)}, but the model needs {', '.join(self.bands)}. "
                f"Train a "
                "model on these bands, or give the whole product."
            )
        if (problem := self._other_radar(name, radar_band)) and not force:
            raise MismatchError(f"{problem} --force goes ahead all the same.")

    def _other_radar(self, name: str, radar_band: str | None) -> str | None:
        if radar_band and self.radar_band and radar_band != self.radar_band:
            return (
                f"{name} is {radar_band}-band, but the model's radar frequency is {self.radar_band}-band. "
                f"Train a model "
                "for this sensor."
            )
        return None

    def match_bands(self, scene: Scene, force: bool) -> Scene:
        scene = _radar_of(scene)
        names, wanted = scene.raster.names, ", ".join(self.bands)
        if is_named(names) and is_named(self.bands):
            position = {name.casefold(): index for index, name in enumerate(names)}
            if all(name.casefold() in position for name in self.bands):
                return _select(scene, [position[name.casefold()] for name in self.bands], self.bands)
            polarised = all(any(map(polarisation, side)) for side in (names, self.bands))
            if polarised or any(name.casefold() in position for name in self.bands):
                raise MismatchError(
                    f"{scene.name} has the bands {', '.join(names)}, but the model needs {wanted}. Train a model "
                    "on these bands or, if they are wrongly named, rename them with --bands."
                )
        if len(names) != len(self.bands):
            raise MismatchError(
                f"{scene.name} has {len(names)} bands, but the model needs {len(self.bands)} ({wanted}). "
                f"Choose them with --bands."
            )
        if len(names) > 1:
            order = self._better_order(scene)
            if order and not force:
                raise MismatchError(
                    f"The bands of {scene.name} cannot be matched by name, and their levels fit the model ({wanted}) "
                    f"far better swapped. Reorder them with --bands {','.join(str(index + 1) for index in order)}, "
                    "name them with --bands, or insist with --force."
                )
            if names != list(self.bands):
                note(f"The bands of {scene.name} were matched to the model's ({wanted}) by position.")
        return _select(scene, list(range(len(names))), self.bands)

    def _better_order(self, scene: Scene) -> list[int] | None:
        """An order of the bands that fits clearly better. Levels are taken from their mean, which the ground moves."""
        own, found = (medians - medians.mean() for medians in (np.array(self.levels_db)[:, 50], scene.levels_db[:, 50]))
        order = np.argsort(found)[np.argsort(np.argsort(own))]
        as_given, best = np.abs(found - own).sum(), np.abs(found[order] - own).sum()
        return order.tolist() if as_given > max(2 * best, best + SWAP_MARGIN_DB) else None

    def _problems(self, scene: Scene, outside: float) -> list[str]:
        problems = []
        if problem := self._other_radar(scene.name, scene.radar_band):
            problems.append(problem)
        problems += too_coarse(scene.name, scene.grid, self.pixel_size_m)
        if scene.speckle_filter and scene.speckle_filter != self.speckle_filter:
            problems.append(
                f"{scene.name} has been through the speckle filter {scene.speckle_filter}, and the model's training "
                f"data had not. Use the unfiltered scene."
            )
        if scene.calibration and self.calibration and scene.calibration != self.calibration:
            problems.append(
                f"{scene.name} holds {scene.calibration}, but the model's training data was {self.calibration}. "
                "Prepare it in the same way."
            )
        if (scene.bands[0].quantity == "picture") != (self.quantity == "picture"):
            kinds = {True: "an uncalibrated picture", False: "calibrated"}
            picture = self.quantity == "picture"
            problems.append(
                f"{scene.name} is {kinds[not picture]}, but the model's training data was {kinds[picture]}, so their "
                f"values cannot be compared. Check --units."
            )
        elif outside >= OUTSIDE_REFUSED:
            problems.append(
                f"The values of {scene.name} lie almost wholly outside the training range ({self._medians(scene)}). "
                f"It was read as {scene.units}; the likely cause is other units or a missing calibration. "
                "Check --units."
            )
        return problems

    def _note_differences(self, scene: Scene, outside: float) -> None:
        shift_db = np.abs(scene.levels_db[:, 50] - np.array(self.levels_db)[:, 50]).max()
        if outside >= OUTSIDE_NOTED or shift_db >= SHIFT_NOTED_DB:
            note(
                f"{scene.name} differs from the training data in brightness ({self._medians(scene)}), and "
                f"{outside:.0%} of it is outside the training range. Check the map."
            )
        looks = np.array([band.looks for band in scene.bands], float) / self.looks
        if np.abs(np.log2(looks)).max() > 1:
            note(
                f"{scene.name} has {scene.bands[0].looks:.3g} looks where the training data had {self.looks[0]:.3g}, "
                f"so its texture differs. Check the map."
            )
        if self.speckle_filter and not scene.speckle_filter:
            note(
                f"The model's training data had been through the speckle filter {self.speckle_filter}, and "
                f"{scene.name} has not."
            )
        if self.denoised is not None and scene.raster.tags.get("denoised") == str(not self.denoised).lower():
            note(
                f"Thermal noise was removed from only one of {scene.name} and the training data, so dark ground "
                f"differs."
            )
        if self.pixel_size_m and not scene.grid.pixel_size_m:
            note(f"{scene.name} has no pixel size to check against the model's {self.pixel_size_m:.3g} m.")

    def _medians(self, scene: Scene) -> str:
        medians = zip(self.bands, scene.levels_db[:, 50], self.levels_db, strict=True)
        return "; ".join(f"{name} median {found:.1f} dB against {own[50]:.1f}" for name, found, own in medians)


def is_named(names: Sequence[str]) -> bool:
    """Bands that their file did not name are called by their numbers."""
    return not all(re.fullmatch(r"b[1-9]\d*", name) for name in names)


def object_to(problems: Sequence[str], force: bool) -> None:
    for problem in problems:
        if not force:
            raise MismatchError(f"{problem} --force goes ahead all the same.")
        note(problem)


def coarsening(name: str, grid: Grid, model_m: float | None, how: str) -> int:
    """How many of a grid's pixels make the side of one of the model's."""
    if not (grid.pixel_size_m and model_m and model_m > SIZE_TOLERANCE * 1.01 * grid.pixel_size_m):
        return 1
    factor = round(model_m / grid.pixel_size_m)
    note(
        f"{name} has {grid.pixel_size_m:.3g} m pixels and the model {model_m:.3g} m, so {factor} x {factor} of them "
        f"were {how}."
    )
    return factor


def too_coarse(name: str, grid: Grid, model_m: float | None) -> list[str]:
    if not (grid.pixel_size_m and model_m and grid.pixel_size_m > SIZE_TOLERANCE * 1.01 * model_m):
        return []
    return [
        f"{name} has a pixel size of {grid.pixel_size_m:.3g} m, much coarser than the model's {model_m:.3g} m. "
        "Train a model at this resolution."
    ]


def share_outside(scene: Scene, levels_db: Sequence[Sequence[float]]) -> float:
    """The largest share of any band's values that is outside the training data's 1st to 99th percentile."""
    low, high = np.array(levels_db).T[[1, 99], :, None]
    return float(((scene.levels_db < low - 0.5) | (scene.levels_db > high + 0.5)).mean(axis=1).max())


def _radar_of(scene: Scene) -> Scene:
    """What a model of one radar can use of a stack."""
    if not isinstance(scene, Stack):
        return scene
    radars = {name: sensor for name, sensor in scene.sensors.items() if isinstance(sensor, Scene)}
    if len(radars) != 1:
        raise MismatchError(
            f"The model was trained on one radar scene, and {scene.name} holds {sensor_list(scene.sensors)}. Give one "
            "radar scene, or train a model on this."
        )
    ((name, radar),) = radars.items()
    note(f"The model was trained on one radar scene, so only {name} of {scene.name} was used, on its own grid.")
    return radar


def _select(scene: Scene, order: list[int], names: Sequence[str]) -> Scene:
    if scene.raster.names == list(names) and order == sorted(order):
        return scene
    return replace(scene, raster=Selected(scene.raster, order, names), levels_db=scene.levels_db[order])
