import subprocess
import sys

import numpy as np
import pytest

import sarcover as sc
from tests.samples import read_raster


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def test_help_loads_no_heavy_library():
    result = python("-X", "importtime", "-m", "sarcover", "--help")
    assert result.returncode == 0
    assert "summarize" in result.stdout
    loaded = {line.rsplit("|", 1)[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "rasterio", "numba", "pydantic"}


def test_a_refusal_is_one_line_and_no_traceback(tmp_path):
    result = python("-m", "sarcover", "info", tmp_path / "absent.tif")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"Error: {tmp_path / 'absent.tif'} does not exist. Check the name and the folder.\n"


def test_an_output_is_replaced_only_on_request(cli, base_model, base_scene, tmp_path):
    output, sidecar = tmp_path / "new" / "map.tif", tmp_path / "new" / "map.tif.aux.xml"
    cli("predict", base_model, base_scene, "-o", output)
    output.write_text("mine")
    sidecar.write_text("stale")
    assert "--overwrite" in cli.refuses("predict", base_model, base_scene, "-o", output)
    assert output.read_text() == "mine"
    cli("predict", base_model, base_scene, "-o", output, "--overwrite")
    assert read_raster(output)[0, 0] == 1
    assert list(output.parent.iterdir()) == [output]


def test_an_input_is_never_replaced(cli, base_model, base_scene):
    before = base_scene.read_bytes()
    assert "also an input" in cli.refuses("predict", base_model, base_scene, "-o", base_scene, "--overwrite")
    assert base_scene.read_bytes() == before


def test_an_unknown_output_format_is_refused(cli, base_model, base_scene, tmp_path):
    assert ".tif or" in cli.refuses("predict", base_model, base_scene, "-o", tmp_path / "map.jpg")


@pytest.mark.parametrize("suffix", [".csv", ".gpkg"])
def test_every_map_format_holds_the_same_classes(cli, base_model, base_scene, tmp_path, suffix):
    cli("predict", base_model, base_scene, "-o", tmp_path / "map.tif")
    cli("predict", base_model, base_scene, "-o", tmp_path / f"map{suffix}")
    found = sc.read_labels(tmp_path / f"map{suffix}", like=sc.read_scene(base_scene)).to_numpy()
    assert np.array_equal(found.filled(), read_raster(tmp_path / "map.tif"))


def test_info_describes_each_kind_of_file(cli, base_model, base_scene, base_labels, tmp_path):
    cli("predict", base_model, base_scene, "-o", tmp_path / "map.tif")
    scene, labels, model, classes = (
        cli("info", path) for path in (base_scene, base_labels, base_model, tmp_path / "map.tif")
    )
    assert [entry["kind"] for entry in (scene, labels, model, classes)] == ["scene", "vectors", "model", "classes"]
    assert (scene["height"], scene["crs"], scene["units"], scene["bands"][0]["name"]) == (
        64,
        "EPSG:32634",
        "power",
        "VV",
    )
    assert labels["layers"][0]["features"] == 2
    assert (model["bands"], model["labelled_pixels"]) == (["VV"], [2048, 2048])
    assert sum(entry["pixels"] for entry in classes["classes"]) == 4096
    assert "preset: forest" in cli.run("info", base_model).stdout


def test_the_demo_maps_the_simulated_town(cli, tmp_path):
    found = cli("demo", "--no-serve", "-o", tmp_path)
    assert found["simulated"]
    assert found["overall_accuracy"] > 0.6
    assert set(np.unique(read_raster(tmp_path / "map.tif"))) == set(range(1, 8))
    assert "Simulated data" in (tmp_path / "report.html").read_text(encoding="utf-8")
