"""The verb `predict`."""

from functools import partial
from pathlib import Path
from typing import Any

from sarcover import engine
from sarcover.core.notes import note
from sarcover.core.text import text_table
from sarcover.io import cog
from sarcover.io.atomic import check_output
from sarcover.models.domain import SIZE_TOLERANCE, Domain
from sarcover.models.model import Model
from sarcover.models.prediction import Prediction, check_threshold
from sarcover.preparation.options import Preparation
from sarcover.radar.speckle import WINDOW_PX, SpeckleFilter
from sarcover.rasters.classmap import SUFFIXES
from sarcover.rasters.scene import TERRAIN
from sarcover.rasters.trust import Trust, rows_of
from sarcover.sensors.image import SceneOptions
from sarcover.tasks.labels import describe_classes
from sarcover.tasks.opening import open_scene, with_defaults
from sarcover.tasks.request import Outcome, Request, SceneInput

UNFAMILIAR_NOTED = 0.2


class Predict(Request):
    """`trust` gets the confidence and the doubts. Ground with less confidence than `uncertain` gets no class."""

    model: Path
    scene: SceneInput
    output: Path
    scores: Path | None = None
    trust: Path | None = None
    uncertain: float | None = None
    zones: Path | None = None
    force: bool = False
    preparation: Preparation = Preparation()
    scene_options: SceneOptions = SceneOptions()


def run(request: Predict) -> Outcome:
    inputs = [request.model, request.scene, request.zones, *request.preparation.inputs]
    check_output(request.output, request.overwrite, SUFFIXES, keep=inputs)
    for path, other in (request.scores, request.trust), (request.trust, request.scores):
        if path:
            check_output(path, request.overwrite, cog.SUFFIXES, keep=[*inputs, request.output, other])
    check_threshold(request.uncertain)
    model = Model.load(request.model)
    if not model.is_network:
        engine.cpu_only(model.recipe.preset)
    suit = partial(_suited, request, model.fitted.domain)
    scene = open_scene(request.scene, request.scene_options, request.preparation, request.output, suit=suit)
    prediction = model.predict(scene, request.force, request.zones, uncertain=request.uncertain)
    tags = request.tags(request.output)
    counts, trust = prediction.write_with(
        request.output, scores=request.scores, trust=request.trust, overwrite=request.overwrite, tags=tags
    )
    _note_doubts(request, prediction, trust)
    data, table = describe_classes(prediction, counts, "missing", prediction.uncertain_pixels(counts))
    shares = trust.to_json() if trust else None
    written = " and ".join(str(path) for path in (request.output, request.scores, request.trust) if path)
    return Outcome(
        {"output": str(request.output), "scores": request.scores and str(request.scores), **data, "trust": shares},
        f"Wrote {written}.\n\n{table}{_trust_text(shares) if shares else ''}",
    )


def _note_doubts(request: Predict, prediction: Prediction, trust: Trust | None) -> None:
    if not prediction.fitted.calibration and (request.trust or request.uncertain):
        cause = "A zone's scores are pooled" if request.zones else "The model had no folds, or too little in them"
        note(f"{cause}, so the confidence is only the model's own score, and is not calibrated.")
    share = trust.to_json()["unfamiliar_share"] if trust else prediction.doubts.unfamiliar_share()
    if share and share >= UNFAMILIAR_NOTED:
        where = "" if trust else " --trust OUT.tif shows where."
        note(f"About {share:.0%} of {prediction.scene.name} is unlike anything that the model was trained on.{where}")


def _trust_text(shares: dict[str, Any]) -> str:
    rows = [[row["name"], "not checked" if row["share"] is None else f"{row['share']:.1%}"] for row in rows_of(shares)]
    mean = "" if shares["mean_confidence"] is None else f" Its mean confidence is {shares['mean_confidence']:.0%}."
    lead = f"{shares['doubted_share']:.1%} of the map is in doubt, each pixel under the last of these that applies."
    return f"\n\n{lead}{mean}\n\n{text_table(['Doubt', 'Share'], rows)}"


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
    if request.trust and product.geometry and isinstance(asked.dem, tuple):
        defaults["layers"] = TERRAIN
    bands = {"bands": domain.bands} if set(domain.bands) <= set(product.polarisations) else {}
    domain.check_product(product.name, product.acquisition.radar_band, product.polarisations, request.force)
    return with_defaults(request.scene_options, **bands), with_defaults(asked, **defaults)
