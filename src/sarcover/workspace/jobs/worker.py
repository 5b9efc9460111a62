"""A worker: it claims jobs, runs each in a child process, and keeps their leases alive."""

import json
import logging
import multiprocessing
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from threading import Event, Thread
from typing import Any

from sarcover.core.errors import SarcoverError
from sarcover.workspace import limits, sweep
from sarcover.workspace.home import NO_ROOM, Workspace
from sarcover.workspace.jobs import child, leases
from sarcover.workspace.jobs.kinds import KINDS
from sarcover.workspace.jobs.leases import Lease
from sarcover.workspace.studio import patches
from sarcover.workspace.tables import Record

HEARTBEAT_S, POLL_S, SWEEP_S = 0.5, 0.25, 60.0
MESSAGE_BYTES = 64 * 2**20
DIED = "The job stopped without a word. The file may be damaged, or need more memory than the server has."
logger = logging.getLogger("sarcover.worker")


class Worker:
    def __init__(self, home: Workspace, lease_s: float = limits.LEASE_S) -> None:
        self.home, self.lease = home, timedelta(seconds=lease_s)
        self._stopping = Event()
        self._running: dict[Thread, Lease] = {}
        self._served: dict[str, float] = {}
        # Children are forked from a process that has only imported the libraries, which saves each over a second.
        forks = "forkserver" in multiprocessing.get_all_start_methods()
        self._context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
        if forks:
            self._context.set_forkserver_preload(["sarcover.workspace.jobs.preload"])

    @contextmanager
    def running(self) -> Iterator[None]:
        """Work for the length of the block. Jobs that are cut short by its end go back to the queue."""
        thread = Thread(target=self._loop, name="worker")
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self.home.news.set()
            thread.join()

    def _loop(self) -> None:
        # An empty process, so that the libraries are loaded before the first job comes. A real fault will show then.
        with suppress(OSError, EOFError):
            self._context.Process(target=int, daemon=True).start()
        swept = -SWEEP_S
        while not self._stopping.is_set():
            self.home.news.clear()
            try:
                while lease := leases.claim(self.home, self._choose, self.lease):
                    thread = Thread(target=self._supervise, args=[lease], name=f"job {lease.job_id}")
                    self._running[thread], self._served[lease.owner_id] = lease, time.monotonic()
                    thread.start()
                if time.monotonic() - swept > SWEEP_S:
                    swept = time.monotonic()
                    sweep.tidy(self.home)
            except Exception:
                logger.exception("The worker could not use the workspace. It will try again.")
                self._stopping.wait(5)
            self.home.news.wait(POLL_S)
        for thread in list(self._running):
            thread.join()

    def _choose(self, waiting: list[Any]) -> Any:
        """Of the jobs that there is room for, the oldest of the user who was served longest ago."""
        running = list(self._running.values())

        def has_room(job: Any) -> bool:
            lane = KINDS[job.kind].lane
            users = [lease.owner_id for lease in running if KINDS[lease.kind].lane == lane]
            return job.owner_id not in users and len(users) < lane.users

        return min(filter(has_room, waiting), key=lambda job: self._served.get(job.owner_id, 0), default=None)

    def _supervise(self, lease: Lease) -> None:
        scratch = self.home.scratch / lease.attempt
        try:
            try:
                failure = self._attempt(lease, scratch)
            finally:
                # First, so that a full disk has room for the failure to be recorded.
                shutil.rmtree(scratch, ignore_errors=True)
            if failure:
                leases.fail(self.home, lease, failure["error"], failure.get("notes", []), failure.get("outcome", {}))
            sweep.clear_files(self.home, lease.attempt)
        except Exception:
            logger.exception("The job %s could not be recorded. It will run again.", lease.job_id)
        finally:
            del self._running[next(thread for thread, own in list(self._running.items()) if own is lease)]
            self.home.news.set()

    def _attempt(self, lease: Lease, scratch: Path) -> Record | None:
        """Run and publish. Returns the failure, if there is one. This is the boundary of a job."""
        try:
            (scratch / child.OUTPUTS).mkdir(parents=True)
            last = self._watch(lease, scratch)
            if last is None or "error" in last:
                return last
            leases.publish(self.home, lease, last["result"], last["notes"], scratch / child.OUTPUTS)
        except SarcoverError as error:
            return {"error": str(error)}
        except Exception as error:
            # The process that children are forked from is stopped along with this one.
            if self._stopping.wait(1):
                leases.give_back(self.home, lease)
                return None
            logger.exception("The job %s failed.", lease.job_id)
            return {"error": NO_ROOM if isinstance(error, OSError) else child.FAULT}
        return None

    def _watch(self, lease: Lease, scratch: Path) -> Record | None:
        """The child's last word, or None if it is no longer wanted."""
        reader, writer = self._context.Pipe(duplex=False)
        arguments = self.home.root, scratch, lease.kind, lease.order, patches.for_order(self.home, lease.order), writer
        process = self._context.Process(target=child.main, args=arguments, daemon=True)
        process.start()
        writer.close()
        started = beaten = time.monotonic()
        state: Record = {"step": "Starting", "progress": None}
        limit_s = KINDS[lease.kind].lane.limit_s
        try:
            while not self._stopping.is_set():
                if reader.poll(HEARTBEAT_S / 2):
                    # JSON and not a pickle, since the child has read a stranger's file.
                    state = json.loads(reader.recv_bytes(MESSAGE_BYTES))
                    if "step" not in state:
                        return state
                if time.monotonic() - started > limit_s:
                    return {"error": f"The job was stopped at its limit of {limit_s / 60:,.0f} minutes."}
                if time.monotonic() - beaten > HEARTBEAT_S:
                    if not leases.renew(self.home, lease, self.lease, state["step"], state["progress"]):
                        return None
                    beaten = time.monotonic()
            leases.give_back(self.home, lease)
            return None
        except EOFError:
            return {"error": DIED}
        finally:
            process.kill()
            process.join()
            reader.close()
