"""The pool. A task takes and returns values, never paths, so it can run anywhere."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import joblib
import psutil
from joblib.externals.loky.process_executor import BrokenProcessPool

from gbdtbots.errors import GbdtbotsError, UsageError

Key = TypeVar("Key")
Result = TypeVar("Result")

MAX_WORKERS = 1024
ATTEMPTS = 3


class Workers:
    """Local processes. With one worker, tasks run in this process."""

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise UsageError(
                f"Cannot start {count} workers. Give --workers a number from 1 to {MAX_WORKERS}."
            )
        self.count: int = count or joblib.cpu_count()
        self.local_threads = min(self.count, joblib.cpu_count())
        """How many threads the parent may use for a fit."""

    def run(
        self, keys: Sequence[Key], task_for: Callable[[Key], Callable[[], Result]]
    ) -> Iterator[tuple[Key, Result]]:
        """Yield each key with its task's result, as they finish. A task is built only when it is about to run."""
        waiting = dict(enumerate(keys))
        failures = 0
        while waiting:
            calls = (joblib.delayed(_numbered)(number, task_for(key)) for number, key in [*waiting.items()])
            try:
                for number, result in self._results(calls):
                    failures = 0
                    yield waiting.pop(number), result
            except BrokenProcessPool:
                failures += 1
                if failures == ATTEMPTS:
                    raise GbdtbotsError(
                        f"Workers died {ATTEMPTS} times in a row, most likely for lack of memory. Lower "
                        "--workers or self_play.chunk_games and run the command again; finished work is kept."
                    ) from None

    def _results(self, calls: Iterator[Any]) -> Iterator[Any]:
        # loky, because a process forked after a fit hangs in OpenMP.
        parallel = joblib.Parallel(
            self.count,
            backend="loky",
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,
            initializer=_start_worker,
            initargs=(os.getpid(),),
        )
        results: Iterator[Any] = parallel(calls)
        return results

    def close(self) -> None:
        """Local workers are shared by all pools of this process, and end with it."""


def _numbered(number: int, task: Callable[[], Result]) -> tuple[int, Result]:
    return number, task()


def _start_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    try:
        parent = psutil.Process(parent_pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)


# Neither is a fault: loky renews a worker that has grown, and tasks are dropped when a command stops.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
warnings.filterwarnings("ignore", r"\d+ tasks (have been successfully executed|which were still)")
