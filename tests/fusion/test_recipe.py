"""The documented study runs from files to reports, here on a small city and with a tiny network."""

import json
import shlex
from pathlib import Path

import geopandas

from tests.nets.tiny import flags
from tests.test_docs import ROOT, blocks

SMALLER = {
    "simulate": ["--size", 512],
    "compare": [
        *flags({"encoder": "test_resnet", "epochs": 1, "epoch_steps": 2, "samples": 500, "held_out": 0}),
        "--folds",
        2,
    ],
    "train": [*flags({"encoder": "test_resnet", "epochs": 4, "epoch_steps": 25, "rate": 0.005}), "--folds", 0],
}


def test_the_whole_study(deep, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = {}
    for line in blocks(ROOT / "docs/settlements.md", "console")[0].replace("\\\n", "").splitlines():
        _, verb, *arguments = shlex.split(line)
        found[verb] = cli(verb, *arguments, *SMALLER.get(verb, ()))
    assert len(found["compare"]["runs"]) == 10
    assert len(found["compare"]["runs"][0]["folds"]) == 2
    assert all("Simulated data" in page.read_text() for page in Path().glob("*.html"))
    assert len(list(Path().glob("*.html"))) == 4
    assert json.loads(Path("city/stack.json").read_text())["sensors"][2]["shift"]["status"] == "corrected"
    leads, unlisted = (geopandas.read_file(name) for name in ("leads.gpkg", "city/unlisted.gpkg"))
    assert unlisted.intersects(leads.union_all()).any()
    assert not leads.intersects(geopandas.read_file("city/inventory.gpkg").union_all()).any()
    assert 1 < found["heat"]["mean_difference"] < 3
    assert 0 <= found["vulnerability"]["auroc"] <= 1
