"""Names for the Python API."""

from sarcover.assess.areas.drawing import sample
from sarcover.assess.areas.estimation import estimate
from sarcover.assess.areas.points import Sample
from sarcover.assess.areas.results import Estimate

__all__ = ["Estimate", "Sample", "estimate", "sample"]
