"""Peak memory of each command on a small and a large simulated town.

python benchmarks/memory.py
"""

import tempfile
from pathlib import Path

from harness import finish, sarcover

SIZES = 2048, 8192
# The floor is for every command but `features`, which is only shown.
MOST_RATIO, MOST_MB = 1.5, 2048


def measure(folder, size):
    sarcover("simulate", "city", "--size", size, "-o", folder)
    scene, labels = folder / "fine.tif", ("--labels", folder / "labels.gpkg", "--legend", "urban-atlas-7")
    return {
        "train, forest": sarcover(
            "train", "--scene", scene, *labels, "--preset", "forest", "--folds", 2, "-o", folder / "forest"
        ),
        "predict, forest": sarcover("predict", folder / "forest", scene, "-o", folder / "map.tif"),
        "train, default": sarcover("train", "--scene", scene, *labels, "--folds", 2, "-o", folder / "default"),
        "predict, default": sarcover("predict", folder / "default", scene, "-o", folder / "map.tif"),
        "segment": sarcover("segment", scene, "-o", folder / "ids.tif"),
        "evaluate": sarcover("evaluate", folder / "map.tif", *labels),
        "features": sarcover("features", scene, "-o", folder / "features.tif"),
        "summarize": sarcover("summarize", folder / "map.tif"),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # Compiling the kernels takes memory of its own, so have that done first.
        sarcover("demo", "--no-serve", "-o", Path(scratch, "demo"))
        small, large = (measure(Path(scratch, str(size)), size) for size in SIZES)
    rows = []
    for name, cost in large.items():
        ratio = cost.peak_mb / small[name].peak_mb
        figures = [f"{value:.0f}" for own in (small[name], cost) for value in (own.peak_mb, own.wall_s)]
        flat = ratio <= MOST_RATIO and cost.peak_mb < MOST_MB
        rows.append(
            [name, *figures, f"{ratio:.2f}", "flat" if flat else "grows" if name == "features" else "FLOOR MISSED"]
        )
    finish(["Command", *(f"{unit} at {size}" for size in SIZES for unit in ("MB", "s")), "Ratio", ""], rows)
