"""The verb `export`."""

from pathlib import Path

from sarcover.io.atomic import check_output
from sarcover.models.model import Model
from sarcover.tasks.request import Outcome, Request


class Export(Request):
    model: Path
    output: Path


def run(request: Export) -> Outcome:
    check_output(request.output, request.overwrite, [".onnx"], keep=[request.model])
    model = Model.load(request.model)
    difference = model.export(request.output, request.overwrite)
    data = {"output": str(request.output), "features": model.feature_names, "largest_difference": difference}
    return Outcome(
        data, f"Wrote {request.output}. In ONNX Runtime, its probabilities are within {difference:.1g} of torch's."
    )
