"""Out-of-fold patches as a table for other programs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sarcover.assess.accuracy import Report
from sarcover.core.errors import SettingError
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.tables import write_table
from sarcover.io.vector_file import write_layer

SUFFIXES = ".csv", ".gpkg"


def write_patches(path: PathLike, reports: Mapping[str, Report], overwrite: bool = False) -> None:
    """A row for each run and patch: its fold, its label and mapped class as ids, and its score of presence."""
    import geopandas
    import pandas
    import shapely

    as_text = check_output(path, overwrite, SUFFIXES).suffix.lower() == ".csv"
    frames: list[Any] = []
    for run, report in reports.items():
        if (table := report.patches) is None:
            raise SettingError("Out-of-fold scores are those of patches. Use a fusion preset.")
        ids: Sequence[Any] = [*report.legend.ids, None]
        shapes = table.polygons(report.grids)
        columns = {
            "run": run,
            "scene": table.places[:, 0] + 1,
            "row": table.places[:, 1],
            "column": table.places[:, 2],
            **dict(zip("xy", shapely.get_coordinates(shapely.centroid(shapes)).T, strict=True)),
            "fold": np.array(report.fold_names)[table.folds],
            "label": pandas.array([ids[own] for own in table.reference], "Int32"),
            "mapped": pandas.array([ids[own] for own in table.mapped], "Int32"),
            "score": table.scores,
        }
        frame = geopandas.GeoDataFrame(
            columns, geometry=shapes, crs=report.grids[0].crs and report.grids[0].crs.to_wkt()
        )
        frames.append(frame.to_crs(frames[0].crs) if frames and frames[0].crs and frame.crs else frame)
    if not as_text:
        return write_layer(path, frames, overwrite)
    plain = pandas.concat([pandas.DataFrame(frame.drop(columns="geometry")) for frame in frames]).astype(object)
    return write_table(path, list(plain), plain.where(plain.notna(), None).to_numpy().tolist(), overwrite)
