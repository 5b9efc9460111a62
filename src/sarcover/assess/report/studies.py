"""Gathering what the reports of the leads and of the two studies show."""

from functools import singledispatch
from typing import Any

import numpy as np
import shapely

from sarcover.assess.report.plots import HEIGHT, WIDTH, Axis, Chart, Overlay, draw_map
from sarcover.assess.report.rendering import render
from sarcover.assess.studies.heat import HeatStudy
from sarcover.assess.studies.leads import LeadList
from sarcover.assess.studies.vulnerability import PLACES, PREDICTORS, VulnerabilityStudy
from sarcover.assess.zonal.results import interval_text, p_text

MOST_ROWS, MOST_NUMBERED = 200, 30
BLUE, GREEN, PURPLE, RED, GREY, INK = "#2b6c9e", "#1f8a70", "#7a3fa0", "#c8452c", "#9aa5b1", "#1c2733"
CYAN = "#00a5e0"
_SHARED: dict[str, Any] = {
    "interval": interval_text,
    "p_text": p_text,
    "most_rows": MOST_ROWS,
    "chart_size": (WIDTH, HEIGHT),
}


@singledispatch
def page(result: Any, **shared: Any) -> str:
    """`shared` is the run's `notes` and `request`."""
    raise TypeError(f"{type(result).__name__} has no report.")


@page.register
def _leads(result: LeadList, **shared: Any) -> str:
    unlisted, found = result.unlisted, result.to_json()
    overlays = [Overlay("Listed settlements", unlisted.listed, CYAN, 0.3), Overlay("Leads", result.shapes, INK)]
    drawn = draw_map(unlisted.scores, f"Likelihood in {unlisted.scores.name}", overlays, (0, 1))
    drawn["numbers"] = drawn["on_page"](shapely.bounds(result.shapes[:MOST_NUMBERED])[:, 2:0:-1]).round(1).tolist()
    return render("leads.html", study=found, map=drawn, simulated=found["simulated"], **_SHARED, **shared)


@page.register
def _vulnerability(result: VulnerabilityStudy, **shared: Any) -> str:
    study, unlisted = result.to_json(), result.unlisted
    classes = np.array([zone["class"] or "other" for zone in result.zones])
    colours = {"other": GREY, "low": GREEN, "high": PURPLE}
    overlays = [Overlay(PLACES[key], result.areas.shapes[classes == key], own, 0.1) for key, own in colours.items()]
    overlays.append(Overlay("Listed settlements", unlisted.listed, CYAN, 0.3))
    return render(
        "vulnerability.html",
        study=study,
        map=draw_map(unlisted.scores, f"Likelihood in {unlisted.scores.name}", overlays, (0, 1)),
        charts=[_boxes(study, colours), _roc(study)] if study["auroc"] is not None else [],
        ranked=sorted(result.zones, key=lambda zone: 1 if zone["max"] is None else -zone["max"]),
        places=PLACES,
        predictors=PREDICTORS,
        simulated=study["simulated"],
        **_SHARED,
        **shared,
    )


@page.register
def _heat(result: HeatStudy, **shared: Any) -> str:
    study, areas = result.to_json(), result.areas
    used = np.array([zone["difference"] is not None for zone in result.zones])
    pairs = [zone for zone in result.zones if zone["difference"] is not None]
    overlays = [
        Overlay(f"Rings of {study['ring_m']:g} m", areas.rings[used], CYAN, 0.15),
        Overlay("Settlements", areas.shapes[used], INK),
        Overlay("Settlements that were not tested", areas.shapes[~used], GREEN, 0.5),
    ]
    flawed = [
        zone
        for zone in result.zones
        if {zone["status"], zone["ring_status"]} != {"ok"} or zone["mixed"] or zone["ring_mixed"]
    ]
    return render(
        "heat.html",
        study=study,
        table=result.table(),
        map=draw_map(result.raster, f"Surface temperature, {study['unit']}", overlays, whole=False),
        charts=[_pairs(pairs, study["unit"]), _histogram(pairs, study)],
        # A national inventory has thousands off the image, which must not crowd out the rest.
        flawed=sorted(
            flawed, key=lambda zone: (zone["status"] == "off raster", zone["difference"] is not None, zone["seen"])
        ),
        simulated=study["simulated"],
        **_SHARED,
        **shared,
    )


def _boxes(study: dict[str, Any], colours: dict[str, str]) -> Chart:
    names = (f"{key.capitalize()} ({own['count']:,})" for key, own in study["classes"].items())
    chart = Chart(
        "Each neighbourhood's maximum, with the quartiles",
        Axis.of_names(names),
        Axis.over("Maximum likelihood", [0, 1]),
    )
    for at, (key, own) in enumerate(study["classes"].items()):
        values = [zone["max"] for zone in study["zones"] if zone["class"] == key and zone["max"] is not None]
        chart.line(at, [own["min"], own["max"]], colours[key], 0.8)
        chart.bar(at - 0.25, at + 0.25, own["q1"], own["q3"], "#f2f5f8", stroke=colours[key])
        # Steps of the golden ratio spread the dots evenly.
        chart.dots(at + (np.arange(len(values)) * 0.618034 % 1 - 0.5) * 0.4, values, colours[key])
        chart.line([at - 0.25, at + 0.25], own["median"], INK, 2)
    return chart


def _roc(study: dict[str, Any]) -> Chart:
    chart = Chart(
        "ROC curve",
        Axis.over("Share of the low that is flagged", [0, 1]),
        Axis.over("Share of the high that is flagged", [0, 1]),
    )
    chart.line([0, 1], [0, 1], GREY, 0.8, **{"stroke-dasharray": "3 3"})
    for key, colour in ("area_ha", GREY), ("max", PURPLE):
        own = study["predictors"][key]
        false, true = own["roc"].values()
        chart.line(false, true, colour, label=f"{PREDICTORS[key]}, {own['auroc']:.3f}")
    return chart


def _pairs(pairs: list[dict[str, Any]], unit: str) -> Chart:
    values = np.array([[zone["ring_mean"], zone["mean"]] for zone in pairs])
    chart = Chart("Each pair", Axis.of_names(["Ring", "Settlement"]), Axis.over(f"Mean temperature, {unit}", values))
    opacity = round(float(np.clip(5 / np.sqrt(len(pairs)), 0.1, 0.9)), 2)
    for own in values:
        warmer = own[1] > own[0]
        chart.line([0, 1], own, RED if warmer else BLUE, 0.7, "Warmer" if warmer else "Not warmer", opacity=opacity)
    chart.line([0, 1], values.mean(axis=0), INK, 2.5, "Mean")
    return chart


def _histogram(pairs: list[dict[str, Any]], study: dict[str, Any]) -> Chart:
    differences = [zone["difference"] for zone in pairs]
    across = Axis.over("Settlement less ring, K", [0, *differences, *(study["ci95"] or ())])
    bins = (len(across.ticks) - 1) * (5 if len(pairs) > 50 else 2)
    counts, edges = np.histogram(np.clip(differences, across.low, across.high), bins, (across.low, across.high))
    chart = Chart("The differences", across, Axis.over("Settlements", [0, counts.max() * 1.1], whole=True))
    for count, left, right in zip(counts, edges, edges[1:], strict=False):
        chart.bar(left, right, 0, count, RED if left + right > 0 else BLUE, stroke="#fff", opacity=0.75)
    chart.line(study["mean_difference"], [0, chart.y.high], INK, 1.2, "Mean and its 95% interval")
    if study["ci95"]:
        chart.line(study["ci95"], chart.y.high * 0.97, INK, 3)
    return chart
