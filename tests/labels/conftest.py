import pytest


def pytest_collection_modifyitems(items):
    """A warning from Python or GDAL would reach the user, so here it fails the test."""
    for item in items:
        if item.path.parent.name == "labels":
            item.add_marker(pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning"))
