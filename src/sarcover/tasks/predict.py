"""The verb `predict`."""

from functools import partial
from pathlib import Path
from typing import Any

from sarcover import engine
from sarcover.io import cog
from sarcover.io.atomic import check_output
from sarcover.models.domain import SIZE_TOLERANCE, Domain
from sarcover.models.model import Model
from sarcover.preparation.options import Preparation
from sarcover.radar.speckle import WINDOW_PX, SpeckleFilter
from sarcover.rasters.classmap import SUFFIXES
from sarcover.sensors.image import SceneOptions
from sarcover.tasks.labels import describe_classes
from sarcover.tasks.opening import open_scene, with_defaults
from sarcover.tasks.request import Outcome, Request, SceneInput


class Predict(Request):
    """With `best_score`, the scores are one small band: that of each pixel's own class, in per cent."""

    model: Path
    scene: SceneInput
    output: Path
    scores: Path | None = None
    best_score: bool = False
    zones: Path | None = None
    force: bool = False
    preparation: Preparation = Preparation()
    scene_options: SceneOptions = SceneOptions()


def run(request: Predict) -> Outcome:
    inputs = [request.model, request.scene, request.zones, *request.preparation.inputs]
    check_output(request.output, request.overwrite, SUFFIXES, keep=inputs)
    if request.scores:
        check_output(request.scores, request.overwrite, cog.SUFFIXES, keep=[*inputs, request.output])
    model = Model.load(request.model)
    if not model.is_network:
        engine.cpu_only(model.recipe.preset)
    suit = partial(_suited, request, model.fitted.domain)
    scene = open_scene(request.scene, request.scene_options, request.preparation, request.output, suit=suit)
    prediction = model.predict(scene, request.force, request.zones)
    tags = request.tags(request.output)
    if request.scores:
        counts = prediction.write_with_scores(
            request.output, request.scores, request.overwrite, tags, request.best_score
        )
    else:
        counts = prediction.write(request.output, request.overwrite, tags)
    data, table = describe_classes(prediction, counts, "missing", prediction.uncertain_pixels(counts))
    written = " and ".join(str(path) for path in (request.output, request.scores) if path)
    return Outcome(
        {"output": str(request.output), "scores": request.scores and str(request.scores), **data},
        f"Wrote {written}.\n\n{table}",
    )


def _suited(request: Predict, domain: Domain, product: Any) -> tuple[SceneOptions, Preparation]:
    """A product is prepared as the model's training data was, in all that the user left open."""
    asked, defaults = request.preparation, dict[str, Any]()
    if "speckle" not in asked.model_fields_set:
        name, window_px = SpeckleFilter.recorded(domain.speckle_filter) or ("none", WINDOW_PX)
        defaults |= {"speckle": name, "speckle_window": window_px}
    if domain.denoised is not None:
        defaults["denoise"] = domain.denoised
    if domain.iceye_factor and product.factor_in_doubt:
        defaults["iceye_factor"] = domain.iceye_factor
    if domain.calibration and not (asked.calibration or asked.flatten):
        flattened = domain.calibration.startswith("flattened")
        defaults |= {"flatten": True} if flattened else {"calibration": domain.calibration}
    if domain.pixel_size_m and domain.pixel_size_m > SIZE_TOLERANCE * product.spacing_m and not asked.like:
        # A projection's scale makes a pixel's true size differ a little from the round figure that was asked for.
        round_m = float(f"{domain.pixel_size_m:.2g}")
        defaults["resolution"] = (
            round_m if abs(round_m / domain.pixel_size_m - 1) < 0.003 else float(f"{domain.pixel_size_m:.3g}")
        )
    bands = {"bands": domain.bands} if set(domain.bands) <= set(product.polarisations) else {}
    domain.check_product(product.name, product.acquisition.radar_band, product.polarisations, request.force)
    return with_defaults(request.scene_options, **bands), with_defaults(asked, **defaults)
