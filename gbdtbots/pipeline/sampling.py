"""Stage two: the workers turn each replay file into a shard of samples."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from gbdtbots.features.adapted import description_of
from gbdtbots.game.description import Description
from gbdtbots.loading.audit import RefutedError
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.samples.building import OtherRulesError, ShardTask, shard_recipe
from gbdtbots.progress import Progress
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.run import Run
from gbdtbots.store.shards import Shard, remove_orphans, shards_of
from gbdtbots.workers import Workers


class Built(NamedTuple):
    shards: int
    description: Description
    """Of the game that they were built for. Its own games may have corrected the run's."""


def build_samples(
    run: Run,
    batches: Sequence[int],
    workers: Workers,
    progress: Progress,
    force: bool = False,
    generation: int | None = None,
) -> Built:
    """Bring these batches' shards up to date, for the fit of `generation` or else of the newest one."""
    while True:  # each refutation takes a symmetry away, so this ends
        try:
            return Built(_build(run, batches, workers, progress, force, generation), description_of(run.game))
        except RefutedError as refuted:
            progress.note(f"{refuted}\nThe run goes on without that symmetry.")
            run = run.described_as(refuted.description)
            run.save_description()


def _build(
    run: Run,
    batches: Sequence[int],
    workers: Workers,
    progress: Progress,
    force: bool,
    generation: int | None,
) -> int:
    labellers = learner_for(run.settings).labellers(run, batches, generation or run.generations()[-1])
    recipes = {batch: shard_recipe(run.game, labeller) for batch, labeller in labellers.items()}
    batch_of = {shard: batch for batch in batches for shard in shards_of(run.batch_folder(batch))}
    faults = {shard: "" if force else shard.fault(recipes[batch]) for shard, batch in batch_of.items()}
    due = [shard for shard, fault in faults.items() if fault is not None]
    for fault in dict.fromkeys(filter(None, faults.values())):
        named = [shard for shard in due if faults[shard] == fault]
        which = (
            f"shard {named[0].tag} of {named[0].replays.parent.name}"
            if len(named) == 1
            else f"{len(named)} shards"
        )
        if labellers[batch_of[named[0]]].target:
            fault = fault.replace("the game,", "the target model, the game,")
        progress.note(f"Rebuilding {which}: {fault}.")

    def task(shard: Shard) -> ShardTask:
        return ShardTask(run.game, labellers[batch_of[shard]], shard.replays.read_bytes(), str(shard.replays))

    if due:
        with progress.task("Samples", len(due), "shards") as advance, _advice_on_new_rules(run):
            for shard, (samples, manifest) in workers.run(due, task):
                shard.write(samples, manifest)
                advance(1)
    for batch in batches:
        remove_orphans(run.batch_folder(batch))
    return len(due)


@contextmanager
def _advice_on_new_rules(run: Run) -> Iterator[None]:
    """A worker knows only the one file. If the rules have changed, the whole run is of another game."""
    try:
        yield
    except OtherRulesError as error:
        old = next(name for n in count(1) if not Path(name := f"{run.folder}.old{n}").exists())
        raise DamagedFileError(
            f"{error}\nIf you changed the rules, or this is another game of the same name, start afresh. "
            f"Choose another --data-dir, or move the run away: {shlex.join(['mv', str(run.folder), old])}"
        ) from None
