"""An uploaded image or product, to a stored scene."""

from pathlib import Path
from typing import Any

from sarcover import engine
from sarcover.core.errors import InputError, SettingError
from sarcover.core.grid import Grid
from sarcover.core.notes import collect_notes, note, without_notes
from sarcover.io.package import is_zip
from sarcover.io.raster_file import RasterFile
from sarcover.preparation.options import Preparation
from sarcover.preparation.siting import choose_site
from sarcover.preparation.source import open_source
from sarcover.rasters.scene import Scene
from sarcover.sensors import metadata
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.sensors.products.finding import SUPPORTED, find_product
from sarcover.tasks import prepare
from sarcover.workspace import display, placement, stored
from sarcover.workspace.forms import Placement
from sarcover.workspace.results import ImagePreview
from sarcover.workspace.scenes import band_names
from sarcover.workspace.tables import Record
from sarcover.workspace.work import labelling, screening
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.questions import QUESTIONS

_FOR_RADAR_GEOMETRY = "dem", "flatten", "dem_datum", "dem_gaps"


class Image:
    """An upload whose metadata has been read: a vendor's product, or else a `scene`."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.path = bench, bench.path("image")
        if is_zip(self.path):
            screening.archive(self.path)
        elif self.path.suffix not in (".zip", ".h5"):
            screening.raster(self.path)
        self.product, self.scene, self.are_counts = find_product(self.path), None, False
        if self.product:
            self.grid, self.found = self._plan_product()
        elif is_zip(self.path) or self.path.suffix in (".zip", ".h5"):
            raise InputError(
                f"{self.path.name} holds no product that can be read. Expected {SUPPORTED}. Upload an ordinary image "
                "by itself, unzipped."
            )
        else:
            self.scene, self.found = self._open_scene()
            self.grid = self.scene.grid
        self.placement = Placement(corners=bench.order["corners"])

    @property
    def placed(self) -> Grid:
        return placement.placed(self.grid, self.placement)

    def write(self, path: Path) -> None:
        if self.scene:
            self.scene.write(path)
        else:
            prepare.run(prepare.Prepare(products=(self.path,), output=path, **self._settings))

    def _open_scene(self) -> tuple[Scene, ImagePreview]:
        bench, file = self.bench, RasterFile(self.path)
        asked = {key: bench.ask(key) for key, question in QUESTIONS.items() if question.about == "image"}
        asked["bands"].found = ", ".join(band.name or str(number) for number, band in enumerate(file.bands, 1))
        if bench.paths("dem") or bench.paths("area"):
            note("Heights and an area are only for a vendor's product, so they were not used.")
        scene = read_scene(file, **bench.options("image"))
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
        return Preparation(**{"dem": [screening.raster(path).path for path in bench.paths("dem")]} | options)

    def _described(self, grid: Grid, bands: list[str], polarisations: list[Any], tags: Record) -> ImagePreview:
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
        bands = band_names(found.bands, bench.order["polarisations"] or found.polarisations)
        labels, place = None, (image.grid, image.placed, bool(image.placement.corners))
        if bench.paths("labels"):
            (folder := bench.out.with_name(bench.out.name + stored.SECOND)).mkdir()
            labels = labelling.store(bench, folder, *place)
        label_notes = notes[own_notes:]
        with engine.stage("The image"):
            image.write(bench.out / stored.SCENE)
    with without_notes(), engine.stage("Its tiles"):
        scene = read_scene(RasterFile(bench.out / stored.SCENE))
        display.write(scene, bench.out / stored.DISPLAY)
    facts = {
        **found.model_dump(include={"height", "width", "has_georeference", "mission"}),
        "is_picture": scene.bands[0].quantity == "picture",
        "calibrated": scene.bands[0].quantity != "picture" and not image.are_counts,
    }
    return {
        **found.model_dump(mode="json", include={"date", "radar_band"}),
        "bands": bands,
        "simulated": "simulated" in scene.raster.tags,
        "grid": placement.as_text(image.grid),
        "facts": facts,
        "labels": labels,
        "notes": [text for text in notes if text not in label_notes],
    }
