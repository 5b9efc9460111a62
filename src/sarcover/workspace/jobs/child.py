"""One job's own process. It never opens the catalogue, and writes only in its scratch folder."""

import json
import logging
import multiprocessing
import os
import pkgutil
import signal
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

from sarcover.workspace import limits
from sarcover.workspace.jobs.kinds import KINDS, Kind

OUTPUTS = "outputs"
PACE_S = 0.2
FAULT = "This job met a fault in sarcover. The server's log has the details: tell its administrator."


def main(
    root: Path, scratch: Path, name: str, order: dict[str, Any], patches: dict[str, Any], parent: Connection
) -> None:
    """Do a job's work, sending progress and then a result or an error. This is the boundary: nothing else leaves it."""
    _settle(KINDS[name], scratch)
    from sarcover import engine
    from sarcover.core.errors import SarcoverError
    from sarcover.core.notes import collect_notes, reworded
    from sarcover.io.confinement import confine
    from sarcover.workspace.work.bench import Bench

    bench, sent = Bench(root, scratch / OUTPUTS, order, patches), 0.0

    def report(progress: engine.Progress) -> None:
        nonlocal sent
        if time.monotonic() - sent > PACE_S:
            sent = time.monotonic()
            state = {"step": progress.step, "progress": progress.done / progress.total if progress.total else None}
            parent.send_bytes(json.dumps(state).encode())

    with collect_notes() as notes, reworded(bench.plain), engine.running(progress=report):
        try:
            confine()
            result = pkgutil.resolve_name(f"sarcover.workspace.work.{KINDS[name].work}")(bench)
            last = json.dumps({"result": result, "notes": notes}, allow_nan=False)
        except SarcoverError as error:
            last = json.dumps(bench.failure(error) | {"notes": notes})
        except MemoryError:
            last = json.dumps({"error": "This needs more memory than a job may have. Try a smaller file or area."})
        except Exception:
            logging.getLogger("sarcover.worker").exception("A job of the kind %s met a fault.", name)
            last = json.dumps({"error": FAULT})
    parent.send_bytes(last.encode())


def _settle(kind: Kind, scratch: Path) -> None:
    # Ctrl-C and a service manager reach the whole group, and it is for the worker to decide what becomes of the job.
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, signal.SIG_IGN)
    Thread(target=_die_with_parent, daemon=True).start()
    logging.getLogger("sarcover").addFilter(lambda record: False)
    os.chdir(scratch)
    tempfile.tempdir = os.environ["TMPDIR"] = os.environ["CPL_TMPDIR"] = str(scratch)
    if sys.platform != "win32":
        import resource

        os.nice(kind.lane.niceness)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if kind.parses and sys.platform == "linux" and resource.getrlimit(resource.RLIMIT_DATA)[0] < 0:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.PARSING_BYTES, limits.PARSING_BYTES))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
