"""Geographic folds, out-of-fold patches and the table of configurations."""

import csv

import geopandas
import numpy as np
import pytest
from scipy import ndimage

import sarcover as sc
from sarcover.assess.validation import Validation
from sarcover.io.archive import read_archive
from tests.fusion.cities import TINY, city
from tests.nets.tiny import flags

BRIEF = TINY | {"epochs": 1, "epoch_steps": 3}


def test_sectors_are_in_one_piece_with_like_shares_of_ground_and_positives():
    ground = city(cells=40, share=0.2, seed=5)
    split = Validation().divide([ground.labels()], [16], 0, patches=True)
    assert split.folds == 4
    masks = [split.testing(fold, 0, ground.grid.window) for fold in range(4)]
    assert (np.sum(masks, axis=0) == 1).all()
    for fold, mask in enumerate(masks):
        assert ndimage.label(mask, np.ones((3, 3)))[1] == 1
        assert mask.mean() == pytest.approx(0.25, abs=0.04)
        assert mask[ground.truth].mean() == pytest.approx(0.25, abs=0.05)
        assert ndimage.distance_transform_cdt(~mask)[split.training(fold, 0, ground.grid.window)].min() > 15


def test_the_users_folds_are_used_and_one_without_positives_is_reported(deep, cli, tmp_path):
    ground = city(seed=1)
    ground.present[:, :3] = False
    stack, inventory = ground.write(tmp_path, cli)
    names = ["west", "=east", "=East ", "middle"]
    ground.area([0, 0, 96, 0], [0, 128, 128, 48], [192, 96, 192, 192], [48, 192, 192, 128], Fold=names).to_file(
        tmp_path / "folds.geojson"
    )
    found = cli(
        *("train", "--scene", stack, "--labels", inventory, "--presence", "--preset", "fusion-early", *flags(BRIEF)),
        *("--folds", tmp_path / "folds.geojson", "-o", tmp_path / "model", "--scores", tmp_path / "patches.csv"),
        *("--report", tmp_path / "report.html"),
    )
    expected = [
        ("=east", 48, ground.present[:, 8:].sum()),
        ("middle", 60, ground.present[:, 3:8].sum()),
        ("west", 36, 0),
    ]
    assert [(row["fold"], row["patches"], row["positives"]) for row in found["folds"]] == expected
    assert [found["folds"][2][name] for name in ("recall", "f1", "auroc")] == [None] * 3
    assert any("Fold west has no positive" in text for text in found["notes"])
    assert (found["unit"], np.sum(found["confusion"])) == ("patches", 144)
    rows = list(csv.DictReader((tmp_path / "patches.csv").open()))
    assert {row["fold"] for row in rows} == {"'=east", "middle", "west"}
    assert all(int(row["label"]) == ground.present[int(row["row"]) // 16, int(row["column"]) // 16] for row in rows)
    assert all((float(row["score"]) > 0.5) == int(row["mapped"]) for row in rows)
    assert "positive\n  patches" in (tmp_path / "report.html").read_text()


def test_positives_in_one_fold_alone_are_not_testable(deep, notes, tmp_path):
    ground = city(seed=1)
    ground.present[:, :7] = False
    thirds = ground.area([0, 0, 0], [0, 96, 900], [192] * 3, [96, 192, 990])
    comparison = sc.compare(ground.stack(), ground.labels(), [sc.Model.preset("fusion-early", **BRIEF)], folds=thirds)
    (run,) = comparison.to_json()["runs"]
    assert (run["f1"], run["against_best"]["verdict"]) == (None, "not testable")
    assert any("Fold 3 holds no labelled ground" in text for text in notes)
    sc.write_comparison(tmp_path / "report.html", comparison)
    assert "not testable" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("folds", ["1", "2.5", "four", "101", "-2"])
def test_a_number_of_folds_that_makes_no_sense_is_refused(folds):
    with pytest.raises(sc.SettingError, match="or a file of polygons"):
        Validation(folds=folds)


def test_compare_gives_the_ten_configurations_on_the_same_patches(deep, cli, first, tmp_path):
    ms = first.ms.copy()
    ms[:, :16, :32] = np.nan
    stack, inventory = first._replace(ms=ms).write(tmp_path, cli)
    first.area(0, 0, 96, 192).to_file(tmp_path / "north.gpkg")
    presets = [part for name in ("fusion-early", "fusion-middle", "fusion-late") for part in ("--preset", name)]
    runs = cli(
        *("compare", "--scene", stack, "--labels", inventory, "--presence", *presets, *flags(BRIEF)),
        *("--vary", "sensors=sar,sar+hs,ms,ms+hs,sar+ms,sar+ms+hs", "--test-area", tmp_path / "north.gpkg"),
        *("--report", tmp_path / "report.html", "--scores", tmp_path / "patches.gpkg"),
    )["runs"]
    names = ["SAR", "SAR+HS", "MS", "MS+HS", "EF", "EF+HS", "MF", "MF+HS", "LF", "LF+HS"]
    assert [run["configuration"] for run in runs] == names
    assert {(run["patches"], run["positives"]) for run in runs} == {
        (70, first.present[:6].sum() - first.present[0, :2].sum())
    }
    assert sum(run["against_best"]["verdict"] == "best" for run in runs) == 1
    patches = geopandas.read_file(tmp_path / "patches.gpkg")
    for run in runs:
        own = patches[patches.run == run["configuration"]]
        assert own.mapped.notna().sum() == 70
        assert own[own.mapped == 1].area.sum() / 1e4 == pytest.approx(run["flagged_ha"], rel=0.01)
    assert (tmp_path / "report.html").read_text().count('alt="Outcome"') == 10


def test_trees_beside_a_patch_model_are_judged_on_its_patches(deep, first):
    models = [
        sc.Model.preset("fusion-late", **BRIEF),
        sc.Model.preset("forest", trees=10, samples=3000, features="db,mean"),
    ]
    network, forest = (run.report for run in sc.compare(first.stack(), first.labels(), models, folds=2).runs)
    assert network.counts.sum() == forest.counts.sum() == 144
    assert forest.detection.figures["auroc"] > 0.97


def test_evaluate_judges_a_patch_map_by_its_patches_too(late, second, tmp_path):
    late.predict(second.stack()).write(tmp_path / "map.tif")
    shrunk = second.inventory.buffer(-12).to_frame("geometry")
    found = sc.evaluate(tmp_path / "map.tif", shrunk, presence=True).to_json()
    assert found["classes"][1]["f1"] < 0.5
    assert found["on_patches"]["f1"] > 0.93
    assert found["on_patches"]["positives"] == second.present.sum()


@pytest.mark.parametrize(
    ("preset", "settings"),
    [("fusion-late", BRIEF), ("forest", {"trees": 5, "samples": 2000, "features": "db,glcm", "speckle": "none"})],
)
def test_nothing_fitted_depends_on_held_out_labels_or_pixels(preset, settings, deep, cli, first, tmp_path):
    """The components, scaling, weights and threshold. Only a scene's looks are measured over all of it."""
    first.area(0, 128, 192, 192).to_file(tmp_path / "east.gpkg")

    def fitted(name, ground):
        stack, inventory = ground.write(tmp_path / name, cli)
        cli(
            *("train", "--scene", stack, "--labels", inventory, "--presence", "--preset", preset, *flags(settings)),
            *("--test-area", tmp_path / "east.gpkg", "-o", tmp_path / name / "model", "--workers", 1),
        )
        document, arrays = read_archive(tmp_path / name / "model")
        levels = [own["levels_db"] for own in document["domain"]["sensors"].values()]
        return {name: array.tobytes() for name, array in arrays.items()}, levels, document["record"].get("training")

    def changed(cell):
        other = city("spectral", 9)
        parts = [
            np.concatenate([own[..., : cell * step], gain * theirs[..., cell * step :]], -1).astype(own.dtype)
            for own, theirs, step, gain in zip(first, other, (16, 16, 2, 1), (3, 1.5, 1.5, 1), strict=False)
        ]
        return first._make([*parts, 16])

    expected = fitted("same", first)
    assert "components.hs" in expected[0]
    assert fitted("held_out", changed(8)) == expected
    assert fitted("training", changed(6))[0]["components.hs"] != expected[0]["components.hs"]
