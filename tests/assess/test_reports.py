import re
from html.parser import HTMLParser

import numpy as np
import pytest
from affine import Affine

import sarcover as sc
from tests.samples import TRANSFORM, half_polygons, patchwork, speckle, write_raster

QUICK = "--set", "trees=5", "--set", "samples=2000"
MARKUP = "<script>alert('x')</script> & {{7*7}}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = re.sub(r"\s+", " ", "".join(self.texts))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def trained(cli, base_scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    half_polygons(**{"class": [MARKUP, "호수"]}).to_file(folder / "labels.gpkg")
    training = "--scene", base_scene, "--labels", folder / "labels.gpkg", "--preset", "forest", *QUICK
    result = cli("train", *training, "-o", folder / "m", "--report", folder / "train.html")
    cli("predict", folder / "m", base_scene, "-o", folder / "map.tif")
    cli("evaluate", folder / "map.tif", "--labels", folder / "labels.gpkg", "--report", folder / "evaluate.html")
    return folder, result


@pytest.mark.parametrize("name", ["train.html", "evaluate.html"])
def test_the_report_is_whole_and_self_contained(trained, name):
    page = Page(trained[0] / name)
    assert [address[:22] for address in page.addresses] == ["data:image/png;base64,"] * 4
    assert "script" not in page.tags
    assert page.tags.count("polyline") == 7 * 2
    for words in MARKUP, "호수", "Confusion matrix", "Hectares", "20.5", "VV_glcm_energy", "importance", "scikit-learn":
        assert words in page.text
    assert str(trained[0]) not in page.text


def test_the_report_gives_the_held_out_accuracy(trained):
    assert f"agrees with the labels on {trained[1]['overall_accuracy']:.1%}" in Page(trained[0] / "train.html").text


def test_a_moved_map_still_gets_a_report(cli, trained, tmp_path):
    (tmp_path / "far").mkdir()
    moved = tmp_path / "far" / "map.tif"
    moved.write_bytes((trained[0] / "map.tif").read_bytes())
    found = cli("evaluate", moved, "--labels", trained[0] / "labels.gpkg", "--report", tmp_path / "r.html")
    assert sum("was not found" in text for text in found["notes"]) == 2
    assert len(Page(tmp_path / "r.html").addresses) == 2


def test_another_model_is_not_shown_as_the_maps(cli, trained, base_model, tmp_path):
    options = "--labels", trained[0] / "labels.gpkg", "--model", base_model, "--report", tmp_path / "r.html"
    assert "not the model that made the map" in cli.refuses("evaluate", trained[0] / "map.tif", *options)


@pytest.fixture(scope="module")
def two_sensors(tmp_path_factory):
    """A noisy fine scene, a clean coarse one that covers less ground, and labels in Urban Atlas codes."""
    folder, means = tmp_path_factory.mktemp("sensors"), np.array([0.01, 0.02, 0.04, 0.08])
    classes = patchwork(384, 32, means)[1] - 1
    coarse = speckle(means[classes[::2, 64::2]], 50)
    return (
        write_raster(folder / "x.tif", speckle(means[classes], 1)),
        write_raster(folder / "c.tif", np.stack([coarse, coarse / 5]), transform=TRANSFORM @ Affine(2, 0, 64, 0, 2, 0)),
        write_raster(folder / "labels.tif", np.array([50000, 14100, 11230, 11100], np.uint16)[classes]),
    )


def test_compare_crosses_everything_on_the_same_ground(cli, two_sensors, tmp_path):
    fine, coarse, labels = two_sensors
    found = cli(
        *("compare", "--scene", fine, "--scene", coarse, "--labels", labels, "--folds", 2, *QUICK),
        *("--preset", "forest", "--preset", "boosting", "--report", tmp_path / "r.html"),
        *("--vary", "features=db,db+glcm", "--vary", "legend=urban-atlas-7,urban-atlas-5"),
    )
    runs = {(run["scene"], run["preset"], *run["varied"].values()): run for run in found["runs"]}
    assert len(runs) == 16
    for (scene, preset, features, legend), run in runs.items():
        assert (run["preset"], run["settings"]["features"]) == (preset, features.split("+"))
        assert len(run["classes"]) == int(legend[-1])
        if scene == "x.tif":
            other = runs["c.tif", preset, features, legend]
            assert np.array_equal(np.sum(run["confusion"], 1), 4 * np.sum(other["confusion"], 1))
            assert np.sum(run["confusion"]) == 384 * 320
            assert run["overall_accuracy"] < other["overall_accuracy"]
    page = Page(tmp_path / "r.html")
    assert len(page.addresses) == 4 + 2 * 16
    for words in "Mean IoU", "Urban fabric", "High density", f"{found['runs'][5]['mean_f1']:.3f}":
        assert words in page.text


def test_compare_agrees_with_cross_validate():
    power, classes = patchwork(200)
    model = sc.Model.preset("forest", trees=5, samples=2000)
    (run,) = sc.compare(power, classes, [model], folds=3).runs
    assert np.array_equal(run.report.confusion, sc.cross_validate(model, power, classes, folds=3).confusion)


def test_compare_can_pool_scenes():
    scenes, labels = zip(*(patchwork(size, 12, seed=size) for size in (90, 96, 100)), strict=True)
    comparison = sc.compare(scenes, labels, [sc.Model.preset("forest", trees=5)], pool=True)
    assert [run.scene for run in comparison.runs] == ["3 scenes"]
    assert "whole scenes" in comparison.split


def test_compare_checks_its_settings_before_any_work(cli, two_sensors):
    assert "no setting 'colour'" in cli.refuses(
        "compare", "--scene", two_sensors[0], "--labels", two_sensors[2], "--vary", "colour=a,b"
    )
