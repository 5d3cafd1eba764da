"""`check`, `list` and `new`: the commands about games themselves."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.output import command_line, print_json
from gbdtbots.errors import GbdtbotsError, UsageError


def check(
    env: options.Env,
    games: Annotated[int, Option(min=1, max=1_000_000, help="How many random games to play.")] = 30,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Test a game's invariants on seeded random games, and measure its speed."""
    from dataclasses import asdict

    from gbdtbots.game import load_game
    from gbdtbots.game.checker import check_game

    report = check_game(load_game(env), games, seed)
    if json:
        print_json({"ok": report.ok} | asdict(report))
    else:
        for kind, findings in (("Problem", report.problems), ("Warning", report.warnings)):
            for finding in findings:
                print(f"{kind} with {finding}\n")
    if not report.ok:
        broken = ", ".join(problem.invariant for problem in report.problems)
        raise GbdtbotsError(f"{report.game} fails the check of: {broken}. Mend that, and check again.")
    if not json:
        print(f"{report.game} passes: {report.games:,} random games, {report.plies:,} plies.")
        if speed := report.speed:
            print(
                f"Speed on one core, per second: {speed.plies:,.0f} moves played, position features of "
                f"{speed.position_features:,.0f} positions, move features of {speed.move_features:,.0f}."
            )


def list_all(data_dir: options.DataDir = None, json: options.Json = False) -> None:
    """Show the games, the species, the pretrained bots and your runs."""
    from importlib.util import find_spec

    from gbdtbots.game.discovery import game_descriptions
    from gbdtbots.recipes import load_species, species_folder, species_names
    from gbdtbots.store.run import data_folder

    games = game_descriptions()
    species = {name: load_species(name).description for name in species_names()}
    pretrained = {
        model.parent.name: f"Generation {int(model.stem.rpartition('_')[2])}."
        for model in sorted(species_folder().glob("pretrained/*/value_model_[0-9]*[0-9].txt"))
    }
    runs = sorted(record.parent.name for record in data_folder(data_dir).glob("*/run.json"))
    if json:
        print_json({"games": games, "species": species, "pretrained": list(pretrained), "runs": runs})
        return
    extra = "" if find_spec("pyspiel") else " Needs: pip install 'gbdtbots[openspiel]'"
    games["openspiel:NAME"] = f"A game of OpenSpiel, such as openspiel:othello.{extra}"
    games["FILE.py"] = "Your own game. Start one with: gbdtbots new NAME"
    sections = {
        "Games": games,
        "Species": species | {"FILE.toml": "Your own recipe, which may extend one of these."},
        "Pretrained bots (the player `pretrained`)": pretrained,
        f"Runs in {data_folder(data_dir)}": dict.fromkeys(runs, ""),
    }
    width = max(len(name) for name in (*games, *species, *pretrained))
    blocks = [
        "\n".join([title, *(f"  {name:{width}}  {text}".rstrip() for name, text in rows.items())])
        for title, rows in sections.items()
        if rows
    ]
    print("\n\n".join(blocks))


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The game's name. It is written to NAME.py.")],
    json: options.Json = False,
) -> None:
    """Write a small working game in plain Python, to edit into your own."""
    from gbdtbots.game.discovery import game_template

    typed = Path(name)
    stem = typed.stem if typed.suffix.lower() == ".py" else typed.name
    source, path = game_template(stem), typed.parent / f"{stem}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(source)
    except FileExistsError:
        raise UsageError(f"{path} exists, and was left as it is. Choose another name.") from None
    if json:
        print_json({"file": str(path)})
        return
    print(f"Wrote {path}, a small working game. Edit it into your own, then:")
    for words in (("check", str(path)), ("train", str(path), "gbdt", "6")):
        print(f"  {command_line(*words, data_dir=None)}")
