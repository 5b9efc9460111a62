"""True hectares of each class, or statistics of values, for a whole raster or for each zone."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.assess.zones import Zones
from sarcover.core.errors import SettingError
from sarcover.core.runs import tally
from sarcover.core.text import figure, text_table
from sarcover.io import tables
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.stored import Stored
from sarcover.io.vector_file import write_layer
from sarcover.labels.maps import read_map
from sarcover.labels.rasters import open_classes
from sarcover.rasters.classmap import LEGEND_TAG, ClassMap
from sarcover.rasters.raster import Raster
from sarcover.sensors import metadata
from sarcover.sensors.values import Values

SUFFIXES = ".csv", ".gpkg"
MOST_CLASS_VALUES = 255
STATISTICS = "mean", "std", "min", "max"


@dataclass(frozen=True, repr=False)
class Summary:
    """For each zone, its `classes`, or the statistics of each of its `bands`. Areas are None without a pixel size."""

    zones: list[dict[str, Any]]
    frame: Any = None

    def to_json(self) -> dict[str, Any]:
        return {"zones": self.zones}

    def rows(self) -> list[dict[str, Any]]:
        """A flat table, with a row for each zone and class or band."""
        return [
            {"zone": zone["zone"], **entry}
            for zone in self.zones
            for entry in zone.get("classes", zone.get("bands", ()))
        ]

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the flat table as CSV, or the zones with a column for each figure as a GeoPackage."""
        if check_output(path, overwrite, SUFFIXES).suffix.lower() == ".csv":
            rows = self.rows()
            tables.write_table(
                path, list(rows[0]) if rows else ["zone"], (list(row.values()) for row in rows), overwrite
            )
            return
        if self.frame is None:
            raise SettingError(
                f"A GeoPackage holds zones, and none were given. Give --zones, or write {Path(path).stem}.csv."
            )
        import pandas

        figures = pandas.DataFrame([_wide(zone) for zone in self.zones], index=self.frame.index, dtype=float)
        clashes = {
            key: f"{key}_original"
            for key in self.frame.columns
            if str(key).casefold() in {"fid", *map(str.casefold, figures.columns)}
        }
        write_layer(path, [self.frame.rename(columns=clashes).join(figures)], overwrite)

    def __repr__(self) -> str:
        def amount(row: dict[str, Any]) -> list[str]:
            return [figure(row["area_ha"], 2), figure(row["pixels"], 0)]

        if "classes" in self.zones[0]:
            rows = [
                [row["zone"], row["id"], row["name"], *amount(row), figure(row["share"])]
                for row in self.rows()
                if row["pixels"] or len(self.zones) == 1
            ]
            return text_table(["Zone", "Id", "Class", "Hectares", "Pixels", "Share"], rows)
        rows = [
            [row["zone"], row["band"], *amount(row), *(figure(row[name], 4) for name in STATISTICS)]
            for row in self.rows()
        ]
        return text_table(["Zone", "Band", "Hectares", "Pixels", *map(str.capitalize, STATISTICS)], rows)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def summarize(
    source: Any,
    zones: Any = None,
    kind: str | None = None,
    field: str | None = None,
    layer: str | None = None,
    pixel_size_m: float | None = None,
    **options: Any,
) -> Summary:
    """Summarise a map or any raster, as `kind` "classes" or "values", which is otherwise worked out.

    Areas are on the ellipsoid, whatever the projection, and a pixel on a zone's edge counts by the part
    that is inside. `field` names the zones. The options are those of `read_map`.
    """
    if kind not in (None, "classes", "values") or (pixel_size_m is not None and not pixel_size_m > 0):
        raise SettingError(f"--as ({kind}) should be classes or values, and --pixel-size ({pixel_size_m}) above 0.")
    if not isinstance(source, ClassMap | Raster):
        stored = open_classes(source, options.get("encoding"))
        as_classes = kind == "classes" or (kind is None and (options.get("legend") or holds_classes(stored)))
        source = read_map(stored, **options) if as_classes else Values(stored, range(len(stored.bands)))
    areas = Zones.of(zones, source.grid, field, pixel_size_m, layer=layer, encoding=options.get("encoding"))
    figures = _classes(source, areas) if isinstance(source, ClassMap) else _values(source, areas)
    return Summary([{"zone": name, **own} for name, own in zip(areas.names, figures, strict=True)], areas.frame)


