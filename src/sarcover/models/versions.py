"""The releases that a result depends on."""

from functools import cache
from importlib.metadata import distributions
from platform import python_version

import rasterio

from sarcover.core.version import __version__


@cache
def versions(networks: bool = False) -> dict[str, str]:
    names = "numpy", "numba", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "rasterio"
    deep = ("torch", "timm", "segmentation-models-pytorch") if networks else ()
    libraries = {name: found.version for name in (*names, *deep) for found in distributions(name=name)}
    return {"sarcover": __version__, "python": python_version(), **libraries, "gdal": rasterio.__gdal_version__}
