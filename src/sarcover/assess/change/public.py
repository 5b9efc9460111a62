"""Names for the Python API."""

from sarcover.assess.change.comparing import change
from sarcover.assess.change.result import Changes

__all__ = ["Changes", "change"]
