"""`import`: outside records into a run."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.runs import configured_run
from gbdtbots.cli.terminal.output import ShownProgress, command_line, counted, print_json
from gbdtbots.errors import GbdtbotsError


def import_games(
    env: options.Env,
    species: options.Species,
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Files or folders of text, CSV, TSV or replays, gzipped or not."),
    ],
    player: Annotated[
        str | None, Option("--player", metavar="NAME", help="Learn the policy from this player's moves only.")
    ] = None,
    seed: options.RunSeed = None,
    sets: options.Overrides = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Turn outside game records into a batch. Each is replayed under the rules, and bad ones are listed."""
    from gbdtbots.importing.importing import import_records
    from gbdtbots.pipeline.learners import learner_for

    run, progress = configured_run(env, species, data_dir, seed, sets), ShownProgress()
    report = import_records(run, paths, player, progress)
    if json:
        print_json(report)
    else:
        for rejection in report.rejected:
            print(f"Rejected {_printable(str(rejection))}")
        if unlisted := report.rejected_count - len(report.rejected):
            print(f"Rejected {unlisted:,} more, which are not listed.")
    if not report.games and not report.duplicates:
        fix = f"Mend the rejected records, or check that they are games of {run.game.name}."
        empty = (
            "The files hold none. Give text with one game a line, a table with a `moves` column, or replays."
        )
        raise GbdtbotsError(
            f"No game was usable, so nothing was imported. {fix if report.rejected else empty}"
        )
    if json:
        return

    if report.batch is None:
        print("No game was new, so no batch was added.")
    else:
        print(
            f"Imported {counted(report.games, 'game')} and {report.positions:,} positions "
            f"as batch {report.batch}, in {run.batch_folder(report.batch)}."
        )
    lesson = learner_for(run.settings).lesson_without_result
    asides = (
        (f"Without a result, which teach {lesson}", report.without_result),
        ("Given twice or already in the run", report.duplicates),
        ("Rejected", report.rejected_count),
    )
    for label, number in asides:
        if number:
            print(f"{label}: {number:,}.")
    if report.batch is not None:
        words = "train", env, species, str(run.generations()[-1] + 1), "--no-self-play"
        print(f"Next: {command_line(*words, data_dir=data_dir)}")


def _printable(text: str) -> str:
    """A record's own characters must not steer the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