def holds_classes(stored: Stored, most: int = MOST_CLASS_VALUES) -> bool:
    """Whether a raster is a class map: one band of few integers, with no scale and no sensor metadata."""
    band = stored.bands[0]
    if LEGEND_TAG in stored.tags:
        return True
    from_sensor = (
        band.unit
        or metadata.polarisation(band.name)
        or metadata.stated_units(band, stored.tags)
        or metadata.acquisition(stored.tags)
    )
    if len(stored.bands) > 1 or stored.dtype.kind not in "iu" or band.is_scaled or from_sensor:
        return False
    seen: set[float | None] = set()
    for _, values in engine.blocks(
        lambda window: tally(stored.read(window).compressed()), stored.grid.window, "Reading values"
    ):
        seen.update(values)
        if len(seen - {band.nodata}) > most:
            return False
    return True


def _classes(classes: ClassMap, zones: Zones) -> list[dict[str, Any]]:
    size = len(classes.legend) + 1

    def count(positions: np.ndarray, cover: np.ndarray, hectares: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(positions + 1, weights, size) for weights in (cover, hectares)])

    totals = np.zeros((len(zones.names), 2, size))
    for zone, part in zones.reduce(classes.read, count):
        totals[zone] += part
    results = []
    for pixels, hectares in totals:
        mapped = hectares[1:].sum()
        entries = [
            {
                "id": entry.id,
                "name": entry.name,
                **_amount(zones, count, area),
                "share": round(area / mapped, 6) if mapped else None,
            }
            for entry, count, area in zip(classes.legend, pixels[1:].tolist(), hectares[1:].tolist(), strict=True)
        ]
        missing = _amount(zones, pixels[0], hectares[0])["area_ha"]
        results.append({**_amount(zones, pixels[1:].sum(), mapped), "missing_ha": missing, "classes": entries})
    return results


def _values(raster: Raster, zones: Zones) -> list[dict[str, Any]]:
    def moments(values: np.ndarray, cover: np.ndarray, hectares: np.ndarray) -> np.ndarray:
        valid = ~np.isnan(values)
        known = np.where(valid, values, 0).astype(np.float64)
        sums = [(valid * cover).sum(1), *((term * hectares).sum(1) for term in (valid, known, known * known))]
        return np.array([*sums, np.fmin.reduce(values, 1), np.fmax.reduce(values, 1)])

    totals = np.zeros((len(zones.names), 6, len(raster.bands)))
    totals[:, 4:] = np.nan
    for zone, part in zones.reduce(raster.read, moments):
        own = totals[zone]
        own[:] = *(own[:4] + part[:4]), np.fmin(own[4], part[4]), np.fmax(own[5], part[5])
    results = []
    for own in totals:
        bands = []
        for number, (name, (pixels, area, first, second, low, high)) in enumerate(
            zip(raster.names, own.T.tolist(), strict=True), 1
        ):
            figures = (
                (first / area, max(second / area - (first / area) ** 2, 0) ** 0.5, low, high) if area else (None,) * 4
            )
            bands.append(
                {
                    "band": name or f"b{number}",
                    **_amount(zones, pixels, area),
                    **dict(zip(STATISTICS, figures, strict=True)),
                }
            )
        results.append({**bands[0], "bands": bands})
    return results


def _amount(zones: Zones, pixels: float, hectares: float) -> dict[str, Any]:
    pixels = round(float(pixels), 3)
    return {
        "area_ha": round(float(hectares), 6) if zones.has_areas else None,
        "pixels": int(pixels) if pixels.is_integer() else pixels,
    }


def _wide(zone: dict[str, Any]) -> dict[str, Any]:
    unit, key = ("ha", "area_ha") if zone["area_ha"] is not None else ("pixels", "pixels")
    if "classes" in zone:
        return {key: zone[key], **{f"{unit}_{entry['id']}": entry[key] for entry in zone["classes"]}}
    prefixes = [f"b{number}_" if len(zone["bands"]) > 1 else "" for number in range(1, len(zone["bands"]) + 1)]
    return {
        prefix + name: band[name]
        for prefix, band in zip(prefixes, zone["bands"], strict=True)
        for name in (key, *STATISTICS)
    }
