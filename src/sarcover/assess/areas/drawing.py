"""Drawing a stratified random sample from a map."""

from typing import Any

import numpy as np

from sarcover import engine
from sarcover.assess.areas.allocation import MOST_POINTS, Plan, allocate
from sarcover.assess.areas.points import Sample
from sarcover.assess.areas.strata import Strata, Tally
from sarcover.assess.areas.wording import covers
from sarcover.core.errors import InputError
from sarcover.labels.maps import read_map


def sample(classes: Any, area: Any = None, trust: Any = None, **plan: Any) -> Sample:
    """Points to check a map by, in random order, with the map's classes as strata.

    `area` is polygons to keep inside. `trust` is the raster of `predict --trust`, which adds the ground that the
    model left uncertain as a stratum. The options are `precision`, `of_class`, `points`, `minimum`, `accuracy` and
    `seed`, as for the command.
    """
    return draw(Strata(read_map(classes), area, trust), Plan(**plan))


def draw(strata: Strata, plan: Plan, most: int = MOST_POINTS) -> Sample:
    plan.check(legend := strata.classes.legend)
    tally = strata.tally()
    areas, pixels = tally.areas, tally.pixels[:, 1:].sum(0)
    if not areas[: len(legend)].any():
        where = f" inside {strata.area_name}" if strata.area else ""
        raise InputError(f"{strata.name} gives no pixel a class{where}, so there is nothing to sample.")
    sizes, margins = allocate(plan, legend, areas, pixels, most)
    random = np.random.default_rng(plan.seed)
    owners, rows, cols = _pick(strata, tally, sizes, random)[random.permutation(sizes.sum())].T
    # A pixel that is larger than its stratum's mean can be met twice.
    first = np.sort(np.unique(rows * strata.grid.width + cols, return_index=True)[1])
    sizes, measured = np.bincount(owners[first], minlength=len(areas)), strata.grid.is_georeferenced
    listed = [
        {
            "id": entry.id if at < len(legend) else None,
            "name": entry.name,
            "area_ha": float(areas[at]) if measured else None,
            "share": float(areas[at] / areas.sum()),
            "points": int(sizes[at]),
            "margin_ha": float(margins[at]) if measured and at < len(legend) else None,
        }
        for at, entry in enumerate(strata.legend)
        if sizes[at]
    ]
    described = {"covers": covers(strata, tally, 1 if measured else None), "seed": plan.seed, "strata": listed}
    places = rows[first] + 0.5, cols[first] + 0.5
    return Sample(strata.grid, *places, [None] * len(first), owners[first], areas, legend, plan=described)


def _pick(strata: Strata, tally: Tally, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each point's stratum, row and column.

    A stratum's pixels are laid end to end, each as long as its true area, and the line is cut into as many equal
    slots. Distinct slots are drawn, so a pixel's chance follows its area, and only the tiles that were hit are read.
    """
    wanted: dict[int, list[tuple[int, np.ndarray]]] = {}
    for stratum in np.flatnonzero(sizes).tolist():
        count, hectares = int(tally.pixels[:, stratum + 1].sum()), tally.hectares[:, stratum + 1]
        ends = hectares.cumsum()
        along = (random.choice(count, sizes[stratum], replace=False) + random.random()) / count * ends[-1]
        tiles = np.searchsorted(ends, along)
        for tile in np.unique(tiles).tolist():
            wanted.setdefault(tile, []).append((stratum, 1 - (ends[tile] - along[tiles == tile]) / hectares[tile]))

    def find(index: int) -> np.ndarray:
        tile, found = tally.tiles[index], []
        runs = strata.runs(strata.read(tile), tile)
        for stratum, shares in wanted[index]:
            own = np.flatnonzero(runs.strata == stratum)
            ends = runs.hectares[own].cumsum()
            at = np.searchsorted(ends, along := shares.clip(1e-12, 1) * ends[-1])
            starts, lengths, hectares = (part[own[at]] for part in runs[1:])
            back = np.minimum(((ends[at] - along) / hectares * lengths).astype(int), lengths - 1)
            rows, cols = np.divmod(starts + lengths - 1 - back, tile.width)
            found.append(np.column_stack([np.full(len(rows), stratum), rows + tile.row, cols + tile.col]))
        return np.concatenate(found)

    return np.concatenate(list(engine.run(find, sorted(wanted), "Drawing points")))
