"""Running leads and the studies, and putting their results in plain words."""

from collections.abc import Callable, Sequence
from typing import Any

import shapely

from sarcover.assess.studies.heat import heat
from sarcover.assess.studies.leads import leads
from sarcover.assess.studies.vulnerability import PLACES, vulnerability
from sarcover.assess.zonal.results import interval_text
from sarcover.core.grid import LONLAT
from sarcover.core.notes import collect_notes, note
from sarcover.core.text import figure
from sarcover.workspace import stored, studies
from sarcover.workspace.colours import ZERO_CELSIUS_K
from sarcover.workspace.results import Figure, Findings, Lead, StudyTable
from sarcover.workspace.studio.shapes import rings_of
from sarcover.workspace.tables import Record
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.exports import BY_HAND
from sarcover.workspace.work.polygons import FIELD, zones_file

# The downloads have them all.
LISTED = 200
LEADS = "These are leads for a visit, not findings about the people who live there."
CONTEXT = "This compares areas. It says nothing of any household, nor of what causes what."
SURFACE = "This is the surface's temperature at one moment, not that of the air or of the rooms inside."


def find_leads(bench: Bench) -> Record:
    order = bench.order
    found = _run(
        bench, leads, inventory=zones_file(bench, order["inventory"], "inventory"), threshold=order["threshold"]
    )
    shapes = found.frame.geometry[:LISTED].to_crs(LONLAT).array
    listed = [
        Lead(
            rank=lead["rank"],
            area_ha=lead["area_ha"],
            mean_likelihood=lead["mean"],
            point=(lead["longitude"], lead["latitude"]),
            bounds=shape.bounds,
            polygons=rings_of(shapely.transform(shape, lambda points: points.round(7))),
        )
        for lead, shape in zip(found.leads, shapes, strict=False)
    ]
    total = found.to_json()
    figures = [
        Figure(
            label="Leads", value=f"{total['count']:,}", help=f"with a likelihood of {order['threshold']:.0%} or more"
        ),
        Figure(label="Their area", value=f"{total['area_ha']:,.1f} ha", help="is of flagged ground, not of buildings"),
    ]
    columns = {"Rank": "rank", "Hectares": "area_ha", "Mean likelihood": "mean", "Highest": "max"}
    table = _table("The leads, best first", found.leads, columns | {"Metres to a listed place": "distance_m"})
    findings = Findings(caution=LEADS, figures=figures, tables=[table], leads=listed, lead_count=total["count"])
    number = {0: "No leads", 1: "1 lead"}.get(total["count"], f"{total['count']:,} leads")
    return _kept(f"{number} outside “{order['inventory']['name']}”.", findings, total["simulated"])


def study_vulnerability(bench: Bench) -> Record:
    order = bench.order
    found = _run(
        bench,
        vulnerability,
        context=zones_file(bench, order["context"], "context", order["field"]),
        inventory=zones_file(bench, order["inventory"], "inventory") if "inventory" in order else None,
        field=FIELD,
        **{key: order[key] for key in ("high", "low", "threshold")},
    )
    own, figures = found.figures, []
    if own["auroc"] is None:
        headline = "The map does not cover areas of both high and low vulnerability, so they cannot be compared."
    else:
        low, high = own["auroc_ci95"]
        side = "higher" if low > 0.5 else "lower" if high < 0.5 else "neither clearly higher nor lower"
        headline = f"The likelihood is {side} in areas of high vulnerability than in those of low."
        if low > 0.5 and own["predictors"]["area_ha"]["ci95"][0] > 0.5 and own["gain_over_area_ci95"][0] <= 0:
            headline += " They are also larger, which could account for it."
        meaning = "AUROC: 0.5 is chance and 1 is perfect" + _interval(own["auroc_ci95"])
        figures = [Figure(label="Telling high from low", value=f"{own['auroc']:.2f}", help=meaning)]
        figures += [
            Figure(
                label=PLACES[key],
                value=_share(entry["median"]),
                help=f"is the usual highest likelihood in these {entry['count']:,} areas (median)",
            )
            for key, entry in own["classes"].items()
        ]
    places = [{"place": PLACES[key], **entry} for key, entry in own["detections"].items()]
    tables = [
        _table(
            "Where the flagged ground outside the inventory lies"
            if "inventory" in order
            else "Where the flagged ground lies",
            places,
            {
                "Place": "place",
                "Finds": "count",
                "Hectares": "area_ha",
                "Share of these": "area_share",
                "Share of all ground": "ground_share",
            },
        ),
        _table(
            "The areas, by their highest likelihood",
            sorted(found.zones, key=lambda zone: 1 if zone["max"] is None else -zone["max"]),
            {"Area": "zone", "Vulnerability": "class", "Highest likelihood": "max", "Mean": "mean", "Seen": "status"},
        ),
    ]
    return _kept(headline, Findings(caution=CONTEXT, figures=figures, tables=tables), own["simulated"])


