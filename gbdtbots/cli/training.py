"""The commands that write to a run: `train`, `selfplay` and `samples`."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.output import ShownProgress, command_line, duration, print_json
from gbdtbots.cli.status import print_history
from gbdtbots.errors import UsageError

if TYPE_CHECKING:
    from gbdtbots.store.run import Run
    from gbdtbots.workers import Workers


def configured_run(
    env: str, species: str, data_dir: Path | None, seed: int | None, sets: list[str] | None
) -> "Run":
    from gbdtbots.game import load_game
    from gbdtbots.recipes import read_overrides
    from gbdtbots.store.run import Run

    return Run.configure(load_game(env), species, data_dir, seed, read_overrides(sets or []))


@contextmanager
def _pool(workers: int | None, cluster: str | None) -> Iterator["Workers"]:
    from gbdtbots.workers import Workers

    with closing(Workers(workers, cluster)) as pool:
        try:
            yield pool
        except (KeyboardInterrupt, SystemExit):
            print("Stopped. Finished work is kept, and the same command carries on.", file=sys.stderr)
            raise


def _interpreted_defaults(run: "Run", species: str) -> str:
    """The settings in force that come from the species' [interpreted] table."""
    from gbdtbots.recipes import load_species
    from gbdtbots.settings import dotted

    table: dict[str, Any] = {}
    with suppress(UsageError):  # a run that began from a file may go on without it
        for _, content in [] if run.game.compiled else load_species(species).files:
            table.update(dotted(content.get("interpreted", {})))
    in_force = run.settings.keys()
    return ", ".join(
        f"{key}={value}"
        for key, value in table.items()
        if key not in run.overrides and in_force[key] == value
    )


def train(
    env: options.Env,
    species: options.Species,
    generation: Annotated[
        int, Argument(metavar="GENERATION", help="The generation to reach. 1 is untrained.")
    ],
    force: Annotated[
        bool, Option("--force", help="Rebuild the window's samples and refit GENERATION.")
    ] = False,
    head_batch: Annotated[int | None, Option(help="The newest batch that GENERATION learns from.")] = None,
    no_self_play: Annotated[
        bool, Option("--no-self-play", help="Fit GENERATION alone, from the batches that exist.")
    ] = False,
    device: Annotated[str, Option(help="Where LightGBM fits: auto, cpu, gpu or cuda.")] = "auto",
    overlap: Annotated[
        bool, Option("--overlap", help="Play the next batch while a candidate is fitted and gated.")
    ] = False,
    minutes: Annotated[
        float | None, Option(help="Stop at the last whole generation that fits in this time.")
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.RunSeed = None,
    sets: options.Overrides = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Bring a run up to a generation: play, build samples, fit and gate whatever is missing."""
    from gbdtbots.pipeline import loop
    from gbdtbots.pipeline.history import history_rows

    started = time.perf_counter()
    run = configured_run(env, species, data_dir, seed, sets)
    request = loop.Request(generation, force, head_batch, not no_self_play, device, overlap, minutes)
    progress = ShownProgress()
    if smaller := _interpreted_defaults(run, species):
        progress.note(
            f"The rules of {run.game.name} run in the interpreter, so smaller defaults apply: "
            f"{smaller}. Change them with --set."
        )
    with _pool(workers, cluster) as pool:
        trained = loop.train(run, request, pool, progress)
    seconds, rows, champion = time.perf_counter() - started, history_rows(run), run.champion()
    if json:
        print_json({"champion": champion, "trained": trained, "seconds": seconds, "generations": rows})
        return
    print_history(rows)
    work = f"Trained {len(trained)} generation{'s' * (len(trained) > 1)} in {duration(seconds)}"
    if not trained:
        work = "Nothing to train" if generation in run.generations() else "No generation was finished"
    print(f"\n{work}. The champion is {run.player_name(champion)}, in {run.folder}.")
    words = ["match", env, f"{run.species}-best", run.player_name(1), "--games", "100"]
    if champion == 1:
        words = ["train", env, species, str(max(generation, run.generations()[-1] + 3))]
        words += ["--set", "arena.max_failed_gates=0"] * bool(run.settings.arena.max_failed_gates)
    print(f"Next: {command_line(*words, data_dir=data_dir)}")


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
    with _pool(workers, cluster) as pool:
        batch, record = loop.add_batch(run, pool, ShownProgress())
    if json:
        figures = ("generation", "games", "positions", "simulations", "seconds")
        print_json({"batch": batch} | {name: getattr(record, name) for name in figures})
    else:
        print(
            f"Batch {batch}: {record.games:,} games, {record.positions:,} positions and "
            f"{record.simulations:,} simulations in {duration(record.seconds)}, in {run.batch_folder(batch)}."
        )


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
    with _pool(workers, cluster) as pool:
        built, total = loop.update_samples(run, force, pool, ShownProgress())
    if json:
        print_json({"built": built, "skipped": total - built})
    else:
        print(f"Shards built: {built:,}. Already current, so skipped: {total - built:,}.")
