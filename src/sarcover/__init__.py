"""Land-cover maps from radar (SAR) images, with honest accuracy.

Names are imported when they are first used, so that `import sarcover` costs nothing.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sarcover.core.version import __version__ as __version__

if TYPE_CHECKING:
    from sarcover.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Python asks here before it imports a subpackage, and the API must not be loaded for that.
    if name != "__all__" and (name.startswith("_") or find_spec(f"sarcover.{name}")):
        raise AttributeError(f"module 'sarcover' has no attribute {name!r}")
    return getattr(import_module("sarcover.api"), name)


def __dir__() -> list[str]:
    return [*import_module("sarcover.api").__all__, "__version__"]
