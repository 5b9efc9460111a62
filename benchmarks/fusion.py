"""The fusion networks: what they find on simulated cities, how they do on real chips, and their speed."""

import argparse
import json
import logging
import secrets
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import SARCOVER, finish, real_data, sarcover, verdict

import sarcover as sc

MINUTES = 4


def city(folder, seed, signal, size):
    files = sc.simulate_settlements(folder, seed, size, signal=signal)
    sc.stack({"sar": files.sar, "ms": files.planetscope, "hs": files.prisma}, output=folder / "stack.json")
    return folder / "stack.json", files.inventory


def carried(folder, seed, signal, runs):
    """Each run through the command line, folds and all, and its F1 on a second city's patches."""
    (scene, labels), (other, truth) = (city(folder / str(own), seed + own, signal, 1536) for own in (0, 1))
    for preset, sensors, folds in runs:
        options = "--preset", preset, "--set", f"sensors={sensors}", "--folds", folds
        minutes = MINUTES if folds else MINUTES / 5
        cost = sarcover(
            "train",
            "--scene",
            scene,
            "--labels",
            labels,
            "--presence",
            *options,
            "--max-minutes",
            minutes,
            "-o",
            folder / "model",
        )
        sarcover("predict", folder / "model", other, "-o", folder / "map.tif")
        line = [*SARCOVER, "evaluate", folder / "map.tif", "--labels", truth, "--presence", "--json"]
        found = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["on_patches"]
        row = f"{signal}: {preset}, {sensors}", found["f1"], f"{found['positives']} positives, {cost.wall_s:.0f} s"
        print(*row, flush=True)
        yield row


def joint(folder, seed):
    """The class needs both sensors. One alone can reach about 2/3, and gets the time of a fused run's last network."""
    runs = [(f"fusion-{stage}", "sar+ms", 4) for stage in ("early", "middle", "late")]
    runs += [(f"fusion-{stage}", "sar+ms+hs", 0) for stage in ("early", "middle", "late")]
    runs += [("fusion-early", sensors, 0) for sensors in ("sar", "ms")]
    return [
        [what, f"{f1:.3f}", beside, verdict(f1, 0.95) if "sar+ms" in what else ""]
        for what, f1, beside in carried(folder, seed, "joint", runs)
    ]


def spectral(folder, seed):
    runs = [("fusion-late", sensors, 0) for sensors in ("sar+ms+hs", "sar+hs", "sar+ms")]
    return [[what, f"{f1:.3f}", beside, ""] for what, f1, beside in carried(folder, seed, "spectral", runs)]


def chips(folder, seed):
    """Sentinel-1 and Sentinel-2, alone and together, on the same folds."""
    data, rows = real_data(), []
    places = {
        "floods": [data / f"sen1floods11/Spain_7370579_{part}Hand.tif" for part in ("S1", "S2", "Label")],
        "land cover": [data / f"terramesh/433D_629L_3_1_{part}.tif" for part in ("S1RTC", "S2L2A", "LULC")],
    }
    for name, (radar, optical, labels) in places.items():
        stack = sc.stack({"sar": radar, "ms": optical})
        fusion = [
            sc.Model.preset(f"fusion-{stage}", patch_px=8, epochs=10, epoch_steps=30)
            for stage in ("early", "middle", "late")
        ]
        for models in ["default"], fusion:
            for run in sc.compare(stack, labels, models, {"sensors": ["sar", "ms", "sar+ms"]}, folds=3).runs:
                report = run.report
                beside = f"mean F1 {report.mean_f1:.3f}, {report.counts.sum():,} {report.unit}"
                rows.append([f"{name}: {run.label}", f"{report.overall_accuracy:.3f}", beside, ""])
                print(*rows[-1], flush=True)
    return rows


def speed(folder, seed):
    """Beside a plain fp32 loop over the same patches, already in memory, with two whole ResNet-18s."""
    import timm
    import torch

    scene, labels = city(folder, seed, "all", 2048)
    stack, times = sc.read_scene(scene), []
    model = sc.Model.preset("fusion-late", sensors="sar+ms", epochs=1, epoch_steps=100)
    with sc.running(progress=lambda step: step.step.startswith("Training") and times.append(time.perf_counter())):
        model.fit(stack, sc.read_labels(labels, stack, presence=True))
    training = 32 / np.median(np.diff(times[-50:]))
    started = time.perf_counter()
    model.predict(stack).scores.to_numpy()
    mapping_s = time.perf_counter() - started

    encoders = torch.nn.ModuleList(timm.create_model("resnet18", in_chans=own, num_classes=1) for own in (1, 8))
    optimiser, inputs, times = torch.optim.AdamW(encoders.parameters()), torch.randn(128, 9, 32, 32), []
    torch.set_num_threads(sc.engine.current().workers)

    def logits(batch):
        return torch.cat([encoders[0](batch[:, :1]), encoders[1](batch[:, 1:])], 1)

    for _ in range(30):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits(inputs[:32]), torch.arange(32) % 2).backward()
        optimiser.step()
        times.append(time.perf_counter())
    plain = 32 / np.median(np.diff(times))
    encoders.eval()
    started = time.perf_counter()
    with torch.inference_mode():
        for _ in range((2048 // 16 - 1) ** 2 // len(inputs)):
            logits(inputs)
    plain_s = time.perf_counter() - started
    return [
        ["Training, patches/s", f"{training:.0f}", f"plain {plain:.0f}: {training / plain:.1f}x", ""],
        [
            "Likelihood of 4 Mpx from files, s",
            f"{mapping_s:.1f}",
            f"plain {plain_s:.1f}: {plain_s / mapping_s:.1f}x",
            "",
        ],
    ]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (joint, spectral, chips, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], default=[])
    parser.add_argument("--seed", type=int, default=10 + secrets.randbelow(10**6))
    arguments, results = parser.parse_args(), []
    logging.getLogger("sarcover").setLevel(logging.ERROR)
    print(f"Seed {arguments.seed}.")
    for chosen in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            results += parts[chosen](Path(scratch), arguments.seed)
    finish(["What", "Ours", "Beside", ""], results)
