"""A watch's two kinds of step."""

from sarcover.workspace.tables import Record
from sarcover.workspace.work import changes, classifying
from sarcover.workspace.work.bench import Bench


def observe(bench: Bench) -> Record:
    return classifying.classify(bench) if "model" in bench.order else changes.compare_dates(bench)
