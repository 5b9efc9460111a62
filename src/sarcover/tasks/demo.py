"""The verb `demo`: the main job, on the simulated town."""

from pathlib import Path

from sarcover.assess.validation import Validation
from sarcover.io.atomic import check_output
from sarcover.labels.source import LabelOptions
from sarcover.radar.city import simulate_city, simulate_later
from sarcover.tasks import predict, train
from sarcover.tasks.request import Outcome, Request

LEGEND = "urban-atlas-7"


class Demo(Request):
    output: Path
    seed: int = 0
    bare_report: Path | None = None


def run(request: Demo) -> Outcome:
    overwrite = request.overwrite
    model, classes, report = (
        check_output(request.output / name, overwrite) for name in ("model.sarcover", "map.tif", "report.html")
    )
    city = simulate_city(request.output / "simulated", request.seed, overwrite=overwrite)
    trained = train.run(
        train.Train(
            scenes=(city.fine,),
            labels=(city.labels,),
            output=model,
            report=report,
            bare_report=request.bare_report,
            seed=request.seed,
            validation=Validation(folds=3),
            label_options=LabelOptions(legend=LEGEND, field="code_2018"),
            overwrite=overwrite,
        )
    )
    predict.run(predict.Predict(model=model, scene=city.fine, output=classes, overwrite=overwrite))
    text = f"Mapped a simulated town.\n{trained.text}\nWrote {classes}.\nOpen {report} in a browser."
    files = {"output": request.output, "model_file": model, "map": classes, "scene": city.fine, "labels": city.labels}
    return Outcome({**trained.data, "simulated": True, **{key: str(path) for key, path in files.items()}}, text)


def later_scene(request: Demo) -> Path:
    """Write the town at a second date."""
    simulate_later(path := request.output / "simulated" / "later.tif", request.seed, overwrite=request.overwrite)
    return path
