"""Bring a run up to a generation, as `make` would."""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import chain, count, takewhile
from typing import Any

from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Models, first_that_loads
from gbdtbots.models.devices import Device, choose_device
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.budget import OutOfBudgetError, TimeBudget, require_hope
from gbdtbots.pipeline.gate import gate, gates_against
from gbdtbots.pipeline.generation import require_playable
from gbdtbots.pipeline.history.measure import measure_run
from gbdtbots.pipeline.history.rows import work_rows
from gbdtbots.pipeline.history.verdict import LEAST_SKILL, POOLED_GENERATIONS, verdict_of
from gbdtbots.pipeline.request import (
    TrainRequest,
    check_request,
    finished_and_due,
    head_batch,
    needs_batch,
    needs_fit,
    recorded_head,
    require_games,
)
from gbdtbots.pipeline.samples.building import count_games
from gbdtbots.pipeline.samples.window import Window, find_window
from gbdtbots.pipeline.sampling import build_samples
from gbdtbots.pipeline.schedule import decide
from gbdtbots.pipeline.self_play import (
    begin_batch,
    check_unfinished_replays,
    finish_batch,
    require_within_limits,
)
from gbdtbots.pipeline.situation import situation_of
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed
from gbdtbots.store.disk import folder_bytes, make_room
from gbdtbots.store.notices import notices
from gbdtbots.store.older import name_opponent_models
from gbdtbots.store.records import BatchRecord, GenerationPlan
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import shards_of
from gbdtbots.workers import Workers

__all__ = ["TrainRequest", "add_batch", "adopt_settings", "train", "update_samples"]


def train(run: Run, request: TrainRequest, workers: Workers, progress: Progress) -> list[int]:
    """Returns the generations that it finished. A budget may stop it short of the one asked for."""
    budget = TimeBudget(request.minutes, progress, planned=request.generation is None)
    trainer = _Trainer(run, request, workers, progress, budget)
    if not run.folder.exists():
        trainer.check()  # taking the lock would leave a folder behind
    with run.writing():
        trainer.check()
        adopt_settings(run, progress)
        finished, due = finished_and_due(run, request)
        if finished and request.generation:
            first, last = finished[0], finished[-1]
            span = f"Generation {first} is" if first == last else f"Generations {first} to {last} are"
            progress.note(f"{span} already finished: skipped.")
        if not due and request.generation != UNTRAINED:
            trainer.review(request.target(run))
        elif due and needs_batch(run, request, due[0]):
            # A replay that the rules reject shows only when it is parsed, and should show before new games.
            window = find_window(run.under(run.plan(due[0] - 1)), head_batch(run, request, due[0]))
            build_samples(run, window.batches, workers, progress, generation=due[0])
        trained = []
        later = gates_against(run, request.target(run)) if request.force else []
        for generation in later:
            name_opponent_models(run, generation)
        for generation, sizes in trainer.agenda(due):
            try:
                trainer.advance(generation, sizes)
            except OutOfBudgetError as reason:
                progress.note(f"Stopped before generation {generation}: {reason}.")
                break
            trained.append(generation)
        for generation in later:
            trainer.gate_again(generation)
        measure_run(run, takewhile(lambda _: budget.seconds_left > 0, run.generations()), workers, progress)
        trainer.keep_within_disk()
        return trained


def add_batch(run: Run, workers: Workers, progress: Progress) -> tuple[int, BatchRecord]:
    """One more batch by the champion, or the rest of one that was interrupted."""
    require_playable(run)
    require_within_limits(run)
    with run.writing():
        Models.of(run, run.champion())
        check_unfinished_replays(run)
        adopt_settings(run, progress)
        batch = next(iter(run.unfinished_batches()), None)
        if batch is None:
            begin_batch(run, batch := run.next_batch(), run.champion())
        return batch, finish_batch(run, batch, workers, progress)


def update_samples(run: Run, force: bool, workers: Workers, progress: Progress) -> tuple[int, int]:
    """Returns how many shards were built, and how many there are."""
    require_within_limits(run)
    if not run.batches():
        raise UsageError(
            f"{run.folder} has no replays. Check --data-dir, or play some: {run.command('selfplay')}"
        )
    with run.writing():
        shards = [shard for batch in run.batches() for shard in shards_of(run.batch_folder(batch))]
        for shard in shards:
            count_games(shard)
        adopt_settings(run, progress)
        return build_samples(run, run.batches(), workers, progress, force), len(shards)


