"""The list of commands, and how a failure becomes a message and an exit status."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import Annotated, NoReturn

import typer

from gbdtbots import __version__
from gbdtbots.adapters.collector import YOUNG_OBJECTS
from gbdtbots.cli.commands import (
    analyze,
    balance,
    check,
    engine,
    export,
    import_games,
    inspect,
    list_all,
    match,
    new,
    pack,
    play,
    replay,
    report,
    samples,
    selfplay,
    serve,
    status,
    tournament,
    train,
)
from gbdtbots.errors import GbdtbotsError

INTERRUPTED, TERMINATED = 130, 143

app = typer.Typer(
    help="AlphaZero with gradient-boosted trees. Start with: gbdtbots train quoridor gbdt 6",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(train.train)
app.command()(selfplay.selfplay)
app.command()(samples.samples)
app.command()(status.status)
app.command()(inspect.inspect)
app.command()(analyze.analyze)
app.command()(match.match)
app.command()(tournament.tournament)
app.command()(balance.balance)
app.command()(report.report)
app.command()(play.play)
app.command()(replay.replay)
app.command()(serve.serve)
app.command()(engine.engine)
app.command()(pack.pack)
app.command("import")(import_games.import_games)
app.command()(export.export)
app.command()(check.check)
app.command("list")(list_all.list_all)
app.command()(new.new)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gbdtbots {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _terminate(signal_number: int, frame: FrameType | None) -> NoReturn:
    sys.exit(TERMINATED)  # unwinds like Ctrl-C, so that workers and engines are stopped


def main(arguments: Sequence[str] | None = None) -> None:
    signal.signal(signal.SIGTERM, _terminate)
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # collecting Numba's objects on the way out takes half a second
    try:
        app(arguments, prog_name="gbdtbots")
    except GbdtbotsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os._exit(1)  # the reader has gone, and flushing would fail again
    except OSError as error:
        where = f" {error.filename}:" if error.filename else ""
        print(
            f"Error:{where} {error.strerror or error}. Check the path and its permissions.", file=sys.stderr
        )
        sys.exit(1)
