"""Stage two: the workers turn each replay file into a shard of samples."""

from collections.abc import Sequence

from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.samples.building import ShardTask, shard_recipe
from gbdtbots.progress import Progress
from gbdtbots.store.run import Run
from gbdtbots.store.shards import Shard, remove_orphans, shards_of
from gbdtbots.workers import Workers


def build_samples(
    run: Run,
    batches: Sequence[int],
    workers: Workers,
    progress: Progress,
    force: bool = False,
    generation: int | None = None,
) -> int:
    """Bring these batches' shards up to date, and say how many were built.

    They are for the fit of `generation`, or else of the newest one.
    """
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
        with progress.task("Samples", len(due), "shards") as advance:
            for shard, (samples, manifest) in workers.run(due, task):
                shard.write(samples, manifest)
                advance(1)
    for batch in batches:
        remove_orphans(run.batch_folder(batch))
    return len(due)