def study_heat(bench: Bench) -> Record:
    order = bench.order
    clouds = bench.opened(stored.beside(order["raster"], stored.CLOUDS))
    inventory = zones_file(bench, order["inventory"], "inventory")
    found = _run(bench, heat, inventory=inventory, ring_m=order["ring_m"], mask=clouds)
    own = found.figures
    difference, ends = own["mean_difference"], own["ci95"]
    headline = (
        f"The settlements are {abs(difference):.1f} °C {'warmer' if difference > 0 else 'cooler'} than their "
        "surroundings, on average."
    )
    if not ends or ends[0] <= 0 <= ends[1]:
        headline += " That could be chance." if ends else " They are too few, or too close, to rule out chance."
    figures = [
        Figure(label="Difference", value=f"{difference:+.2f} °C", help="on average" + _interval(ends)),
        Figure(
            label="Warmer",
            value=f"{own['warmer']:,} of {own['pairs']:,}",
            help=f"against their {own['ring_m']:g} m rings",
        ),
        Figure(
            label="Effect size",
            value=figure(own["effect_size"], 2),
            help="0.2 is small and 0.8 is large" + _interval(own["effect_size_ci95"]),
        ),
        Figure(
            label="Not tested",
            value=f"{len(found.zones) - own['pairs']:,}",
            help="of the settlements, or their rings, lie under cloud or off the image",
        ),
    ]
    rows = [
        zone | {f"{key}_c": zone[key] and zone[key] - ZERO_CELSIUS_K for key in ("mean", "ring_mean")}
        for zone in sorted(found.zones, key=lambda zone: (zone["difference"] is None, -(zone["difference"] or 0)))
    ]
    columns = {"Settlement": "zone", "Its °C": "mean_c", "Its ring's °C": "ring_mean_c", "Difference": "difference"}
    tables = [
        _table("The settlements, from the most above its ring", rows, columns | {"Seen": "status"}),
        _table(
            "How well they were seen",
            [{"status": key, "count": count} for key, count in own["statuses"].items()],
            {"Seen": "status", "Settlements": "count"},
        ),
    ]
    return _kept(headline, Findings(caution=SURFACE, figures=figures, tables=tables), own["simulated"])


def _run(bench: Bench, study: Callable[..., Any], **options: Any) -> Any:
    """The result of the command line's study, with each of its files written."""
    with collect_notes() as notes:
        if bench.order["raster"]["by_hand"]:
            note(BY_HAND)
        result = study(bench.opened(bench.order["raster"]), **options)
        for file in studies.DOWNLOADS:
            result.write(bench.out / file)
        result.write_report(bench.out / studies.REPORT, notes)
    return result


def _kept(headline: str, findings: Findings, simulated: bool) -> Record:
    return {"headline": "Simulated data. " * simulated + headline, "findings": findings.model_dump(mode="json")}


def _interval(ends: Sequence[float] | None) -> str:
    return f" (95% interval {interval_text(ends, 2)})" if ends else ""


def _share(value: float) -> str:
    return f"{value:.0%}"


_FORMS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("mean", "max", "area_share", "ground_share"), _share),
    **dict.fromkeys(("mean_c", "ring_mean_c"), "{:.1f}".format),
    **dict.fromkeys(("count", "distance_m"), "{:,.0f}".format),
    "area_ha": "{:,.2f}".format,
    "difference": "{:+.2f}".format,
    "status": lambda status: {"ok": "wholly", "sub-pixel": "smaller than a pixel"}.get(status, status),
}


def _table(title: str, rows: Sequence[Record], columns: dict[str, str]) -> StudyTable:
    cells = [
        ["" if row[key] is None else _FORMS.get(key, str)(row[key]) for key in columns.values()]
        for row in rows[:LISTED]
    ]
    return StudyTable(title=title, columns=list(columns), rows=cells, total=len(rows))
