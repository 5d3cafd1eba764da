"""Results as people write them."""

from collections.abc import Sequence

from gbdtbots.game.results import DRAW, leaders, winner_of, winners


def agree(stated: Sequence[float], real: Sequence[float]) -> bool:
    """A file may name one of several who share the lead, as long as not all share it."""
    if winner_of(stated) == winner_of(real):
        return True
    return set(leaders(stated)) <= set(winners(real))


def describe(winner: int) -> str:
    names = {DRAW: "a draw", 0: "a win for the first player", 1: "a win for the second player"}
    return names.get(winner, f"a win for seat {winner}")
