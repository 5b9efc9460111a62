"""What users are sent of change."""

from sarcover.workspace.results import Shown


class Series(Shown):
    pass
