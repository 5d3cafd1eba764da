"""Members of a game's class that look like declarations, and that nothing would read."""

import sys
from collections.abc import Iterator
from difflib import get_close_matches
from types import CodeType, FunctionType
from typing import Any

from gbdtbots.features.groups import GroupedGame
from gbdtbots.game import Game, Position, Rules
from gbdtbots.loading.adapters.faults import MisuseError

_AS_RULES = "Write the game as Rules or Position to have it."
_AS_FEATURES = (
    "Return your numbers from features(self, seat). `gbdtbots new NAME --extends ENV` writes an example."
)
_NOT_IN_GAME = dict.fromkeys(
    ("fields", "probability", "notation", "outcome", "play", "look_ahead"), _AS_RULES
)
UNREAD: dict[type, dict[str, str]] = {
    Rules: {
        "heuristic": "Return its number from features(seat).",
        "move_features": "A move is described by features(seat) after it, so put the numbers there.",
        "transform": 'Declare the symmetries of the grid, as in symmetries = ["left_right"].',
        "transform_move": 'Declare the symmetries of the grid, as in symmetries = ["left_right"].',
        "look_ahead": "Remove it: a bot stops looking ahead where that does not pay.",
        "outcome": "End the game in play, with self.win(seat), self.tie() or self.finish(results).",
        "mover": "Set self.turn in play.",
    },
    Position: {"compiled": "Write the game as Rules to have it compiled."},
    GroupedGame: {
        **dict.fromkeys(
            ("position_columns", "position_features", "move_columns", "move_features"), _AS_FEATURES
        ),
        **_NOT_IN_GAME,
    },
    Game: _NOT_IN_GAME,
}
SETTINGS = "return_range", "zero_sum", "max_plies", "has_chance", "has_hidden_information", "symmetries"
ALIKE = 0.8


def _own_classes(kind: type) -> list[type]:
    return [base for base in kind.__mro__ if base not in (*Game.__mro__, Rules, Position)]


def names_in_code(kind: type, modules_too: bool = False) -> set[str]:
    """The globals and attributes that the class's own methods use."""
    members = [member for base in _own_classes(kind) for member in vars(base).values()]
    for base in _own_classes(kind) if modules_too else ():
        module = sys.modules.get(base.__module__)
        for value in vars(module).values() if module else ():
            members += vars(value).values() if isinstance(value, type) else [value]
    return {name for member in members for code in _codes(member) for name in code.co_names}


def _codes(member: Any) -> Iterator[CodeType]:
    if isinstance(member, property | classmethod | staticmethod):
        member = member.fget if isinstance(member, property) else member.__func__
    if isinstance(member, FunctionType):
        member = member.__code__
    if isinstance(member, CodeType):
        yield member
        for constant in member.co_consts:
            yield from _codes(constant)


def refuse_unread(kind: type) -> None:
    """A member that the game's own code uses is its own affair, whatever it is called."""
    form = next(form for form in UNREAD if issubclass(kind, form))
    written = {name for base in _own_classes(kind) if not is_ours(base) for name in vars(base)}
    reader = "a built-in game" if form is GroupedGame else form.__name__
    used = names_in_code(kind, modules_too=True) - (set(UNREAD[form]) if form is GroupedGame else set())
    for name in sorted(written - used):
        if name in UNREAD[form]:
            raise MisuseError(
                f"{kind.__name__} has `{name}`, which {reader} never reads. {UNREAD[form][name]}"
            )
        if name not in SETTINGS and not hasattr(form, name) and name.islower():
            for meant in get_close_matches(name, SETTINGS, 1, ALIKE):
                raise MisuseError(
                    f"{kind.__name__} has `{name}`, which nothing reads. Did you mean `{meant}`?"
                )


def is_ours(kind: type) -> bool:
    return kind.__module__.startswith("gbdtbots.")
