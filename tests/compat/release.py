"""What an install of gbdtbots offers to programs, and what it reads from stored runs.

To hold later versions to a release, run this file with that release's interpreter, from outside the
checkout: `python release.py NAME` writes `releases/NAME/`. Never write a release's folder again.
"""

import contextlib
import inspect
import io
import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import typer

import gbdtbots
import gbdtbots.game
from gbdtbots.cli.app import app
from gbdtbots.cli.main import main

GAMES = Path(__file__).parent / "games"
RELEASES = Path(__file__).parent / "releases"
RUNS = {  # species, games in a batch, lines to ask about
    "quoridor": ("gbdt", 4, ["e2", "e2 e8 e3 e7 c6h", "d1 f9 a4v e3h"]),
    "connect_four": ("gbdt", 16, ["3", "4 3 4 4", "1 2 3 5 5 6 2"]),
    "openspiel:othello": ("gbdt", 4, ["d3", "d3 c5", "c4 e3 f4"]),
    "hex.py": ("gbdt", 32, ["4", "0 4", "1 3 8"]),
    "purse.py": ("gbdt_q", 96, ["take", "throw triple", "throw triple take throw pair"]),
    "kayles.py": ("gbdt", 32, ["e", "ab g", "c fg i"]),
    "hex:size=5": ("gbdt", 32, ["c3", "c3 b2 d2", "a1 e5"]),
    "towers.py": ("gbdt", 64, ["a1", "b2 c3 b1", "d4 a1 c4 a2"]),
    "harvest.py": ("gbdt", 64, ["0", "1 1 8", "7 6 8 3"]),
    "pig.py:seats=3,goal=20": ("gbdt", 32, ["roll 4", "roll 4 roll 5", "roll 6 hold roll 2"]),
    "trio.py": ("gbdt", 32, ["b2", "a1 b2", "a1 c3 b2"]),
    "bluff.py": ("gbdt_q", 96, ["roll12 roll34", "roll66 roll15 1x5", "roll23 roll23 1x2 2x3"]),
}
PACKED = "towers.py", "pig.py:seats=3,goal=20", "trio.py", "connect_four"
SMALL = {
    "search.simulations": 16,
    "arena.games": 2,
    "arena.threshold": 0,
    "value.trees": 5,
    "value.min_leaf_rows": 5,
    "policy.trees": 3,
    "policy.min_leaf_rows": 5,
}
UNDOCUMENTED = {"load_game"}
JSON_COMMANDS = [
    "status connect_four gbdt",
    "analyze connect_four gbdt-2",
    "match connect_four gbdt-2 random --games=2 --workers=1",
    "tournament connect_four gbdt-1 gbdt-2 --games=2 --workers=1",
    "selfplay connect_four gbdt --workers=1",
    "import connect_four gbdt record.txt",
]


def interface(ordered=(), named=(), required=()):
    """What a caller may give by place, what it may use by name, and what it must supply."""
    return {"ordered": list(ordered), "named": sorted(named), "required": sorted(required)}


def _signature(function):
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    return interface(
        [p.name for p in given if p.kind is not p.KEYWORD_ONLY],
        [p.name for p in given if p.kind is not p.POSITIONAL_ONLY],
        [p.name for p in given if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)],
    )


def _class_interfaces(path, kind):
    members = {*dir(kind), *inspect.get_annotations(kind)} - {*dir(Exception), *dir(tuple)}
    members = sorted(name for name in members if not name.startswith("_"))
    yield path, interface(named=members, required=getattr(kind, "__abstractmethods__", ()))
    if hasattr(kind, "__match_args__"):  # a record, which users construct
        yield f"{path}()", _signature(kind)
    for name in members:
        if inspect.isfunction(member := getattr(kind, name, None)) or inspect.ismethod(member):
            yield f"{path}.{name}()", _signature(member)


def interfaces():
    found = {}
    for module in gbdtbots, gbdtbots.game:
        names = set(module.__all__) - UNDOCUMENTED
        found[module.__name__] = interface(named=names)
        for name in sorted(names):
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isfunction(thing):
                found[f"{path}()"] = _signature(thing)
            elif inspect.isclass(thing) and thing.__module__.startswith("gbdtbots"):
                found.update(_class_interfaces(path, thing))
    for name, command in typer.main.get_command(app).commands.items():
        options = [p for p in command.params if p.param_type_name == "option"]
        found[f"gbdtbots {name}"] = interface(
            [p.name for p in command.params if p not in options],
            [flag for p in options for flag in (*p.opts, *p.secondary_opts)],
            [p.name for p in command.params if p.required],
        )
    return found


def _key_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _key_paths(item, f"{path}.{key}")


def json_keys(command):
    Path("record.txt").write_text("1 2 1 2 1 2 1\n")
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main([*command.split(), "--json"])
    return sorted(set(_key_paths(json.loads(printed.getvalue()))))


def readings(game):
    """Every reading is a number, under a name that says what was asked."""
    species, _, lines = RUNS[game]
    bot, found = gbdtbots.load_bot(game, f"{species}-2"), {"samples": len(gbdtbots.samples(game))}
    for line in lines:
        found[f"{line}: explained"] = bot.explain(line).output
        found[f"{line}: moves"] = len(gbdtbots.analyze(game, bot, line, simulations=4).moves)
        for model in "value", "policy":
            rows = bot.features(line, model=model)
            found[f"{line}: {model} features"] = rows.to_numpy(float).sum()
            found[f"{line}: {model}"] = bot.booster(model).predict(rows, raw_score=True).sum()
    last = gbdtbots.history(game, species).iloc[-1]
    found |= {name: last[name] for name in ("generation", "games", "positions", "gate_wins", "promoted")}
    return {name: float(number) for name, number in found.items()}


def packed_file(game):
    return f"{game.partition(':')[0].removesuffix('.py')}.gbdtbot"


def packed_readings(game):
    bot = gbdtbots.load_bot(game, packed_file(game))
    return {line: float(bot.explain(line).output) for line in RUNS[game][2]}


def _without_owner(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if "tensorboard" in entry.name else entry


def record(folder):
    shutil.copytree(GAMES, ".", dirs_exist_ok=True)
    for game, (species, games, _) in RUNS.items():
        sizes = {"self_play.games": games, "arena.baseline_games": 2 if game == "kayles.py" else 0}
        gbdtbots.train_bot(game, species, 2, settings=SMALL | sizes, workers=1, device="cpu")
    folder.mkdir(parents=True)
    with tarfile.open(folder / "runs.tar.xz", "w:xz") as archive:
        archive.add("data", filter=_without_owner)
        for game in PACKED:
            gbdtbots.load_bot(game, "gbdt-2").pack(packed_file(game))
            archive.add(packed_file(game), filter=_without_owner)
    promised = {
        "interfaces": interfaces(),
        "readings": {game: readings(game) for game in RUNS},
        "packed": {game: packed_readings(game) for game in PACKED},
        "history_columns": list(gbdtbots.history("connect_four", "gbdt").columns),
        "json_keys": {command: json_keys(command) for command in JSON_COMMANDS},
    }
    (folder / "promised.json").write_text(json.dumps(promised, indent=1) + "\n")


if __name__ == "__main__":
    os.environ["GBDTBOTS_DATA"] = "data"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        record(RELEASES / sys.argv[1])
