"""The figures of each zone and its ring: hectares of classes, or statistics of values, and how much was seen."""

from typing import Any

import numpy as np

from sarcover.assess.zonal.cells import Cells, Read
from sarcover.assess.zonal.results import only
from sarcover.assess.zonal.zones import Zones, has_area
from sarcover.core.window import Window
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.raster import Raster

Figures = dict[str, Any]
STATISTICS = "mean", "std", "min", "max"
# A pixel with this much cover counts as wholly a zone's.
WHOLE = 0.95
# A zone with no whole pixel weighs those whose centres it holds by this power of their cover.
THIN_POWER = 8
# A ring's unmixed pixels stand for it if they are this share of it.
LEAST_UNMIXED = 0.25
# A zone is wholly seen from this share.
ALL_SEEN = 0.999


def class_totals(read: Read, size: int, zones: Zones) -> np.ndarray:
    """The pixels and the hectares of each zone and ring, by position from -1 up to `size`."""

    def count(cells: Cells) -> np.ndarray:
        keys = cells.spread(np.arange(len(cells.owners)) * (size + 1) + 1) + cells.values
        sums = [np.bincount(keys, weights, len(cells.owners) * (size + 1)) for weights in (cells.cover, cells.hectares)]
        return np.reshape(sums, (2, -1, size + 1)).swapaxes(0, 1)

    totals = np.zeros((zones.count, 2, size + 1))
    for owners, part in zones.reduce(read, count):
        np.add.at(totals, owners, part)
    return totals


def class_figures(classes: ClassMap, zones: Zones) -> list[Figures]:
    pixels, hectares = class_totals(classes.read, len(classes.legend), zones).swapaxes(0, 1)
    mapped, seen = hectares[:, 1:].sum(axis=1), pixels[:, 1:].sum(axis=1)
    with np.errstate(invalid="ignore"):
        by_class = [
            _entries(
                zones, {**_amounts(zones, pixels[:, at], hectares[:, at]), "share": (hectares[:, at] / mapped).round(6)}
            )
            for at in range(1, len(classes.legend) + 1)
        ]
    overall = {**_amounts(zones, seen, mapped), "missing_ha": _amounts(zones, seen, hectares[:, 0])["area_ha"]}
    return [
        {
            **state,
            **own,
            "classes": [
                {"id": entry.id, "name": entry.name, **figures[number]}
                for entry, figures in zip(classes.legend, by_class, strict=True)
            ],
        }
        for number, (state, own) in enumerate(
            zip(_states(zones, seen, pixels.sum(axis=1)), _entries(zones, overall), strict=True)
        )
    ]


def value_figures(raster: Raster, zones: Zones, clouds: Read | None = None) -> list[Figures]:
    """With rings, each mean is of unmixed pixels where there are any, and `cover_mean` is the area-weighted one."""
    count, ringed = len(raster.bands), zones.rings is not None

    def read(window: Window) -> np.ndarray:
        return np.concatenate([raster.read(window), clouds(window)[None]]) if clouds else raster.read(window)

    def summarise(cells: Cells) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        bands = cells.values[:count]
        sums = [_moments(cells, values) + (_unmixed(cells, values, zones) if ringed else []) for values in bands]
        # The negative of the least, so that one maximum finds both.
        ends = [-np.fmin.reduceat(bands, cells.starts, 1), np.fmax.reduceat(bands, cells.starts, 1)]
        clouded = cells.cover * cells.values[count] if clouds else np.zeros(len(cells.cover))
        return np.transpose(sums), np.transpose(ends), np.transpose([cells.sum(cells.cover), cells.sum(clouded)])

    sums, ends = np.zeros((zones.count, 8 if ringed else 4, count)), np.full((zones.count, count, 2), np.nan)
    covers = np.zeros((zones.count, 2))
    for owners, parts in zones.reduce(read, summarise):
        np.add.at(sums, owners, parts[0])
        np.fmax.at(ends, owners, parts[1])
        np.add.at(covers, owners, parts[2])

    by_band = []
    for band, name in enumerate(raster.names):
        pixels, area, first, second, *unmixed = sums[..., band].T
        with np.errstate(invalid="ignore"):
            mean = first / area
            spread = np.sqrt(np.maximum(second / area - mean**2, 0))
        columns = {**_amounts(zones, pixels, area), "mean": mean, "std": spread}
        columns |= {"min": -ends[:, band, 0], "max": ends[:, band, 1]}
        if ringed:
            columns |= {"cover_mean": mean, **_unmixed_means(mean, area, *unmixed)}
        by_band.append([{"band": name or f"b{band + 1}", **own} for own in _entries(zones, columns)])
    states = _states(zones, sums[:, 0, 0], covers[:, 0], covers[:, 1] if clouds else None)
    return [{**state, **bands[0], "bands": bands} for state, *bands in zip(states, *by_band, strict=True)]


