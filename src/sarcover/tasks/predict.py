"""The verb `predict`."""

from pathlib import Path

from sarcover.io import cog
from sarcover.io.atomic import check_output
from sarcover.models.model import Model
from sarcover.rasters.classmap import SUFFIXES
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.tasks.labels import describe_classes
from sarcover.tasks.request import Outcome, Request


class Predict(Request):
    model: Path
    scene: Path
    output: Path
    scores: Path | None = None
    zones: Path | None = None
    force: bool = False
    scene_options: SceneOptions = SceneOptions()


def run(request: Predict) -> Outcome:
    inputs = [request.model, request.scene, request.zones]
    check_output(request.output, request.overwrite, SUFFIXES, keep=inputs)
    if request.scores:
        check_output(request.scores, request.overwrite, cog.SUFFIXES, keep=[*inputs, request.output])
    model = Model.load(request.model)
    prediction = model.predict(read_scene(request.scene, **dict(request.scene_options)), request.force, request.zones)
    tags = request.tags(request.output)
    if request.scores:
        counts = prediction.write_with_scores(request.output, request.scores, request.overwrite, tags)
    else:
        counts = prediction.write(request.output, request.overwrite, tags)
    data, table = describe_classes(prediction, counts, "missing")
    written = " and ".join(str(path) for path in (request.output, request.scores) if path)
    return Outcome(
        {"output": str(request.output), "scores": request.scores and str(request.scores), **data},
        f"Wrote {written}.\n\n{table}",
    )
