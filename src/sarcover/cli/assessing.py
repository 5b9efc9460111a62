"""The verbs that measure a finished map."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sarcover.cli.options import LABELS, OVERWRITE, WORK, only, take
from sarcover.cli.registry import verb
from sarcover.cli.verbs import Report

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome


@verb(LABELS, WORK, OVERWRITE)
def evaluate(
    map: Annotated[Path, Argument(metavar="MAP")],
    labels: Annotated[Path, Option(metavar="FILE", help="The reference labels.")],
    test_area: Annotated[Path | None, Option(metavar="FILE", help="Test only inside these polygons.")] = None,
    report: Report = None,
    scene: Annotated[
        Path | None, Option(metavar="FILE", help="The map's scene, if it has moved or the map is a CSV grid.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="The map's model, for the report, if it has moved.")
    ] = None,
    **given: Any,
) -> "Outcome":
    """Measure a map against labels."""
    from sarcover.tasks.evaluate import Evaluate, run

    return run(
        Evaluate(
            map=map,
            labels=labels,
            test_area=test_area,
            report=report,
            scene=scene,
            model=model,
            follow_record=True,
            label_options=take(given, LABELS),
            **only(given, "overwrite"),
        )
    )
