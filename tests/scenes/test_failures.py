"""Truncated files, a full disk and Ctrl-C: one clear message, and nothing under the output's name."""

import os
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import sarcover as sc
from tests.samples import base_power, patchwork
from tests.scenes.inputs import QUICK, UNPLACED

POWER = base_power((256, 256))
GREY = np.clip(np.sqrt(POWER) * 300, 0, 255).astype(np.uint8)
FILES = {
    "striped": (POWER, {}),
    "one strip": (POWER, {"blockysize": 256}),
    "tiled": (POWER, {"tiled": True, "blockxsize": 64, "blockysize": 64, "compress": "deflate"}),
    "cog": (POWER, {"driver": "COG", "blocksize": 128}),
    "envi": (POWER, {"driver": "ENVI", "suffix": ".img"}),
    "bil": (POWER, {"driver": "EHdr", "suffix": ".bil"}),
    "png": (GREY, {"driver": "PNG", "suffix": ".png", **UNPLACED}),
    "jpeg": (GREY, {"driver": "JPEG", "suffix": ".jpg", **UNPLACED}),
    "bmp": (GREY, {"driver": "BMP", "suffix": ".bmp", **UNPLACED}),
}
posix = pytest.mark.skipif(os.name != "posix", reason="It needs signals and resource limits.")

# Runs the command once as it is, and then under limits that are shares of that output's size. One child does
# them all, since starting Python takes longer than the work.
FULL_DISK = """
import resource, sys
from pathlib import Path
from sarcover.cli.app import app

output, shares, *command = sys.argv[1:]

def run():
    try:
        app([*command, "-o", output, "--overwrite", "--quiet"])
    except SystemExit as stop:
        return stop.code

assert run() == 0
before = Path(output).read_bytes()
for share in shares.split(","):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(float(share) * len(before)), resource.RLIM_INFINITY))
    assert run() == 1, share
    assert Path(output).read_bytes() == before, share
"""


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.98])
@pytest.mark.parametrize("kind", FILES)
def test_a_truncated_file_is_refused_when_it_is_opened(write, capfd, kind, kept):
    path = write(FILES[kind][0], **FILES[kind][1])
    os.truncate(path, int(kept * path.stat().st_size))
    with pytest.raises(sc.InputError, match=rf"(?s){path.name}.*truncated"):
        sc.read_scene(path)
    assert capfd.readouterr().err == ""


def test_damage_that_is_met_late_leaves_no_output(write, model, tmp_path):
    path = write(np.tile(POWER, (5, 5)), tags={"units": "power"}, **FILES["tiled"][1])
    prediction = model.predict(path)
    # Opening has read only a sample of the tiles.
    os.truncate(path, path.stat().st_size // 5)
    with pytest.raises(sc.InputError, match="truncated"):
        prediction.write(tmp_path / "map.tif")
    assert list(tmp_path.iterdir()) == [path]


def test_what_is_not_a_raster_is_refused(refusal, tmp_path):
    (tmp_path / "page.tif").write_text("<html>Please sign in</html>")
    assert "Cannot read" in refusal(tmp_path / "page.tif")
    assert "does not exist" in refusal(tmp_path / "absent.tif")
    assert "is a folder" in refusal(tmp_path)


@posix
@pytest.mark.parametrize(
    ("verb", "name", "shares"),
    [
        # The staged file is 0.8 of the final one, which has overviews too. At just that size its header does not fit.
        ("features", "db.tif", "0,0.5,0.7999,0.9,0.9999"),
        ("predict", "map.csv", "0,0.5,0.9999"),
        ("predict", "map.gpkg", "0,0.2,0.6"),
        ("train", "out.model", "0,0.5,0.999"),
    ],
)
def test_a_full_disk_leaves_the_old_output(write, base_model, base_scene, base_labels, tmp_path, verb, name, shares):
    scene = write(patchwork(520, 12)[0], tags={"units": "power"})
    command = {
        "predict": [base_model, scene],
        "features": [scene, "--features", "db"],
        "train": ["--scene", base_scene, "--labels", base_labels, *QUICK],
    }[verb]
    output = tmp_path / "out" / name
    arguments = [sys.executable, "-c", FULL_DISK, output, shares, verb, *command]
    child = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, check=False)
    assert child.returncode == 0, child.stderr
    # libtiff prints a failed write by itself, out of Python's reach.
    lines = [line for line in child.stderr.splitlines() if not line.startswith(("Note: ", "_tiff"))]
    assert len(lines) == len(shares.split(",")), child.stderr
    assert all(line.startswith(f"Error: Could not write {output}") and "disk has room" in line for line in lines)
    assert max(map(len, lines)) < len(str(output)) + 200
    assert list(output.parent.iterdir()) == [output]


def test_a_disk_without_room_is_refused_before_any_work(model, monkeypatch, tmp_path):
    prediction, steps = model.predict(np.tile(POWER, (8, 8))), []
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    with sc.running(progress=steps.append), pytest.raises(sc.OutputError, match=r"needs 4 MB .* 1 MB are free"):
        prediction.write(tmp_path / "map.tif")
    assert steps == []
    assert list(tmp_path.iterdir()) == []


@posix
@pytest.mark.parametrize(("stop", "name"), [(signal.SIGINT, "map.tif"), (signal.SIGTERM, "map.csv")])
def test_an_interruption_leaves_nothing(write, base_model, tmp_path, stop, name):
    scene, folder = write(np.tile(POWER, (8, 8)), tags={"units": "power"}), tmp_path / "out"
    folder.mkdir()
    arguments = ["predict", base_model, scene, "-o", folder / name, "--block-size", 16, "--workers", 1, "--quiet"]
    # A shell starts background jobs with Ctrl-C ignored, and the child would inherit that.
    start = "import signal, sarcover.cli; signal.signal(signal.SIGINT, signal.default_int_handler); sarcover.cli.main()"
    with subprocess.Popen([sys.executable, "-c", start, *map(str, arguments)], stderr=subprocess.PIPE) as child:
        while child.poll() is None and not any(folder.glob("*/*")):
            time.sleep(0.02)
        child.send_signal(stop)
        assert child.communicate()[1] == b"Cancelled. No partial output was left.\n"
    assert child.returncode == 130
    assert list(folder.iterdir()) == []


def test_a_raw_file_that_is_short_by_less_than_its_own_header(tmp_path):
    (tmp_path / "raw.img").write_bytes(bytes(512) + POWER.tobytes()[:-256])
    header = "ENVI\nsamples = 256\nlines = 256\nbands = 1\ndata type = 4\nbyte order = 0\nheader offset = 512\n"
    (tmp_path / "raw.hdr").write_text(header)
    with pytest.raises(sc.InputError, match="promises 262,656"):
        sc.read_scene(tmp_path / "raw.img")


def test_a_virtual_stack_of_mixed_types_is_refused(refusal, tmp_path):
    bands = '<VRTRasterBand dataType="Float32" band="1"/><VRTRasterBand dataType="Byte" band="2"/>'
    (tmp_path / "stack.vrt").write_text(f'<VRTDataset rasterXSize="9" rasterYSize="9">{bands}</VRTDataset>')
    assert "different types (float32, uint8)" in refusal(tmp_path / "stack.vrt")
