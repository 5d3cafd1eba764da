"""`selfplay`: add one batch of games."""

from typing import TYPE_CHECKING

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import ShownProgress, duration, print_json

if TYPE_CHECKING:
    pass
from gbdtbots.cli.runs import configured_run, worker_pool


def selfplay(
    env: options.Env,
    species: options.Species,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.RunSeed = None,
    sets: options.Overrides = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Add one batch of games, played by the champion."""
    from gbdtbots.pipeline import loop

    run = configured_run(env, species, data_dir, seed, sets)
    with worker_pool(workers, cluster) as pool:
        batch, record = loop.add_batch(run, pool, ShownProgress())
    if json:
        figures = ("generation", "games", "positions", "simulations", "seconds")
        print_json({"batch": batch} | {name: getattr(record, name) for name in figures})
    else:
        print(
            f"Batch {batch}: {record.games:,} games, {record.positions:,} positions and "
            f"{record.simulations:,} simulations in {duration(record.seconds)}, in {run.batch_folder(batch)}."
        )
