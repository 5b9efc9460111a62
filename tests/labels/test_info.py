"""`info` on label files and legends."""

import numpy as np
import pytest

from tests.labels.helpers import pixels, stripes, text_file
from tests.samples import CRS, write_raster


def test_vectors(cli, base_labels):
    (layer,) = cli("info", base_labels)["layers"]
    assert (layer["features"], layer["geometry"], layer["crs"]) == (2, ["Polygon"], CRS)
    assert "class: 1, 2 (2 distinct)" in cli.run("info", base_labels).stdout


def test_a_point_table(cli, tmp_path):
    (layer,) = cli("info", text_file(tmp_path / "a.csv", "lon;lat;class\n21,5;52;a\n"))["layers"]
    assert layer["bounds"] == [21.5, 52, 21.5, 52]


def test_a_label_raster(cli, tmp_path):
    result = cli("info", write_raster(tmp_path / "a.tif", stripes(0, 1, 2, 2, dtype="u1"), nodata=0))
    assert (pixels(result), result["missing_pixels"]) == ({1: 1024, 2: 2048}, 1024)


@pytest.mark.parametrize("format", ["%d", "%.18e"])
def test_a_grid_of_many_classes(cli, tmp_path, format):
    np.savetxt(tmp_path / "a.csv", np.arange(1, 301).reshape(100, 3), format, ",")
    assert pixels(cli("info", tmp_path / "a.csv")) == dict.fromkeys(range(1, 301), 1)


@pytest.mark.parametrize("text", ["id,name\n1,a\n2,b\n", "1,a\n2,b\n", "from,to\n10,1\n20,2\n"])
def test_a_legend(cli, tmp_path, text):
    result = cli("info", text_file(tmp_path / "a.csv", text))
    assert (result["kind"], [entry["id"] for entry in result["classes"]]) == ("legend", [1, 2])
