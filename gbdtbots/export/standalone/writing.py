"""Put a standalone file together, and try it before it is written."""

import ast
import base64
import hashlib
import io
import pickle
import re
import sys
import textwrap
import zipfile
from collections.abc import Iterator
from importlib import import_module, resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.export.standalone import plain, thawing
from gbdtbots.export.standalone.freezing import Freezer, source_of
from gbdtbots.export.standalone.playing import PlainBot, Remembering
from gbdtbots.game import OVER, Game
from gbdtbots.loading.adapters.position.game import PlainGame
from gbdtbots.loading.adapters.rules.game import RulesGame
from gbdtbots.loading.bundle import imported_names
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.generation import Generation
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.play.players.levels import LEVELS
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.roster.packed import models_to_pack, write_bot
from gbdtbots.search.reference import ReferenceSearch

PRODUCT = "gbdtbots"
PLAIN = {
    "gbdtbots.kernels.compiling": "compiling",
    "gbdtbots.features.grids.geometry.byte_vectors": "byte_vectors",
    "gbdtbots.models.growth": "growth",
    "gbdtbots.models.tables.lookups": "lookups",
}
KEPT = re.compile(
    r"gbdtbots\.(errors|game|loading\.adapters(?!\.rules\.compiling)|features|notation|environments"
    r"|export\.standalone|search\.reference"
    r"|models\.(bot|inputs|fitted|forest|seats|tables)|play\.players\.(agent|levels|choosing)|loading\.(given|diagrams))\b"
)
"""What it takes to play. These import more, for work that is done by the time that a bot is packed.

Such modules go in hollow: their names stand for nothing, as does any name that a `PLAIN` module lacks.
"""
LIBRARIES = "numba", "xxhash"
HOLLOW_SOURCE = """\
def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (Exception,), {})
"""
PLIES_TRIED = 40


def write_standalone(path: Path, game: Game, generation: Generation, level: int | None) -> Path:
    if path.suffix.lower() != ".py":
        raise UsageError(f"A standalone bot is a Python file. Name it, say, {path.stem or 'bot'}.py")
    text = standalone_text(game, generation, level)
    return write_bot(path, text.encode(), text.partition(".")[0].encode())


def standalone_text(game: Game, generation: Generation, level: int | None) -> str:
    if not isinstance(game, PlainGame | RulesGame):
        raise UsageError(
            f"{game.name} is not written as a Rules or Position class, and its rules need Numba or OpenSpiel "
            "to run. Leave out --standalone, or write the game as Rules: see gbdtbots new --compiled."
        )
    models, settings = models_to_pack(game, generation), generation.settings
    evaluator = Remembering(models)
    search = ReferenceSearch(
        game, evaluator, settings.search.exploration, settings.search.first_play_reduction
    )
    held_back = LEVELS[level] if level else None
    simulations = held_back.simulations if held_back else settings.search.simulations
    searches = learner_for(settings, models).searches
    bot = PlainBot(game, evaluator, search if searches else None, simulations, held_back)

    freezer = Freezer(game.rules_class, _remake(game))
    try:
        frozen = freezer.freeze(bot)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise UsageError(
            f"{game.name} holds something that cannot go into a file: {error}. "
            "Define it at the top level of the game's module."
        ) from None
    own = game.rules_class.__module__.partition(".")[0]
    sources = _sources({thawing.__name__, *freezer.modules}, own)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in [
            ("bot.pickle", frozen),
            *((name, text.encode()) for name, text in sources.items()),
        ]:
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)

    lines = "\n".join(textwrap.wrap(base64.b64encode(content.getvalue()).decode(), 100))
    title = f"{Path(generation.name).name}{f' at level {level}' if level else ''}, a bot for {game.name}."
    text = (
        resources.files(__package__).joinpath("head.py").read_text("utf-8")
        .replace("@PACKAGE@", f"_gbdtbots_bot_{hashlib.sha256(lines.encode()).hexdigest()[:12]}")
        .replace('"@ARCHIVE@"', f'"""\n{lines}\n"""')
        .replace("@TITLE@", ascii(title)[1:-1].replace('"', "'"))
    )  # fmt: skip
    _require_same_values(text, game, models)
    return text


