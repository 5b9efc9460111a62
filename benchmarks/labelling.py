"""How soon the studio's queue gives a good map, and how well its label check finds wrong labels.

python benchmarks/labelling.py [--only clicks|check] [--chart FILE]

The scripted user starts with one click on a random reference pixel of each class. From then on they are offered a
pixel: the head of the queue, or a random one of the ground not yet labelled. Where that pixel has no reference, they
cannot answer and skip its segment, which is counted apart and is not a click. Otherwise the whole segment gets the
commonest reference class in it, right or wrong. Accuracy is over the reference pixels that no click has labelled.

The check is given a simulated town in which a tenth of the polygons, of any size, have a random wrong class. One is
found if a dispute points at a pixel of it, among as many of the first disputes as a fifth of the areas or of the
polygons, whichever is less.

Settings were chosen on other scenes: simulated fields, towns of seeds from 100, and the Sentinel-1 chips.
"""

import argparse
import tempfile
from pathlib import Path

import geopandas
import grounds
import numpy as np
from harness import finish, verdict
from rasterio.features import rasterize

import sarcover as sc
from sarcover.studio.check import check_labels
from sarcover.studio.index import SegmentIndex, build_index
from sarcover.studio.quick import QuickModel, tally

SEEDS = range(5)
CLICKS, GOAL_CLICKS, ACCURACY = 100, 50, 0.90
WRONG_SHARE, TOP_SHARE, FOUND = 0.1, 0.2, 0.8


def indexed(scene, scratch):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    build_index(scene, folder)
    return SegmentIndex(folder)


class User:
    """One run of the scripted user. `truth` holds class positions, with -1 where there is no reference."""

    def __init__(self, index, truth, seed):
        self.index, self.truth, self.random = index, truth, np.random.default_rng(seed)
        self.ids, self.classes = index.read(index.extent), truth.max() + 1
        self.labelled, self.passed = np.zeros(truth.shape, bool), self.ids == 0
        self.tallies, self.skipped = [], []
        for position in range(self.classes):
            own = (truth == position) & ~self.passed
            # A class that earlier clicks have covered takes some of its ground back.
            self.click(*self.draw(own & ~self.labelled if (own & ~self.labelled).any() else own), position=position)

    def draw(self, mask):
        return divmod(int(self.random.choice(np.flatnonzero(mask))), mask.shape[1])

    def click(self, row, col, level=None, position=None):
        window, mask = self.index.segment_at(row, col, self.index.default_level if level is None else level)
        if position is None:
            position = np.bincount(self.truth[window.slices][mask] + 1)[1:].argmax()
        self.labelled[window.slices] |= mask
        self.tallies.append(tally(self.index, window, np.where(mask, position, -1).astype(np.int16)))

    def from_queue(self, model):
        (head,) = model.suggest(1, self.skipped)
        return head.row, head.col, head.level

    def at_random(self, model):
        return *self.draw(~self.labelled & ~self.passed), self.index.default_level

    def curve(self, offer, clicks):
        """For each number of clicks from one a class, the accuracy and the skips so far."""
        while True:
            model = QuickModel.fit(self.index, np.concatenate(self.tallies), self.classes)
            scored = (self.truth >= 0) & (self.ids > 0) & ~self.labelled
            yield np.mean(model.classify(self.ids[scored]) == self.truth[scored]), len(self.skipped)
            if len(self.tallies) == clicks:
                return
            while self.truth[(place := offer(self, model))[:2]] < 0:
                window, mask = self.index.segment_at(*place)
                self.passed[window.slices] |= mask
                self.skipped.append(int(self.ids[place[:2]]))
            self.click(*place)


def click_curves(index, truth, seeds=SEEDS, clicks=CLICKS):
    """The numbers of clicks, and for each way of choosing, (seed, clicks, accuracy or skips)."""
    present = np.unique(truth[truth >= 0])
    positions = np.where(truth < 0, -1, np.searchsorted(present, truth))
    return np.arange(len(present), clicks + 1), {
        name: np.array([list(User(index, positions, seed).curve(offer, clicks)) for seed in seeds])
        for name, offer in {"queue": User.from_queue, "random": User.at_random}.items()
    }


def clicks_needed(clicks, accuracies):
    return int(clicks[np.argmax(accuracies >= ACCURACY)]) if accuracies.max() >= ACCURACY else np.inf


