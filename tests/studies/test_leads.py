import geopandas
import numpy as np
import pytest

import sarcover as sc
from sarcover.assess.studies.leads import leads
from tests.samples import CRS, pixel_box, write_raster
from tests.studies.ground import write_polygons


@pytest.fixture
def inventory(tmp_path):
    return write_polygons(tmp_path / "i.gpkg", [pixel_box(20, 20, 30, 30), pixel_box(80, 650, 90, 660)], 4326)


def scores():
    """A listed settlement with a halo of 80 m, two that are not listed, and a speck."""
    values = np.full((100, 600), 0.1, np.float32)
    values[12:38, 12:38], values[20:30, 100:110], values[80:90, 500:530], values[60, 300] = 0.95, 0.6, 0.9, 1
    values[25, 105] = 0.8
    return values


def test_leads_are_ranked_and_a_halo_is_none(cli, tmp_path, inventory):
    path = write_raster(tmp_path / "s.tif", scores(), tags={"patch_m": "80", "simulated": "yes"})
    found = cli("leads", path, "--inventory", inventory, "-o", tmp_path / "l.gpkg", "--report", tmp_path / "l.html")
    figures = [[lead[key] for key in ("rank", "area_ha", "mean", "max", "distance_m")] for lead in found["leads"]]
    np.testing.assert_allclose(figures, [[1, 3, 0.9, 0.9, 1200], [2, 1, 0.602, 0.8, 700]], rtol=1e-3)
    written = geopandas.read_file(tmp_path / "l.gpkg")
    assert written.geometry[0].equals(pixel_box(80, 500, 90, 530))
    assert (
        geopandas.points_from_xy(written.longitude, written.latitude, crs=4326)
        .to_crs(CRS)
        .within(written.geometry.array)
        .all()
    )
    assert "not a finding" in written["caution"][0] and "Simulated" in written["caution"][0]
    assert "leads for a visit" in (tmp_path / "l.html").read_text()
    assert any("under 0.05 ha: 1." in text for text in found["notes"])
    with sc.running(block_px=37, workers=1):
        assert leads(path, inventory).leads == found["leads"]


def test_growth_beside_a_listed_settlement_is_a_lead(tmp_path, inventory):
    values = scores()
    values[15:35, 38:60] = 0.99
    first = leads(write_raster(tmp_path / "s.tif", values, tags={"patch_m": "80"}), inventory).leads[0]
    assert (first["adjoins_listed"], first["distance_m"]) == (True, pytest.approx(75, abs=6))
    assert first["area_ha"] == pytest.approx(4.4, abs=0.3)


@pytest.mark.parametrize("form", ["per cent", "map", "bands", "named", "legend"])
def test_every_form_of_scores_gives_the_same_leads(tmp_path, inventory, form):
    values, path, band = scores(), tmp_path / "s.tif", None
    if form in ("per cent", "map"):
        stored = (values * 100).round().astype(np.uint8) if form == "per cent" else (values >= 0.5).astype(np.uint8)
        stored[0] = 255
        write_raster(path, stored, nodata=255)
    elif form == "legend":
        (tmp_path / "legend.csv").write_text("id,name\n4,Other\n7,Informal\n")
        classes = write_raster(tmp_path / "c.tif", np.where(values >= 0.5, 7, 4).astype(np.uint8))
        sc.read_map(classes, legend=tmp_path / "legend.csv").write(path)
        band = "informal"
    else:
        write_raster(path, np.array([1 - values, values]), ["Absent", "Present"] if form == "bands" else ["a", "b"])
        band = "b" if form == "named" else None
    assert [lead["area_ha"] for lead in leads(path, inventory, margin_m=80, band=band).leads] == pytest.approx(
        [3, 1], rel=1e-3
    )


@pytest.mark.parametrize("suffix", [".csv", ".gpkg"])
def test_no_leads_is_an_empty_table(cli, tmp_path, inventory, suffix):
    path, output = write_raster(tmp_path / "s.tif", scores() / 10), tmp_path / f"l{suffix}"
    assert cli("leads", path, "--inventory", inventory, "-o", output, "--report", tmp_path / "l.html")["leads"] == []
    written = geopandas.read_file(output)
    assert written.empty and "rank" in written


def test_what_is_no_likelihood_is_refused(cli, tmp_path, inventory):
    def refusal(values, *options, **profile):
        path = write_raster(tmp_path / "s.tif", values, **profile)
        return cli.refuses("leads", path, "--inventory", inventory, "-o", tmp_path / "l.csv", *options)

    assert "Expected likelihoods" in refusal(scores() * 300)
    assert "Expected likelihoods" in refusal((scores() > 0.5).astype(np.uint8) + 1)
    assert "--band: 1, 2" in refusal(np.array([scores(), scores()]))
    assert "only missing" in refusal(scores() * np.nan)
    assert "no georeference" in refusal(scores(), crs=None)
    assert "such as 0.5" in refusal(scores(), "--threshold", 50)
    assert "do not overlap" in refusal(scores(), crs="EPSG:32720")
    assert not (tmp_path / "l.csv").exists()
