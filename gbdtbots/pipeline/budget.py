"""Reasons to stop before the last generation: the time, and gates that keep failing."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from gbdtbots.progress import Advance, Progress
from gbdtbots.store.run import Run


class OutOfBudgetError(Exception):
    """The message is a clause that says which budget ran out, and how to go on."""


class TimeIsSpentError(Exception):
    """Training for a time has come to its planned end."""


class TimeBudget(Progress):
    """Passes progress on, and stops the work that reports it once the time is up."""

    def __init__(self, minutes: float | None, progress: Progress, planned: bool = False) -> None:
        """Work that was `planned` to end on time may run a little over, rather than be left unfinished."""
        self._minutes = math.inf if minutes is None else minutes
        self._deadline = time.monotonic() + 60 * self._minutes
        self._progress = progress
        self._generation_start = self._last_generation = 0.0
        self.clocked: dict[int, float] = {}
        """The seconds that each generation of this command took, measuring aside."""
        self._planned = planned
        self._grace = max(30, 0.03 * 60 * self._minutes) if planned else 0

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _require(self, seconds: float) -> None:
        if seconds > self.seconds_left + self._grace:
            raise OutOfBudgetError(
                f"it does not fit in --minutes {self._minutes:g}. The same command carries on"
            )

    @contextmanager
    def generation(self) -> Iterator[None]:
        """Begins only if there is time for one that takes as long as the last."""
        if self._last_generation and not self._planned:
            self._require(self._last_generation)
        self._generation_start = time.monotonic()
        yield
        self._last_generation = time.monotonic() - self._generation_start

    def clock(self, generation: int) -> None:
        """Note how long the generation under way has taken so far."""
        self.clocked[generation] = time.monotonic() - self._generation_start

    def note(self, text: str) -> None:
        self._progress.note(text)

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Advance]:
        with self._progress.task(label, total, unit) as advance:

            def advance_in_time(units: int) -> None:
                advance(units)
                self._require(0)

            yield advance_in_time


def require_hope(run: Run, generation: int) -> None:
    """The count comes from the stored gates, so an interrupted run stops where an unbroken one would."""
    most = run.settings.arena.max_failed_gates
    gates = (run.gate(earlier) for earlier in reversed(run.generations()) if earlier < generation)
    failed = sum(1 for _ in takewhile(lambda gate: gate and not gate.promoted, gates)) if most else 0
    if 0 < most <= failed:
        which = "the last gate" if failed == 1 else f"the last {failed} gates"
        raise OutOfBudgetError(
            f"{which} failed, and arena.max_failed_gates is {most}. "
            "To go on, add --set arena.max_failed_gates=0"
        )
