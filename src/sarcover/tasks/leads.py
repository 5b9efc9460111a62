"""The verb `leads`."""

from pathlib import Path

from sarcover.assess.studies.leads import leads
from sarcover.assess.studies.unlisted import MIN_AREA_HA
from sarcover.tasks.request import Input, Outcome
from sarcover.tasks.studying import StudyRequest, run_study


class Leads(StudyRequest):
    scores: Input
    inventory: Path
    threshold: float = 0.5
    min_area_ha: float = MIN_AREA_HA
    margin_m: float | None = None


def run(request: Leads) -> Outcome:
    return run_study(request, leads)
