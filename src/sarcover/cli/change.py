"""The verb `change`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from sarcover.cli.options import CLASSES, OVERWRITE, SCENE, WORK, Group, flag_option, option, take, text_option
from sarcover.cli.registry import Output, verb
from sarcover.cli.verbs import Report

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

COMPARING: Group = (
    option("polygons", Path | None, "--polygons", "OUT.gpkg", "Write each patch of change, largest first."),
    option("table", Path | None, "--table", "OUT.csv", "Write the hectares of each kind of change."),
    option("area", Path | None, "--area", "FILE", "Count only the ground in these polygons."),
    option("kind", str | None, "--as", "scenes|maps", "By default worked out from the files."),
    option("min_area_ha", str | None, "--min-area", "HA", "The least patch. By default 16 pixels for scenes."),
    text_option("shift", "EAST,NORTH|none", "Move the second date by these metres. By default the shift is measured."),
    option("pixel_size_m", str | None, "--pixel-size", "M", "The pixel size of images with no georeference."),
    text_option("false_alarms", "SHARE", "Scenes: the most unchanged ground that speckle may flag. By default 0.001."),
    option("min_change_db", str | None, "--min-change", "DB", "Scenes: the least change. By default 1 dB."),
    text_option("brightness", "match|keep", "Scenes: by default only uncalibrated ones are matched."),
    flag_option("force", "--force", "Scenes: compare other frequencies or polarisations all the same."),
    option("before_trust", Path | None, "--before-trust", "FILE", "Maps: the first one's `predict --trust`."),
    option("after_trust", Path | None, "--after-trust", "FILE", "Maps: the second one's."),
    text_option("match_by", "id|name", "Maps: how to match classes where the legends differ."),
)
MAPS: Group = tuple(entry for entry in CLASSES if entry.name != "field")


@verb(COMPARING, SCENE, MAPS, WORK, OVERWRITE)
def change(
    before: Annotated[Path, Argument(metavar="BEFORE")],
    after: Annotated[Path, Argument(metavar="AFTER")],
    output: Output,
    report: Report = None,
    **given: Any,
) -> "Outcome":
    """Map what changed between two scenes or two class maps.

    For two scenes: 0 is missing, 1 unchanged, 2 brighter and 3 darker.
    """
    from sarcover.tasks.change import Change, run

    return run(
        Change(
            before=before,
            after=after,
            output=output,
            report=report,
            scene_options=take(given, SCENE),
            label_options=take(given, MAPS),
            **take(given, (*COMPARING, *OVERWRITE)),
        )
    )
