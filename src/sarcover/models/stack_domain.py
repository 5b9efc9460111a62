"""The sensors that a model was trained on, and whether a new stack's are like them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from sarcover.core.errors import MismatchError, listing
from sarcover.core.notes import note
from sarcover.core.settings import Settings
from sarcover.features.definition import Features
from sarcover.features.sensors import names_by_sensor
from sarcover.models.domain import (
    OUTSIDE_NOTED,
    OUTSIDE_REFUSED,
    Conformed,
    Domain,
    coarsening,
    is_named,
    object_to,
    share_outside,
    too_coarse,
)
from sarcover.radar.tones import as_power, tone_names
from sarcover.rasters.optical import Optical
from sarcover.rasters.raster import Averaged, Selected
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor, Stack
from sarcover.sensors.joining import join, sensor_list, sensors_of

# How near in wavelength a band must be to stand for one of the model's.
SAME_BAND_NM = {"optical": 25, "hyperspectral": 15}


class OpticalDomain(Settings):
    """`levels_db` holds percentiles 0 to 100 of each tone."""

    kind: Literal["optical", "hyperspectral"]
    bands: tuple[str, ...]
    wavelengths_nm: tuple[float | None, ...]
    pixel_size_m: float | None
    levels_db: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, images: Sequence[Optical]) -> "OpticalDomain":
        """Of cubes, the one with the fewest bands is the likeliest to be found in the others."""
        first = min(images, key=lambda image: len(image.bands))
        return cls(
            kind=first.kind,
            bands=first.raster.names,
            wavelengths_nm=[band.wavelength_nm for band in first.bands],
            pixel_size_m=max(image.grid.pixel_size_m or 0 for image in images) or None,
            levels_db=as_power(first).levels_db.tolist(),
        )

    def conformed(self, image: Optical, force: bool, training: bool) -> Optical:
        raster, order = image.raster, self._order(image)
        if raster.names != list(self.bands) or order != list(range(len(order))):
            raster = Selected(image.selected(order), range(len(order)), self.bands)
        if (factor := coarsening(image.name, image.grid, self.pixel_size_m, "averaged")) > 1:
            raster = Averaged(raster, factor)
        image = (
            image
            if (raster, image.kind) == (image.raster, self.kind)
            else replace(image, raster=raster, kind=self.kind)
        )
        (tones := as_power(image)).require_pixels()
        outside, problems = share_outside(tones, self.levels_db), too_coarse(image.name, image.grid, self.pixel_size_m)
        if outside >= (1 if training else OUTSIDE_REFUSED):
            found, own = (10 ** (np.mean(levels, axis=0)[50] / 10) for levels in (tones.levels_db, self.levels_db))
            problems.append(
                f"The values of {image.name} lie almost wholly outside the training range (median {found:.3g} against "
                f"{own:.3g}). The likely cause is another scale, or radiance in place of reflectance."
            )
        elif outside >= OUTSIDE_NOTED and not training:
            note(f"{outside:.0%} of {image.name} is outside the training data's range of brightness. Check the map.")
        object_to(problems, force)
        return image

    def _order(self, image: Optical) -> list[int]:
        """By wavelength where both sides know it, else by name, and else by position."""
        names, wavelengths = image.raster.names, [band.wavelength_nm for band in image.bands]
        position = {name.casefold(): index for index, name in enumerate(names)}
        if all(wavelengths) and all(self.wavelengths_nm):
            distances = np.abs(np.array(wavelengths, float) - np.array(self.wavelengths_nm, float)[:, None])
            nearest = zip(self.wavelengths_nm, distances.min(axis=1), strict=True)
            if not (absent := [f"{own:.0f} nm" for own, apart in nearest if apart > SAME_BAND_NM[self.kind]]):
                return distances.argmin(axis=1).tolist()
        elif is_named(names) == is_named(self.bands) and position.keys() >= set(map(str.casefold, self.bands)):
            if is_named(names) or len(names) == len(self.bands) or self.kind == "hyperspectral":
                return [position[name.casefold()] for name in self.bands]
            absent = []
        elif len(names) == len(self.bands) and not (is_named(names) and is_named(self.bands)):
            note(f"The bands of {image.name} were matched to the model's ({listing(self.bands)}) by position.")
            return list(range(len(names)))
        else:
            absent = [name for name in self.bands if name.casefold() not in position]
        lack = f", and lacks {listing(absent)}" if absent else ""
        raise MismatchError(
            f"{image.name} has {len(names)} bands where the model has {len(self.bands)}{lack}. Use an image from the "
            "same sensor, or train a model on this one."
        )

    def check(self) -> None:
        if np.shape(self.levels_db) != (len(tone_names(len(self.bands))), 101) or len(self.bands) != len(
            self.wavelengths_nm
        ):
            raise ValueError("a sensor's bands do not fit its description")


class StackDomain(Domain):
    """As a Domain it describes the first sensor, on the map's grid."""

    sensors: dict[str, Domain | OpticalDomain]

    @classmethod
    def of(cls, scenes: Sequence[Scene]) -> "StackDomain":
        """The first stack says which sensors there are."""
        kinds = {name: sensor.kind for name, sensor in sensors_of(scenes[0]).items()}
        found: list[Any] = [_find(scene, kinds) for scene in scenes]
        sensors = {
            name: (Domain if kind == "sar" else OpticalDomain).of([own[name] for own in found])
            for name, kind in kinds.items()
        }
        return cls(**dict(Domain.of(scenes[:1])) | {"pixel_size_m": Domain.of(scenes).pixel_size_m}, sensors=sensors)

    def conform(self, scene: Scene, force: bool = False, training: bool = False) -> Conformed:
        found: dict[str, Any] = _find(scene, {name: own.kind for name, own in self.sensors.items()})
        sensors = {name: own.conformed(found[name], force, training) for name, own in self.sensors.items()}
        if too_coarse(scene.name, scene.grid, self.pixel_size_m) and not force:
            raise MismatchError(
                f"The map of {scene.name} would have {scene.grid.pixel_size_m:.3g} m pixels, and the model's have "
                f"{self.pixel_size_m:.3g} m. The first sensor of a stack gives them, "
                "so put one of that size first, even if the model does not use it."
            )
        if not (isinstance(scene, Stack) and list(sensors.items()) == list(scene.sensors.items())):
            scene = join(sensors, scene.name, scene.grid)
        scene.require_pixels()
        factor = coarsening(scene.name, scene.grid, self.pixel_size_m, "classed together")
        return Conformed(scene, scene if factor == 1 else join(sensors, scene.name, scene.grid.coarser(factor)), factor)

    def match_bands(self, scene: Scene, force: bool) -> Scene:
        return self.conform(scene, force, training=True).scene

    def fits(self, scene: Scene) -> bool:
        own = [(name, sensor.raster.names) for name, sensor in sensors_of(scene).items()]
        return isinstance(scene, Stack) and own == [(name, list(entry.bands)) for name, entry in self.sensors.items()]

    def check_product(self, name: str, radar_band: str, polarisations: Sequence[str], force: bool) -> None:
        first, *others = self.sensors.values()
        if others or not isinstance(first, Domain):
            raise MismatchError(
                f"{name} is one radar product, but the model needs {sensor_list(self.sensors)}. Join them with "
                "`sarcover stack`."
            )
        first.check_product(name, radar_band, polarisations, force)

    def names_by_sensor(self, features: Features) -> dict[str, list[str]]:
        return names_by_sensor(features, {name: (own.kind, own.bands) for name, own in self.sensors.items()})

    @property
    def parts(self) -> Mapping[str, Any]:
        return self.sensors

    def with_levels(self, levels_db: Sequence[np.ndarray]) -> "StackDomain":
        own = zip(self.sensors.items(), levels_db, strict=True)
        sensors = {name: entry.model_copy(update={"levels_db": levels}) for (name, entry), levels in own}
        return self.model_copy(update={"levels_db": levels_db[0], "sensors": sensors})

    def describe(self) -> dict[str, Any]:
        hidden = {"levels_db", "wavelengths_nm"}
        sensors = {
            name: {"kind": own.kind, **own.model_dump(mode="json", exclude=hidden)}
            for name, own in self.sensors.items()
        }
        return super().describe() | {"bands": list(self.sensors), "sensors": sensors}


