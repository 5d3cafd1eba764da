"""Put a standalone file together, and try it before it is written."""

import ast
import base64
import hashlib
import io
import re
import sys
import textwrap
from collections.abc import Iterator
from importlib import import_module, resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.export.standalone.literals import arrays_of, bot_source, maker_of, plain_name
from gbdtbots.export.standalone.shaking import LIBRARIES, PRODUCT, Shaker, module_source
from gbdtbots.game import OVER, Game
from gbdtbots.loading.adapters.position.game import PlainGame
from gbdtbots.loading.adapters.rules.game import RulesGame
from gbdtbots.loading.bundle import imported_names
from gbdtbots.loading.discovery import ENVIRONMENTS
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.generation import Generation
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.roster.packed import models_to_pack, origin_of
from gbdtbots.store.destination import Destination, sealed

PLIES_TRIED = 40


def write_standalone(destination: Destination, game: Game, generation: Generation, level: int | None) -> None:
    if (path := destination.path).suffix.lower() != ".py":
        raise UsageError(f"A standalone bot is a Python file. Name it, say, {path.stem or 'bot'}.py")
    destination.check()
    destination.write(sealed(standalone_text(game, generation, level), origin_of(generation)))


def standalone_text(game: Game, generation: Generation, level: int | None) -> str:
    if not isinstance(game, PlainGame | RulesGame):
        raise UsageError(
            f"{game.name} is not written as a Rules or Position class, and its rules need Numba or OpenSpiel "
            "to run. Leave out --standalone, or write the game as Rules: see gbdtbots new --compiled."
        )
    models = models_to_pack(game, generation)
    rules = _rules_sources(maker_of(game)[0])
    facts = {f"{PRODUCT}.this_bot": bot_source(game, models, generation.settings, level)}
    sections = {
        "The rules, as their author wrote them": rules,
        "The game's description, its columns and the bot's settings": facts,
        "The runtime: what playing needs of gbdtbots": _runtime(rules | facts),
    }
    sources = "\n".join(
        f"# {f' {heading} '.center(108, '=')}\n\n"
        + "\n".join(f"SOURCES[{name!r}] = {as_literal(source)}\n" for name, source in modules.items())
        for heading, modules in sections.items()
    )
    np.savez_compressed(arrays := io.BytesIO(), **arrays_of(models))
    title = f"{Path(generation.name).name}{f' at level {level}' if level else ''}, a bot for {game.name}."
    parts = {
        "@TITLE@": ascii(title)[1:-1].replace('"', "'"),
        "# @SOURCES@\n": sources,
        "@PACKAGE@": f"_gbdtbots_bot_{hashlib.sha256(sources.encode()).hexdigest()[:12]}",
        '"@ARRAYS@"': "\n".join(
            ['"""', *textwrap.wrap(base64.b64encode(arrays.getvalue()).decode(), 100), '"""']
        ),
    }
    head = resources.files(__package__).joinpath("head.py").read_text("utf-8")
    text = re.sub("|".join(parts), lambda found: parts[found[0]], head)
    _require_same_values(text, game, models)
    return text


def as_literal(text: str) -> str:
    """A string literal that looks like `text` itself, with escapes only where it cannot."""
    if "'''" not in text and text.endswith("\n") and text.replace("\n", "").replace("\t", "").isprintable():
        return f"r'''{text}'''"
    escaped = (each if each == "\n" else "\\'" if each == "'" else repr(each)[1:-1] for each in text)
    return f"'''{''.join(escaped)}'''"


def _rules_sources(first: str) -> dict[str, str]:
    """Of this module and all that it imports from its own package and from the built-in games."""
    sources, waiting, own = dict[str, str](), [first], first.partition(".")[0]
    for name in waiting:
        is_rules = name.startswith(f"{ENVIRONMENTS}.") or name.partition(".")[0] != PRODUCT
        if (
            is_rules
            and plain_name(name) not in sources
            and getattr(module := import_module(name), "__file__", None)
        ):
            sources[plain_name(name)] = source = module_source(name)
            waiting += [name.rpartition(".")[0] or name, *_own_imports(module, source, own)]
    return sources


def _runtime(sources: dict[str, str]) -> dict[str, str]:
    """All that these modules reach."""
    shaker = Shaker()
    for source in sources.values():
        for node in ast.walk(ast.parse(source)):
            shaker.use_attributes_of(node)
        for parts in imported_names(source.encode(), []):
            if (
                parts[:1] == [PRODUCT]
                and len(parts) > 1
                and not (name := ".".join(parts)).startswith(ENVIRONMENTS)
            ):
                shaker.reach(*((name, "*") if name in sys.modules else name.rsplit(".", 1)))
    return shaker.sources()


def _own_imports(module: Any, source: str, own: str) -> Iterator[str]:
    is_file = not plain_name(own)
    for parts in imported_names(source.encode(), plain_name(module.__package__).split(".")):
        if not (parts := [part for part in parts if part]) or parts[0] in LIBRARIES:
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
