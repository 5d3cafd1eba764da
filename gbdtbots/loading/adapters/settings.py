"""What a user's class says about its game, and what follows from the number of seats."""

import numpy as np

from gbdtbots.game import Game, Position, Rules
from gbdtbots.loading.adapters.faults import MisuseError

MARKS = "XOABCDEFGHIJKLMNPQRSTUVWYZ"


def set_seats(game: Game, seats: int) -> None:
    game.seats = seats
    game.marks = tuple(MARKS[seat % len(MARKS)] for seat in range(seats))


def read_settings(game: Game, rules: Rules | type[Position]) -> None:
    for setting in ("seats", "max_plies", "symmetries"):
        value = getattr(rules, setting, 1)
        if not isinstance(value, int) or value < 1:
            raise MisuseError(f"{setting} must be a whole number from 1 up, not {value!r:.60}.")
    low, high = map(float, rules.return_range)
    if not -np.inf < low < high < np.inf:
        raise MisuseError(f"return_range must be (worst, best), not {rules.return_range}.")
    set_seats(game, rules.seats)
    game.return_range = low, high
    game.zero_sum = rules.zero_sum and rules.seats > 1
    game.max_plies = rules.max_plies
