"""`replay`: a recorded game, step by step."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import console, print_json, print_table
from gbdtbots.errors import UsageError
from gbdtbots.suggestions import command_line

if TYPE_CHECKING:
    from gbdtbots.game import Game


def replay(
    source: Annotated[str, Argument(metavar="ENV|FILE", help="A game, or a .jsonl.gz file of replays.")],
    within: Annotated[
        str | None,
        Argument(metavar="[SPECIES|FILE]", help="After a game: its run's species, or a replay file."),
    ] = None,
    batch: Annotated[int | None, Option(min=1, help="The run's batch. Default: the newest.")] = None,
    game: Annotated[str, Option(metavar="N", help="The game's number, counted from 1, or its id.")] = "1",
    ply: Annotated[
        int | None, Option(min=0, help="Begin after this many moves. When piped, show that position alone.")
    ] = None,
    list_games: Annotated[bool, Option("--list", help="List the games instead.")] = False,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Step through a recorded game with its search figures. When piped, print all of it."""
    from gbdtbots.cli.terminal.stepping import Stepper
    from gbdtbots.play.arena.recorded import find_replay

    rules, files = _locate(source, within, batch, data_dir)
    if list_games:
        _list(files, json)
        return
    found = find_replay(files, game)
    stepper = Stepper(rules or _stored_game(found.game, source), found, console())
    if ply is not None and ply > len(found.moves):
        raise UsageError(f"That game has {len(found.moves)} moves. Give --ply 0 to {len(found.moves)}.")
    if json:
        print_json(stepper.as_json())
    elif sys.stdin.isatty() and sys.stdout.isatty():
        stepper.browse(ply or 0)
    else:
        stepper.show(range(len(found.moves) + 1) if ply is None else [ply])


def _locate(
    source: str, within: str | None, batch: int | None, data_dir: Path | None
) -> tuple["Game | None", list[Path]]:
    """The rules, if the user named them, and the files to read."""
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.arena.recorded import batch_files
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.store.replays import SUFFIX

    path = Path(within or source).expanduser()
    names_file = path.name.lower().endswith((".gz", ".jsonl")) or (
        path.suffix.lower() not in ("", ".py", ".toml") and path.is_file()
    )
    if not names_file:
        rules = load_game(source)
        return rules, batch_files(DataFolder(data_dir).open_run(rules, within), batch)
    if batch is not None:
        raise UsageError("A replay file has no batches. Leave out --batch.")
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the path.")
    if path.suffix.lower() != ".gz":
        raise UsageError(
            f"{path} is not a replay file, which ends in {SUFFIX}. If it was unpacked, gzip it again; "
            "game records of other kinds come in through gbdtbots import."
        )
    return (load_game(source) if within else None), [path]


def _stored_game(name: str, file: str) -> "Game":
    from gbdtbots.play.arena.recorded import load_stored_game

    try:
        return load_stored_game(name)
    except UsageError as error:
        raise UsageError(
            f"{error} For a game of your own: {command_line('replay', 'my_game.py', file)}"
        ) from None


def _list(files: list[Path], json: bool) -> None:
    from gbdtbots.cli.terminal.board_text import printable
    from gbdtbots.play.arena.recorded import numbered, summary_of

    summaries = [summary_of(number, found) for number, found in numbered(files)]
    if json:
        for summary in summaries:
            print_json(summary)
        return
    rows = (
        [
            str(each.number),
            printable(each.id),
            printable(" – ".join(each.players)),
            str(each.plies),
            " : ".join(f"{result:g}" for result in each.returns or []),
        ]
        for each in summaries
    )
    print_table(["game", "id", "players", "moves", "returns"], rows)
