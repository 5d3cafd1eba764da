"""`import` and `export`: games in and out of a run."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.output import ShownProgress, command_line, print_json
from gbdtbots.cli.training import configured_run
from gbdtbots.errors import GbdtbotsError, UsageError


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
    from gbdtbots.pipeline.records.importing import import_records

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
            f"Imported {_games(report.games)} and {report.positions:,} positions as batch {report.batch}, "
            f"in {run.batch_folder(report.batch)}."
        )
    lesson = "nothing to a species without search" if run.settings.q.enabled else "the policy only"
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


def export(
    env: options.Env,
    species: options.Species,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="A .txt, .csv or .tsv file, or its .gz. Default: print."
        ),
    ] = None,
    form: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="text, csv or tsv. Default: by the file's name."),
    ] = None,
    batches: Annotated[
        list[int] | None, Option("--batch", metavar="N", help="Only this batch. May be repeated.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace FILE if it exists.")] = False,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Write a run's games as text or a table that `import` reads again."""
    from gbdtbots.game import load_game
    from gbdtbots.pipeline.records.exporting import choose_batches, choose_format, export_file, export_games
    from gbdtbots.store.run import Run

    form = choose_format(form, output)
    run = Run.open(load_game(env), species, data_dir)
    batches = choose_batches(run, batches or [])
    if output is None or str(output) == "-":
        if json:
            raise UsageError("With --json, the games need a file of their own. Add --output FILE.")
        export_games(run, batches, form, sys.stdout)
        return
    if output.exists() and not output.is_file():
        raise UsageError(f"{output} is not a file. Give --output a file's name, or leave it out to print.")
    if output.exists() and not force:
        raise UsageError(f"{output} exists. Choose another --output, or add --force to replace it.")
    games = export_file(run, batches, form, output)
    if json:
        print_json({"games": games, "file": str(output)})
    else:
        print(f"Wrote {_games(games)} to {output}.")


def _games(number: int) -> str:
    return f"{number:,} game{'s' * (number != 1)}"


def _printable(text: str) -> str:
    """A record's own characters must not steer the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
