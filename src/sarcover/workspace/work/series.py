"""Hectares by class and date, on like ground and by one model, so that a difference between dates is one of class."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from sarcover.assess.zonal.cells import Cells
from sarcover.assess.zonal.zones import Zones
from sarcover.core.errors import InputError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.core.window import Window
from sarcover.io.tables import write_table
from sarcover.labels.maps import read_map
from sarcover.rasters.classmap import MODEL_TAG, NO_CLASS, ClassMap
from sarcover.workspace.changes.comparing import day
from sarcover.workspace.changes.results import Key, Series, SeriesDate, SeriesSource
from sarcover.workspace.changes.series import TABLE
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.tables import Record
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.boundary import area_frame, area_ha
from sarcover.workspace.work.exports import BY_HAND

# A date is left out if it has less than this share of the ground that most dates have.
LEAST_COVER = 0.9
NEARLY_ALL, MUCH_DOUBT = 0.98, 0.2
MOST_PIXELS = 10**10
COUNTED = "These hectares are counted from the maps, so they carry their errors. Rain and seasons can move them too."


class Mapped(NamedTuple):
    view: Record
    classes: ClassMap


Dates = dict[datetime.date, list[Mapped]]


def series(bench: Bench) -> Record:
    order = bench.order
    sources = _by_model([Mapped(view, read_map(bench.opened(view))) for view in order["maps"]])
    asked = (own for own in sources if order["like_id"] in [one.view["id"] for one in _all(own)])
    dates = next(asked, sources[0])
    zones = _ground(dates, order["zones"])
    left_out = _not_used(order, dates, sources)
    usual_ha, covers, totals = _count(dates, zones)
    if not usual_ha:
        raise InputError("These maps have no ground in common here. Choose a zone that they cover, or fewer dates.")
    kept = dict(dates)
    for date, cover in zip(dates, covers, strict=True):
        if cover < LEAST_COVER:
            del kept[date]
            left_out.append(f"{day(date)} covers only {cover:.0%} of the ground that most dates do.")
    if kept and len(kept) < len(dates):
        totals = _count(kept, zones)[2]
    if not kept or not totals.any():
        raise InputError("These dates cover different ground. Choose a zone that they all cover, or fewer dates.")
    views = [own.view for own in _all(kept)]
    whole, whole_ha = ("the zone", area_ha(zones.frame.geometry.iloc[0])) if order["zones"] else ("the area", usual_ha)
    found = Series(
        like_id=_all(dates)[-1].view["id"],
        sources=[*map(_source, sources)],
        classes=[Key(name=entry.name, colour=entry.colour) for entry in _all(kept)[-1].classes.legend],
        dates=[
            SeriesDate(date=date, area_ha=row.round(4).tolist(), maps=[own.view["name"] for own in maps])
            for (date, maps), row in zip(kept.items(), totals, strict=True)
        ],
        ground_ha=round(totals[0].sum(), 4),
        approximate=any(view["by_hand"] for view in views),
        cautions=_cautions(views, totals[0].sum() / whole_ha, whole),
        left_out=left_out,
    )
    _write(bench, found, _source(dates).title, any(view["simulated"] for view in views))
    return {"series": found.model_dump(mode="json")}


def _by_model(maps: list[Mapped]) -> list[Dates]:
    """A map's own file says which model made it, even once that is deleted. The user's fullest series is first."""
    found: dict[object, Dates] = defaultdict(lambda: defaultdict(list))
    for own in sorted(
        (own for own in maps if own.view["date"] and own.view["placed"]), key=lambda own: own.view["date"]
    ):
        model = own.classes.record(MODEL_TAG).get("fingerprint") or own.view["model_id"] or own.view["id"]
        found[model, *own.classes.legend.ids][datetime.date.fromisoformat(own.view["date"])].append(own)
    return sorted(
        found.values(),
        key=lambda dates: (sum(any(one.view["mine"] for one in own) for own in dates.values()), len(dates), max(dates)),
        reverse=True,
    )


def _all(dates: Dates) -> list[Mapped]:
    return [own for maps in dates.values() for own in maps]


def _source(dates: Dates) -> SeriesSource:
    title = next((own.view["model"] for own in _all(dates) if own.view["model"]), "A model that is deleted or private")
    return SeriesSource(like_id=_all(dates)[-1].view["id"], title=title, dates=len(dates))


def _not_used(order: Record, dates: Dates, sources: list[Dates]) -> list[str]:
    mapped = {own.view["scene_id"] for own in _all(dates)}
    others = [own.view for source in sources if source is not dates for own in _all(source)]
    reasons = {
        "No date": [view for view in order["maps"] if not view["date"]],
        "No place on the map": [view for view in order["maps"] if view["date"] and not view["placed"]],
        "Made by another model, which draws its classes differently": others,
    }
    names = {why: [f"“{view['name']}”" for view in views] for why, views in reasons.items() if views}
    found = [f"{why}: {listing(own, 3)}." for why, own in names.items()]
    if count := len(set(order["scenes"]) - mapped):
        found.append(f"{count:,} scene{'s have' if count > 1 else ' has'} not been classified with this model.")
    return found


def _ground(dates: Dates, given: Record | None) -> Zones:
    """The zones as one, on the newest map's pixels, as far as more than half of the dates can reach."""
    grid = _all(dates)[-1].classes.grid
    if any(own.classes.grid != grid for own in _all(dates)):
        grid = replace(grid, control_points=())
        extents = np.array([_extent(maps, grid) for maps in dates.values()])
        # The edges that more than half of the dates reach, with the last two negated.
        top, left, bottom, right = np.sort(extents, axis=0)[len(dates) // 2] * [1, 1, -1, -1]
        if not (top < bottom and left < right):
            raise InputError("These maps have no ground in common. Choose a zone that some cover, or fewer dates.")
        grid = grid.cropped(Window(int(top), int(left), int(bottom - top), int(right - left)))
    with without_notes():
        zones = Zones.of(given and area_frame(given), grid)
    pixels = min(grid.height * grid.width, np.nan_to_num(shapely.area(zones.shapes[0])) if given else np.inf)
    if pixels * len(dates) > MOST_PIXELS:
        raise TooLargeError(
            f"These dates have {pixels * len(dates):,.0f} pixels, and the limit is {MOST_PIXELS:,}. Choose a smaller "
            "zone, or fewer dates."
        )
    return zones


def _extent(maps: list[Mapped], grid: Grid) -> np.ndarray:
    """Top and left, then minus bottom and minus right. What cannot be projected reaches nowhere."""
    points = np.hstack([own.classes.grid.project(*own.classes.grid.outline(), grid) for own in maps])
    points = points[:, np.isfinite(points).all(axis=0)].round(3)
    return np.floor(np.min([*points, *-points], axis=1, initial=np.inf))


def _count(dates: Dates, zones: Zones) -> tuple[float, np.ndarray, np.ndarray]:
    """The hectares that most dates have, each one's share of those, and its hectares by class where all have some."""
    grid, size = zones.ground.grid, len(_all(dates)[0].classes.legend)
    layers = [[_on(own.classes, grid) for own in maps] for maps in dates.values()]

    def read(window: Window) -> np.ndarray:
        return np.stack([_joined(own, window) for own in layers])

    def count(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        seen = cells.values != NO_CLASS
        counts = seen.sum(axis=0, dtype=np.int16)
        usual, common = cells.hectares * (2 * counts > len(layers)), cells.hectares * (counts == len(layers))
        covers = [usual.sum(), *(usual.sum(where=own) for own in seen)]
        return np.array(covers), np.array([np.bincount(own + 1, common, size + 1)[1:] for own in cells.values])

    covers, totals = np.zeros(len(layers) + 1), np.zeros((len(layers), size))
    for _, (own_covers, own_totals) in zones.reduce(read, count):
        covers, totals = covers + own_covers, totals + own_totals
    return covers[0], covers[1:] / (covers[0] or 1), totals


def _on(classes: ClassMap, grid: Grid) -> ClassMap:
    return classes if classes.grid == grid else classes.on(grid)


def _joined(maps: Sequence[ClassMap], window: Window) -> np.ndarray:
    """One date's maps, with the last on top, so that no ground is counted twice."""
    block = maps[-1].read(window)
    for own in reversed(maps[:-1]):
        if (gaps := block == NO_CLASS).any():
            np.copyto(block, own.read(window), where=gaps)
    return block


def _cautions(views: list[Record], share: float, whole: str) -> list[str]:
    cautions = ["Simulated data."] * any(view["simulated"] for view in views)
    if share < NEARLY_ALL:
        cautions.append(f"Only {share:.0%} of {whole} is mapped at every date, and the rest is not counted.")
    if doubted := [view["date"] for view in views if view["doubted_share"] > MUCH_DOUBT]:
        days = [day(datetime.date.fromisoformat(own)) for own in dict.fromkeys(doubted)]
        cautions.append(f"The model doubts more than {MUCH_DOUBT:.0%} of its map of {listing(days, 5)}.")
    return [*cautions, COUNTED, *[BY_HAND] * any(view["by_hand"] for view in views)]


def _write(bench: Bench, found: Series, model: str, simulated: bool) -> None:
    marks = ["yes" if own else "no" for own in (found.approximate, simulated)]
    rows = [
        [bench.order["title"], own.date, entry.name, area, found.ground_ha, model, len(own.maps), *marks]
        for own in found.dates
        for entry, area in zip(found.classes, own.area_ha, strict=True)
    ]
    header = "area", "date", "class", "area_ha", "common_ground_ha", "model", "maps", "approximate", "simulated"
    write_table(bench.out / TABLE, header, rows, False)
