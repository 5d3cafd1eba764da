"""The pool. A task takes and returns values, never paths, so it can run anywhere."""

import copy
import pickle
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

import joblib

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.workers.cluster import ClusterPool
from gbdtbots.workers.local import LocalPool
from gbdtbots.workers.pool import Pool, WorkerLostError, pack

Key = TypeVar("Key")
Result = TypeVar("Result")

MAX_WORKERS = 1024
ATTEMPTS = 3


class _CancelledError(Exception):
    """Ends background work whose foreground has failed."""


class Workers:
    """Local processes, or a Dask cluster. With one local worker, tasks run in this process."""

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise UsageError(
                f"Cannot start {count} workers. Give --workers a number from 1 to {MAX_WORKERS}."
            )
        self.count: int = count or joblib.cpu_count()
        self.cluster = cluster
        self.local_threads: int = min(self.count, joblib.cpu_count())
        """How many threads the parent may use for a fit."""
        self._pool: Pool | None = None
        if cluster is not None:
            self._pool = ClusterPool(cluster.strip())
        elif self.count > 1:
            self._pool = LocalPool(self.count)
        self._cancelled = threading.Event()
        self._result_bytes: dict[type, int] = {}

    @property
    def in_process(self) -> bool:
        return self._pool is None

    @property
    def slots(self) -> int:
        """How many tasks run at once."""
        return self._pool.slots if self._pool else 1

    def run(
        self, keys: Sequence[Key], task_for: Callable[[Key], Callable[[], Result]]
    ) -> Iterator[tuple[Key, Result]]:
        """Yield each key with its task's result, as they finish.

        A task is built only when there is room for it, and room is made only by taking a result, so neither
        piles up in memory. A task whose worker dies is run again.
        """
        if self._pool is None:
            return ((key, task_for(key)()) for key in keys)
        return self._run_on(self._pool, keys, task_for)

    def _run_on(
        self, pool: Pool, keys: Sequence[Key], task_for: Callable[[Key], Callable[[], Result]]
    ) -> Iterator[tuple[Key, Result]]:
        waiting, losses = deque(range(len(keys))), Counter[int]()
        out: dict[Future[Any], int] = {}
        kind: type = type(None)
        try:
            while waiting or out:
                while waiting and len(out) < pool.room(self._result_bytes.get(kind)):
                    task = task_for(keys[waiting[0]])
                    kind = type(task)
                    out[pool.submit(pack(task))] = waiting[0]
                    waiting.popleft()
                future = self._first_done(pool, list(out))
                number = out.pop(future)
                try:
                    packed = pool.result(future)
                except WorkerLostError:
                    losses[number] += 1
                    if losses[number] == ATTEMPTS:
                        raise GbdtbotsError(
                            f"Workers died {ATTEMPTS} times in a row, for lack of memory or by a crash in "
                            "the game's own library. Lower --workers or self_play.chunk_games, and run it "
                            "again; finished work is kept."
                        ) from None
                    waiting.appendleft(number)
                    continue
                self._result_bytes[kind] = max(self._result_bytes.get(kind, 0), len(packed))
                yield keys[number], pickle.loads(packed)
        finally:
            if not all(future.done() for future in out):
                pool.abandon()

    def _first_done(self, pool: Pool, futures: list[Future[Any]]) -> Future[Any]:
        checked = time.monotonic()
        while not self._cancelled.is_set():
            if done := wait(futures, timeout=0.2, return_when=FIRST_COMPLETED).done:
                return next(future for future in futures if future in done)
            if time.monotonic() - checked > 1:
                pool.check()
                checked = time.monotonic()
        raise _CancelledError

    @contextmanager
    def meanwhile(self, work: Callable[["Workers"], object]) -> Iterator[None]:
        """Do `work` on this pool while the block runs, then wait for it. A failing block stops it."""
        background = copy.copy(self)
        background._cancelled = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            try:
                done = thread.submit(work, background)
                yield
                done.result()
            finally:
                background._cancelled.set()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
