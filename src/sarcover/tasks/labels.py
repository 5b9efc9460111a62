"""The verb `labels`."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from sarcover.core.errors import LabelError
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend, fold
from sarcover.core.text import text_table
from sarcover.io.atomic import check_output
from sarcover.io.tables import write_table
from sarcover.labels.categories import read_categories, suggest_classes
from sarcover.labels.legend_columns import TABLE_HEADER
from sarcover.labels.reading import given_legend, read_labels
from sarcover.labels.schemes import code_of, scheme_of
from sarcover.labels.source import LabelOptions
from sarcover.rasters.classmap import NO_CLASS, SUFFIXES, ClassMap
from sarcover.sensors.products.finding import refuse_product
from sarcover.tasks.like import grid_of
from sarcover.tasks.request import Input, Outcome, Request


class Labels(Request):
    """V-World's key is no part of it, since a request is recorded in its output."""

    source: Literal["vworld"] | Path
    like: Input
    output: Path | None = None
    categories: Path | None = None
    label_options: LabelOptions = LabelOptions()

    @model_validator(mode="after")
    def _writes_something(self) -> Self:
        if not (self.output or self.categories):
            raise ValueError("Give -o for the labels, or --categories for a table of the source's categories")
        return self


def run(request: Labels, vworld_key: str = "", vworld_domain: str | None = None) -> Outcome:
    options = request.label_options
    keep = [request.source, request.like, options.legend]
    if request.output:
        check_output(request.output, request.overwrite, SUFFIXES, [*keep, request.categories])
    if request.categories:
        check_output(request.categories, request.overwrite, [".csv"], keep)
    refuse_product(request.like)
    grid, source = grid_of(request.like), request.source
    # Read now, so that a mistake in it costs no download.
    options = options.model_copy(update={"legend": given_legend(options)})
    if source == "vworld":
        from sarcover.labels.vworld import fetch_parcels

        source = fetch_parcels(grid, vworld_key, vworld_domain)

    data: dict[str, Any] = {}
    texts = []
    if request.categories:
        labels, (data, text) = _tabulate(source, grid, options, request.categories, request.overwrite)
        texts.append(text)
    else:
        labels = read_labels(source, grid, **dict(options))
    if request.output:
        if not labels.counts().any():
            raise LabelError(
                f"{labels.name} gives no pixel of the scene a class. Check --unlabelled, --field and --legend."
            )
        counts = labels.write(request.output, request.overwrite, request.tags(request.output))
        classes, table = describe_classes(labels, counts, "unlabelled")
        data |= {"output": str(request.output), **classes}
        texts.append(f"Wrote {request.output}.\n\n{table}")
    return Outcome(data, "\n\n".join(texts))


def _tabulate(source: Any, grid: Grid, options: LabelOptions, path: Path, overwrite: bool) -> tuple[ClassMap, Outcome]:
    """Write the pre-filled table of categories. Also returns the labels that it gives as it stands."""
    categories = read_categories(source, grid, **dict(options))
    own, scheme = categories.legend, scheme_of(categories.legend)
    targets = suggest_classes(own, options.legend)
    rows = [
        (code_of(entry, own), *(target or ("", "", "")), entry.name, pixels)
        for entry, target, pixels in zip(own, targets, categories.counts().tolist(), strict=True)
    ]
    write_table(path, TABLE_HEADER, rows, overwrite)

    codes = {
        fold(code_of(entry, own)): target.id if target else None for entry, target in zip(own, targets, strict=True)
    }
    legend = Legend(tuple({target for target in targets if target}), codes)
    labels = categories.recoded(legend, [legend.ids.index(target.id) if target else NO_CLASS for target in targets])
    records = [{key: None if cell == "" else cell for key, cell in zip(TABLE_HEADER, row, strict=True)} for row in rows]
    table = text_table(
        ["Category", "Class", "Pixels"], [[own, name or "(unlabelled)", f"{n:,}"] for _, _, name, _, own, n in rows]
    )
    title = scheme.title if scheme else None
    text = f"Wrote {path}{f' ({title})' if title else ''}. Edit it, and give it back as --legend.\n\n{table}"
    return labels, Outcome({"table": str(path), "scheme": title, "categories": records}, text)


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
