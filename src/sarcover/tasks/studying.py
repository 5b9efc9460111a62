"""What the verbs `leads`, `vulnerability` and `heat` share: their checks, their outputs and their outcome."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import field_validator

from sarcover.assess.zonal.results import SUFFIXES
from sarcover.core.notes import collect_notes
from sarcover.io.atomic import check_output
from sarcover.io.tables import check_encoding
from sarcover.tasks.request import REPORT_SUFFIXES, Outcome, Request

_OWN = "output", "report", "overwrite"


class StudyRequest(Request):
    """Apart from the outputs, a request's fields are the arguments of its study's function."""

    band: str | None = None
    layer: str | None = None
    encoding: str | None = None
    report: Path | None = None
    output: Path | None = None

    @field_validator("encoding")
    @classmethod
    def _known(cls, value: str | None) -> str | None:
        check_encoding(value)
        return value

    def record(self, beside: Path) -> dict[str, Any]:
        """Here `scores` is an input, which other verbs' records leave out as an output."""
        scores = getattr(self, "scores", None)
        return super().record(beside) | ({"scores": scores.name} if scores else {})


def run_study(request: StudyRequest, study: Callable[..., Any]) -> Outcome:
    arguments = {key: value for key, value in request if key not in _OWN}
    for path, suffixes in (request.output, SUFFIXES), (request.report, REPORT_SUFFIXES):
        if path:
            check_output(path, request.overwrite, suffixes, keep=arguments.values())
    with collect_notes() as notes:
        result = study(**arguments)
        if request.output:
            result.write(request.output, request.overwrite)
        if request.report:
            result.write_report(request.report, notes, request.record(request.report), request.overwrite)
    written = " and ".join(str(path) for path in (request.output, request.report) if path)
    return Outcome(result.to_json(), f"{result}\n\nWrote {written}." if written else str(result))
