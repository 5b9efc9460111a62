"""An estimate of areas and accuracy, as JSON, text, tables and a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sarcover.assess.areas.wording import area_cells, area_header, share_range
from sarcover.assess.zonal.results import Shown
from sarcover.core.legend import Legend
from sarcover.core.text import figure, text_table
from sarcover.io.atomic import PathLike, check_output, write_text
from sarcover.io.tables import write_table
from sarcover.rasters.classmap import ClassMap

_COLUMNS = "id", "name", "points", "mapped_ha", "area_ha", "area_ci95_ha"
_SHOWN_ZONES = 30


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(Shown):
    """A key that ends in `_ci95` is a 95% margin, and one that ends in `_range` the more cautious 95% range.

    `covers` says which ground the areas are of. `audit` gives a row for each point.
    """

    overall_accuracy: float | None
    overall_accuracy_ci95: float | None
    overall_accuracy_range: list[float] | None
    mean_iou: float | None
    mean_f1: float | None
    mean_recall: float | None
    kappa: float | None
    coverage: float
    confusion: list[list[int]]
    confusion_shares: list[list[float]]
    classes: list[dict[str, Any]]
    area_ha: float | None
    covers: str
    estimator: str
    points: int
    left_out: dict[str, int]
    strata: list[dict[str, Any]]
    map: ClassMap
    legend: Legend
    audit: Callable[[], list[dict[str, Any]]]
    zones: list[dict[str, Any]] | None = None

    def to_json(self) -> dict[str, Any]:
        hidden = "map", "legend", "audit", *(["zones"] if self.zones is None else [])
        return {own.name: getattr(self, own.name) for own in fields(self) if own.name not in hidden}

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the areas as CSV: a row for each class, and then for each zone and class."""
        zones: list[dict[str, Any]] = [{"zone": "all", "classes": self.classes}, *(self.zones or ())]
        rows = [
            [
                zone["zone"],
                *(own[key] for key in _COLUMNS),
                *(own["area_range_ha"] or [None] * 2),
                own["share"],
                own["share_ci95"],
            ]
            for zone in zones
            for own in zone["classes"]
        ]
        header = ["zone", *_COLUMNS, "low_ha", "high_ha", "share", "share_ci95"]
        write_table(check_output(path, overwrite, [".csv"]), header, rows, overwrite)

    def write_audit(self, path: PathLike, overwrite: bool = False) -> None:
        """Write each point's stratum, weight and two classes as CSV, from which anyone can work the figures out."""
        path, rows = check_output(path, overwrite, [".csv"]), self.audit()
        write_table(path, list(rows[0]), (list(row.values()) for row in rows), overwrite)

    def write_report(
        self,
        path: PathLike,
        notes: Sequence[str] = (),
        request: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a self-contained HTML page."""
        from sarcover.assess.report.areas import page

        write_text(path, page(self, notes, request), overwrite)

    def __repr__(self) -> str:
        header = area_header(self.area_ha is not None)
        rows = [
            [own["name"], *area_cells(own), figure(own["precision"]), figure(own["recall"])] for own in self.classes
        ]
        parts = [
            f"From {self.points:,} points, by the estimators of {self.estimator}. {self.covers}",
            f"Overall accuracy {figure(self.overall_accuracy)} (95% range {share_range(self.overall_accuracy_range)}), "
            f"mean IoU {figure(self.mean_iou)}, kappa {figure(self.kappa)}",
            text_table(["Class", *header, "Precision", "Recall"], rows),
            "The margin is the usual 1.96 standard errors. The range also allows for errors that no point met.",
        ]
        zones = [zone for zone in self.zones or () if zone["classes"]]
        if rows := [
            [zone["zone"], own["name"], *area_cells(own)] for zone in zones[:_SHOWN_ZONES] for own in zone["classes"]
        ]:
            parts.append(text_table(["Zone", "Class", *header], rows))
        if len(zones) > _SHOWN_ZONES:
            parts.append(f"These are the first {_SHOWN_ZONES} of {len(zones):,} zones. -o and --json give them all.")
        return "\n\n".join(parts)
