"""Networks: accuracy on held-out ground beside `forest`, speed beside a plain loop, and memory.

Give `accuracy`, `blocks`, `table`, `prediction`, `memory` or `training` to run only that part. `training` compares with
the plain loop on a GPU where there is one, and otherwise on the CPU.
"""

import argparse
import contextlib
import json
import secrets
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import grounds
import numpy as np
import segmentation_models_pytorch as smp
import torch
from ablation import left, town
from harness import SARCOVER, call, finish, sarcover, verdict

import sarcover as sc
from sarcover.models.nets.architectures import restored
from sarcover.units.tiles import BATCH_PIXELS, hann

MINUTES = 6


def halves(places):
    return [([place.tuning for place in places], [place.scoring for place in places])]


def accuracy(folder, seed):
    city = sc.simulate_city(folder, seed=seed)
    (fine,) = town(city.fine, city.labels)
    rows = []
    for name, places, floor in (
        ("Flevoland, chequerboard, error", grounds.flevoland(), 2),
        ("Simulated town, X band, error", [fine._replace(tuning=left(fine.truth.shape))], 2),
        ("Sen1Floods11, other halves, error", grounds.floods(), 1),
    ):
        models = sc.Model.preset("unet", seed, max_minutes=MINUTES), sc.Model.preset("forest", seed)
        ours, forest = (grounds.error(model, places, halves(places)) for model in models)
        run = models[0].describe()["training"]
        rows.append(
            [
                f"{name} ({run['steps']:,} steps)",
                f"{ours:.3f}",
                f"forest {forest:.3f}",
                f"{forest / ours:.2f}",
                verdict(forest / ours, floor),
            ]
        )
        print(*rows[-1], flush=True)
    return rows


def blocks(folder, seed):
    rows = []
    for name, places, settings in (
        ("Flevoland", grounds.flevoland(), {}),
        ("Flevoland", grounds.flevoland(), {"block_px": 16}),
        ("Flevoland", grounds.flevoland(), {"block_px": 16, "superpixels": "segments"}),
        ("Sen1Floods11", grounds.floods(), {}),
    ):
        model = sc.Model.preset("block-cnn", seed, **settings)
        truth, mapped = grounds.outcomes(model, places, *halves(places)[0])
        labelled = sum(
            (place.scoring & (place.truth >= 0) & place.scene.valid.read(place.scene.grid.window)).sum()
            for place in places
        )
        learnt = f"{len(model.fitted.classes)} of {len(model.legend)} classes"
        rows.append(
            [
                f"block-cnn {settings or ''} on {name}, accuracy",
                f"{np.mean(truth == mapped):.3f}",
                f"coverage {len(truth) / labelled:.3f}",
                learnt,
                "",
            ]
        )
    return rows


def table(folder, seed):
    """The urban study's tables, in one run, on the simulated town."""
    import geopandas
    import shapely

    city = sc.simulate_city(folder, size=768, seed=seed)
    grid = sc.read_scene(city.fine).grid
    west, south, east, north = grid.bounds()
    geopandas.GeoSeries([shapely.box(0.4 * west + 0.6 * east, south, east, north)], crs=grid.crs).to_file(
        folder / "test.gpkg"
    )
    line = [
        "compare",
        "--scene",
        city.fine,
        "--labels",
        city.labels,
        "--test-area",
        folder / "test.gpkg",
        "--max-minutes",
        MINUTES,
    ]
    line += [
        "--preset",
        "forest",
        "--preset",
        "boosting",
        "--preset",
        "unet",
        "--set",
        "trees=30",
        "--set",
        "samples=20000",
    ]
    line += ["--vary", "features=db,db+divergence,db+glcm,db+divergence+glcm", "--vary", "class_weights=none,balanced"]
    line += ["--vary", "legend=urban-atlas-7,urban-atlas-5", "--json", "--quiet"]
    runs = json.loads(subprocess.run([*SARCOVER, *map(str, line)], capture_output=True, check=True).stdout)["runs"]
    return [
        [
            " ".join([run["preset"], *run["varied"].values()]),
            f"OA {run['overall_accuracy']:.3f}",
            f"mIoU {run['mean_iou']:.3f}",
            "",
            "",
        ]
        for run in runs
    ]