def _remake(game: PlainGame | RulesGame) -> tuple[Any, ...] | None:
    """A class that `create` defines has no name to be found by, so the file calls `create` again."""
    if "<locals>" not in game.rules_class.__qualname__:
        return None
    given = (item.partition("=") for item in game.name.partition(":")[2].split(",") if item)
    create = getattr(sys.modules[game.rules_class.__module__], "create", None)
    return create and (create, {name: int(number) for name, _, number in given})


def _sources(needed: set[str], own: str) -> dict[str, str]:
    """Of these modules and all that they import from the product and from the game's package, `own`."""
    sources: dict[str, str] = {}
    waiting = sorted(name for name in needed if name.partition(".")[0] in (PRODUCT, own))
    while waiting:
        name = waiting.pop()
        if not (short := thawing.plain_name(name)) or f"{short}.py" in sources:
            continue
        if name.startswith((f"{PRODUCT}.", *LIBRARIES)) and not (name in PLAIN or KEPT.match(name)):
            sources[f"{short}.py"] = HOLLOW_SOURCE
            continue
        module = import_module(f"{plain.__name__}.{PLAIN[name]}" if name in PLAIN else name)
        if name == PRODUCT or not hasattr(module, "__file__"):
            continue  # a package with nothing of its own that is needed
        source = source_of(module.__name__)
        sources[f"{short}.py"] = source + HOLLOW_SOURCE * (name in PLAIN)
        waiting += [name.rpartition(".")[0]] * ("." in name)
        is_product = name.startswith(f"{PRODUCT}.")
        waiting += _product_imports(source) if is_product else _own_imports(module, source, own)
    return dict(sorted(sources.items()))


def _product_imports(source: str) -> Iterator[str]:
    """Only those that run with the module. The others are for type checkers, or for other work."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith(LIBRARIES))
        elif isinstance(node, ast.ImportFrom) and (module := node.module or "").startswith(
            (PRODUCT, *LIBRARIES)
        ):
            yield module
            yield from (name for alias in node.names if (name := f"{module}.{alias.name}") in sys.modules)


def _own_imports(module: Any, source: str, own: str) -> Iterator[str]:
    is_file = own.startswith(thawing.OWN_MODULES)
    for parts in imported_names(source.encode(), thawing.plain_name(module.__package__).split(".")):
        if not (parts := [part for part in parts if part]) or parts[0] in ("numpy", *sys.stdlib_module_names):
            continue
        if parts[0] not in (PRODUCT, own):
            if not (is_file and f"{own}.{parts[0]}" != module.__name__ and find_spec(f"{own}.{parts[0]}")):
                raise UsageError(
                    f"{module.__file__} imports {parts[0]}, and a standalone bot has only NumPy. "
                    "Do without it, or leave out --standalone."
                )
            parts = [own, *parts]
        for depth in range(1, len(parts) + 1):
            name = ".".join(parts[:depth])
            if depth > 1 and not (
                hasattr(import_module(name.rpartition(".")[0]), "__path__") and find_spec(name)
            ):
                break
            yield name


def _require_same_values(text: str, game: Game, models: Models) -> None:
    """Rules can behave otherwise in the interpreter than compiled, and may read files that stay behind."""
    finders, rng, moves = sys.meta_path.copy(), np.random.default_rng(0), list[str]()
    try:
        exec(compile(text, "standalone", "exec"), names := dict[str, Any]())
        copy = names["_bot"]
        while len(moves) < PLIES_TRIED and (mover := game.movers(state := follow(game, moves)[0])[0]) != OVER:
            same = follow(copy.game, moves)[0]
            if mover >= 0:
                ours = [*models.values(state), *models.move_scores(state, game.legal_moves(state))]
                theirs = [
                    *copy.evaluator.values(same),
                    *copy.evaluator.move_scores(same, copy.game.legal_moves(same)),
                ]
                if not np.allclose(ours, theirs, atol=1e-6):
                    raise ValueError(f"its values differ after the moves '{' '.join(moves)}'")
            moves += game.move_texts(state, random_moves(game, state, rng))
    except Exception as error:
        raise GbdtbotsError(
            f"A standalone bot of {game.name} does not work, so none was written: {error}. "
            "The game's code may use only its own modules, gbdtbots.game, NumPy and the standard library."
        ) from error
    finally:
        sys.meta_path[:] = finders
