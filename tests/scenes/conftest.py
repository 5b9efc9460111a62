import itertools
import warnings

import numpy as np
import pytest

import sarcover as sc
from tests.samples import read_raster, write_raster
from tests.scenes.inputs import dual_power, train


@pytest.fixture(autouse=True)
def no_warning_from_the_library():
    """A warning would reach the user as noise, with a line of source."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture
def write(tmp_path):
    """`write_raster` to a new file, whose `suffix` can be chosen."""
    numbers = itertools.count()

    def write(*arguments, suffix=".tif", **profile):
        return write_raster(tmp_path / f"scene{next(numbers)}{suffix}", *arguments, **profile)

    return write


@pytest.fixture
def predict(cli, base_model, tmp_path, capfd):
    """The map that the command line makes of a scene, with 0 for missing, and its notes as one text."""

    def predict(scene, *options, model=base_model):
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            result = cli("predict", model, scene, "-o", tmp_path / "map.tif", "--overwrite", *options)
        # GDAL writes straight to the descriptor.
        assert capfd.readouterr().err == ""
        return read_raster(tmp_path / "map.tif"), "\n".join(result["notes"])

    return predict


@pytest.fixture
def refusal(cli, base_model, tmp_path):
    """The message with which the command line refuses to map a scene."""

    def refusal(scene, *options, model=base_model):
        message = cli.refuses("predict", model, scene, "-o", tmp_path / "refused.tif", *options)
        assert not (tmp_path / "refused.tif").exists()
        return message

    return refusal


@pytest.fixture(scope="package")
def model(base_model):
    return sc.Model.load(base_model)


@pytest.fixture(scope="package")
def base_map(model, base_scene):
    return np.ma.filled(model.predict(base_scene).to_numpy(), 0)


@pytest.fixture(scope="package")
def dual_model(tmp_path_factory, base_labels):
    """A model of C-band VV and VH."""
    folder = tmp_path_factory.mktemp("dual")
    scene = write_raster(folder / "dual.tif", dual_power(), ["VV", "VH"], {"radar_band": "C"})
    train(scene, base_labels).save(folder / "dual.model")
    return folder / "dual.model"
