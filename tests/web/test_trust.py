import numpy as np
import pytest

from tests.samples import patchwork, read_raster, write_raster
from tests.trust.grounds import with_new_class, with_terrain
from tests.web.places import lonlat


def test_a_map_says_where_not_to_trust_it(owner, other, tmp_path):
    power, truth = patchwork(240, means=(0.01, 0.02, 0.25))
    labelled = owner.add_scene(write_raster(tmp_path / "a.tif", power, ["VV"]), write_raster(tmp_path / "l.tif", truth))
    scene = owner.add_scene(write_raster(tmp_path / "b.tif", *with_terrain(with_new_class()[0])))
    assert [own["band"] for own in owner.values_at(scene, *lonlat(5, 5))] == scene["bands"] == ["VV"]
    layer = owner.classify(owner.train(labelled, folds=2), scene, uncertain=0.9)
    trust = layer["trust"]
    shares = {own["name"]: own["share"] for own in trust["doubts"]}
    assert (trust["calibrated"], trust["least_confidence"], shares["Layover"]) == (True, 0.9, 1 / 24)
    assert min(shares.values()) > 0
    assert trust["doubted_share"] == pytest.approx(sum(shares.values()))

    confidence, doubts = read_raster(owner.export(layer, "trust", tmp_path / "t.tif"))
    views = {view["key"]: view for view in trust["views"]}
    row, col = np.argwhere(doubts == 0)[0] + 0.5
    for place, doubt, colour in (
        ((5, 5), "Layover", [43, 108, 158, 255]),
        ((100, 120), "Unfamiliar", [194, 41, 155, 255]),
        ((row, col), "", None),
    ):
        lon, lat = lonlat(*place)
        point = owner.ok("GET", f"/layers/{layer['id']}/point", params={"lon": lon, "lat": lat})
        drawn = owner.colour_at(views["doubts"], lon, lat, 18)
        assert (point["doubt"] or "").partition(".")[0] == doubt
        assert drawn == colour if colour else drawn[3] == 0
    assert point["confidence"] == confidence[int(row), int(col)] / 100 >= 0.9
    red, _, blue, alpha = owner.colour_at(views["confidence"], lon, lat, 18)
    assert (blue > red, alpha) == (True, 255)

    other.refused(404, "GET", views["doubts"]["picture"])
    owner.ok("PATCH", f"/layers/{layer['id']}", {"shared": True})
    report = other.export(layer, "report", tmp_path / "r.html").read_text()
    assert f"<strong>{trust['doubted_share']:.1%}</strong> of the map is in doubt" in report
    assert b"b.tif" not in other.export(layer, "trust", tmp_path / "t.tif").read_bytes()
    assert "Classify its scene again" in owner.refused(
        404, "POST", f"/layers/{labelled['layers'][0]['id']}/exports", {"format": "trust"}
    )
