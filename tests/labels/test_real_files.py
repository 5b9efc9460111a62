"""Label files as their publishers deliver them."""

import pytest
from affine import Affine
from rasterio.crs import CRS

import sarcover as sc


def counts(path, west, north, epsg, **options):
    """Each class's pixels in 2 km of UTM."""
    labels = sc.read_labels(path, sc.Grid(200, 200, Affine(10, 0, west, 0, -10, north), CRS.from_epsg(epsg)), **options)
    return {name: count for name, count in zip(labels.legend.names, labels.counts().tolist(), strict=True) if count}


@pytest.mark.parametrize(
    ("name", "legend", "expected"),
    [
        ("EE003L1_NARVA_UA2012.gpkg", None, "Forests"),
        ("EE003L1_NARVA_UA2012.gpkg", "urban-atlas-7", "Vegetation"),
        ("EE003L1_NARVA_UA2018.gpkg.zip", "urban-atlas-5", "Industry"),
    ],
)
def test_urban_atlas(real_data, name, legend, expected):
    # The polygon's own area field says 57,509 square metres.
    found = counts(real_data / "labels" / name, 566_550, 6_586_090, 32635, legend=legend)
    assert found == {expected: pytest.approx(575, rel=0.02)}


def test_a_change_layer_needs_its_year(real_data):
    path = real_data / "labels" / "UK568L1_CHESHIRE_WEST_AND_CHESTER_change_2012_2018.zip"
    place = path, 518_670, 5_907_030, 32630
    with pytest.raises(sc.LabelError, match=r"code_2012.*code_2018.*--field"):
        counts(*place, legend="urban-atlas-7")
    before, after = (counts(*place, legend="urban-atlas-7", field=f"code_{year}") for year in (2012, 2018))
    assert before != after
    assert sum(before.values()) == sum(after.values())


def test_worldcover(real_data):
    path = real_data / "labels" / "ESA_WorldCover_10m_2021_v200_N00E006_Map.tif"
    found = counts(path, 240_000, 40_000, 32632, legend="worldcover")
    assert list(found) == ["Tree cover", "Grassland", "Built-up"]
    assert sum(found.values()) == 40_000


def test_settlements_without_attributes_need_presence(real_data):
    paths = [real_data / "labels" / name for name in ("renabap_argentina_no_dbf.zip", "renabap_cordoba.geojson")]
    with pytest.raises(sc.LabelError, match="--presence"):
        counts(paths[0], 381_970, 6_516_470, 32720)
    country, city = (counts(path, 381_970, 6_516_470, 32720, presence=True) for path in paths)
    assert country == city
    assert city["Present"] == pytest.approx(1328, rel=0.02)
