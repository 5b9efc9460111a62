import json
import shutil
from pathlib import Path

import pytest

import sarcover as sc
from sarcover.core.errors import InputError
from sarcover.io import confinement
from sarcover.preparation.stacking import stack
from sarcover.sensors.stacks import is_stack, read_stack
from tests.samples import half_polygons
from tests.stacks.grounds import transform


@pytest.fixture
def saved(files):
    stack({"sar": files / "sar.tif", "óptico": "off.tif"}, shifts={"óptico": (-130, 70)}, output=files / "out/s.json")
    return files / "out/s.json"


def test_a_stack_moves_with_its_files_and_opens_without_notes(saved, files, tmp_path_factory, notes):
    assert str(files) not in saved.read_text("utf-8")
    copy = shutil.copytree(files, tmp_path_factory.mktemp("moved"), dirs_exist_ok=True)
    (files / "off.tif").unlink()
    notes.clear()
    assert sc.read_scene(copy / "out/s.json")["óptico"].grid.transform == transform(20)
    assert notes == []
    with pytest.raises(InputError, match=r"the file \.\./off\.tif of the sensor óptico does not exist"):
        read_stack(saved)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_stack_as_windows_saves_it_is_the_same(saved, encoding):
    saved.write_text(saved.read_text("utf-8").replace("../", "..\\\\"), encoding, newline="\r\n")
    assert is_stack(saved)
    assert read_stack(saved)["óptico"].grid.transform == transform(20)


def test_a_stack_can_be_typed(files):
    sensors = [
        {"name": "z", "kind": "SAR", "files": "sar.tif"},
        {"name": "b", "kind": "optical", "files": ["off.tif"], "shift": [-30, 0]},
    ]
    Path("s.json").write_text(
        json.dumps({"format": "sarcover-stack", "version": 1, "sensors": sensors}, sort_keys=True)
    )
    assert list(read_stack("s.json").sensors) == ["z", "b"]
    assert read_stack("s.json")["b"].grid.transform == transform(20, 100, -70)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"version": 1,', '"version": 1', "not valid JSON at line 4"),
        ('"sarcover-stack"', '"other"', "is no stack"),
        ('"grid"', '"area"', "the key 'area'"),
        ('"grid": null', '"grid": {"height": 3}', '"grid" is damaged'),
        ('"óptico"', '"sar"', "have one name"),
        ('"masks"', '"files"', "'files' twice"),
        ('"name": "sar",', "", '"sensors" should be like'),
        ('"óptico"', '"a b"', "cannot name a sensor"),
        ('"kind": "sar",', "", 'sensor sar: it has no "kind"'),
        ('"optical"', '"lidar"', "sensor óptico: kind cannot be 'lidar'"),
        ('"options": {}', '"options": {"looks": -1}', "sensor sar: looks cannot be -1"),
        ('"masks"', '"mask"', "the settings are kind, files, masks"),
        ("[-130.0, 70.0]", "[1]", "metres east and north"),
        ("[-130.0, 70.0]", "[9000, 0]", "óptico lies off the map"),
        ("../off.tif", "s.json", "itself a stack"),
    ],
)
def test_a_bad_edit_is_named(cli, saved, old, new, message):
    saved.write_text(saved.read_text("utf-8").replace(old, new), "utf-8")
    assert message in cli.refuses("info", saved)


def test_other_json_is_no_stack(files):
    half_polygons(sensors=["a", "b"], files=["sarcover-stack", "d"]).to_file("shapes.json", driver="GeoJSON")
    assert not any(map(is_stack, ["shapes.json", "lost.json", "sar.tif", None]))


def test_an_uploaded_stack_reaches_no_other_file(saved, monkeypatch):
    monkeypatch.setattr(confinement, "_confined", True)
    with pytest.raises(InputError, match="only names other files"):
        sc.read_scene(saved)
