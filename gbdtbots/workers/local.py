"""Worker processes on this machine. They are loky's, because a process forked after a fit hangs in OpenMP.

This is the one module that uses loky's private parts. No public call ends its wait for half a result.
"""

import atexit
import gc
import os
import signal
import sys
import threading
import time
import warnings
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

import psutil
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

from gbdtbots.kernels.turns import tick_for
from gbdtbots.loading.adapters.collector import YOUNG_OBJECTS
from gbdtbots.workers.pool import Pool, WorkerLostError, run_packed

IDLE_SECONDS = 3600
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
NO_CRASH_DUMP = {"PYTHONFAULTHANDLER": os.environ.get("PYTHONFAULTHANDLER", "")}
"""Without this variable, loky has a worker that crashes print a traceback."""

# Not a fault: loky renews a worker that has grown.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


class LocalPool(Pool):
    """The processes are shared by all pools of this process, and end with it."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor: Any = None
        self._suspect: Any = None
        self._lock = threading.Lock()

    @property
    def slots(self) -> int:
        return self._count

    def room(self, result_bytes: int | None) -> int:
        return self._count + 1 + self._count // 4

    def submit(self, task: bytes) -> Future[Any]:
        with self._lock:
            self._executor = get_reusable_executor(
                self._count,
                timeout=IDLE_SECONDS,
                initializer=_start_worker,
                initargs=(os.getpid(),),
                env=ONE_THREAD | NO_CRASH_DUMP,
            )
            future: Future[Any] = Future()
            try:
                future = self._executor.submit(run_packed, task)
            except BrokenProcessPool as error:
                future.set_exception(error)
            return future

    def result(self, future: Future[Any]) -> bytes:
        try:
            packed: bytes = future.result()
        except BrokenProcessPool:
            raise WorkerLostError from None
        return packed

    def check(self) -> None:
        """loky misses a worker that dies halfway through sending a result: it waits for the other half."""
        tick_for(process.pid for process in self._processes())
        if wait([process.sentinel for process in self._processes()], timeout=0):
            if self._suspect is self._executor:
                self.abandon()
            self._suspect = self._executor

    def abandon(self) -> None:
        with self._lock:
            if not (processes := self._processes()) or self._executor._flags.broken:
                return
            self._executor._result_queue._writer.close()  # so that a half-read result ends
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    worker = psutil.Process(process.pid)
                    for member in (worker, *worker.children(recursive=True)):
                        member.kill()
            self._executor.shutdown()

    def _processes(self) -> list[Any]:
        return list(self._executor._processes.values())


def _start_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    os.dup2(2, 1)  # what a game prints is no result
    sys.stdout = sys.stderr
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # the parent waits for this exit, which a last collection would hold up
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    try:
        parent = psutil.Process(parent_pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
