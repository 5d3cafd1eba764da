"""`new`: write a game to start from."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.destination import Force
from gbdtbots.cli.terminal.output import print_json
from gbdtbots.suggestions import command_line


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The game's name. It is written to NAME.py.")],
    compiled: Annotated[
        bool, Option("--compiled", help="Write it as Rules, which are compiled: far faster.")
    ] = False,
    force: Force = False,
    extends: Annotated[
        str | None,
        Option("--extends", metavar="ENV", help="Write this built-in game with a feature of your own."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Write a small working game, to edit into your own, or add a feature to a built-in one."""
    from gbdtbots.loading.templates import extension_template, game_template
    from gbdtbots.store.destination import Destination

    typed = Path(name)
    stem = typed.stem if typed.suffix.lower() == ".py" else typed.name
    source = game_template(stem, compiled) if extends is None else extension_template(stem, extends)
    path = typed.parent / f"{stem}.py"
    Destination(path, force).write(source.encode())
    if json:
        print_json({"file": str(path)})
        return
    if extends is None:
        print(f"Wrote {path}, a small working game. Edit it into your own, then:")
    else:
        print(f"Wrote {path}, which is {extends} with one more feature. Make it your own, then:")
    for words in (("check", str(path)), ("train", str(path), "gbdt", "6")):
        print(f"  {command_line(*words)}")
