"""What each choice in `unet` earns: error on folds inside the tuning ground, after the same number of steps.

Give the variants to run, or none for all. One run of this uses one core.
"""

import sys
import tempfile

import grounds
from ablation import both_ways, left, town
from harness import finish

import sarcover as sc

STEPS = 600
VARIANTS = {
    "unet": {},
    "no augmentation": {"augment": "none"},
    "without flips and turns": {"augment": "gain,patches"},
    "with 1 dB of gain": {"gain_db": 1},
    "without patches": {"augment": "flips,turns,gain"},
    "with speckle": {"augment": "flips,turns,gain,speckle,patches"},
    "norms never frozen": {"frozen_norms": 0},
    "ImageNet weights": {"weights": "imagenet"},
}


def tasks(city):
    flevoland, fine = grounds.flevoland(), town(city.fine, city.labels)
    return {
        "Flevoland, squares": (flevoland, both_ways(flevoland, lambda shape: grounds.chequer(shape, 64))[:1]),
        "Town, X": (fine, both_ways(fine, left)[:1]),
    }


def error(settings, places, splits, steps=STEPS):
    return grounds.error(
        sc.Model.preset("unet", **{"epochs": 10, "epoch_steps": steps // 10, **settings}), places, splits
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sc.running(workers=1):
        chosen, rows = tasks(sc.simulate_city(scratch)), []
        for name in sys.argv[1:] or VARIANTS:
            rows.append([name, *(f"{100 * error(VARIANTS[name], *task):.1f}" for task in chosen.values())])
            print(*rows[-1], file=sys.stderr)
    finish(["Error, %", *chosen], rows)
