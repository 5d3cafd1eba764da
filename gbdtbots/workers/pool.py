"""What a place that runs tasks must offer, and the form in which tasks and results travel."""

import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from gbdtbots.loading.adapters.strays import refuse_exit

_unpacking = threading.Lock()


class WorkerLostError(Exception):
    """The task did not fail: its process died. It may be tried again."""


class Pool(ABC):
    @property
    @abstractmethod
    def slots(self) -> int:
        """How many tasks run at once."""

    @abstractmethod
    def room(self, result_bytes: int | None) -> int:
        """How many tasks may be out at once, if each returns that much. None if that is not yet known."""

    @abstractmethod
    def submit(self, task: bytes) -> Future[Any]: ...

    @abstractmethod
    def result(self, future: Future[Any]) -> bytes:
        """Of a future that is done. Raises what the task raised, or `WorkerLostError`."""

    @abstractmethod
    def check(self) -> None:
        """Called each second while no result comes. Mends or raises, so that no wait lasts for ever."""

    def abandon(self) -> None:  # noqa: B027
        """Nobody waits for the tasks that are out."""

    def close(self) -> None:  # noqa: B027
        pass


def pack(value: Any) -> bytes:
    """Done here and not in a pool's own threads, where a failure would look like a dead worker."""
    return bytes(cloudpickle.dumps(value))


def run_packed(task: bytes) -> bytes:
    try:
        with _unpacking:  # it may import a game, and a cluster's worker may have several threads
            function: Callable[[], Any] = pickle.loads(task)
        return pack(function())
    except SystemExit as stop:
        refuse_exit(stop)
        raise
