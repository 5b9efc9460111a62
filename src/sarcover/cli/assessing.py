"""The verbs that measure a finished map."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sarcover.cli.options import ENCODING, LABELS, OVERWRITE, WORK, only, take
from sarcover.cli.registry import Output, verb
from sarcover.cli.verbs import Report
from sarcover.core.errors import SettingError

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

Map = Annotated[Path, Argument(metavar="MAP")]
Trust = Annotated[
    Path | None, Option(metavar="FILE", help="From `predict --trust`: cover the ground that was left uncertain too.")
]


def _file(help: str, *flags: str) -> Any:
    return Option(*flags, metavar="FILE", help=help)


@verb(ENCODING, WORK, OVERWRITE)
def sample(
    map: Map,
    output: Output,
    precision: Annotated[
        str | None,
        Option(
            metavar="SHARE", help="The wanted 95% margin of each class, as a share of all the ground. By default 3%."
        ),
    ] = None,
    of_class: Annotated[
        str | None,
        Option(metavar="CLASS", help="Plan for this class. --precision is then of its own area, and by default 15%."),
    ] = None,
    points: Annotated[int | None, Option(metavar="N", help="The number of points, in place of a precision.")] = None,
    minimum: Annotated[int | None, Option(metavar="N", help="The fewest points in a stratum. By default 50.")] = None,
    accuracy: Annotated[
        list[str] | None,
        Option(metavar="[CLASS=]SHARE", help="How much of a mapped class is expected to be right. By default 85%."),
    ] = None,
    area: Annotated[Path | None, _file("Sample only inside these polygons.")] = None,
    trust: Trust = None,
    unlabelled: Annotated[str | None, Option(metavar="VALUE", help="Values of the map that mean missing.")] = None,
    **given: Any,
) -> "Outcome":
    """Draw random points to check a map by."""
    from sarcover.tasks.sample import DrawSample, run

    chosen = {"precision": precision, "of_class": of_class, "points": points, "minimum": minimum, "accuracy": accuracy}
    plan = only(chosen, *chosen) | only(given, "seed")
    files = {"map": map, "output": output, "area": area, "trust": trust}
    options = take(given, ENCODING) | {"unlabelled": unlabelled}
    return run(DrawSample(**files, plan=plan, label_options=options, **only(given, "overwrite")))


@verb(LABELS, WORK, OVERWRITE)
def evaluate(
    map: Map,
    labels: Annotated[Path | None, _file("The reference labels.")] = None,
    sample: Annotated[Path | None, _file("Answered random points, for hectares with 95% intervals.")] = None,
    test_area: Annotated[Path | None, _file("Test only inside these polygons.")] = None,
    report: Report = None,
    scene: Annotated[Path | None, _file("The map's scene, if it has moved or the map is a CSV grid.")] = None,
    model: Annotated[Path | None, _file("The map's model, for the report, if it has moved.")] = None,
    trust: Trust = None,
    strata: Annotated[Path | None, _file("The map that a sample was drawn on, if it records no strata.")] = None,
    zones: Annotated[Path | None, _file("Also estimate inside each of these polygons.")] = None,
    zone_field: Annotated[str | None, Option(metavar="NAME", help="The field that names the zones.")] = None,
    pixel_size: Annotated[float | None, Option(metavar="M", help="For a map with no georeference.")] = None,
    output: Annotated[Path | None, _file("Write a sample's hectares as CSV.", "-o", "--output")] = None,
    audit: Annotated[Path | None, _file("Write each point's stratum, weight and classes as CSV.")] = None,
    **given: Any,
) -> "Outcome":
    """Measure a map against labels, or estimate its classes' areas from a sample."""
    if (labels is None) == (sample is None):
        raise SettingError("Give either --labels, to test the map against, or --sample, to estimate areas from.")
    shared = {"map": map, "test_area": test_area, "report": report, "scene": scene, **only(given, "overwrite")}
    shared["label_options"] = take(given, LABELS)
    own = {"trust": trust, "strata": strata, "zones": zones, "zone_field": zone_field, "output": output, "audit": audit}
    if sample:
        from sarcover.tasks import estimate

        return estimate.run(estimate.EstimateAreas(sample=sample, pixel_size_m=pixel_size, **shared, **own))
    if unused := only(own | {"pixel_size": pixel_size}, *own, "pixel_size"):
        raise SettingError(f"--{next(iter(unused)).replace('_', '-')} is for --sample. Drop it to test against labels.")
    from sarcover.tasks.evaluate import Evaluate, run

    return run(Evaluate(labels=labels, model=model, follow_record=True, **shared))
