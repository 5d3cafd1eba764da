"""What a standalone file knows of its bot: Python literals, and arrays."""

import re
import sys
import textwrap
from importlib.metadata import entry_points
from pprint import pformat
from typing import Any

from gbdtbots.export.standalone.playing import TABLE_ARRAYS
from gbdtbots.features.groups import FeatureSet
from gbdtbots.game import Feature, description
from gbdtbots.loading.adapters.position.game import PlainGame
from gbdtbots.loading.adapters.rules.game import RulesGame
from gbdtbots.loading.bundle import Bundle
from gbdtbots.loading.discovery import ENTRY_POINTS, is_built_in
from gbdtbots.models.bot import Models
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.settings.schema import Settings

TEMPLATE = """\
from importlib import import_module
from math import inf
from operator import attrgetter

from gbdtbots.export.standalone.playing import PlainBot, scorer
from gbdtbots.game import Feature
from gbdtbots.game.description import {classes}
from {adapter.__module__} import {adapter.__name__}
from gbdtbots.models.bot import Models

{constants}


def load(arrays):
    rules = attrgetter({maker!r})(import_module(__name__.partition(".")[0] + {module!r})){calls}
    game = {adapter.__name__}({rules}, {name!r})
    game.describe(DESCRIPTION, POSITION_COLUMNS, MOVE_COLUMNS)
    value = scorer(game, arrays, "value", VALUE_FEATURES, VALUE_TABLE_FEATURES)
    policy = scorer({policy_game}, arrays, "policy", POLICY_FEATURES, POLICY_TABLE_FEATURES)
    return PlainBot(Models(game, value, policy, move_objective={objective!r}), SEARCH, SIMULATIONS, LEVEL)
"""


def plain_name(module: str) -> str:
    """Without the package in which the product runs a user's files."""
    return module.partition(".")[2] if module.startswith("_gbdtbots_game_") else module


def maker_of(game: PlainGame | RulesGame) -> tuple[str, str]:
    """The module that the game was loaded from, and the name in it of the function or class that makes it."""
    module, source = game.rules_class.__module__, game._reload[1][0]
    if isinstance(source, Bundle):
        module = source.run().__name__
    elif not is_built_in(game):
        for entry in entry_points(group=ENTRY_POINTS):
            if entry.name.lower() == game.name.partition(":")[0]:
                if entry.attr:
                    return entry.module, entry.attr
                module = entry.module
    names = [name for name, value in vars(sys.modules[module]).items() if value is game.rules_class]
    return module, "create" if hasattr(sys.modules[module], "create") else names[0]


def bot_source(game: PlainGame | RulesGame, models: Models, settings: Settings, level: int | None) -> str:
    value, policy = (scorer.inputs for scorer in _scorers(models).values())
    is_alike = value.game.description == policy.game.description
    constants = {
        "DESCRIPTION": pformat(value.game.description, width=96, compact=True),
        "POSITION_COLUMNS": _columns(value.game.of_positions),
        "MOVE_COLUMNS": _columns((policy if is_alike else value).game.of_moves),
    }
    if not is_alike:
        parts = (
            repr(policy.game.description),
            *map(_columns, (policy.game.of_positions, policy.game.of_moves)),
        )
        constants["AS_THE_POLICY_KNEW_IT"] = ", ".join(parts)
    for inputs in value, policy:
        for name in "features", "table_features":
            names = [feature.name for feature in getattr(inputs.info, name)]
            constants[f"{inputs.info.model}_{name}".upper()] = pformat(names, width=86, compact=True)
    search = settings.search.model_dump(exclude={"simulations"})
    constants["SEARCH"] = repr(search if learner_for(settings, models).searches else None)
    constants |= {"SIMULATIONS": repr(settings.search.simulations), "LEVEL": repr(level)}
    text = "\n".join(f"{name} = {literal}".replace("\n", "\n    ") for name, literal in constants.items())

    module, maker = maker_of(game)
    is_position = isinstance(game, PlainGame)
    is_made = is_position and vars(sys.modules[module]).get(maker) is game.rules_class
    given = re.findall(r"[:,](\w+=-?\d+)", game.name)
    return TEMPLATE.format(
        classes=", ".join(
            name for name, kind in vars(description).items() if isinstance(kind, type) and f"{name}(" in text
        ),
        adapter=type(game),
        constants=text,
        maker=maker,
        module=f".{plain_name(module)}",
        calls="" if is_made else f"({', '.join(given)})",
        rules="rules" if is_position else "rules() if isinstance(rules, type) else rules",
        name=game.name,
        policy_game="game" if is_alike else "game.read_as(*AS_THE_POLICY_KNEW_IT)",
        objective=models.move_objective,
    )


def _columns(features: FeatureSet) -> str:
    """Those that formulas fill, since only they have bins that came from a sample."""
    columns = [
        column for group in features.groups if isinstance(group.fill, tuple) for column in group.columns
    ]
    return "\n".join(["(", *map(_column, columns), ")"])


def _column(column: Feature) -> str:
    scale = f"bins={tuple(map(float, column.bins))}" if column.bins else f"offset={column.offset}"
    return f"Feature({column.name!r}, " + textwrap.fill(f"{scale}),", 90, subsequent_indent="    ")


def _scorers(models: Models) -> dict[str, Any]:
    return {"value": models.value, "policy": models.policy}


def arrays_of(models: Models) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for model, scorer in _scorers(models).items():
        own = scorer.forest._asdict()
        if tables := scorer.inputs.tables:
            own |= tables.lookups._asdict() | {name: getattr(tables, name) for name in TABLE_ARRAYS}
        arrays |= {f"{model}_{name}": array for name, array in own.items()}
    return arrays
