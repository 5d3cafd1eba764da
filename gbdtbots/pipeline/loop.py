"""Bring a run up to a generation, as `make` would."""

from dataclasses import dataclass
from functools import cached_property

from gbdtbots.arena.players import require_playable
from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Bot
from gbdtbots.models.devices import Device, check_device_name, choose_device
from gbdtbots.pipeline.gate import first_that_loads, gate
from gbdtbots.pipeline.measure import measure_run
from gbdtbots.pipeline.samples import build_samples, count_games
from gbdtbots.pipeline.self_play import begin_batch, finish_batch
from gbdtbots.pipeline.window import Window, find_window
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed
from gbdtbots.store.records import BatchRecord, GateRecord, GenerationPlan
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import shards_of
from gbdtbots.workers import Workers

MIN_GAMES = 4
"""Enough to train on some and validate on others."""
MAX_GENERATION = 999_999


@dataclass(frozen=True)
class Request:
    generation: int
    force: bool = False
    head_batch: int | None = None
    self_play: bool = True
    device: str = "auto"


def train(run: Run, request: Request, workers: Workers, progress: Progress) -> list[int]:
    """Returns the generations that it worked on."""
    trainer = _Trainer(run, request, workers, progress)
    trainer.check()
    with run.writing():
        due = trainer.due()
        adopt_settings(run, progress)
        if not due and (plan := run.plan(request.generation)):
            build_samples(run, find_window(run, plan.head_batch).batches, workers, progress)
        for generation in due:
            trainer.advance(generation)
            measure_run(run, workers, progress)
        measure_run(run, workers, progress)
        return due


def add_batch(run: Run, workers: Workers, progress: Progress) -> tuple[int, BatchRecord]:
    """One more batch by the champion, or the rest of one that was interrupted."""
    require_playable(run)
    with run.writing():
        Bot.of(run, run.champion())
        adopt_settings(run, progress)
        batch = next((batch for batch in run.batches() if not run.batch(batch).finished), None)
        if batch is None:
            begin_batch(run, batch := run.next_batch(), run.champion())
        return batch, finish_batch(run, batch, workers, progress)


def update_samples(run: Run, force: bool, workers: Workers, progress: Progress) -> tuple[int, int]:
    """Returns how many shards were built, and how many there are."""
    if not run.batches():
        raise UsageError(
            f"{run.folder} has no replays. Check --data-dir, or play some: "
            f"gbdtbots selfplay {run.game.source} {run.species}"
        )
    with run.writing():
        shards = [shard for batch in run.batches() for shard in shards_of(run.batch_folder(batch))]
        for shard in shards:
            count_games(shard)
        adopt_settings(run, progress)
        return build_samples(run, run.batches(), workers, progress, force), len(shards)


def adopt_settings(run: Run, progress: Progress) -> None:
    if changes := run.save_settings():
        progress.note(f"Changed for new work: {', '.join(changes)}.")


