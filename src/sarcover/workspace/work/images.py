"""An uploaded image or product, to a stored scene."""

from pathlib import Path
from typing import Any

from sarcover import engine
from sarcover.core.errors import InputError, SettingError
from sarcover.core.grid import Grid
from sarcover.core.notes import collect_notes, note, without_notes
from sarcover.io.package import open_package
from sarcover.io.raster_file import RasterFile
from sarcover.preparation.options import Preparation
from sarcover.preparation.siting import choose_site
from sarcover.preparation.source import open_source
from sarcover.rasters.optical import Optical
from sarcover.rasters.scene import TERRAIN, Scene
from sarcover.sensors import metadata
from sarcover.sensors.image import SceneOptions, read_radar, read_scene
from sarcover.sensors.optical.reading import is_optical, read_optical
from sarcover.sensors.products.finding import SUPPORTED, find_product
from sarcover.tasks import prepare
from sarcover.workspace import limits, placement, stored
from sarcover.workspace.forms import Placement
from sarcover.workspace.results import ImagePreview
from sarcover.workspace.scenes import band_names
from sarcover.workspace.tables import Record
from sarcover.workspace.work import labelling, screening, showing
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.delivery import Delivery
from sarcover.workspace.work.questions import QUESTIONS

_FOR_RADAR = "units", "nodata", "bands", "looks"
_FOR_RADAR_GEOMETRY = "dem", "flatten", "dem_datum", "dem_gaps"


class Image:
    """An upload whose metadata has been read: a radar `product`, a radar `scene` or an `optical` image."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.path, self.are_counts = bench, bench.path("image"), False
        self.scene: Scene | None = None
        self.optical: Optical | None = None
        # A wrong answer can be put right only while its question stays in the form.
        for key in bench.order["answers"].keys() & {"sensor", *_FOR_RADAR}:
            bench.ask(key)
        options = bench.options("image")
        kind = options.pop("sensor", None)
        given = Delivery(bench, kind == "temperature")
        self.product = find_product(self.path)
        if self.product:
            self.grid, self.found = self._plan_product()
        elif self._is_optical(given, kind, options):
            self.optical, self.found = self._open_optical(given, kind, options)
            self.grid = self.optical.grid
        else:
            self.scene, self.found = self._open_scene(given.image, options)
            self.grid = self.scene.grid
        if not self.product and (bench.paths("dem") or bench.paths("area")):
            note("Heights and an area are only for a vendor's radar product, so they were not used.")
        if not self.optical and bench.paths("beside") and given.image.parent == given.folder:
            note("A radar image is read by itself, so the files that go with it were not used.")
        self.placement = Placement(corners=bench.order["corners"])

    @property
    def placed(self) -> Grid:
        return placement.placed(self.grid, self.placement)

    def write(self, path: Path) -> None:
        if sensor := self.scene or self.optical:
            showing.store(sensor, path)
        else:
            prepare.run(prepare.Prepare(products=(self.path,), output=path, **self._settings))

    def _is_optical(self, given: Delivery, kind: str | None, options: Record) -> bool:
        """By the user's answer, or else by its content. What could as well be either is asked about."""
        if (file := given.file) is None:
            if package := open_package(given.image):
                screening.optical_package(package)
            if given.image.suffix == ".he5" or is_optical(given.image):
                return True
            raise InputError(
                f"{self.path.name} holds no product that can be read. Expected {SUPPORTED}, or PlanetScope, PRISMA or "
                "Landsat. Upload an ordinary image by itself, unzipped."
            )
        question = self.bench.ask("sensor")
        if kind or "units" in options:
            return kind not in (None, "sar")
        if is_optical([given.image, *given.bands]):
            return True
        is_picture = file.dtype.itemsize == 1 and len(file.bands) <= 3
        is_named = any(metadata.polarisation(band.name) for band in file.bands) or "quantity" in file.bands[0].tags
        if not is_named and (given.mask or given.bands or (len(file.bands) > 2 and not is_picture)):
            raise InputError(f"{self.path.name} does not say whether it is radar or optical. Answer --sensor.")
        question.found = QUESTIONS["sensor"].choices["sar"]
        return False

    def _open_optical(self, given: Delivery, kind: str | None, options: Record) -> tuple[Optical, ImagePreview]:
        for key in "nodata", "bands":
            self.bench.ask(key)
        chosen = SceneOptions(**{key: options.get(key) for key in ("nodata", "bands")})
        image = read_optical(
            [given.image, *given.bands],
            kind=kind if kind in ("optical", "hyperspectral") else None,
            mask=given.mask,
            bands=chosen.bands,
            nodata=chosen.nodata,
        )
        screening.image(image.grid, len(image.bands), self.path.name, limits.SPECTRAL_BANDS)
        own = showing.kind_of(image)
        if kind == "temperature" != own:
            raise InputError(f"{self.path.name} holds no surface temperature. Change --sensor.")
        if "sensor" in self.bench.questions:
            self.bench.questions["sensor"].found = QUESTIONS["sensor"].choices[own]
        found = self._described(image.grid, image.raster.names, [None] * len(image.bands), {**image.raster.tags})
        return image, found.model_copy(update={"kind": own})

    def _open_scene(self, path: Path, options: Record) -> tuple[Scene, ImagePreview]:
        bench, file = self.bench, RasterFile(path)
        screening.image(file.grid, len(file.bands), self.path.name, limits.BANDS)
        asked = {key: bench.ask(key) for key in _FOR_RADAR}
        asked["bands"].found = ", ".join(band.name or str(number) for number, band in enumerate(file.bands, 1))
        scene = read_radar(file, SceneOptions(**options))
        scene.require_pixels()
        asked["units"].found = QUESTIONS["units"].choices[scene.units]
        asked["looks"].found = f"{scene.bands[0].looks:.2g}"
        polarisations = [metadata.polarisation(name) for name in scene.raster.names]
        if polarisations == [None] and len(file.bands) == 1:
            stated = " ".join(value for key, value in (file.tags | file.bands[0].tags).items() if "polari" in key)
            polarisations = [metadata.polarisation(stated) or metadata.polarisation(bench.name("image"))]
        polarisations = [None if polarisations.count(name) > 1 else name for name in polarisations]
        # Whole numbers with no scale are the sensor's counts, whose dB mean nothing by themselves.
        self.are_counts = scene.units == "amplitude" and file.dtype.kind != "f" and not file.bands[0].is_scaled
        return scene, self._described(scene.grid, scene.raster.names, polarisations, file.tags | {**scene.raster.tags})

    def _plan_product(self) -> tuple[Grid, ImagePreview]:
        bench, product = self.bench, self.product
        screening.size(product.grid, self.path.name)
        unfit = {
            *(() if product.geometry else _FOR_RADAR_GEOMETRY),
            *(["dem"] if bench.paths("dem") else []),
            *([] if product.factor_in_doubt else ["iceye_factor"]),
            *([] if product.has_noise_tables else ["denoise"]),
        }
        asked = {key: bench.ask(key) for key, own in QUESTIONS.items() if own.about == "product" and key not in unfit}
        bench.ask("bands", about="product", found=", ".join(product.polarisations))
        asked["speckle"].found = QUESTIONS["speckle"].choices[Preparation().speckle]
        given = SceneOptions(bands=bench.options("image").get("bands"))
        self._settings: Record = {"preparation": self._preparation(set(asked)), "scene_options": given}
        source = open_source(product, self._settings["preparation"], given)
        grid = choose_site([source], self._settings["preparation"], None, None).grid
        screening.size(grid, "The scene")
        asked["resolution"].found, asked["crs"].found = f"{grid.pixel_size_m:.3g} m", grid.describe()["crs"]
        return grid, self._described(grid, list(source.bands), list(source.bands), source.tags)

    def _preparation(self, asked: set[str]) -> Preparation:
        bench = self.bench
        options = {key: value for key, value in bench.options("product").items() if key in asked}
        if "aoi" in options and not isinstance(Preparation(aoi=options["aoi"]).aoi, tuple):
            raise SettingError(f"--aoi cannot be {options['aoi']!r}. {QUESTIONS['aoi'].help}")
        if bench.paths("area"):
            if "aoi" in options:
                raise SettingError("The area is given both as a file and by --aoi. Keep one.")
            screening.vectors(area := bench.path("area"), None)
            options["aoi"] = area
        if bench.paths("dem") and self.product and self.product.geometry:
            options["layers"] = TERRAIN
        return Preparation(**{"dem": [screening.raster(path).path for path in bench.paths("dem")]} | options)

    def _described(self, grid: Grid, bands: list[str], polarisations: list[Any], tags: Record) -> ImagePreview:
        if max(map(len, bands)) > limits.NAME_LETTERS:
            raise InputError(
                f"A band of {self.path.name} has a name of over {limits.NAME_LETTERS} letters. Shorten it."
            )
        return ImagePreview(
            is_product=bool(self.product),
            height=grid.height,
            width=grid.width,
            pixel_size_m=grid.pixel_size_m,
            has_georeference=bool(placement.footprint(grid)),
            footprint=placement.footprint(grid),
            bands=bands,
            polarisations=polarisations,
            radar_band=tags.get("radar_band") if tags.get("radar_band") in metadata.RADAR_BANDS else None,
            date=metadata.acquisition_date(tags, self.bench.name("image")),
            mission=tags.get("mission", "")[:100] or None,
        )