def adopt_settings(run: Run, progress: Progress) -> None:
    for notice in notices(run):
        progress.note(notice)
    if changes := run.save_settings():
        progress.note(f"Changed for new work: {', '.join(changes)}.")


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=max(round(seconds), 0)))


@dataclass
class _Trainer:
    run: Run
    request: TrainRequest
    workers: Workers
    progress: Progress
    budget: TimeBudget
    """Progress for the stages that may be cut short. A fit and its gate never are."""
    clocked: dict[int, float] = field(default_factory=dict)
    """The seconds that each generation took, measuring aside."""
    told_bytes: int = 0
    """What the user was last told that the run needs."""

    def agenda(self, due: list[int]) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each generation to make, with the settings that the growth rule gives it."""
        if self.request.generation is not None:
            yield from ((generation, {}) for generation in due)
            return
        for generation in chain(due, count(due[-1] + 1)):
            left = self.budget.seconds_left
            if plan := self.run.plan(generation):
                sizes = plan.settings
            else:
                sizes, seconds, fits = decide(situation_of(self.run, self.workers.slots, left, self.clocked))
                if not fits:
                    if not self.clocked and seconds:
                        self.progress.note(
                            f"A generation of this run needs at least --minutes {math.ceil(seconds / 60)}."
                        )
                    return
            self.progress.note(f"Generation {generation}, with {_clock(left)} left.")
            yield generation, sizes

    def advance(self, generation: int, sizes: dict[str, Any]) -> None:
        """Produce one generation. A stage whose output exists returns at once."""
        run, request, workers = self.run, self.request, self.workers
        if request.self_play and not run.plan(generation):
            require_hope(run, generation)
        with self.budget.generation():
            started = time.monotonic()
            plan = self._plan(generation, sizes)
            run = run.under(plan)
            window = None
            if needs_fit(run, request, generation):
                self._play(plan.head_batch)
                window = find_window(run, plan.head_batch)
                require_games(run, window.games, window.head)
                self.keep_within_disk(window)
                build_samples(
                    run, window.batches, workers, self.budget, request.forces(generation), generation
                )
            with self._playing_for(generation + 1):
                if window:
                    self._fit(run, generation, window)
                self._gate(run, generation, plan)
                self.clocked[generation] = time.monotonic() - started
                # The one before may have been interrupted, and its result sets this one's yardstick.
                measure_run(self.run, sorted({UNTRAINED, generation - 1, generation}), workers, self.progress)
        self.keep_within_disk()
        self._warn_of_guessing(generation)

    def gate_again(self, generation: int) -> None:
        if not self.run.gate(generation) and (plan := self.run.plan(generation)):
            self.progress.note(f"Generation {generation}'s opponent was refitted, so they play again.")
            with suppress(StaleModelError):  # it is gated once it has been refitted itself
                self._gate(self.run.under(plan), generation, plan)

    def keep_within_disk(self, window: Window | None = None) -> None:
        """The window is the newest generation's, unless another is about to be learned from."""
        run, limit = self.run, self.run.settings.storage.max_gb
        if window is None:
            if folder_bytes(run.folder) <= limit * 1e9:
                return
            newest = run.generations()[-1]
            window = find_window(run.under(run.plan(newest)), recorded_head(run, newest))
        batches, freed, kept = make_room(run, {piece.shard for piece in window.slices})
        if batches:
            which = f"batch {batches[0]}" if len(batches) == 1 else f"batches {batches[0]} to {batches[-1]}"
            self.progress.note(
                f"Deleted {freed / 1e6:,.1f} MB of shards of {which}, to stay under "
                f"storage.max_gb = {limit:g} and within the disk. The replays are kept."
            )
        if kept > limit * 1e9 and kept > 1.1 * self.told_bytes:
            self.told_bytes = kept
            self.progress.note(
                f"The replays, the models and the window's shards need {kept / 1e9:.3g} GB, more than "
                f"storage.max_gb = {limit:g}. Raise that, or lower window.max_games, with --set."
            )

    def _warn_of_guessing(self, generation: int) -> None:
        """At once, and not after a night of it."""
        record = self.run.gate(generation)
        if record and record.value_skill is not None and record.value_skill < LEAST_SKILL:
            rows = [row for row in work_rows(self.run, POOLED_GENERATIONS) if row["generation"] <= generation]
            verdict = verdict_of(self.run, rows)
            if verdict.name == "not_learning":
                self.progress.note(f"Not learning. {' '.join(verdict.evidence[:2])}")

    def check(self) -> None:
        check_request(self.run, self.request)
        if any(needs_fit(self.run, self.request, g) for g in finished_and_due(self.run, self.request)[1]):
            _ = self.device  # a missing one must fail before any self-play

    def review(self, generation: int) -> None:
        """Mend a finished generation's shards, and say if a refit would learn from other games."""
        info = self.run.generation(generation).info("value")
        window = find_window(self.run.under(self.run.plan(generation)), info.head_batch)
        build_samples(self.run, window.batches, self.workers, self.progress, generation=generation)
        if window.games != info.games:
            self.progress.note(
                f"Generation {generation} learned from {info.games:,} games, and its window now holds "
                f"{window.games:,}. Add --force to refit it."
            )

    @cached_property
    def device(self) -> Device:
        device = choose_device(self.request.device, self.workers.local_threads)
        self.progress.note(f"Fitting on {device.description}.")
        return device

    def _plan(self, generation: int, sizes: dict[str, Any]) -> GenerationPlan:
        """What the generation learns from and whom it meets, on disk before any of its work."""
        run, stored = self.run, self.run.plan(generation)
        plan = GenerationPlan(
            head_batch=0,
            opponent=stored.opponent if stored else self._champion_before(generation),
            gate_seed=stored.gate_seed if stored else derive_seed(run.seed, "gate", generation) >> 16,
            settings=stored.settings if stored else sizes,
        )
        self._begin_batch(run.under(plan), generation)
        plan.head_batch = head_batch(run, self.request, generation)
        if plan != stored:
            run.save_plan(generation, plan)
        return plan

    def _begin_batch(self, run: Run, generation: int) -> None:
        if needs_batch(self.run, self.request, generation):
            # With overlap, the last gate never counts, even where it happens to be known already.
            player = self._champion_before(generation - self.request.overlap)
            begin_batch(run, run.next_batch(), player)

    def _champion_before(self, generation: int) -> int:
        return first_that_loads(
            self.run, (earlier for earlier in self.run.champions() if earlier < generation)
        )

    def _play(self, head: int) -> None:
        for batch in self.run.unfinished_batches():
            if batch <= head:
                finish_batch(self.run, batch, self.workers, self.budget)

    def _playing_for(self, generation: int) -> AbstractContextManager[None]:
        """With overlap, the workers play that generation's batch while the block runs."""
        if not self.request.overlap or self.workers.in_process or generation > self.request.target(self.run):
            return nullcontext()
        self._begin_batch(self.run, generation)

        def play(workers: Workers) -> None:
            with suppress(OutOfBudgetError):
                for batch in self.run.unfinished_batches():
                    finish_batch(self.run, batch, workers, self.budget)

        return self.workers.meanwhile(play)

    def _fit(self, run: Run, generation: int, window: Window) -> None:
        from gbdtbots.pipeline.fit import fit_generation

        fit_generation(run, generation, window, self.device, self.workers.local_threads, self.progress)

    def _gate(self, run: Run, generation: int, plan: GenerationPlan) -> None:
        record = gate(run, generation, plan, self.workers, self.progress, self.request.forces(generation))
        result, verdict = record.result, "promoted" if record.promoted else "not promoted"
        # Where returns are more than wins and losses, they too can promote a candidate.
        by_returns = result.return_score is not None and abs(result.return_score - result.score) > 1e-9
        lead = f", lead in mean return {result.return_lead:+.2f}" if by_returns else ""
        self.progress.note(
            f"Generation {generation} scored {result.score:.0%} against {record.opponent} "
            f"(+{result.wins} ={result.draws} -{result.losses}){lead}: {verdict}."
        )
