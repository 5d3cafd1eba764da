"""Who has won, and what a win and a draw are worth.

`draw_result` and `loss_result` are compiled with a user's `Rules`, so they keep to what those may use.
"""

from collections.abc import Sequence
from typing import Protocol

DRAW = -1
"""In place of the winner's seat, where no seat is ahead of all the others."""


class Stakes(Protocol):
    """What a game says about its results. `Game` and `Rules` both do."""

    seats: int
    return_range: tuple[float, float]
    zero_sum: bool


def draw_result(game: Stakes) -> float:
    """What each seat gets from a draw, be it by the rules, by the limit of plies or by a record's word."""
    worst, best = game.return_range
    return (worst + best) / 2 if game.seats == 2 else min(max(0, worst), best)


def loss_result(game: Stakes) -> float:
    """What each of the other seats gets when one wins. In a zero-sum game they share the cost."""
    worst, best = game.return_range
    return -best / (game.seats - 1) if game.zero_sum and game.seats > 2 else worst


def stored_limit_result(game: Stakes) -> float:
    """What the limit of plies is worth to stored things. It differs from a draw in a non-zero-sum pair.

    Older replays hold this number, and every bot's feature `result` was fitted on it.
    """
    worst, best = game.return_range
    return draw_result(game) if game.zero_sum else min(max(0, worst), best)


def returns_of(game: Stakes, seat: int) -> list[float]:
    """Each seat's result when `seat` has won, or after a DRAW."""
    if seat == DRAW:
        return [float(draw_result(game))] * game.seats
    return [float(game.return_range[1] if each == seat else loss_result(game)) for each in range(game.seats)]


def returns_after_resigning(game: Stakes, loser: int) -> list[float]:
    """The loser gets the worst result. In a zero-sum game of more than two, the others share what it pays."""
    worst, best = game.return_range
    gain = min(-worst / (game.seats - 1), best) if game.zero_sum and game.seats > 2 else best
    return [float(worst if seat == loser else gain) for seat in range(game.seats)]


def leaders(returns: Sequence[float]) -> list[int]:
    """The seats with the best result."""
    best = max(returns)
    return [seat for seat, result in enumerate(returns) if result == best]


def winners(returns: Sequence[float]) -> list[int]:
    """The leaders, if they have beaten somebody."""
    seats = leaders(returns)
    return seats if len(seats) < len(returns) else []


def winner_of(returns: Sequence[float]) -> int:
    """The only leader, or DRAW."""
    seats = leaders(returns)
    return seats[0] if len(seats) == 1 else DRAW


def winner_by_lead(lead: float) -> int:
    """Of two seats, where the first leads by so much."""
    return int(lead < 0) if lead else DRAW


def is_draw(returns: Sequence[float]) -> bool:
    """Whether several seats have all ended level."""
    return len(returns) > 1 and not winners(returns)
