"""`export`: a run's games as text or a table."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.destination import Force
from gbdtbots.cli.terminal.output import counted, print_json
from gbdtbots.errors import UsageError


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
    force: Force = False,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Write a run's games as text or a table that `import` reads again."""
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.records.exporting import choose_batches, choose_format, export_file, export_games
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.store.destination import Destination

    form = choose_format(form, output)
    run = DataFolder(data_dir).open_run(load_game(env), species)
    batches = choose_batches(run, batches or [])
    if output is None or str(output) == "-":
        if json:
            raise UsageError("With --json, the games need a file of their own. Add --output FILE.")
        export_games(run, batches, form, sys.stdout)
        return
    games = export_file(run, batches, form, Destination(output, force))
    if json:
        print_json({"games": games, "file": str(output)})
    else:
        print(f"Wrote {counted(games, 'game')} to {output}.")
