"""What `train` was asked for, which generations that takes, and what would stop them."""

import math
from contextlib import suppress
from dataclasses import dataclass

from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Models, first_that_loads
from gbdtbots.models.devices import check_device_name
from gbdtbots.pipeline.generation import require_playable
from gbdtbots.pipeline.samples.window import find_window
from gbdtbots.pipeline.self_play import check_unfinished_replays, require_within_limits
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.run import UNTRAINED, Run

MIN_GAMES = 4
"""Enough to train on some and validate on others."""
MAX_GENERATION = 999_999


@dataclass(frozen=True)
class TrainRequest:
    generation: int | None
    """None asks for the best bot that `minutes` allow."""
    force: bool = False
    head_batch: int | None = None
    self_play: bool = True
    device: str = "auto"
    overlap: bool = False
    minutes: float | None = None

    def __post_init__(self) -> None:
        check_device_name(self.device)
        if self.generation is None:
            self._check_timed()
        elif not UNTRAINED <= self.generation <= MAX_GENERATION:
            raise UsageError(
                f"There is no generation {self.generation}. Give one from 1 to {MAX_GENERATION:,}."
            )
        if self.generation == UNTRAINED and (self.force or not self.self_play or self.head_batch is not None):
            raise UsageError("Generation 1 is untrained, so it cannot be fitted. Give 2 or more.")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise UsageError(f"Cannot train for {self.minutes:g} minutes. Give --minutes a number above 0.")

    def _check_timed(self) -> None:
        flags = {
            "--force": self.force,
            "--head-batch": self.head_batch is not None,
            "--no-self-play": not self.self_play,
            "--overlap": self.overlap,
        }
        if given := [flag for flag, is_given in flags.items() if is_given]:
            raise UsageError(f"{given[0]} needs a generation. Give one after the species, such as 6.")
        if self.minutes is None:
            raise UsageError("Say how long to train: give --minutes 10, say, or a generation such as 6.")

    def target(self, run: Run) -> int:
        """Without a generation, it is the newest if that is unfinished, and otherwise the next."""
        if self.generation is not None:
            return self.generation
        newest = max(*run.generations(), *run.planned(), UNTRAINED)
        return newest + bool(newest == UNTRAINED or is_finished(run, newest))

    def forces(self, generation: int) -> bool:
        return self.force and generation == self.generation

    def head_for(self, generation: int) -> int | None:
        return self.head_batch if generation == self.generation else None


def finished_and_due(run: Run, request: TrainRequest) -> tuple[list[int], list[int]]:
    """The generations that the request covers. What `--no-self-play` once skipped stays a gap."""
    target, begun = request.target(run), {*run.generations(), *run.planned()}
    wanted = {target}
    if request.self_play:
        wanted |= {*(g for g in begun if g < target), *range(max(begun) + 1, target)}
    wanted.discard(UNTRAINED)
    finished = {g for g in wanted & begun if not request.forces(g) and is_finished(run, g)}
    return sorted(finished), sorted(wanted - finished)


def is_finished(run: Run, generation: int) -> bool:
    """A gate that a refit has voided stays dropped if the generation no longer fits the features."""
    if run.gate(generation):
        return True
    if not (run.history_path("gate", generation).exists() and run.generation(generation).path.exists()):
        return False
    return first_that_loads(run, [generation]) != generation


def needs_fit(run: Run, request: TrainRequest, generation: int) -> bool:
    return request.forces(generation) or not run.generation(generation).path.exists()


def needs_batch(run: Run, request: TrainRequest, generation: int) -> bool:
    """A generation gets a batch of its own, unless one waits that no generation has learned from."""
    if not request.self_play or request.head_for(generation) is not None:
        return False
    if run.plan(generation) or run.generation(generation).path.exists():
        return False
    newest = max(run.batches(), default=0)
    begun = sorted({*run.generations(), *run.planned()}, reverse=True)
    return any(recorded_head(run, other) >= newest for other in begun)


def recorded_head(run: Run, generation: int) -> int:
    """0 if there is none. The models know it too, should their plan have been lost."""
    if plan := run.plan(generation):
        return plan.head_batch
    with suppress(DamagedFileError):
        return run.generation(generation).info("value").head_batch
    return 0


def head_batch(run: Run, request: TrainRequest, generation: int) -> int:
    """The newest batch that the generation learns from, as things stand. 0 if there is none."""
    if head := request.head_for(generation) or recorded_head(run, generation):
        return head
    return max((b for b in run.batches() if request.self_play or run.batch(b).finished), default=0)


def check_request(run: Run, request: TrainRequest) -> None:
    """Find what would stop the work. Nothing is written."""
    require_playable(run)
    require_within_limits(run)
    _check_head_batch(run, request)
    check_unfinished_replays(run)
    due = finished_and_due(run, request)[1]
    if not due:
        Models.of(run, target := request.target(run))
        find_window(run.under(run.plan(target)), head_batch(run, request, target))
    for generation in {*due[:1], *(g for g in due[-1:] if request.head_for(g))}:
        if needs_fit(run, request, generation):
            _check_games(run.under(run.plan(generation)), request, generation)
        if plan := run.plan(generation):
            first_that_loads(run, [plan.opponent])
        elif request.self_play and not request.force:
            Models.of(run, run.champion())


def _check_head_batch(run: Run, request: TrainRequest) -> None:
    if request.head_batch is None:
        return
    if request.head_batch not in (batches := run.batches()):
        fix = "It has none yet, so leave out --head-batch"
        if batches:
            fix = f"The nearest is {min(batches, key=lambda batch: abs(batch - (request.head_batch or 0)))}"
            fix += f", and the newest is {batches[-1]}; give one of those, or leave out --head-batch"
        raise UsageError(f"{run.folder} has no batch {request.head_batch}. {fix}.")
    recorded = recorded_head(run, request.target(run))
    if recorded != request.head_batch and not needs_fit(run, request, request.target(run)):
        raise UsageError(
            f"Generation {request.generation} was fitted up to batch {recorded}. "
            f"Add --force to refit it up to batch {request.head_batch}."
        )


def _check_games(run: Run, request: TrainRequest, generation: int) -> None:
    head = head_batch(run, request, generation)
    games = find_window(run, head).games
    records = [run.batch(batch) for batch in run.batches() if batch <= head]
    games += sum(record.settings.get("self_play.games", 0) for record in records if not record.finished)
    if needs_batch(run, request, generation):
        games += run.settings.self_play.games
        head = run.next_batch()
    require_games(run, games, head)


def require_games(run: Run, games: int, head: int) -> None:
    games = min(games, run.settings.window.max_games)
    if games < MIN_GAMES:
        raise UsageError(
            f"Too few games to fit: {games} in the window, and at least {MIN_GAMES} are needed. Raise "
            f"self_play.games or window.max_games with --set.{newer_batch_hint(run, head)} "
            f"Or add games, with `import` or: {run.command('selfplay')}"
        )


def newer_batch_hint(run: Run, head: int) -> str:
    """A generation keeps its head batch, so games that were added since do not count by themselves."""
    newest = max(run.batches(), default=0)
    return f" The window ends at batch {head}; --head-batch {newest} takes in the newer ones." * (
        newest > head
    )
