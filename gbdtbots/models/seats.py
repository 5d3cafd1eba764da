"""Every seat's value from one value model, which an extra column tells whose value is wanted."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Feature, Game, Seats

FOR_SEAT = Feature("for_seat", "Whose value is wanted, in seats after the mover")


def valued_seats(game: Game) -> int:
    """How many values the search needs of a position. One, if the mover's tells all or nothing searches."""
    return 1 if game.has_hidden_information or game.is_duel else game.seats


def value_columns(game: Game) -> tuple[Feature, ...]:
    return (*game.position_columns, FOR_SEAT) if valued_seats(game) > 1 else game.position_columns


def for_seats(game: Game, features: Codes, count: int) -> Codes:
    """[value columns, n * count], from [position columns, n]: a row for each of `count` seats."""
    if valued_seats(game) == 1:
        return features
    rows = np.empty((len(features) + 1, features.shape[1], count), np.uint8)
    for later in range(count):
        rows[:-1, :, later], rows[-1, :, later] = features, later
    return rows.reshape(len(rows), -1)


def by_seat(game: Game, movers: Seats, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """[n, seats], from values [n, count] for the mover and the seats after it."""
    if values.shape[1] == 1:
        factors = np.full((game.seats, game.seats), -1 / max(game.seats - 1, 1) if game.zero_sum else 0.0)
        factors.flat[:: game.seats + 1] = 1
        shared: NDArray[np.float64] = values * factors.take(movers, axis=0)
        return shared
    later = (np.arange(game.seats) - movers[:, None]) % game.seats
    return np.take_along_axis(values, later, axis=1)
