"""The verb `change`."""

from pathlib import Path
from typing import Any

from sarcover.assess.change.comparing import change
from sarcover.assess.change.options import ChangeOptions
from sarcover.core.notes import collect_notes
from sarcover.io import cog
from sarcover.io.atomic import check_output
from sarcover.labels.source import LabelOptions
from sarcover.sensors.image import SceneOptions
from sarcover.tasks.request import REPORT_SUFFIXES, Input, Outcome, Request, SceneInput

_OUTPUTS = {"output": cog.SUFFIXES, "polygons": [".gpkg"], "table": [".csv"], "report": REPORT_SUFFIXES}


class Change(Request, ChangeOptions):
    """`area` is a file or a GeoDataFrame. Of the label options, `layer` is the area's, and `legend` the maps'."""

    before: SceneInput
    after: SceneInput
    output: Path
    polygons: Path | None = None
    table: Path | None = None
    report: Path | None = None
    area: Any = None
    before_trust: Input | None = None
    after_trust: Input | None = None
    scene_options: SceneOptions = SceneOptions()
    label_options: LabelOptions = LabelOptions()

    def record(self, beside: Path) -> dict[str, Any]:
        area = (
            self.area
            if isinstance(self.area, Path | None)
            else Path(self.area)
            if isinstance(self.area, str)
            else "polygons"
        )
        return Request.record(self.model_copy(update={"area": area, "polygons": None, "table": None}), beside)


def run(request: Change) -> Outcome:
    labels = request.label_options
    taken = [request.before, request.after, request.area, request.before_trust, request.after_trust, labels.legend]
    outputs = {name: path for name in _OUTPUTS if (path := getattr(request, name))}
    for name, path in outputs.items():
        check_output(path, request.overwrite, _OUTPUTS[name], keep=taken)
    with collect_notes() as notes:
        result = change(
            request.before,
            request.after,
            **{
                key: getattr(request, key)
                for key in ("area", "before_trust", "after_trust", *ChangeOptions.model_fields)
            },
            **{key: getattr(labels, key) for key in ("legend", "unlabelled", "layer", "encoding")},
            **dict(request.scene_options),
        )
        result.write(request.output, request.overwrite, request.tags(request.output))
        if request.polygons:
            result.write_polygons(request.polygons, request.overwrite)
        if request.table:
            result.write_table(request.table, request.overwrite)
        if request.report:
            result.write_report(request.report, notes, request.record(request.report), request.overwrite)
    written = {name: str(path) for name, path in outputs.items()}
    return Outcome(written | result.to_json(), f"Wrote {', '.join(written.values())}.\n\n{result!r}")
