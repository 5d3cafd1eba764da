"""`samples`: build the shards."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import ShownProgress, print_json

if TYPE_CHECKING:
    pass
from gbdtbots.cli.runs import configured_run, worker_pool


def samples(
    env: options.Env,
    species: options.Species,
    force: Annotated[bool, Option("--force", help="Rebuild shards that are current too.")] = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.RunSeed = None,
    sets: options.Overrides = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Build the .npy shards of every batch."""
    from gbdtbots.pipeline import loop

    run = configured_run(env, species, data_dir, seed, sets)
    with worker_pool(workers, cluster) as pool:
        built, total = loop.update_samples(run, force, pool, ShownProgress())
    if json:
        print_json({"built": built, "skipped": total - built})
    else:
        print(f"Shards built: {built:,}. Already current, so skipped: {total - built:,}.")