def _moments(cells: Cells, values: np.ndarray) -> list[np.ndarray]:
    valid = ~np.isnan(values)
    known = np.where(valid, values, 0)
    first = known * cells.hectares
    return [cells.sum(terms) for terms in (valid * cells.cover, valid * cells.hectares, first, first * known)]


def _unmixed(cells: Cells, values: np.ndarray, zones: Zones) -> list[np.ndarray]:
    """The weight and the weighted sum of the unmixed pixels, and those of a thin zone's best pixels."""
    import shapely

    valid, is_zone = ~np.isnan(values), cells.owners < len(zones.names)
    known = np.where(valid, values, 0)
    weights = cells.hectares * (valid & (~cells.in_zone | (cells.spread(is_zone) & (cells.cover >= WHOLE))))
    total = cells.sum(weights)
    thin = np.flatnonzero(cells.spread(is_zone & (total == 0)) & valid)
    runs = np.searchsorted(cells.starts, thin, "right") - 1
    centred = shapely.intersects_xy(zones.shapes[cells.owners[runs]], cells.cols[thin] + 0.5, cells.rows[thin] + 0.5)
    best = centred * cells.cover[thin] ** THIN_POWER
    return [
        total,
        cells.sum(weights * known),
        *(np.bincount(runs, own, len(total)) for own in (best, best * known[thin])),
    ]


def _unmixed_means(
    cover_mean: np.ndarray,
    area: np.ndarray,
    pure: np.ndarray,
    pure_sum: np.ndarray,
    best: np.ndarray,
    best_sum: np.ndarray,
) -> dict[str, np.ndarray]:
    is_ring = np.arange(len(area)) >= len(area) // 2
    unmixed = pure > is_ring * LEAST_UNMIXED * area
    with np.errstate(invalid="ignore"):
        mean = np.select([unmixed, best > 0], [pure_sum / pure, best_sum / best], cover_mean)
    return {"mean": mean, "mixed": only(area > 0, ~unmixed)}


def _states(zones: Zones, seen: np.ndarray, on_raster: np.ndarray, clouded: np.ndarray | None = None) -> list[Figures]:
    """Each zone's status and the share of it that was seen, from amounts in pixels."""
    if zones.frame is None:
        return [{}] * len(zones.names)
    import shapely

    from sarcover.rasters.burning import box

    whole = np.nan_to_num(shapely.area(zones.outlines))

    def share(amount: np.ndarray) -> np.ndarray:
        return np.divide(amount, whole, out=np.zeros(len(whole)), where=whole > 0).clip(0, 1).round(4)

    is_ring, unseen = np.arange(zones.count) >= len(zones.names), seen == 0
    shaped = np.resize(has_area(zones.frame), zones.count)
    reasons = {
        "empty": ~shaped | (is_ring & (whole == 0) & ~shapely.is_missing(zones.outlines)),
        "off raster": (on_raster == 0) & ~shapely.contains(box(zones.ground.grid.window), only(unseen, zones.outlines)),
        "cloudy": unseen & (clouded is not None and clouded > 0),
        "no data": unseen & (on_raster > 0),
        "sub-pixel": whole < 1 - 1e-6,
        "partly seen": share(seen) < ALL_SEEN,
    }
    columns = {"status": np.select(list(reasons.values()), list(reasons), "ok"), "seen": share(seen)}
    return _entries(zones, columns | ({} if clouded is None else {"cloud": share(clouded)}))


def _amounts(zones: Zones, pixels: np.ndarray, hectares: np.ndarray) -> dict[str, np.ndarray]:
    counts = np.array([int(own) if own.is_integer() else own for own in pixels.round(3).tolist()], object)
    return {"area_ha": hectares.round(6) if zones.ground.is_measured else hectares * np.nan, "pixels": counts}


def _entries(zones: Zones, columns: dict[str, np.ndarray]) -> list[Figures]:
    """Columns over zones and rings as an entry for each zone, with None for NaN."""
    count = len(zones.names)
    listed = {key: only(own == own, own).tolist() for key, own in columns.items()}
    if zones.rings is not None:
        listed = {key: own[:count] for key, own in listed.items()} | {
            f"ring_{key}": own[count:] for key, own in listed.items()
        }
    return [dict(zip(listed, row, strict=True)) for row in zip(*listed.values(), strict=True)]
