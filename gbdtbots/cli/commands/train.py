"""`train`: bring a run up to a generation, or train for a time."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.commands.status import print_history, print_stopped_games, print_verdict
from gbdtbots.cli.runs import configured_run, worker_pool
from gbdtbots.cli.terminal.output import ShownProgress, duration, print_json
from gbdtbots.errors import UsageError

if TYPE_CHECKING:
    from gbdtbots.store.run import Run


def _interpreted_defaults(run: "Run", species: str) -> str:
    """The settings in force that come from the species' [interpreted] table."""
    from gbdtbots.settings.pace import pace_of
    from gbdtbots.settings.schema import dotted
    from gbdtbots.settings.species import load_species

    table: dict[str, Any] = {}
    with suppress(UsageError):  # a run that began from a file may go on without it
        for _, content in load_species(species).files:
            table.update(dotted(content.get(pace_of(run.game).species_table or "", {})))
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
        int | None,
        Argument(metavar="[GENERATION]", help="The generation to reach. 1 is untrained. Or give --minutes."),
    ] = None,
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
        float | None,
        Option(help="Make the best bot in this time. With GENERATION, stop at the last that fits."),
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.RunSeed = None,
    sets: options.Overrides = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Train for some --minutes or up to a generation: play, build samples, fit and gate what is missing."""
    from gbdtbots.pipeline import loop
    from gbdtbots.pipeline.history.rows import history_rows
    from gbdtbots.pipeline.history.verdict import verdict_of

    started = time.perf_counter()
    run = configured_run(env, species, data_dir, seed, sets)
    request = loop.TrainRequest(generation, force, head_batch, not no_self_play, device, overlap, minutes)
    progress = ShownProgress()
    if generation and (smaller := _interpreted_defaults(run, species)):
        progress.note(
            f"The rules of {run.game.name} run in the interpreter, so smaller defaults apply: "
            f"{smaller}. Change them with --set."
        )
    with worker_pool(workers, cluster) as pool:
        trained = loop.train(run, request, pool, progress)
    seconds, rows, champion = time.perf_counter() - started, history_rows(run), run.champion()
    if json:
        summary = {"champion": champion, "trained": trained, "seconds": seconds}
        print_json(summary | {"verdict": verdict_of(run, rows).name, "generations": rows})
        return
    print_stopped_games(run, rows)
    print_history(rows, by_return=run.game.seats == 1)
    work = f"Trained {len(trained)} generation{'s' if len(trained) > 1 else ''} in {duration(seconds)}"
    if not trained:
        work = "Nothing to train" if generation in run.generations() else "No generation was finished"
    print(f"\n{work}. The champion is {run.player_name(champion)}, in {run.folder}.")
    print_verdict(run, rows)
