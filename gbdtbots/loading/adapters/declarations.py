"""What a user's class says about its game, and what follows from the number of seats."""

import re

import numpy as np

from gbdtbots.features.grids.lattice import TURN_NAMES, images_of
from gbdtbots.game import Game, Grid, Position, Rules
from gbdtbots.game.description import Turn
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.field_declarations import declared_fields
from gbdtbots.loading.adapters.unused import refuse_unread
from gbdtbots.loading.probing.symmetries import generated

MARKS = "XOABCDEFGHIJKLMNPQRSTUVWYZ"


def column_name(name: object) -> str:
    return re.sub(r"\W+", "_", str(name)) or "_"


def set_seats(game: Game, seats: int) -> None:
    game.seats = seats
    game.marks = tuple(MARKS[seat % len(MARKS)] for seat in range(seats))


def read_settings(game: Game, rules: Rules | type[Position]) -> None:
    refuse_unread(rules if isinstance(rules, type) else type(rules))
    for setting in ("seats", "max_plies"):
        value = getattr(rules, setting)
        if not isinstance(value, int) or value < 1:
            raise MisuseError(f"{setting} must be a whole number from 1 up, not {value!r:.60}.")
    low, high = map(float, rules.return_range)
    if not -np.inf < low < high < np.inf:
        raise MisuseError(f"return_range must be (worst, best), not {rules.return_range}.")
    set_seats(game, rules.seats)
    game.return_range = low, high
    game.zero_sum = rules.zero_sum and rules.seats > 1
    game.max_plies = rules.max_plies


def hidden_fields(rules: Rules | type[Position]) -> dict[str, str]:
    """Who sees each field that not all do."""
    return {name: field.seen_by for name, field in declared_fields(rules).items() if field.seen_by != "all"}


def require_public_moves(kind: type[Rules] | type[Position]) -> None:
    """Of a class with hidden fields. Either default would be wrong: one leaks, and the other blinds."""
    if kind.is_public in (Rules.is_public, Position.is_public):
        mover = "self.turn" if issubclass(kind, Rules) else "self.mover()"
        raise MisuseError(
            f"{kind.__name__} hides a field, so it must also say which moves all seats see. If that is all "
            f"but chance's, add:\n    def is_public(self, move):\n        return {mover} != CHANCE"
        )


def own_symmetries(rules: type[Position]) -> int:
    """How many the class carries out with `transform`."""
    if isinstance(rules.symmetries, int) and rules.symmetries < 1:
        raise MisuseError(f"symmetries must be a whole number from 1 up, not {rules.symmetries}.")
    return rules.symmetries if isinstance(rules.symmetries, int) else 1


def read_symmetries(rules: Rules | type[Position], grid: Grid | None) -> tuple[Turn, ...] | None:
    """The turns of the grid that the author declares, or None where they are left to the prober."""
    given = rules.symmetries
    if isinstance(rules, type) and isinstance(given, int):
        is_written = any("symmetries" in vars(base) for base in rules.__mro__ if base is not Position)
        if given > 1 or not is_written:
            return None
    if given is None:
        return None
    listed = given if isinstance(given, list | tuple) else [given]
    names = [name for name in listed if name not in ("none", 1)]
    known = {TURN_NAMES[turn]: turn for turn in list(images_of(grid))[1:]} if grid else {}
    for name in names:
        if name not in (*known, *(["all"] if grid else [])):
            choices = f'"all", "none", or a list from {", ".join(map(repr, known))}' if grid else '"none"'
            why = "this grid" if grid else "a game without a grid"
            raise MisuseError(f"symmetries cannot hold {name!r:.40}. For {why}, write {choices}.")
    turns = known.values() if "all" in names else [known[str(name)] for name in names]
    return generated(grid, turns) if grid else None
