"""Scenes for the verbs that also take a vendor's product, which is prepared on the way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sarcover.core.errors import SettingError
from sarcover.core.settings import Settings
from sarcover.io.raster_file import existing
from sarcover.preparation.options import Preparation
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.sensors.products.finding import find_product
from sarcover.tasks.request import SceneInput


def open_scene(
    path: SceneInput,
    given: SceneOptions,
    preparation: Preparation,
    output: Path | None,
    hint: Callable[[float], Any] | None = None,
    suit: Callable[[Any], tuple[SceneOptions, Preparation]] | None = None,
) -> Scene:
    """A product waits in a temporary file beside `output`. `suit` gives the options for it, in place of these.

    A scene on a map is read as it is, unless an area or a grid is asked for.
    """
    product = find_product(existing(path)) if isinstance(path, Path) else None
    if product is None and not (preparation.aoi or preparation.crs or preparation.resolution or preparation.like):
        if unused := preparation.model_fields_set - {"dem", "dem_datum", "dem_gaps"}:
            flags = ", ".join(sorted(f"--{'no-' * (name == 'denoise')}{name.replace('_', '-')}" for name in unused))
            raise SettingError(
                f"{flags} is for vendors' products, and {path} is a scene. Run `sarcover prepare` on it first."
            )
        return read_scene(path, **dict(given))
    # Imported here, so that an ordinary scene needs no geometry library.
    from sarcover.preparation.writing import as_scene, plan

    if product is None:
        preparation = with_defaults(preparation, speckle="none")
    elif suit:
        given, preparation = suit(product)
    scratch = output and next(folder for folder in output.absolute().parents if folder.is_dir())
    return as_scene(plan([product or path], preparation, given, hint=hint), scratch)


def with_defaults(settings: Settings, **defaults: Any) -> Any:
    """Settings in which those that the user did not set have these values."""
    chosen = {name: value for name in settings.model_fields_set if (value := getattr(settings, name)) is not None}
    return type(settings)(**defaults | chosen)
