"""Error-adjusted hectares and accuracies of a map, from an answered sample."""

from dataclasses import replace
from typing import Any

import numpy as np

from sarcover.assess.areas import screening
from sarcover.assess.areas.accuracies import accuracies
from sarcover.assess.areas.answers import Answers, interpret
from sarcover.assess.areas.design import Design, fit_of, stratified_by
from sarcover.assess.areas.points import Sample
from sarcover.assess.areas.results import Estimate
from sarcover.assess.areas.strata import Strata, within, without
from sarcover.assess.areas.stratified import Interval
from sarcover.assess.areas.wording import covers, extent
from sarcover.core.errors import LabelError, SettingError, listing
from sarcover.core.notes import note
from sarcover.labels.maps import read_map, with_class_zero
from sarcover.labels.source import LabelOptions
from sarcover.rasters.classmap import NO_CLASS

# No more of the ground than this may be in strata that have no answered point.
MOST_UNSAMPLED = 0.01
LEAST_IN_ZONE = 10
# A margin is called too narrow where the range reaches this many times as far.
_TOO_NARROW = 1.5


def estimate(
    classes: Any,
    points: Any,
    area: Any = None,
    trust: Any = None,
    strata: Any = None,
    zones: Any = None,
    zone_field: str | None = None,
    pixel_size_m: float | None = None,
    **options: Any,
) -> Estimate:
    """Each class's true area and the map's accuracy, with 95% intervals.

    `points` is a file, a GeoDataFrame or a Sample. If it records no strata, they are the classes of the map `strata`,
    or else of this one. `area` and `trust` are as for `sample`. Each of the `zones` gets an estimate of its own. The
    options are those of `read_labels`.
    """
    settings = LabelOptions(**options)
    mapped = without(read_map(classes), settings.unlabelled)
    if settings.presence or not (pixel_size_m is None or pixel_size_m > 0):
        raise SettingError("A sample takes no --presence, as each point names its class, and --pixel-size is above 0.")
    if not isinstance(points, Sample):
        from sarcover.assess.areas.reading import read_sample

        points = read_sample(points, mapped, settings)
    if 0 in points.answers and settings.unlabelled in (None, "none"):
        mapped = with_class_zero(mapped)
    if strata is not None and points.areas is None:
        points, trust = stratified_by(points, Strata(read_map(strata), area, trust, settings.encoding)), None
    sample, ground = points.on(mapped.grid), Strata(mapped, area, trust, settings.encoding)
    assessment = _Assessment(sample, ground, interpret(sample, mapped.legend, settings), pixel_size_m)
    result = assessment.whole()
    return result if zones is None else replace(result, zones=assessment.zones(zones, zone_field, settings.encoding))


