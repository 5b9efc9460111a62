"""A sample of points, and the file in which people name their classes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np

from sarcover.assess.areas.keys import Key, name_mark
from sarcover.assess.zonal.results import Shown
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.legend import Code, Legend
from sarcover.core.text import figure, text_table
from sarcover.io.atomic import PathLike, check_output, write_text
from sarcover.io.tables import write_table
from sarcover.io.vector_file import write_layer

SUFFIXES = ".gpkg", ".csv", ".geojson"
NUMBER, ANSWER, KEY = "point", "class", "key"
CANNOT_TELL = "cannot tell"


@dataclass(frozen=True, eq=False, repr=False)
class Sample(Shown):
    """Points in a grid's pixel coordinates, with their `answers`: None, CANNOT_TELL or a class as it was spelt.

    `strata` number each point's stratum in `areas`, their hectares. Both are None if the design is not recorded.
    `legend` says what the answers' ids mean. `plan` describes a new sample, and `lost` counts the rows of a file that
    were of no use, by cause.
    """

    grid: Grid
    rows: np.ndarray
    cols: np.ndarray
    answers: Sequence[Code | None]
    strata: np.ndarray | None = None
    areas: np.ndarray | None = None
    legend: Legend | None = None
    name: str = "the sample"
    plan: dict[str, Any] | None = None
    lost: dict[str, int] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def on(self, grid: Grid) -> "Sample":
        """The same ground, in another grid's pixel coordinates."""
        if grid == self.grid:
            return self
        rows, cols = self.grid.project(self.rows, self.cols, grid)
        return replace(self, grid=grid, rows=rows, cols=cols)

    def only(self, kept: np.ndarray) -> "Sample":
        """The points at these positions, in that order."""
        answers, strata = [self.answers[at] for at in kept], None if self.strata is None else self.strata[kept]
        return replace(self, rows=self.rows[kept], cols=self.cols[kept], answers=answers, strata=strata)

    def to_geopandas(self) -> Any:
        """The table that `write` saves, in the map's coordinate system."""
        import geopandas

        points = geopandas.points_from_xy(*self.grid.to_world(self.rows, self.cols))
        frame = geopandas.GeoDataFrame(self._columns(), geometry=points, crs=self.grid.crs and self.grid.crs.to_wkt())
        return frame.astype({ANSWER: object})

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write a GeoPackage, CSV table or GeoJSON, by the name's ending. The last two are in degrees."""
        suffix = check_output(path, overwrite, SUFFIXES).suffix.lower()
        if suffix == ".gpkg":
            write_layer(path, [self.to_geopandas()], overwrite)
            return
        places, columns = np.round(self.places(), 8).T.tolist(), self._columns()
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        if suffix == ".csv":
            header = [NUMBER, *self.axes, *list(columns)[1:]]
            rows = ([number, *at, *rest] for at, (number, *rest) in zip(places, map(dict.values, records), strict=True))
            write_table(path, header, rows, overwrite)
        else:
            features = [
                {"type": "Feature", "properties": record, "geometry": {"type": "Point", "coordinates": at}}
                for at, record in zip(places, records, strict=True)
            ]
            write_text(path, json.dumps({"type": "FeatureCollection", "features": features}), overwrite)

    def to_json(self) -> dict[str, Any]:
        return {"points": len(self), **(self.plan or {})}

    def __repr__(self) -> str:
        if not self.plan:
            return f"<Sample of {len(self):,} points>"
        rows = [
            [own["name"], figure(own["area_ha"], 1), f"{own['share']:.1%}", own["points"], figure(own["margin_ha"], 1)]
            for own in self.plan["strata"]
        ]
        table = text_table(["Class", "Mapped ha", "Share", "Points", "Expected margin, ha"], rows)
        return f"{len(self):,} points. {self.plan['covers']}\n\n{table}"

    @property
    def axes(self) -> tuple[str, str]:
        return ("lon", "lat") if self.grid.is_georeferenced else ("x", "y")

    def places(self) -> np.ndarray:
        """The two coordinates that `axes` names."""
        return np.array(self.grid.to_world(self.rows, self.cols, LONLAT if self.grid.is_georeferenced else None))

    def _columns(self) -> dict[str, list[Any]]:
        names: dict[Code, str] = {entry.id: entry.name for entry in self.legend or ()}
        answers = [None if answer is None else names.get(answer, str(answer)) for answer in self.answers]
        columns: dict[str, list[Any]] = {NUMBER: list(range(1, len(self) + 1)), ANSWER: answers}
        if self.strata is not None and self.areas is not None:
            total, on_earth = self.areas.sum(), self.grid.is_georeferenced
            lines = cycle([(entry.id, name_mark(entry.name)) for entry in self.legend or ()] or [(0, 0)])
            keys = zip(self.strata.tolist(), *self.places(), lines, strict=False)
            columns[KEY] = [str(Key(own, self.areas[own], total, x, y, on_earth, *line)) for own, x, y, line in keys]
        return columns
