"""The list of commands."""

import errno
from collections.abc import Sequence
from typing import Annotated

import typer

from gbdtbots.cli.commands import (
    analyze,
    balance,
    check,
    compile,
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
from gbdtbots.cli.head_start import HeadStarted
from gbdtbots.errors import OUT_OF_MEMORY, GbdtbotsError
from gbdtbots.loading.adapters.strays import refuse_exit
from gbdtbots.version import __version__

app = typer.Typer(
    help="AlphaZero with gradient-boosted trees. Start with: gbdtbots train quoridor gbdt 6",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=HeadStarted)(train.train)
app.command(cls=HeadStarted)(selfplay.selfplay)
app.command()(samples.samples)
app.command()(status.status)
app.command()(inspect.inspect)
app.command(cls=HeadStarted)(analyze.analyze)
app.command(cls=HeadStarted)(match.match)
app.command(cls=HeadStarted)(tournament.tournament)
app.command()(balance.balance)
app.command()(report.report)
app.command(cls=HeadStarted)(play.play)
app.command()(replay.replay)
app.command()(serve.serve)
app.command(cls=HeadStarted)(engine.engine)
app.command()(pack.pack)
app.command("import")(import_games.import_games)
app.command()(export.export)
app.command()(check.check)
app.command("list")(list_all.list_all)
app.command()(new.new)
app.command("compile")(compile.compile_games)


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


def run(arguments: Sequence[str] | None) -> None:
    try:
        app(arguments, prog_name="gbdtbots")
    except SystemExit as stop:
        refuse_exit(stop)
        raise
    except (MemoryError, OSError) as error:
        if isinstance(error, MemoryError) or error.errno == errno.ENOMEM:
            raise GbdtbotsError(OUT_OF_MEMORY) from None
        raise
