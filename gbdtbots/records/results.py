"""Results as people write them."""

from collections.abc import Sequence

from gbdtbots.game import Game
from gbdtbots.notation.words import DRAW

Returns = tuple[float, ...]


def returns_of(game: Game, winner: int | None) -> Returns | None:
    if winner is None:
        return None
    low, high = game.return_range
    if winner == DRAW:
        return ((low + high) / 2,) * game.seats
    return tuple(high if seat == winner else low for seat in range(game.seats))


def leaders(returns: Sequence[float]) -> set[int]:
    best = max(returns)
    return {seat for seat, result in enumerate(returns) if result == best}


def winner_of(returns: Sequence[float]) -> int:
    seats = leaders(returns)
    return seats.pop() if len(seats) == 1 else DRAW


def agree(stated: Sequence[float], real: Sequence[float]) -> bool:
    """A file may name one of several who share the lead, as long as not all share it."""
    if winner_of(stated) == winner_of(real):
        return True
    return leaders(stated) <= leaders(real) and len(leaders(real)) < len(real)


def describe(winner: int) -> str:
    names = {DRAW: "a draw", 0: "a win for the first player", 1: "a win for the second player"}
    return names.get(winner, f"a win for seat {winner}")