def add_scene(bench: Bench) -> Record:
    """Labels are read before the pixels are, so that a fault in them shows at once."""
    with collect_notes() as notes:
        image = Image(bench)
        own_notes, found = len(notes), image.found
        bands = (
            found.bands
            if image.optical
            else band_names(found.bands, bench.order["polarisations"] or found.polarisations)
        )
        labels, place = None, (image.grid, image.placed, bool(image.placement.corners))
        if bench.paths("labels"):
            (folder := bench.out.with_name(bench.out.name + stored.SECOND)).mkdir()
            labels = labelling.store(bench, folder, *place)
        label_notes = notes[own_notes:]
        with engine.stage("The image"):
            image.write(bench.out / stored.SCENE)
            if image.optical and found.kind == "temperature":
                showing.store_clouds(image.optical, bench.out / stored.CLOUDS)
    with without_notes(), engine.stage("Its tiles"):
        path = bench.out / stored.SCENE
        sensor = image.optical or read_scene(RasterFile(path))
        views = (
            showing.draw_optical(path)
            if isinstance(sensor, Optical)
            else [showing.draw_radar(sensor, bench.out / stored.DISPLAY)]
        )
    facts = {
        **found.model_dump(include={"height", "width", "has_georeference", "mission"}),
        "calibrated": sensor.bands[0].quantity not in ("picture", "value") and not image.are_counts,
    }
    return {
        **found.model_dump(mode="json", include={"kind", "date", "radar_band"}),
        "views": views,
        "bands": bands,
        "simulated": "simulated" in sensor.raster.tags,
        "grid": placement.as_text(image.grid),
        "facts": facts,
        "labels": labels,
        "notes": [text for text in notes if text not in label_notes],
    }
