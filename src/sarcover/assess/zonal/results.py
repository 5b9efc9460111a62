"""What the results of zonal work share: a table with a row for each polygon, as CSV or as a GeoPackage."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sarcover.core.errors import OutputError
from sarcover.core.text import figure
from sarcover.io import tables
from sarcover.io.atomic import PathLike, check_output, write_text
from sarcover.io.vector_file import write_layer

SUFFIXES = ".csv", ".gpkg"
MOST_COLUMNS = 2000


def only(wanted: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The wanted items in their places, and None in the others'."""
    return np.where(wanted, items, np.array(None))


class Shown:
    """A result that a notebook shows as its text."""

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


class Study(Shown):
    """A result that has a report."""

    def write_report(
        self,
        path: PathLike,
        notes: Sequence[str] = (),
        request: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a self-contained HTML page."""
        from sarcover.assess.report.studies import page

        write_text(path, page(self, notes=notes, request=request), overwrite)


def interval_text(ends: Sequence[float] | None, digits: int = 3) -> str:
    return " to ".join(figure(end, digits) for end in ends) if ends else "n/a"


def p_text(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else figure(p)


def is_table(path: PathLike, overwrite: bool) -> bool:
    return check_output(path, overwrite, SUFFIXES).suffix.lower() == ".csv"


def write_rows(
    path: PathLike, rows: Sequence[dict[str, Any]], frame: Any, overwrite: bool, header: Sequence[str] = ("zone",)
) -> None:
    """Write the rows as CSV, or as more columns of `frame`. `header` stands in where there are no rows."""
    header = list(rows[0] if rows else header)
    if is_table(path, overwrite):
        tables.write_table(path, header, (list(row.values()) for row in rows), overwrite)
        return
    if (count := len(header) + len(frame.columns)) >= MOST_COLUMNS:
        raise OutputError(
            f"{path} would have {count:,} columns, and a GeoPackage holds under {MOST_COLUMNS:,}. Write a .csv."
        )
    import pandas

    columns = {key: [row[key] for row in rows] for key in header}
    # With None in it, a column of flags or of counts keeps its type only as one of pandas's own arrays.
    figures = pandas.DataFrame(
        {key: pandas.array(own, float if all(cell is None for cell in own) else None) for key, own in columns.items()}
    )
    taken = {"fid", *map(str.casefold, header)}
    clashes = {key: f"{key}_original" for key in frame.columns if str(key).casefold() in taken}
    write_layer(path, [frame.rename(columns=clashes).reset_index(drop=True).join(figures)], overwrite)
