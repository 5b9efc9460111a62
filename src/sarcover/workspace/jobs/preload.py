"""What is imported once, in the process from which every job is forked. It starts no thread and touches no GPU."""

import gc
import pkgutil
from importlib import import_module

from sarcover.workspace.jobs.kinds import KINDS

for kind in KINDS.values():
    pkgutil.resolve_name(f"sarcover.workspace.work.{kind.work}")
for library in "geopandas", "pyogrio", "PIL.Image", "sklearn.ensemble":
    import_module(library)
# Collecting these objects would write to them, and so copy their pages into each child.
gc.freeze()
