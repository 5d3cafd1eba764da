"""The commands that write to a run: `train`, which works out a plan and runs it, and its single stages."""

from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Models
from gbdtbots.pipeline.agenda import Agenda, agenda_of
from gbdtbots.pipeline.budget import TimeBudget
from gbdtbots.pipeline.checks import check
from gbdtbots.pipeline.generation import require_playable
from gbdtbots.pipeline.plan import plan
from gbdtbots.pipeline.request import TrainRequest
from gbdtbots.pipeline.samples.building import count_games
from gbdtbots.pipeline.sampling import build_samples
from gbdtbots.pipeline.self_play import (
    begin_batch,
    check_unfinished_replays,
    finish_batch,
    require_within_limits,
)
from gbdtbots.pipeline.training import Training
from gbdtbots.progress import Progress
from gbdtbots.store.notices import notices
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.run import Run
from gbdtbots.store.shards import shards_of
from gbdtbots.workers import Workers

__all__ = ["TrainRequest", "add_batch", "adopt_settings", "train", "update_samples"]


def train(run: Run, request: TrainRequest, workers: Workers, progress: Progress) -> list[int]:
    """Returns the generations that it finished. A budget may stop it short of the one asked for."""
    budget = TimeBudget(request.minutes, progress, planned=request.generation is None)
    training = Training(run, workers, progress, budget, request.device)
    if not run.folder.exists():
        _checked_agenda(training, request)  # taking the lock would leave a folder behind
    with run.writing():
        agenda = _checked_agenda(training, request)
        adopt_settings(run, progress)
        if agenda.finished and request.generation:
            first, last = agenda.finished[0], agenda.finished[-1]
            span = f"Generation {first} is" if first == last else f"Generations {first} to {last} are"
            progress.note(f"{span} already finished: skipped.")
        for step in plan(run, request, agenda, has_pool=not workers.in_process):
            step.run(training)
    return training.trained


def _checked_agenda(training: Training, request: TrainRequest) -> Agenda:
    agenda = agenda_of(training.run, request)
    check(training.run, request, agenda)
    if any(due.needs_fit for due in agenda.due):
        _ = training.device  # a missing one must fail before any self-play
    return agenda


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
        return build_samples(run, run.batches(), workers, progress, force).shards, len(shards)


def adopt_settings(run: Run, progress: Progress) -> None:
    for notice in notices(run):
        progress.note(notice)
    if changes := run.save_settings():
        progress.note(f"Changed for new work: {', '.join(changes)}.")
