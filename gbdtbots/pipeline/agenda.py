"""What a request leaves to do for each generation, from one look at the run's folder."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from gbdtbots.models.bot import first_that_loads
from gbdtbots.pipeline.request import TrainRequest
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.records import GenerationPlan
from gbdtbots.store.run import UNTRAINED, Run


class Due(NamedTuple):
    """A generation that is still to be gated, and what it needs before that."""

    generation: int
    stored_plan: GenerationPlan | None
    new_batch: int | None
    """The batch to begin for it, if it gets one of its own."""
    head_batch: int
    """The newest batch that it learns from. 0 if there is none."""
    unfinished_batches: list[int]
    """All that lack games when its turn comes, the new one included."""
    needs_fit: bool
    forced: bool

    @property
    def batches_to_play(self) -> list[int]:
        return [batch for batch in self.unfinished_batches if self.needs_fit and batch <= self.head_batch]


@dataclass(frozen=True)
class Agenda:
    target: int
    finished: list[int]
    """The generations that the request covers and that need no work."""
    due: list[Due]
    """Those that were begun, and the first new one."""
    further: Iterator[Due]
    """The other new ones. They come one at a time, because under a clock they have no end."""
    newest_batch: int
    """Before any work. 0 if there is none."""


def agenda_of(run: Run, request: TrainRequest) -> Agenda:
    """What `--no-self-play` once skipped stays a gap."""
    begun = {*run.generations(), *run.planned()}
    newest = max(begun)
    target = request.generation or (
        newest + 1 if newest == UNTRAINED or _is_finished(run, newest) else newest
    )
    listed = min(target, newest + 1) if request.self_play else target
    wanted = {listed, *(g for g in begun if g < target and request.self_play)} - {UNTRAINED}
    finished = {g for g in wanted & begun if not request.forces(g) and _is_finished(run, g)}
    further = range(listed + 1, target + 1) if request.generation else count(listed + 1)
    forecast = _Forecast(run, request, begun)
    newest_batch = forecast.newest_batch
    due = [forecast.take_turn(generation) for generation in sorted(wanted - finished)]
    return Agenda(target, sorted(finished), due, map(forecast.take_turn, further), newest_batch)


def recorded_head(run: Run, generation: int) -> int:
    """A generation's head batch, or 0 if it has none. The models know it too, should their plan be lost."""
    if plan := run.plan(generation):
        return plan.head_batch
    with suppress(DamagedFileError):
        return run.generation(generation).info("value").head_batch
    return 0


def _is_finished(run: Run, generation: int) -> bool:
    """A gate that a refit has voided stays dropped if the generation no longer fits the features."""
    if run.gate(generation):
        return True
    if not (run.history_path("gate", generation).exists() and run.generation(generation).path.exists()):
        return False
    return first_that_loads(run, [generation]) != generation


class _Forecast:
    """The run's batches as they will stand at each generation's turn. It reads the disk only at first."""

    def __init__(self, run: Run, request: TrainRequest, begun: set[int]) -> None:
        self._request, self._begun, self._fitted = request, begun, set(run.generations())
        self._plans = {generation: run.plan(generation) for generation in begun}
        self._heads = {generation: recorded_head(run, generation) for generation in begun}
        self._newest_head = max(self._heads.values())
        self._unfinished = run.unfinished_batches()
        self._next_batch = max(run.next_batch(), self._newest_head + 1)
        # Without self-play, a batch that is unfinished will stay so.
        usable = (batch for batch in run.batches() if request.self_play or batch not in self._unfinished)
        self.newest_batch = max(usable, default=0)

    def take_turn(self, generation: int) -> Due:
        """A generation gets a batch of its own, unless one waits that no generation has learned from."""
        request, new_batch = self._request, None
        asked_head, is_new = request.head_for(generation), generation not in self._begun
        if request.self_play and is_new and asked_head is None and self._newest_head >= self.newest_batch:
            new_batch = self.newest_batch = self._next_batch
            self._next_batch += 1
            self._unfinished = [*self._unfinished, new_batch]
        forced = request.forces(generation)
        due = Due(
            generation,
            stored_plan=self._plans.get(generation),
            new_batch=new_batch,
            head_batch=asked_head or self._heads.get(generation) or self.newest_batch,
            unfinished_batches=self._unfinished,
            needs_fit=forced or generation not in self._fitted,
            forced=forced,
        )
        self._newest_head = max(self._newest_head, due.head_batch)
        self._unfinished = [batch for batch in self._unfinished if batch not in due.batches_to_play]
        return due
