"""True hectares of each class, or statistics of values, for a whole raster or for each zone and its ring."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sarcover import engine
from sarcover.assess.zonal.figures import STATISTICS, class_figures, value_figures
from sarcover.assess.zonal.glimpse import Glimpse, Glimpsed
from sarcover.assess.zonal.measured import Measured, open_measured, open_plain
from sarcover.assess.zonal.results import Shown, is_table, write_rows
from sarcover.assess.zonal.zones import Zones
from sarcover.core.errors import SettingError
from sarcover.core.legend import MAX_CLASSES
from sarcover.core.notes import note
from sarcover.core.runs import tally
from sarcover.core.text import figure, text_table
from sarcover.io.atomic import PathLike
from sarcover.io.stored import Stored
from sarcover.labels.maps import read_map
from sarcover.rasters.classmap import LEGEND_TAG, ClassMap
from sarcover.sensors import metadata

MOST_CLASS_VALUES = 255
SHOWN_ROWS = 300
STATE = "status", "seen", "cloud", "ring_status", "ring_seen", "ring_cloud"


@dataclass(frozen=True, repr=False)
class Summary(Shown):
    """For each zone, its `classes`, or the statistics of each of its `bands`. Areas are None without a pixel size."""

    zones: list[dict[str, Any]]
    frame: Any = None

    def to_json(self) -> dict[str, Any]:
        return {"zones": self.zones}

    def rows(self) -> list[dict[str, Any]]:
        """A flat table, with a row for each zone and class or band."""
        return [
            {"zone": zone["zone"], **entry, **_state(zone)}
            for zone in self.zones
            for entry in zone.get("classes", zone.get("bands", ()))
        ]

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the flat table as CSV, or the zones with a column for each figure as a GeoPackage."""
        table = is_table(path, overwrite)
        if self.frame is None and not table:
            raise SettingError(
                f"A GeoPackage holds zones, and none were given. Give --zones, or write {Path(path).stem}.csv."
            )
        write_rows(path, self.rows() if table else list(map(_wide, self.zones)), self.frame, overwrite)

    def __repr__(self) -> str:
        rows, ringed = self.rows(), "ring_pixels" in self.zones[0]
        columns: dict[str, tuple[str, int | None]] = {"Zone": ("zone", None)}
        amounts = {"Hectares": ("area_ha", 2), "Pixels": ("pixels", 0)}
        if "classes" in self.zones[0]:
            columns |= {"Id": ("id", None), "Class": ("name", None), **amounts, "Share": ("share", 3)}
            columns |= {"Ring share": ("ring_share", 3)} if ringed else {}
            # A zone with nothing in it keeps its rows, which say why.
            blank = {zone["zone"] for zone in self.zones if not zone["pixels"] or len(self.zones) == 1}
            rows = [row for row in rows if row["pixels"] or row.get("ring_pixels") or row["zone"] in blank]
        else:
            columns |= {"Band": ("band", None), **amounts, **{name.capitalize(): (name, 4) for name in STATISTICS}}
            columns |= {"Ring mean": ("ring_mean", 4)} if ringed else {}
        if "status" in self.zones[0]:
            columns |= {"Seen": ("seen", 2), "Status": ("status", None)}
        cells = [
            [row[key] if digits is None else figure(row[key], digits) for key, digits in columns.values()]
            for row in rows[:SHOWN_ROWS]
        ]
        rest = f"\n\nThese are the first {SHOWN_ROWS} of {len(rows):,} rows. -o and --json give them all."
        return text_table(list(columns), cells) + rest * (len(rows) > SHOWN_ROWS)


def summarize(
    source: Any,
    zones: Any = None,
    kind: str | None = None,
    field: str | None = None,
    layer: str | None = None,
    pixel_size_m: float | None = None,
    ring_m: float | None = None,
    mask: Any = None,
    **options: Any,
) -> Summary:
    """Summarise a map or any raster, as `kind` "classes" or "values", which is otherwise worked out.

    Areas are on the ellipsoid, whatever the projection, and a pixel on a zone's edge counts by the part
    that is inside. `field` names the zones. `ring_m` adds the ground that is this near each zone and in none;
    means are then of unmixed pixels. `mask` is an optical image's. The options are those of `read_map`.
    """
    if kind not in (None, "classes", "values") or (pixel_size_m is not None and not pixel_size_m > 0):
        raise SettingError(f"--as ({kind}) should be classes or values, and --pixel-size ({pixel_size_m}) above 0.")
    encoding = options.get("encoding")
    opened: ClassMap | Measured = source
    if not isinstance(source, ClassMap):
        opened = open_plain(source, encoding) if kind == "classes" else open_measured(source, mask, encoding)
    areas = Zones.of(zones, opened.grid, field, pixel_size_m, ring_m, layer=layer, encoding=encoding)
    if isinstance(opened, Measured) and opened.stored and kind != "values":
        opened = _as_classes(opened.stored, areas, bool(kind or options.get("legend")), options) or opened
    if isinstance(opened, ClassMap) and mask is not None:
        raise SettingError(f"{opened.name} is a class map, which takes no --mask. Drop it, or give --as values.")
    figures = (
        class_figures(opened, areas)
        if isinstance(opened, ClassMap)
        else value_figures(opened.raster, areas, opened.clouds)
    )
    if counts := Counter(own["status"] for own in figures if own.get("status", "ok") != "ok"):
        note(f"Zones by status: {', '.join(f'{count:,} {status}' for status, count in counts.most_common())}.")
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


def _as_classes(stored: Stored, zones: Zones, stated: bool, options: dict[str, Any]) -> ClassMap | None:
    """The raster as a map, if it is `stated` or found to be one."""
    if Glimpse.suits(stored, zones) and not options.get("legend"):
        glimpse = Glimpse(stored, zones, MAX_CLASSES + 2 if stated else MOST_CLASS_VALUES + 1)
        if len(glimpse.values):
            return Glimpsed(glimpse, read_map(glimpse, **options)) if stated or holds_classes(glimpse) else None
    return read_map(stored, **options) if stated or holds_classes(stored) else None


def _state(zone: dict[str, Any]) -> dict[str, Any]:
    return {key: zone[key] for key in STATE if key in zone}


def _wide(zone: dict[str, Any]) -> dict[str, Any]:
    unit, key = ("ha", "area_ha") if zone["area_ha"] is not None else ("pixels", "pixels")
    sides = ("", "ring_") if "ring_pixels" in zone else ("",)
    wide = {}
    for side in sides:
        if "classes" in zone:
            wide[side + key] = zone[side + key]
            wide |= {f"{side}{unit}_{entry['id']}": entry[side + key] for entry in zone["classes"]}
        for number, band in enumerate(zone.get("bands", ()), 1):
            prefix = f"b{number}_" if len(zone["bands"]) > 1 else ""
            names = (side + name for name in (key, *STATISTICS, "cover_mean", "mixed"))
            wide |= {prefix + name: band[name] for name in names if name in band}
    return wide | _state(zone)
