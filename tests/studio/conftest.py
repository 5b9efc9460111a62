import pytest

from tests.studio.grounds import farmland, indexed


@pytest.fixture(scope="session")
def farm_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("farm")


@pytest.fixture(scope="session")
def farm(farm_folder):
    power, truth = farmland()
    return indexed(power, farm_folder, truth)
