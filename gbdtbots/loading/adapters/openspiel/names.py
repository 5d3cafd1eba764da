"""From what follows `openspiel:` to a game of OpenSpiel, or to the reason why it cannot be played."""

import re
from typing import Any

import pyspiel

from gbdtbots.errors import UsageError, unknown

LONGEST_NAME = 500
KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def refusal(name: str, reason: str) -> UsageError:
    return UsageError(f"Cannot play {name}: {reason}. Choose another game, or other parameters.")


def first_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__


def read_name(text: str) -> tuple[str, dict[str, Any]]:
    """The one spelling of `NAME(a=1)` or `NAME:a=1`, without defaults, and its parameters for OpenSpiel."""
    found = re.fullmatch(r"(\w+)\s*(?:\((.*)\)|:(.*))?", text.strip())
    if not found or len(text) > LONGEST_NAME:
        raise UsageError(
            f"Cannot read 'openspiel:{text[:60]}'. Write openspiel:othello or openspiel:pig:winscore=50."
        )
    types = {kind.short_name: kind for kind in pyspiel.registered_games()}
    family = found[1].lower()
    if family not in types:
        raise unknown("OpenSpiel game", found[1], types)
    defaults = types[family].parameter_specification
    keys = {key.lower(): key for key in defaults}
    values, spellings = {}, {}
    for item in filter(str.strip, _split(found[2] or found[3] or "")):
        typed, _, value = (part.strip() for part in item.partition("="))
        if not keys:
            raise UsageError(f"The game openspiel:{family} takes no parameters. Leave out '{item}'.")
        if typed.lower() not in keys:
            raise unknown(f"parameter of openspiel:{family}", typed, defaults)
        key = keys[typed.lower()]
        values[key], spellings[key] = _read_value(key, value, defaults[key])
    changed = [key for key in sorted(values) if values[key] != defaults[key]]
    parameters = ",".join(f"{key}={spellings[key]}" for key in changed)
    name = f"{family}:{parameters}" if parameters else family
    return name, {"name": family, **{key: values[key] for key in changed}}


def _split(text: str) -> list[str]:
    """At the commas outside brackets, since a parameter may be a game with parameters."""
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items


def _read_value(key: str, text: str, default: Any) -> tuple[Any, str]:
    if isinstance(default, dict):
        name, parameters = read_name(text)
        family, _, inner = name.partition(":")
        return parameters, f"{family}({inner})"
    try:
        value = (
            {"true": True, "false": False}[text.lower()] if isinstance(default, bool) else type(default)(text)
        )
        if isinstance(value, int) and abs(value) >= 2**31:
            raise ValueError
    except (KeyError, ValueError):
        raise UsageError(f"The parameter {key} must be {KINDS[type(default)]}, not '{text}'.") from None
    return value, str(value).lower() if isinstance(value, bool) else str(value)


def open_game(name: str, parameters: dict[str, Any]) -> Any:
    """The game with one mover at a time."""
    kind = next(kind for kind in pyspiel.registered_games() if kind.short_name == parameters["name"])
    if not kind.default_loadable and len(parameters) == 1:
        raise refusal(name, f"it needs parameters ({', '.join(kind.parameter_specification)})")
    game = pyspiel.load_game(kind.short_name, {key: parameters[key] for key in parameters.keys() - {"name"}})
    kind = game.get_type()
    if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        raise refusal(name, "it is a mean-field game, which has a population in place of seats")
    if kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise refusal(name, "it samples its chance events in secret, so a replay could not record them")
    if not (kind.provides_observation_tensor or kind.provides_information_state_tensor):
        raise refusal(name, "it has no tensor from which to take features")
    simultaneous = kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS
    return pyspiel.convert_to_turn_based(game) if simultaneous else game
