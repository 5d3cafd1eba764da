"""How long work tells its caller what is happening. Only the command line turns this into output."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    """Ignores everything. Subclass it to listen."""

    def note(self, text: str) -> None:
        """One sentence for the user."""

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Advance]:
        """A stretch of work of `total` units; the caller reports units as it finishes them."""
        yield lambda units: None


SILENT = Progress()


class Compiling:
    """The wait for the compiler, in this process or its workers. Any call may run into it, in any thread."""

    QUIET_SECONDS, REPEAT_SECONDS = 2.0, 5.0
    GAP_SECONDS = 2.5
    """A wait has ended once nothing was compiled for this long."""

    def __init__(self) -> None:
        self._quiet: dict[Callable[[str], None], float] = {}
        self._told: dict[Callable[[str], None], float] = {}
        self._began = self._last = -math.inf
        self._text = ""

    def tick(self, kernel: str) -> None:
        """To be called at least once a second while a kernel is compiled."""
        now = time.monotonic()
        if now - self._last > self.GAP_SECONDS:
            self._began, self._told = now, {}
        self._last = now
        self._text = f"Compiling once for this machine: {kernel} ({now - self._began:.0f}s)"
        for listener, quiet in self._quiet.copy().items():
            if now >= max(self._began + quiet, self._told.get(listener, -math.inf) + self.REPEAT_SECONDS):
                self._told[listener] = now
                listener(self._text)

    @property
    def text(self) -> str:
        """A sentence about the wait, or nothing if there is none."""
        return self._text if time.monotonic() - self._last <= self.GAP_SECONDS else ""

    @contextmanager
    def told_to(self, listener: Callable[[str], None], after: float = QUIET_SECONDS) -> Iterator[None]:
        """It gets the sentence once a wait has lasted `after` seconds, and then every five seconds."""
        self._quiet[listener] = after
        try:
            yield
        finally:
            del self._quiet[listener]


COMPILING = Compiling()
