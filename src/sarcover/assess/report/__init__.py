"""Self-contained HTML reports: no scripts, no fonts and no requests, and they print."""

from sarcover.assess.report.comparisons import write_comparison
from sarcover.assess.report.pages import Panel, write_report

__all__ = ["Panel", "write_comparison", "write_report"]
