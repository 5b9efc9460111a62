"""What changed between two dates: a class map, with its table, its polygons and its report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sarcover.assess.change.maps import MapPair
from sarcover.assess.change.noise import DB, leading
from sarcover.assess.change.patches import DOUBTED, HECTARES, MISSING, PAIRS, PIXELS, PLANES, STATE, Amount, Patches
from sarcover.assess.change.scenes import ScenePair
from sarcover.core.errors import LabelError
from sarcover.core.legend import MAX_CLASSES, Legend, distinct_colour
from sarcover.core.text import figure, text_table
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, check_output, write_text
from sarcover.io.polygons import world_frame
from sarcover.io.tables import write_table
from sarcover.io.vector_file import write_layer
from sarcover.rasters.classmap import NO_CLASS, ClassMap

UNCHANGED = "unchanged", "#e4e4e0"
SCENE_CHANGES = ("brighter", "#e0561f"), ("darker", "#1f6fd0")
TRANSITION = "from_id", "from_name", "to_id", "to_name"
SHOWN_ROWS, COLOURS_APART = 40, 24


class Changes(ClassMap):
    """On the first date's grid: 1 is unchanged, and ground that was not compared has no class.

    Between scenes, 2 is brighter and 3 darker. Between maps, each transition that occurs has a class from 2 on.
    """

    def __init__(self, pair: ScenePair | MapPair, patches: Patches) -> None:
        self.pair, self.patches, self.grid = pair, patches, pair.grid
        self.kind, self.name = "maps" if isinstance(pair, MapPair) else "scenes", " to ".join(pair.names)
        self.tags = {"simulated": "true"} if any("simulated" in own for own in pair.tags) else {}
        self._compared = np.array(sorted(state for state in patches.amounts if state >= PAIRS), int)
        if isinstance(pair, MapPair):
            self._changes = self._compared[patches.is_change(self._compared)]
            entries = [UNCHANGED, *self._named_transitions()]
        else:
            self._changes, entries = PAIRS + np.array([1, 2]), [UNCHANGED, *SCENE_CHANGES]
        self.legend = Legend.of(*(dict(enumerate(column, 1)) for column in zip(*entries, strict=True)))

    def read(self, window: Window) -> np.ndarray:
        return self.patches.read(window, self._positions)

    @property
    def classes(self) -> list[dict[str, Any]]:
        """The legend, with the `pixels` and `area_ha` of each class."""
        unchanged = self._compared[~self.patches.is_change(self._compared)]
        groups = [unchanged, *self._changes[:, None]]
        return [entry._asdict() | self._amount(own) for entry, own in zip(self.legend, groups, strict=True)]

    @property
    def transitions(self) -> list[dict[str, Any]]:
        """Between maps, every pair of classes that occurs, unchanged ones included."""
        if self.kind != "maps":
            return []
        rows = zip(self._compared, self._ends(self._compared), strict=True)
        return [dict(zip(TRANSITION, ends, strict=True)) | self._amount([state]) for state, ends in rows]

    def to_json(self) -> dict[str, Any]:
        """Areas are None where the pixels have no size."""
        parts = {"changed": self._changes, "compared": self._compared, "left_out": [MISSING, DOUBTED]}
        amounts = {name: self._amount(states) for name, states in (parts | {"doubted": [DOUBTED]}).items()}
        amounts["too_small"] = self._measured(self.patches.small)
        return {
            "kind": self.kind,
            **{f"{name}_ha": amount["area_ha"] for name, amount in amounts.items()},
            **{f"{name}_pixels": amount["pixels"] for name, amount in amounts.items()},
            "patches": self.patches.count,
            "min_area_ha": self.patches.least_ha or None,
            "min_pixels": self.patches.least_px or None,
            "classes": self.classes,
            "shift": self.pair.shift,
            "simulated": bool(self.tags),
            **(self.pair.to_json() if isinstance(self.pair, ScenePair) else {"transitions": self.transitions}),
        }

    def polygons(self, most: int | None = None) -> Any:
        """A GeoDataFrame of the patches of change, largest first."""
        import pandas

        return pandas.concat(self._frames(most), ignore_index=True)

    def write_polygons(self, path: PathLike, overwrite: bool = False) -> None:
        write_layer(check_output(path, overwrite, [".gpkg"]), self._frames(None), overwrite)

    def write_table(self, path: PathLike, overwrite: bool = False) -> None:
        """As CSV: the transitions between maps, or the classes of change between scenes."""
        rows, keys = (self.transitions, TRANSITION) if self.kind == "maps" else (self.classes, ("id", "name"))
        header = [*keys, "pixels", "area_ha"]
        check_output(path, overwrite, [".csv"])
        write_table(path, header, ([row[key] for key in header] for row in rows), overwrite)

    def write_report(
        self,
        path: PathLike,
        notes: Sequence[str] = (),
        request: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a self-contained HTML page."""
        from sarcover.assess.report.changes import page

        check_output(path, overwrite, [".html", ".htm"])
        write_text(path, page(self, notes=notes, request=request), overwrite)

    def columns(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The fields of the polygons, for rows of `Patches.largest_first`."""
        states = rows[:, STATE].astype(np.int64)
        columns = {
            "area_ha": rows[:, HECTARES] * (1 if self.patches.ground.is_measured else np.nan),
            "pixels": rows[:, PIXELS].astype(np.int64),
            "change": np.array(self.legend.names, object)[self._positions(states)],
        }
        if isinstance(self.pair, MapPair):
            ends = np.array(self._ends(states), object).reshape(-1, 4).T
            return columns | {
                key: own.astype(int if "_id" in key else object) for key, own in zip(TRANSITION, ends, strict=True)
            }
        bands = (DB * rows[:, PLANES:] / rows[:, PIXELS, None]).round(2)
        each = {f"{name}_change_db": own for name, own in zip(self.pair.bands, bands.T, strict=True)}
        return columns | {"change_db": leading(bands)} | (each if len(each) > 1 else {})

    def amount_text(self, found: Mapping[str, Any], name: str) -> str:
        hectares = found[f"{name}_ha"]
        return f"{found[f'{name}_pixels']:,} pixels" if hectares is None else f"{hectares:,.2f} ha"

    def __repr__(self) -> str:
        found = self.to_json()
        changed, compared, left_out = (self.amount_text(found, name) for name in ("changed", "compared", "left_out"))
        entries = sorted(
            found["classes"], key=lambda entry: (entry["id"] > 1, -entry["pixels"] * (self.kind == "maps"))
        )
        rows = [
            [entry["id"], entry["name"], figure(entry["area_ha"], 2), f"{entry['pixels']:,}"]
            for entry in entries[:SHOWN_ROWS]
        ]
        rest = f"\n\nThese are the largest {SHOWN_ROWS} of {len(entries):,}. --table and --json give them all."
        return (
            f"{changed} changed, in {found['patches']:,} {'patch' if found['patches'] == 1 else 'patches'}, of "
            f"{compared} compared. {left_out} could not be compared.\n\n"
            f"{text_table(['Id', 'Class', 'Hectares', 'Pixels'], rows)}{rest * (len(entries) > SHOWN_ROWS)}"
        )

    def _frames(self, most: int | None) -> Iterator[Any]:
        return (world_frame(shapes, self.columns(rows), self.grid) for shapes, rows in self.patches.largest_first(most))

    def _positions(self, states: np.ndarray) -> np.ndarray:
        changed = self.patches.is_change(states) * (1 + np.searchsorted(self._changes, states))
        return np.where(states >= PAIRS, changed, NO_CLASS)

    def _ends(self, states: np.ndarray) -> list[tuple[Any, ...]]:
        assert isinstance(self.pair, MapPair)
        classes = self.pair.legend.classes
        return [
            (*classes[first][:2], *classes[second][:2])
            for first, second in zip(*self.patches.pair(states), strict=True)
        ]

    def _named_transitions(self) -> list[tuple[str, str]]:
        """The largest ones have the colour of what they became, or else one that stands apart."""
        assert isinstance(self.pair, MapPair)
        if len(self._changes) >= MAX_CLASSES:
            raise LabelError(
                f"The maps have {len(self._changes):,} kinds of transition, and the limit is {MAX_CLASSES - 1:,}. "
                "Merge their classes with --legend."
            )
        colours = [self.pair.legend.classes[second].colour for second in self.patches.pair(self._changes)[1]]
        used: list[str] = []
        for index in np.argsort([-self.patches.amounts[state].pixels for state in self._changes])[:COLOURS_APART]:
            colours[index] = distinct_colour(used, colours[index])
            used.append(colours[index])
        return [(f"{ends[1]} to {ends[3]}", own) for ends, own in zip(self._ends(self._changes), colours, strict=True)]

    def _amount(self, states: Iterable[int]) -> dict[str, Any]:
        amounts = [self.patches.amounts.get(state, Amount()) for state in states]
        return self._measured(Amount(sum(own.pixels for own in amounts), sum(own.hectares for own in amounts)))

    def _measured(self, amount: Amount) -> dict[str, Any]:
        return {
            "pixels": amount.pixels,
            "area_ha": round(float(amount.hectares), 6) if self.patches.ground.is_measured else None,
        }
