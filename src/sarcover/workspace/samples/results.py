"""What users are sent of samples."""

from sarcover.workspace.results import Shown


class Estimate(Shown):
    pass
