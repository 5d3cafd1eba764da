"""What would stop a request, found before anything is written or played."""

from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Models, first_that_loads
from gbdtbots.pipeline.agenda import Agenda, recorded_head
from gbdtbots.pipeline.generation import require_playable
from gbdtbots.pipeline.request import TrainRequest
from gbdtbots.pipeline.samples.window import find_window
from gbdtbots.pipeline.self_play import check_unfinished_replays, require_within_limits
from gbdtbots.store.run import Run

MIN_GAMES = 4
"""Enough to train on some and validate on others."""


def check(run: Run, request: TrainRequest, agenda: Agenda) -> None:
    require_playable(run)
    require_within_limits(run)
    if request.head_batch is not None:
        _check_head_batch(run, request.head_batch, agenda.target, request.force)
    check_unfinished_replays(run)
    if not agenda.due:
        Models.of(run, agenda.target)
        head = recorded_head(run, agenda.target) or agenda.newest_batch
        find_window(run.under(run.plan(agenda.target)), head)
        return
    first = agenda.due[0]
    if first.needs_fit:
        _check_games(run.under(first.stored_plan), first.head_batch, with_new_batch=bool(first.new_batch))
    # Each later generation has more games than the first, unless it was told where its window ends.
    if request.head_batch and first.generation != agenda.target:
        _check_games(run.under(run.plan(agenda.target)), request.head_batch, with_new_batch=False)
    if first.stored_plan:
        first_that_loads(run, [first.stored_plan.opponent])
    elif request.self_play and not request.force:
        Models.of(run, run.champion())


def _check_head_batch(run: Run, head: int, target: int, force: bool) -> None:
    if head not in (batches := run.batches()):
        fix = "It has none yet, so leave out --head-batch"
        if batches:
            fix = f"The nearest is {min(batches, key=lambda batch: abs(batch - head))}"
            fix += f", and the newest is {batches[-1]}; give one of those, or leave out --head-batch"
        raise UsageError(f"{run.folder} has no batch {head}. {fix}.")
    recorded = recorded_head(run, target)
    if recorded != head and target in run.generations() and not force:
        raise UsageError(
            f"Generation {target} was fitted up to batch {recorded}. "
            f"Add --force to refit it up to batch {head}."
        )


def _check_games(run: Run, head: int, with_new_batch: bool) -> None:
    """Counts the games that are still to be played too."""
    games = find_window(run, head).games
    records = [run.batch(batch) for batch in run.batches() if batch <= head]
    games += sum(record.settings.get("self_play.games", 0) for record in records if not record.finished)
    if with_new_batch:
        games += run.settings.self_play.games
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
    if newest <= head:
        return ""
    return f" The window ends at batch {head}; --head-batch {newest} takes in the newer ones."