def plain_prediction(model, scene):
    """Float32 segmentation-models-pytorch on the same tiles, with the same blending."""
    trained, size = model.fitted.scorer, model.fitted.scorer.settings.crop_px
    network, stride = (
        restored(trained.settings, trained.weights, len(scene.bands), trained.classes),
        round(size * (1 - trained.settings.overlap)),
    )
    image = torch.from_numpy(np.nan_to_num(model.inputs(scene).to_numpy()))
    sums, weights = torch.zeros(trained.classes, *image.shape[1:]), torch.from_numpy(hann(size))
    tiles = [
        np.s_[:, top : top + size, left : left + size]
        for top in range(0, image.shape[1] - size + 1, stride)
        for left in range(0, image.shape[2] - size + 1, stride)
    ]
    step = max(1, BATCH_PIXELS // size**2)
    with torch.inference_mode():
        for first in range(0, len(tiles), step):
            batch = tiles[first : first + step]
            for tile, scores in zip(
                batch, network(torch.stack([image[tile] for tile in batch])).softmax(1), strict=True
            ):
                sums[tile] += scores * weights
    return np.array(model.legend.ids)[model.fitted.classes][sums.numpy().argmax(0)]


def prediction(folder, seed):
    training, city = sc.simulate_city(folder / "a", size=512, seed=seed), sc.simulate_city(folder / "b", seed=seed + 1)
    labels, scene, rows = (
        sc.read_labels(training.labels, training.fine, legend="urban-atlas-7"),
        sc.read_scene(city.fine),
        [],
    )
    for name, settings in (
        ("the default network", {}),
        ("ResNet-18 whole, tiles of 256", {"stages": 5, "crop_px": 256, "batch": 2, "overlap": 0.25}),
    ):
        model = sc.Model.preset("unet", seed, max_minutes=0.4, **settings).fit(training.fine, labels)
        torch.set_num_threads(1)
        with sc.running(workers=1, device="cpu"):
            ours_s, ours = call(lambda model=model: model.predict(scene).to_numpy(), 2)
            plain_s, plain = call(lambda model=model: plain_prediction(model, scene), 2)
        same = np.mean(ours == plain)
        rows.append(
            [
                f"Prediction, {name}, CPU s/Mpx",
                f"{ours_s / 1.048576:.2f}",
                f"plain {plain_s / 1.048576:.2f}",
                f"{plain_s / ours_s:.2f}",
                verdict(plain_s / ours_s, 2),
            ]
        )
        rows.append(["  pixels unchanged", f"{same:.4f}", "", "", verdict(same, 0.995)])
    return rows


def memory(folder, seed):
    peaks = {"train": [], "predict": []}
    for size in 1024, 4096:
        city = sc.simulate_city(folder / str(size), size=size, seed=seed)
        given = (
            "--scene",
            city.fine,
            "--labels",
            city.labels,
            "--legend",
            "urban-atlas-7",
            "--preset",
            "unet",
            "--folds",
            0,
        )
        peaks["train"].append(sarcover("train", *given, "--epochs", 1, "-o", folder / "model").peak_mb)
        peaks["predict"].append(sarcover("predict", folder / "model", city.fine, "-o", folder / "map.tif").peak_mb)
    return [
        [
            f"{verb}, peak MB at 1 and 17 Mpx",
            f"{small:.0f}, {large:.0f}",
            "",
            f"{large / small:.2f}",
            verdict(small / large, 1 / 1.5),
        ]
        for verb, (small, large) in peaks.items()
    ]


def warm_rate(times, batch):
    """Tiles per second over the second half of the steps."""
    half = len(times) // 2
    return batch * half / (times[-1] - times[-1 - half])


def our_training(examples, steps, **settings):
    """The time at which fitting began, and at which each of its first steps ended."""
    times, enough = [time.perf_counter()], threading.Event()

    def watch(progress):
        if progress.step.startswith("Training"):
            times.append(time.perf_counter())
            if len(times) > steps:
                enough.set()

    with sc.running(progress=watch, cancel=enough), contextlib.suppress(sc.CancelledError):
        sc.Model.preset("unet-paper", weights="none", **settings).fit(*examples)
    return times


def plain_training(steps, batch, device):
    """Float32, with cuDNN free to choose its kernels as it is for ours, and one batch that lies ready in memory."""
    network = smp.Unet("tu-resnest26d", encoder_weights=None, in_channels=1, classes=7).to(device)
    optimiser, times = torch.optim.Adam(network.parameters(), 1e-3), []
    inputs, labels = torch.randn(batch, 1, 256, 256), torch.randint(7, (batch, 256, 256))
    torch.set_num_threads(sc.engine.current().workers)
    with torch.backends.cudnn.flags(enabled=True, benchmark=True):
        for _ in range(steps):
            loss = torch.nn.functional.cross_entropy(network(inputs.to(device)), labels.to(device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            loss.item()
            times.append(time.perf_counter())
    return times


def training(folder, seed):
    """Tiles per second of the study's network, once warm. Ours come from a scene, and the plain loop's lie ready.

    On a GPU, a schedule of 1,000 steps is too short to be compiled, and one of 100,000 is not.
    """
    on_gpu = torch.cuda.is_available()
    batch, steps, device = (32, 400, "cuda") if on_gpu else (2, 12, "cpu")
    city, rows = sc.simulate_city(folder, size=1024, seed=seed), []
    examples = city.fine, sc.read_labels(city.labels, city.fine, legend="urban-atlas-7")
    runs = {
        length: our_training(examples, steps, batch=batch, epoch_steps=length // 100)
        for length in ((1_000, 100_000) if on_gpu else (1_000,))
    }
    plain = warm_rate(plain_training(steps // 2 if on_gpu else steps, batch, device), batch)
    for length, times in runs.items():
        ours = warm_rate(times, batch)
        rows.append(
            [
                f"Training of {length:,} steps on the {device}, tiles/s ({times[3] - times[0]:.0f} s to start)",
                f"{ours:.1f}",
                f"plain {plain:.1f}",
                f"{ours / plain:.2f}",
                verdict(ours / plain, 2, 3) if on_gpu else "no GPU",
            ]
        )
    return rows


if __name__ == "__main__":
    parts = {part.__name__: part for part in (prediction, training, memory, accuracy, blocks, table)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], default=[])
    parser.add_argument("--seed", type=int, default=1 + secrets.randbelow(10**6))
    arguments, found = parser.parse_args(), []
    print(f"Seed {arguments.seed}.")
    for chosen in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            found += parts[chosen](Path(scratch), arguments.seed)
    finish(["What", "Ours", "Beside", "Ratio", ""], found)
