"""The verb `labels`."""

from pathlib import Path
from typing import Any

import numpy as np

from sarcover.core.errors import LabelError
from sarcover.core.text import text_table
from sarcover.io.atomic import check_output
from sarcover.io.raster_file import open_stored
from sarcover.labels.reading import read_labels
from sarcover.labels.source import LabelOptions
from sarcover.rasters.classmap import SUFFIXES, ClassMap
from sarcover.sensors.products.finding import refuse_product
from sarcover.tasks.request import Input, Outcome, Request


class Labels(Request):
    source: Path
    like: Input
    output: Path
    label_options: LabelOptions = LabelOptions()


def run(request: Labels) -> Outcome:
    options = request.label_options
    check_output(request.output, request.overwrite, SUFFIXES, keep=[request.source, request.like, options.legend])
    refuse_product(request.like)
    labels = read_labels(request.source, open_stored(request.like).grid, **dict(options))
    if not labels.counts().any():
        raise LabelError(
            f"{labels.name} gives no pixel of the scene a class. Check --unlabelled, --field and --legend."
        )
    counts = labels.write(request.output, request.overwrite, request.tags(request.output))
    data, table = describe_classes(labels, counts, "unlabelled")
    return Outcome({"output": str(request.output), **data}, f"Wrote {request.output}.\n\n{table}")


def describe_classes(
    classes: ClassMap, counts: np.ndarray, rest: str, uncertain: int | None = None
) -> tuple[dict[str, Any], str]:
    """Each class's pixels, and those with no class under the name `rest`, but for the `uncertain` ones."""
    total = classes.grid.height * classes.grid.width
    entries = [
        entry._asdict() | {"pixels": count} for entry, count in zip(classes.legend, counts.tolist(), strict=True)
    ]
    blanks = ({} if uncertain is None else {"uncertain": uncertain}) | {
        rest: total - int(counts.sum()) - (uncertain or 0)
    }
    rows = [
        *((entry["id"], entry["name"], entry["pixels"]) for entry in entries),
        *(("", f"({name})", count) for name, count in blanks.items()),
    ]
    table = text_table(
        ["Id", "Class", "Pixels", "Share"],
        [[id, name, f"{count:,}", f"{count / total:.1%}"] for id, name, count in rows],
    )
    return {"classes": entries, **{f"{name}_pixels": count for name, count in blanks.items()}}, table
