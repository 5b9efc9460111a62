"""The command line: it parses and presents, and leaves the work to `tasks`."""

import atexit
import gc
import os


def main() -> None:
    # No linear algebra here is large. Idle BLAS and OpenMP threads spin, which is ruinous on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # Imports make a great many objects and no garbage. Searching them, then and at exit, slows short commands.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Once it has freed a buffer this large, glibc keeps blocks' arrays for reuse in place of mapping fresh pages.
    bytes(30 * 2**20)
    from sarcover.cli.app import app

    app(prog_name="sarcover")
