"""`pack`: a bot as one file."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.destination import Force
from gbdtbots.suggestions import command_line


def pack(
    env: options.Env,
    player: options.Player,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="NAME.gbdtbot or, with --standalone, NAME.py.")
    ],
    standalone: Annotated[
        bool, Option("--standalone", help="Write one Python file that needs only NumPy, with the game in it.")
    ] = False,
    force: Force = False,
    data_dir: options.DataDir = None,
) -> None:
    """Write a bot as one file, to give away or to use in another program."""
    from gbdtbots.export.standalone.writing import write_standalone
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.roster.names import find_bot, with_level
    from gbdtbots.roster.packed import write_packed
    from gbdtbots.roster.repacking import bot_destination
    from gbdtbots.store.data_folder import DataFolder

    game, data, path = load_game(env), DataFolder(data_dir), output.expanduser()
    generation, level = find_bot(game, player, data)
    write = write_standalone if standalone else write_packed
    write(bot_destination(path, game, data, force), game, generation, level)
    name = with_level(generation.name, level)
    print(f"Wrote {name} of {game.name} to {path} ({path.stat().st_size / 1e3:,.0f} kB).")
    if standalone:
        print('Import it, and call its choose("MOVE MOVE ...", move_time_ms=500).')
    else:
        print(f"To play it: {command_line('play', env, 'human', path)}")
        print(f"In a browser: {command_line('serve', env, path)}")
