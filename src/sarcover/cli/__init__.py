"""The command line: it parses and presents, and leaves the work to `tasks`."""

import os


def main() -> None:
    # No linear algebra here is large, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sarcover.cli.verbs import app

    app(prog_name="sarcover")
