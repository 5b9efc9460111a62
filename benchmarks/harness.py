"""Timing, inputs and peers that the benchmarks share."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from sarcover.core.text import text_table

SARCOVER = sys.executable, "-m", "sarcover"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1", "OTB_LOGGER_LEVEL": "CRITICAL"}
PEERS = "apt-get install --no-install-recommends otb-bin libotb-apps grass-core proj-data time"


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float = 0


def command(*arguments, repeats=1, env=None):
    """The cost of a command and its children: the least of each figure over the repeats."""
    # GNU time stands between, since a child of this process would count this process's memory as its own.
    line = [need("time"), "-f", "\n%U %S %M", *map(str, arguments)]
    costs = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = subprocess.run(line, capture_output=True, text=True, env=os.environ | (env or {}))
        wall_s = time.perf_counter() - started
        if result.returncode:
            sys.exit(f"{shlex.join(line[3:])} failed:\n{result.stderr}")
        user_s, system_s, peak_kb = map(float, result.stderr.split()[-3:])
        costs.append(Cost(user_s + system_s, wall_s, peak_kb / 1024))
    return Cost(*map(min, zip(*costs, strict=True)))


def sarcover(*arguments, repeats=1):
    return command(*SARCOVER, *arguments, "--overwrite", "--quiet", repeats=repeats)


def call(function, repeats=1):
    """The least CPU seconds that a call took, and its result."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = function()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def need(program):
    return shutil.which(program) or sys.exit(f"This benchmark needs {program}: {PEERS}")


def otb_lee(scene, output):
    options = "-filter", "lee", "-filter.lee.rad", 3, "-filter.lee.nblooks", 3
    return command(need("otbcli_Despeckle"), "-in", scene, "-out", output, *options, env=ONE_THREAD)


class Grass:
    """A GRASS project on a raster's grid. Only the module that is asked about is timed."""

    def __init__(self, folder, raster):
        self.mapset = Path(folder, "grass", "PERMANENT")
        shutil.rmtree(self.mapset.parent, ignore_errors=True)
        command(need("grass"), "-c", raster, "-e", self.mapset.parent)
        self.start_up_s = self._run("g.region", "-p").cpu_s

    def __call__(self, *arguments):
        """The CPU seconds of one module."""
        return self._run(*arguments, "--quiet", "--overwrite").cpu_s - self.start_up_s

    def _run(self, *arguments):
        return command(need("grass"), self.mapset, "--exec", *arguments, env=ONE_THREAD)


def verdict(value, floor, goal=None):
    return "FLOOR MISSED" if value < floor else "floor met" if goal is None or value < goal else "goal met"


def finish(header, rows):
    """Print the table and the machine, and fail if a floor was missed."""
    cpu = Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[0].strip("\t :")
    print(f"{text_table(header, rows)}\n\n{os.cpu_count()} cores of {cpu}, Python {platform.python_version()}")
    sys.exit(any("FLOOR MISSED" in row for row in rows))


def real_data():
    folder = Path(os.environ.get("SARCOVER_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    return folder if folder.is_dir() else sys.exit("This benchmark needs the real scenes: set SARCOVER_TEST_DATA.")