def chart(clicks, curves):
    """An SVG of each way's mean accuracy, in a band from its worst seed to its best."""
    low = min(np.floor(10 * min(own[..., 0].min() for own in curves.values())) / 10, 0.8)

    def x(count):
        return 50 + 440 * count / clicks[-1]

    def y(accuracy):
        return 250 - 220 * (accuracy - low) / (1 - low)

    def points(counts, accuracies):
        return " ".join(f"{x(count):.0f},{y(value):.1f}" for count, value in zip(counts, accuracies, strict=True))

    parts = ['<rect width="560" height="295" fill="#fff"/>']
    for level in np.arange(round(10 * low), 11) / 10:
        stroke = '"#555" stroke-dasharray="4 3"' if level == ACCURACY else '"#ddd"'
        parts.append(f'<path d="M50 {y(level):.1f}H490" stroke={stroke}/>')
        parts.append(f'<text x="43" y="{y(level) + 4:.1f}" text-anchor="end">{level:.1f}</text>')
    parts += [f'<text x="{x(n):.0f}" y="267" text-anchor="middle">{n}</text>' for n in range(0, clicks[-1] + 1, 10)]
    for (name, own), colour in zip(curves.items(), ("#2b6c9e", "#c06a10"), strict=True):
        values, mean = own[..., 0], own[..., 0].mean(axis=0)
        band = f"{points(clicks, values.min(axis=0))} {points(clicks[::-1], values.max(axis=0)[::-1])}"
        parts.append(f'<polygon points="{band}" fill="{colour}" opacity=".18"/>')
        parts.append(f'<polyline points="{points(clicks, mean)}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="496" y="{y(mean[-1]) + 4:.1f}" fill="{colour}">{name}</text>')
    title = f"Accuracy on Flevoland's unclicked ground: mean and range of {len(SEEDS)} seeds"
    parts += [f'<text x="50" y="18">{title}</text>', '<text x="270" y="286" text-anchor="middle">Clicks</text>']
    frame = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 295" font-family="sans-serif" font-size="12"'
    return "\n".join([f"<svg {frame}>", *parts, "</svg>\n"])


def flevoland(scratch, chart_path):
    (place,) = grounds.flevoland()
    clicks, curves = click_curves(indexed(place.scene, scratch), place.truth)
    if chart_path:
        chart_path.write_text(chart(clicks, curves))
    for at in np.flatnonzero((clicks % 10 == 0) | (clicks == clicks[0])):
        cells = [
            f"{name} {own[:, at, 0].mean():.3f} ({own[:, at, 0].min():.3f} to {own[:, at, 0].max():.3f}), "
            f"{own[:, at, 1].mean():3.0f} skips"
            for name, own in curves.items()
        ]
        print(f"{clicks[at]:3} clicks:", "; ".join(cells))
    rows = []
    for name, own in curves.items():
        needed = clicks_needed(clicks, own[..., 0].mean(axis=0))
        seeds = [clicks_needed(clicks, accuracies) for accuracies in own[..., 0]]
        texts = [f"over {CLICKS}" if count > CLICKS else str(count) for count in (needed, *seeds)]
        judged = verdict(-needed, -CLICKS, -GOAL_CLICKS) if name == "queue" else ""
        rows.append([f"Flevoland, {name}: clicks to {ACCURACY:.2f}", texts[0], ", ".join(texts[1:]), judged])
    return rows


def wrong_found(index, scene, path, seed):
    """How many wrong polygons the check finds, and how many there are. Every one counts, even one with no pixel."""
    parcels, random = geopandas.read_file(path), np.random.default_rng(seed)
    legend = sc.read_legend("urban-atlas-7")
    numbers = rasterize(
        zip(parcels.geometry, range(len(parcels)), strict=True), scene.grid.shape, -1, transform=scene.grid.transform
    )
    ids = np.array([legend.codes[int(code)] for code in parcels["code_2018"]])
    wrong = random.choice(len(parcels), round(WRONG_SHARE * len(parcels)), replace=False)
    ids[wrong] = [random.choice([other for other in legend.ids if other != own]) for own in ids[wrong]]
    check = check_labels(index, sc.read_labels(np.ma.masked_where(numbers < 0, ids[numbers]), scene))
    top = check.disputes[: int(TOP_SHARE * min(check.areas, len(parcels)))]
    return int(np.isin(wrong, [numbers[dispute.row, dispute.col] for dispute in top]).sum()), len(wrong)


def towns(scratch):
    results = {"X band at 2.5 m": [], "C band at 10 m": []}
    for seed in SEEDS:
        city = sc.simulate_city(Path(scratch, f"town{seed}"), seed)
        for own, scene in zip(results.values(), map(sc.read_scene, (city.fine, city.coarse)), strict=True):
            own.append(wrong_found(indexed(scene, scratch), scene, city.labels, seed))
    rows = []
    for name, own in results.items():
        share, seeds = np.divide(*np.sum(own, axis=0)), ", ".join(f"{found}/{wrong}" for found, wrong in own)
        # The floor is for the fine scene. In the coarse one a street is a pixel wide.
        judged = "" if rows else verdict(share, FOUND)
        rows.append([f"Simulated town, {name}: wrong polygons found", f"{share:.2f}", seeds, judged])
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=["clicks", "check"])
    parser.add_argument("--chart", type=Path, help="write the curve of accuracy against clicks here, as SVG")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        rows += flevoland(scratch, options.chart) if options.only != "check" else []
        rows += towns(scratch) if options.only != "clicks" else []
    finish(["Measure", "All seeds", "Each seed", ""], rows)
