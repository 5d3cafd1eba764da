"""The server's bound on memory. A bot's tree speeds up its next move, and is the first thing to go."""

import ctypes
import gc
import sys
from collections.abc import Callable
from contextlib import suppress

import psutil

MOST_KEPT_BYTES = 100 << 20
"""What the server may hold between searches, beyond its code and its games."""


class MemoryBound:
    def __init__(self, forget_trees: Callable[[], None]) -> None:
        self._forget_trees = forget_trees
        self._without_trees = _resident_bytes()

    def enforce(self, is_idle: bool) -> None:
        """Only when no search runs does what is left show how much the code and the games take."""
        if _resident_bytes() <= self._without_trees + MOST_KEPT_BYTES:
            return
        self._forget_trees()
        gc.collect()
        if sys.platform == "linux":
            with suppress(AttributeError):  # only glibc holds on to what each thread has freed
                ctypes.CDLL(None).malloc_trim(0)
        if is_idle:
            self._without_trees = _resident_bytes()


def _resident_bytes() -> int:
    return int(psutil.Process().memory_info().rss)
