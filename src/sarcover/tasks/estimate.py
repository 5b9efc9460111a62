"""The verb `evaluate`, with a sample of points."""

from pathlib import Path

from sarcover.assess.areas.estimation import estimate
from sarcover.core.notes import collect_notes
from sarcover.io.atomic import check_output
from sarcover.io.csv_grid import CsvGrid
from sarcover.labels.maps import read_map
from sarcover.labels.rasters import open_classes
from sarcover.labels.source import LabelOptions
from sarcover.tasks.request import REPORT_SUFFIXES, Outcome, Request


class EstimateAreas(Request):
    """The scene only places a map that is a CSV grid."""

    map: Path
    sample: Path
    test_area: Path | None = None
    trust: Path | None = None
    strata: Path | None = None
    zones: Path | None = None
    zone_field: str | None = None
    pixel_size_m: float | None = None
    scene: Path | None = None
    report: Path | None = None
    output: Path | None = None
    audit: Path | None = None
    label_options: LabelOptions = LabelOptions()


def run(request: EstimateAreas) -> Outcome:
    options, outputs = request.label_options, list[Path]()
    inputs = [request.map, request.sample, request.zones, request.test_area, request.strata, options.legend]
    for path, suffixes in (request.report, REPORT_SUFFIXES), (request.output, [".csv"]), (request.audit, [".csv"]):
        if path:
            outputs.append(check_output(path, request.overwrite, suffixes, keep=[*inputs, *outputs]))
    with collect_notes() as notes:
        stored, grid = open_classes(request.map, options.encoding), None
        if request.scene and isinstance(stored, CsvGrid):
            from sarcover.tasks.like import grid_of

            grid = grid_of(request.scene)
        given = request.model_dump(include={"trust", "strata", "zones", "zone_field", "pixel_size_m"})
        result = estimate(read_map(stored, grid=grid), request.sample, request.test_area, **given, **dict(options))
        if request.output:
            result.write(request.output, request.overwrite)
        if request.audit:
            result.write_audit(request.audit, request.overwrite)
        if request.report:
            record = request.record(request.report) | {"verb": "evaluate"}
            result.write_report(request.report, notes, record, request.overwrite)
    written = f"\n\nWrote {' and '.join(map(str, outputs))}." if outputs else ""
    return Outcome(result.to_json(), f"{result}{written}")
