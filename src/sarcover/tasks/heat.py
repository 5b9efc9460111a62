"""The verb `heat`."""

from pathlib import Path

from sarcover.assess.studies.heat import heat
from sarcover.tasks.request import Input, Outcome
from sarcover.tasks.studying import StudyRequest, run_study


class Heat(StudyRequest):
    """`field` names the settlements."""

    temperature: Input
    inventory: Path
    ring_m: float = 250
    mask: Input | None = None
    field: str | None = None


def run(request: Heat) -> Outcome:
    return run_study(request, heat)
