"""The command with all its verbs, which register themselves as they are imported."""

from sarcover.cli import assessing, change, stack, studies, verbs, workspace
from sarcover.cli.registry import app

__all__ = ["app", "assessing", "change", "stack", "studies", "verbs", "workspace"]
