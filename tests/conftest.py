import json
import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sarcover as sc
from sarcover.cli.app import app
from tests.samples import base_power, half_polygons, write_raster

# Tests share the cores, and a network's threads that wait awake would starve one another.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")


class Cli:
    """The command line, in this process. Arguments may be paths or numbers."""

    def run(self, *arguments):
        return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)

    def __call__(self, *arguments):
        """The JSON object of a command that must succeed. Its `notes` are a list."""
        result = self.run(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    def refuses(self, *arguments):
        """The message of a command that must be refused."""
        result = self.run(*arguments)
        assert result.exit_code == 1, result.output
        assert result.stdout == ""
        return result.stderr[result.stderr.index("Error: ") :]


@pytest.fixture(scope="session")
def cli():
    return Cli()


@pytest.fixture
def notes():
    """The notes that the library has made so far in this test."""
    with sc.collect_notes() as made:
        yield made


@pytest.fixture(scope="session")
def base_scene(tmp_path_factory):
    return write_raster(tmp_path_factory.mktemp("base") / "scene.tif", base_power(), ["VV"])


@pytest.fixture(scope="session")
def base_labels(base_scene):
    path = base_scene.with_name("labels.gpkg")
    half_polygons().to_file(path)
    return path


@pytest.fixture(scope="session")
def base_model(base_scene, base_labels):
    path = base_scene.with_name("base.model")
    sc.Model.preset("forest", trees=20).fit(base_scene, base_labels).save(path)
    return path


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("SARCOVER_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("The real scenes are absent: set SARCOVER_TEST_DATA to their folder.")
    return folder


@pytest.fixture(scope="session")
def deep():
    if not find_spec("segmentation_models_pytorch"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The extra `deep` is not installed.")