@dataclass
class _Trainer:
    run: Run
    request: Request
    workers: Workers
    progress: Progress

    def advance(self, generation: int) -> GateRecord:
        """Produce one generation. A stage whose output exists returns at once."""
        run, workers, progress = self.run, self.workers, self.progress
        forced = self._is_forced(generation)
        plan = self._plan(generation)
        if forced or not run.generation(generation).path.exists():
            for batch in run.batches():
                if batch <= plan.head_batch:
                    finish_batch(run, batch, workers, progress)
            window = find_window(run, plan.head_batch)
            self._require_games(window.games)
            build_samples(run, window.batches, workers, progress, forced)
            self._fit(generation, window)
        record = gate(run, generation, plan, workers, progress)
        result, verdict = record.result, "promoted" if record.promoted else "not promoted"
        progress.note(
            f"Generation {generation} scored {result.score:.0%} against {record.opponent} "
            f"(+{result.wins} ={result.draws} -{result.losses}): {verdict}."
        )
        return record

    def due(self) -> list[int]:
        run, target = self.run, self.request.generation
        existing, planned = set(run.generations()), set(run.planned())
        wanted = range(UNTRAINED + 1, target + 1) if self.request.self_play else [target]
        # What --no-self-play skipped stays a gap.
        newest = max(existing | planned)
        wanted = [g for g in wanted if g in existing | planned or g > newest or g == target]
        due = [g for g in wanted if self._is_forced(g) or not run.gate(g)]
        if done := [g for g in wanted if g not in due]:
            span = (
                f"Generation {done[0]} is" if len(done) == 1 else f"Generations {done[0]} to {done[-1]} are"
            )
            self.progress.note(f"{span} already finished: skipped.")
        return due

    def check(self) -> None:
        """Find what would stop the work, before anything is written."""
        run, request = self.run, self.request
        require_playable(run)
        check_device_name(request.device)
        if not UNTRAINED <= request.generation <= MAX_GENERATION:
            raise UsageError(
                f"There is no generation {request.generation}. Give one from 1 to {MAX_GENERATION}."
            )
        if request.generation == UNTRAINED:
            if request.force or not request.self_play or request.head_batch is not None:
                raise UsageError("Generation 1 is untrained, so it cannot be fitted. Give 2 or more.")
            return
        batches, plan = run.batches(), run.plan(request.generation)
        finished = run.gate(request.generation) is not None and not request.force
        if request.head_batch is not None:
            if request.head_batch not in batches:
                fix = f"Choose one from {batches[0]} to {batches[-1]}" if batches else "It has none yet"
                raise UsageError(
                    f"{run.folder} has no batch {request.head_batch}. {fix}, or leave out --head-batch."
                )
            fitted = run.generation(request.generation).path.exists()
            if plan and plan.head_batch != request.head_batch and fitted and not request.force:
                raise UsageError(
                    f"Generation {request.generation} was fitted up to batch {plan.head_batch}. "
                    f"Add --force to refit it up to batch {request.head_batch}."
                )
        head = request.head_batch or (plan.head_batch if plan else max(batches, default=0))
        games = find_window(run, head).games
        if request.force:
            self._require_games(games + self._games_to_come(head))
            self.device  # noqa: B018 (a missing device must fail before any self-play)
        elif not finished:
            self._require_games(games + self._games_to_come(head))
            if request.self_play:
                Bot.of(run, run.champion())
            self.device  # noqa: B018
        else:
            Bot.of(run, request.generation)

    @cached_property
    def device(self) -> Device:
        device = choose_device(self.request.device)
        self.progress.note(f"Fitting on {device.description}.")
        return device

    def _is_forced(self, generation: int) -> bool:
        return self.request.force and generation == self.request.generation

    def _games_to_come(self, head: int) -> int:
        request, run = self.request, self.run
        unfinished = any(not run.batch(batch).finished for batch in run.batches() if batch <= head)
        plays = request.self_play and request.head_batch is None and not run.plan(request.generation)
        return run.settings.self_play.games if unfinished or (plays and not self._batch_waits()) else 0

    def _require_games(self, games: int) -> None:
        games = min(games, self.run.settings.window.max_games)
        if games < MIN_GAMES:
            raise UsageError(
                f"Too few games to fit: {games} in the window, and at least {MIN_GAMES} are needed. Raise "
                f"self_play.games or window.max_games with --set, or add games with `selfplay` or `import`."
            )

    def _batch_waits(self) -> bool:
        """Whether there is a batch that no generation has learned from."""
        plans = filter(None, map(self.run.plan, self.run.planned()))
        return max(self.run.batches(), default=0) > max((plan.head_batch for plan in plans), default=0)

    def _plan(self, generation: int) -> GenerationPlan:
        run, request = self.run, self.request
        head = request.head_batch if generation == request.generation else None
        plan = run.plan(generation)
        if plan and head in (None, plan.head_batch):
            return plan
        if plan is None:
            earlier = (champion for champion in run.champions() if champion < generation)
            champion = first_that_loads(run, earlier)
            fitted = run.generation(generation).path.exists()
            if head is None and request.self_play and not fitted and not self._batch_waits():
                begin_batch(run, run.next_batch(), champion)
            plan = GenerationPlan(
                head_batch=max(run.batches()),
                opponent=champion,
                gate_seed=derive_seed(run.seed, "gate", generation) >> 16,
            )
        plan.head_batch = head or plan.head_batch
        run.save_plan(generation, plan)
        return plan

    def _fit(self, generation: int, window: Window) -> None:
        from gbdtbots.pipeline.fit import fit_generation  # LightGBM takes a second to import

        fit_generation(self.run, generation, window, self.device, self.workers.local_threads, self.progress)
