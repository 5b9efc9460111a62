"""The verb `sample`."""

from pathlib import Path

from sarcover.assess.areas.allocation import Plan
from sarcover.assess.areas.drawing import draw
from sarcover.assess.areas.points import ANSWER, CANNOT_TELL, SUFFIXES
from sarcover.assess.areas.strata import Strata, without
from sarcover.core.errors import listing
from sarcover.io.atomic import check_output
from sarcover.labels.maps import read_map
from sarcover.labels.source import LabelOptions
from sarcover.tasks.request import Outcome, Request


class DrawSample(Request):
    map: Path
    output: Path
    area: Path | None = None
    trust: Path | None = None
    label_options: LabelOptions = LabelOptions()
    plan: Plan = Plan()


def run(request: DrawSample) -> Outcome:
    check_output(request.output, request.overwrite, SUFFIXES, keep=[request.map, request.area])
    options = request.label_options
    classes = without(read_map(request.map, encoding=options.encoding), options.unlabelled)
    sample = draw(Strata(classes, request.area, request.trust, options.encoding), request.plan)
    sample.write(request.output, request.overwrite)
    names = listing((f"{own.id} {own.name}" if own.is_named else own.id for own in classes.legend), 30)
    return Outcome(
        sample.to_json(),
        f"{sample}\n\nWrote {request.output}. Without looking at the map, fill in each point's `{ANSWER}` with a "
        f"name or a number ({names}), or with `{CANNOT_TELL}`. Then give the file to `sarcover evaluate --sample`.",
    )