class _Assessment:
    """Arrays by point are of the usable points. `scale` turns the strata's hectares into true ones, if it is known."""

    def __init__(self, sample: Sample, ground: Strata, answers: Answers, pixel_size_m: float | None) -> None:
        self.sample, self.ground, self.legend = sample, ground, answers.legend
        self.scale = (
            (pixel_size_m / ground.ground.pixel_m) ** 2 if pixel_size_m else 1 if ground.ground.is_measured else None
        )
        if self.scale is None:
            note("The map has no georeference, so areas are given as shares. --pixel-size gives hectares.")
        inside = ground.holds(sample.rows, sample.cols)
        if not inside.any():
            raise LabelError(
                f"No usable point of {sample.name} lies on {ground.name}{' in the area' * bool(ground.area)}."
            )
        self.tally = ground.tally(sample.rows, sample.cols)
        if sample.areas is not None and ground.leaves_untested(self.tally):
            self.ground = ground = ground.classes_only()
            self.tally = ground.tally(sample.rows, sample.cols)
        self.fit, found = fit_of(sample, ground, self.tally), self.tally.found
        # Each of the ground's classes in the shared legend, and at the end NO_CLASS for itself.
        self.positions = np.append(answers.of_map, [NO_CLASS] * (1 + bool(ground.doubts))).astype(int)
        unusable = {}
        if self.fit == "classes":
            off_map = ~ground.whole().holds(sample.rows, sample.cols)
            unusable = {
                screening.OFF_MAP: off_map,
                screening.OFF_AREA: ~inside & (found < 0),
                screening.NO_CLASS: found < 0,
            }
        self.status = screening.screen(sample, answers.classes, unusable)
        self.left_out, used = screening.left_out(sample, self.status), self.status == screening.USED
        self.coverage = float(np.mean(self.positions[found[answers.classes >= 0]] >= 0))
        areas, strata = (self.tally.areas, found) if self.fit == "classes" else (sample.areas, sample.strata)
        assert areas is not None and strata is not None
        self.all_strata, self.answers = strata, answers.classes
        self.design = Design(areas, strata[used], answers.classes[used], len(self.legend))
        self.places, self.mapped = (sample.rows[used], sample.cols[used]), self.positions[found[used]]
        self.inside = (inside | (found >= 0) if self.fit == "other" else found >= 0)[used]
        if not self.inside.any():
            raise LabelError(f"None of the answered points of {sample.name} lies on {ground.name}.")
        self.names = ground.legend.names if self.fit == "classes" else [f"stratum {at + 1}" for at in range(len(areas))]

    def whole(self) -> Estimate:
        self._check_strata()
        design, areas = self.design, self._areas(self.inside, self.tally.areas)
        figures = accuracies(design, np.where(self.inside, self.mapped, NO_CLASS), self.legend)
        rows = self._rows(areas, self.tally.areas, self.inside)
        figures["classes"] = [own | row for own, row in zip(figures["classes"], rows, strict=True)]
        if lacking := [self.legend.names[at] for at in sorted(set(design.truth) - set(self.positions))]:
            note(f"The answers name classes that the map lacks: {listing(lacking)}. They have hectares of their own.")
        if narrow := np.flatnonzero(areas.high - areas.value > _TOO_NARROW * areas.margin).tolist():
            note(
                f"For {listing(self.legend.names[at] for at in narrow)}, the usual margin is too narrow, as more "
                "could lie where no point met it. Quote the 95% range."
            )
        strata = [
            {"name": name, "area_ha": self._hectares(area), "share": area / design.areas.sum().item(), "points": size}
            for name, area, size in zip(self.names, design.areas.tolist(), design.sizes.tolist(), strict=True)
            if area
        ]
        return Estimate(
            **figures,
            coverage=self.coverage,
            area_ha=self._hectares(areas.value.sum()),
            covers=self._covers(areas.value.sum()),
            estimator="Olofsson et al. (2014)" if self.fit == "classes" else "Stehman (2014)",
            points=len(design.truth),
            left_out=self.left_out,
            strata=strata,
            map=self.ground.classes,
            legend=self.legend,
            audit=self._audit,
        )

    def zones(self, source: Any, field: str | None, encoding: str | None) -> list[dict[str, Any]]:
        """Each zone is a subpopulation of the same sample."""
        from sarcover.assess.zonal.figures import class_totals
        from sarcover.assess.zonal.zones import Zones

        ground = self.ground
        zones = Zones.of(source, ground.grid, field, None if ground.ground.is_measured else 1, encoding=encoding)
        known, results = class_totals(ground.read, len(ground.legend), zones)[:, 1, 1:], []
        for name, areas, inside in zip(zones.names, known, within(zones.shapes, *self.places), strict=True):
            if self.fit == "classes":
                # A class may have a point's pixel and less than rounding of the zone.
                inside = inside & (areas[self.design.strata] > 0)
            points = int(np.count_nonzero(inside := inside & self.inside))
            rows = self._rows(self._areas(inside, areas), areas, inside) if points >= LEAST_IN_ZONE else []
            results.append(
                {"zone": name, "points": points, "status": "ok" if rows else "too few points", "classes": rows}
            )
        if few := sum(not zone["classes"] for zone in results):
            note(f"{few:,} of {len(results):,} zones have no estimate, as they hold under {LEAST_IN_ZONE} answers.")
        return results

    def _areas(self, inside: np.ndarray, known: np.ndarray) -> Interval:
        """In a part of the ground, given its points and the area there of each of the map's classes."""
        design = self.design
        if self.fit == "classes":
            part = Design(known, design.strata[inside], design.truth[inside], design.classes)
            return part.totals(inside[inside], self.positions[:-1])
        if self.fit == "ground" and not np.isclose(known.sum(), design.areas.sum(), rtol=5e-3, atol=0):
            return design.shares(inside).scaled(known.sum())
        return design.totals(inside)

    def _rows(self, areas: Interval, known: np.ndarray, inside: np.ndarray) -> list[dict[str, Any]]:
        total, count = areas.value.sum().item(), len(self.legend)
        mapped = np.bincount(self.positions[:-1] + 1, known, count + 1)[1:].tolist()
        points = np.bincount(self.design.truth[inside], minlength=count).tolist()
        if self.fit != "other":
            areas = areas._replace(high=areas.high.clip(max=total))
        return [
            {
                "id": entry.id,
                "name": entry.name,
                "area_ha": self._hectares(value),
                "area_ci95_ha": self._hectares(margin),
                "area_range_ha": self.scale and [self._hectares(low), self._hectares(high)],
                "mapped_ha": None if self.fit == "other" else self._hectares(on_map),
                "share": value / total,
                "share_ci95": margin / total,
                "share_range": [low / total, min(high / total, 1)],
                "points": answered,
            }
            for entry, on_map, answered, (value, margin, low, high) in zip(
                self.legend, mapped, points, np.transpose(areas).tolist(), strict=True
            )
        ]

    def _hectares(self, area: Any) -> float | None:
        return self.scale and float(area * self.scale)

    def _check_strata(self) -> None:
        areas, sizes = self.design.areas, self.design.sizes

        def named(wanted: np.ndarray) -> str:
            return listing(f"{self.names[at]} ({extent(areas[at], self.scale)})" for at in np.flatnonzero(wanted))

        if (empty := (sizes == 0) & (areas > 0)).any():
            share = areas[empty].sum() / areas.sum()
            problem = f"No answered point lies in the stratum of {named(empty)}, which is {share:.2%} of the ground."
            zero = "0" in [self.names[at] for at in np.flatnonzero(empty)]
            hint = " If 0 in the map means missing, give --unlabelled 0." * zero
            if share > MOST_UNSAMPLED:
                raise LabelError(
                    f"{problem} Each stratum needs points. Answer more of them, or draw a new sample.{hint}"
                )
            note(f"{problem} All of that area was added to every interval.")
        if (sizes == 1).any():
            note(
                f"Only one answered point lies in the stratum of {named(sizes == 1)}. That shows no variance, so the "
                "largest possible was assumed. More points there would narrow the intervals."
            )

    def _covers(self, total: float) -> str:
        if self.fit != "other":
            return covers(self.ground, self.tally, self.scale)
        part = "" if self.inside.all() else f", as far as it lies {'in the area' if self.ground.area else 'on the map'}"
        size = "about " * bool(part) + extent(total, self.scale)
        text = f"This covers {size}: the ground on which the sample was drawn{part}."
        blank = self.design.weights[self.inside & (self.mapped == NO_CLASS)].sum()
        text += f" About {extent(blank, self.scale)} of it have no class in the map." * bool(blank)
        return f"{text} The map's own classes cover {extent(self.tally.areas.sum(), self.scale)}."

    def _audit(self) -> list[dict[str, Any]]:
        sample, design, names = self.sample, self.design, [*self.legend.names, None, None]
        weights = iter(design.weights.tolist())
        columns = zip(
            *sample.places(), self.all_strata, self.positions[self.tally.found], self.answers, self.status, strict=True
        )
        return [
            dict(zip(sample.axes, (float(x), float(y)), strict=True))
            | {
                "stratum": self.names[stratum] if stratum >= 0 else None,
                "stratum_ha": self._hectares(design.areas[stratum]) if stratum >= 0 else None,
                "weight_ha": self._hectares(next(weights)) if status == screening.USED else None,
                "map": names[mapped],
                "reference": names[answer],
                "status": status,
            }
            for x, y, stratum, mapped, answer, status in columns
        ]
