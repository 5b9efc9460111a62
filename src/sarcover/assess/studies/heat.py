"""Whether settlements are warmer than the ground round them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from sarcover.assess.zonal.figures import value_figures
from sarcover.assess.zonal.measured import Measured, open_measured
from sarcover.assess.zonal.results import Study, interval_text, only, p_text, write_rows
from sarcover.assess.zonal.zones import Zones
from sarcover.core.errors import InputError
from sarcover.core.notes import note
from sarcover.core.text import figure, text_table
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.rasters.raster import Band, Raster
from sarcover.sensors.values import without_fill

VARIANTS = {
    "independent": "As if all were independent",
    "without_sub_pixel": "Without sub-pixel settlements",
    "unmixed_only": "Only those with unmixed pixels",
    "wholly_seen": "Only those wholly seen",
    "by_cover": "Edge pixels counted by cover",
}
_KEPT = "status", "seen", "cloud", "area_ha", "pixels", "mean", "mixed", "cover_mean"
# The ground's temperature stays within these.
UNITS = {"K": (150, 400), "°C": (-100, 130)}


@dataclass(frozen=True, repr=False)
class HeatStudy(Study):
    """`zones` has each settlement's figures, and `figures` the study's. Differences are in kelvin."""

    zones: list[dict[str, Any]]
    figures: dict[str, Any]
    areas: Zones
    raster: Raster

    def to_json(self) -> dict[str, Any]:
        return {**self.figures, "zones": self.zones}

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the settlements as CSV, or with their polygons as a GeoPackage."""
        write_rows(path, self.zones, self.areas.frame, overwrite)

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The result and its variants, as a header and rows."""
        tests = {"All, in clusters": self.figures} | {
            VARIANTS[key]: own for key, own in self.figures["variants"].items()
        }
        header = ["Settlements", "Pairs", "Clusters", "Difference, K", "95% interval", "Effect size", "95% interval"]
        return [*header, "p, t", "p, Wilcoxon"], [
            [
                name,
                *(figure(own[key], 0) for key in ("pairs", "clusters")),
                figure(own["mean_difference"]),
                interval_text(own["ci95"]),
                figure(own["effect_size"], 2),
                interval_text(own["effect_size_ci95"], 2),
                *(p_text(own[key]) for key in ("t_p", "wilcoxon_p")),
            ]
            for name, own in tests.items()
        ]

    def __repr__(self) -> str:
        own = self.figures
        return (
            f"{'Simulated data. ' * own['simulated']}Each settlement less its {own['ring_m']:g} m ring: "
            f"{own['mean_difference']:+.3f} K on average, and {own['warmer']:,} of {own['pairs']:,} are warmer.\n\n"
            f"{text_table(*self.table())}\n\n"
            f"Settlements by status: {', '.join(f'{count:,} {status}' for status, count in own['statuses'].items())}."
        )


def heat(
    temperature: Any,
    inventory: Any,
    *,
    ring_m: float = 250,
    mask: Any = None,
    band: str | int | None = None,
    field: str | None = None,
    layer: str | None = None,
    encoding: str | None = None,
) -> HeatStudy:
    """Each settlement against the ground within `ring_m` of it and in no settlement, and a paired test of them all.

    `temperature` is a Landsat product, or a raster in kelvin or degrees Celsius. `field` names the settlements.
    """
    found = open_measured(temperature, mask)
    found.require_place()
    areas = Zones.of(inventory, found.grid, field, ring_m=ring_m, layer=layer, encoding=encoding)
    raster, measures, unit = _measure(found, band, areas)
    zones: list[dict[str, Any]] = [
        {
            "zone": name,
            "difference": _difference(own, "mean"),
            **{side + key: own.get(side + key) for side in ("", "ring_") for key in _KEPT},
        }
        for name, own in zip(areas.names, measures, strict=True)
    ]
    statuses = dict(Counter(zone["status"] for zone in zones).most_common())
    used = np.array([zone["difference"] is not None for zone in zones])
    if not used.any():
        raise InputError(
            f"No settlement has a temperature in {found.name} both for itself and for its ring "
            f"({', '.join(f'{count:,} {status}' for status, count in statuses.items())}). Try a clearer image."
        )
    if not used.all():
        note(
            f"{(~used).sum():,} of the {len(used):,} settlements, or their rings, were not seen. "
            f"They are listed, but not tested."
        )
    clusters = _clusters(only(used, areas.rings))
    for zone, cluster, tested in zip(zones, clusters.tolist(), used, strict=True):
        zone["cluster"] = cluster + 1 if tested else None
    pairs = [zone for zone in zones if zone["difference"] is not None]
    figures = {
        **_tests(pairs),
        "warmer": sum(zone["difference"] > 0 for zone in pairs),
        **{key: float(np.mean([zone[key] for zone in pairs])) for key in ("mean", "ring_mean")},
        "unit": unit,
        "ring_m": ring_m,
        "pixel_m": round(areas.ground.pixel_m, 1),
        "statuses": statuses,
        "mixed": sum(zone["mixed"] or zone["ring_mixed"] for zone in pairs),
        "simulated": "simulated" in found.tags,
    }
    return HeatStudy(zones, figures, areas, raster)


class _Temperature(Raster):
    """One band, without the usual fill values, or anything outside `limits`."""

    bands = (Band("temperature", "temperature"),)

    def __init__(self, source: Raster, index: int, limits: tuple[float, float] = (-np.inf, np.inf)) -> None:
        self.source, self.index, self.limits, self.grid = source, index, limits, source.grid

    def read(self, window: Window) -> np.ndarray:
        values = without_fill(self.source.read(window)[[self.index]])
        values[(values < self.limits[0]) | (values > self.limits[1])] = np.nan
        return values


def _measure(found: Measured, band: str | int | None, areas: Zones) -> tuple[Raster, list[dict[str, Any]], str]:
    """The temperature, its figures in each zone, and its unit."""
    thermal = [own.name for own in found.raster.bands if own.quantity == "temperature"]
    index = found.band(band, thermal[0] if thermal else "ST_B10")
    if found.raster.bands[index].quantity not in ("temperature", "value"):
        raise InputError(f"{found.name} holds {found.raster.bands[index].quantity}. Give a surface temperature.")
    raster = _Temperature(found.raster, index)
    measures = value_figures(raster, areas, found.clouds)
    keys = "min", "max", "ring_min", "ring_max"
    # Zeros say nothing of the unit, as they may be fill.
    ends = [own[key] for own in measures for key in keys if own[key] is not None]
    usual = float(np.median([end for end in ends if end] or [0]))
    unit = next((unit for unit, (low, high) in UNITS.items() if low <= usual <= high), None)
    if unit is None:
        raise InputError(
            f"{found.name} holds values such as {usual:,.0f}. Expected kelvin or degrees Celsius. If they are "
            "Landsat's counts, give the file its delivered name and its MTL file; otherwise scale it."
        )
    low, high = UNITS[unit]
    if strays := [end for end in ends if not low <= end <= high]:
        note(
            f"{found.name} has values such as {strays[0]:g}. "
            f"Those outside {low} to {high} {unit} were taken as missing."
        )
        raster = _Temperature(found.raster, index, (low, high))
        measures = value_figures(raster, areas, found.clouds)
    if ends and unit != "K":
        note(f"{found.name} was taken to be in degrees Celsius, whose differences are the same as kelvin's.")
    return raster, measures, unit


def _difference(zone: dict[str, Any], key: str) -> float | None:
    return None if zone[key] is None or zone[f"ring_{key}"] is None else zone[key] - zone[f"ring_{key}"]


def _clusters(rings: np.ndarray) -> np.ndarray:
    """The same number for rings that share ground, directly or through others."""
    from scipy.sparse import coo_array, csgraph

    first, second = shapely.STRtree(rings).query(rings, "intersects")
    return csgraph.connected_components(coo_array((np.ones(len(first)), (first, second)), (len(rings),) * 2))[1]


def _tests(pairs: list[dict[str, Any]]) -> dict[str, Any]:
    from sarcover.assess.studies.paired import paired_test

    def test(chosen: list[dict[str, Any]], key: str = "mean") -> dict[str, Any]:
        differences = np.array([_difference(zone, key) for zone in chosen], float)
        return paired_test(differences, np.array([zone["cluster"] for zone in chosen], int))

    variants = {
        "independent": test([zone | {"cluster": number} for number, zone in enumerate(pairs)]),
        "without_sub_pixel": test([zone for zone in pairs if zone["status"] != "sub-pixel"]),
        "unmixed_only": test([zone for zone in pairs if not (zone["mixed"] or zone["ring_mixed"])]),
        "wholly_seen": test([zone for zone in pairs if zone["status"] == zone["ring_status"] == "ok"]),
        "by_cover": test(pairs, "cover_mean"),
    }
    result = test(pairs)
    if result["clusters"] < 2:
        note("All the rings share ground, so there is no interval that allows for it. Try a narrower --ring.")
    return result | {"variants": variants}
