import pytest

from tests.samples import write_raster
from tests.stacks.grounds import COLOURS, camera, parcels, radar, transform

ERROR_M = 130.0, -70.0


@pytest.fixture(scope="session")
def ground():
    return parcels(128, 12)


@pytest.fixture
def files(tmp_path, monkeypatch, ground):
    """The working folder, with sar.tif, ms.tif of the same grid, and off.tif, which is at 20 m and misplaced."""
    monkeypatch.chdir(tmp_path)
    write_raster("sar.tif", radar(ground), ["VV", "VH"])
    write_raster("ms.tif", camera(ground), COLOURS)
    write_raster("off.tif", camera(ground, 2), COLOURS, transform=transform(20, *ERROR_M))
    return tmp_path
