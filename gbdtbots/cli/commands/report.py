"""`report`: a run as one HTML page."""

import sys
from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.destination import STANDARD_OUTPUT, Force, Page
from gbdtbots.cli.terminal.output import console, print_json
from gbdtbots.errors import UsageError


def report(
    env: options.Env,
    species: options.Species,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Default: ./ENV_SPECIES.html. - is standard output."),
    ] = None,
    force: Force = False,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Write one HTML file that shows how strong a run's bot is, what it looks at and how it plays."""
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.store.data_folder import DataFolder

    if json and output == STANDARD_OUTPUT:
        raise UsageError("--json and --output - would share standard output. Give --output a file name.")
    run = DataFolder(data_dir).open_run(load_game(env), species)
    output = output or Path(f"{run.folder.name}.html")
    destination = Page(output, run.folder.name, force)
    destination.check()

    from gbdtbots.report.page import render_report

    with console(stderr=True).status(Text(f"Reading {run.folder}")):
        page = render_report(run)
    destination.save(page.html)
    if not run.folder.exists():
        print(f"There is no run in {run.folder}, so the report has little to show.", file=sys.stderr)
    for note in page.notes:
        print(note, file=sys.stderr)
    if json:
        print_json({"output": str(output), "notes": page.notes})
    elif output != STANDARD_OUTPUT:
        print(f"Wrote {output}. Open it in a browser: {output.expanduser().resolve().as_uri()}")