def domain_of(scenes: Sequence[Scene]) -> Domain:
    stacks_first = sorted(scenes, key=lambda scene: -len(scene.sensors) if isinstance(scene, Stack) else 0)
    return StackDomain.of(stacks_first) if isinstance(stacks_first[0], Stack) else Domain.of(scenes)


def read_domain(record: Mapping[str, Any]) -> Domain:
    if "sensors" not in record:
        return Domain(**record)
    sensors = {name: (OpticalDomain if "kind" in own else Domain)(**own) for name, own in record["sensors"].items()}
    return StackDomain(**{**record, "sensors": sensors})


def _find(scene: Scene, kinds: Mapping[str, str]) -> dict[str, Sensor]:
    """For each name, the scene's sensor that has it, or else its only other one of that kind."""
    sensors = sensors_of(scene)
    named = {name.casefold(): sensor for name, sensor in sensors.items()}
    wanted, found = set(map(str.casefold, kinds)), {}
    for name, kind in kinds.items():
        same = named.get(name.casefold())
        others = [own for key, own in named.items() if key not in wanted and own.kind == kind]
        rivals = [key for key, own in kinds.items() if own == kind and key.casefold() not in named]
        if same is not None and (same.kind == "sar") == (kind == "sar"):
            found[name] = same
        elif len(others) == 1 and len(rivals) <= 1:
            found[name] = others[0]
        else:
            raise MismatchError(
                f"{scene.name} lacks the sensor {name} ({kind}), which the model needs. It has {sensor_list(sensors)}. "
                f"Add it with `sarcover stack ... {name}=FILE`, or train a model without it (--set sensors=)."
            )
    return found
