"""What would be made of some uploads, and the questions that could change it."""

import numpy as np

from sarcover.core.errors import SarcoverError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters.classmap import ClassMap, Preview
from sarcover.rasters.optical import Optical
from sarcover.rasters.raster import Averaged, Raster
from sarcover.rasters.scene import Scene
from sarcover.rasters.views import png_address, step_px
from sarcover.workspace import colours, display, placement, results
from sarcover.workspace.tables import Record
from sarcover.workspace.work import labelling, showing
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.images import Image

PICTURE_PX = 640
# Of a larger image, only a square of this side is drawn, so that a preview stays quick.
PART_PX = 3200


def preview(bench: Bench) -> Record:
    shown, problem = results.Preview(), None
    try:
        _fill(bench, shown)
    except SarcoverError as error:
        problem, shown.problem = error, bench.plain(error)
    shown.questions = bench.asked(problem)
    return {"preview": shown.model_dump(mode="json")}


def _fill(bench: Bench, shown: results.Preview) -> None:
    if bench.order["scene_id"]:
        own, placed = (placement.as_grid(text) for text in (bench.order["own_grid"], bench.order["scene"]["grid"]))
        part = own.window
    else:
        image = Image(bench)
        shown.image, own, part = image.found, image.grid, image.grid.window
        if sensor := image.scene or image.optical:
            part = _middle(own)
            picture = _optical_picture(sensor, part) if isinstance(sensor, Optical) else _scene_picture(sensor, part)
            shown.image.picture, shown.image.picture_is_part = picture, part != own.window
        placed = image.placed
        shown.image.footprint, shown.image.pixel_size_m = placement.footprint(placed), placed.pixel_size_m
    if bench.paths("labels"):
        classes, counts, on_ground, _ = labelling.read(bench, own, placed)
        labelling.require_few_classes(classes.legend, bench.name("labels"))
        shown.labels = results.LabelsPreview(
            classes=labelling.legend_record(classes.legend, counts)["classes"],
            unlabelled_pixels=own.height * own.width - sum(counts),
            on_ground=on_ground,
            picture=_labels_picture(classes, part),
        )


def _middle(grid: Grid) -> Window:
    if grid.height * grid.width <= PART_PX**2:
        return grid.window
    # On a multiple of the picture's step, so that its pixels are whole squares of the image's.
    top, left = (max(side - PART_PX, 0) // 2 // 60 * 60 for side in grid.shape)
    return Window(top, left, PART_PX, PART_PX).clip(grid.window)


def _reduced(raster: Raster, part: Window) -> np.ndarray:
    step = step_px(Grid(*part.shape), PICTURE_PX)
    return Averaged(raster, step).read(Window.around(*part.cells(step)))


def _optical_picture(image: Optical, part: Window) -> str:
    way = showing.ways(image)[0]
    spans, ramp = showing.scale(way, values := _reduced(image.selected(way.bands), part))
    return png_address(colours.painter(ramp)(colours.shades(values, spans)))


def _scene_picture(scene: Scene, part: Window) -> str:
    shades = display.shades(_reduced(scene.raster, part), display.spans_db(scene))
    grey = display.grey(shades)
    rgba = np.vstack([np.zeros((1, 4)), np.column_stack([display.contrast(grey)[1:]] * 3 + [np.full(255, 255)])])
    return png_address(rgba.astype(np.uint8)[grey])


def _labels_picture(classes: ClassMap, part: Window) -> str:
    small = Preview(Grid(*part.shape), PICTURE_PX)
    for block in part.tiles(2048):
        small.add(Window(block.row - part.row, block.col - part.col, *block.shape), classes.read(block))
    return png_address(small.picture(classes.legend))
