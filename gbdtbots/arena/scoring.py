"""From a match's games to a score and an Elo difference."""

import math
from typing import NamedTuple

from gbdtbots.store.records import MatchResult

Z_95 = 1.959964
SURE = 0.999
"""The score at which an interval's end is cut off, about 1,200 Elo, so that it stays finite."""


class Outcome(NamedTuple):
    """One game, for the first-named player."""

    returns: list[float]
    seat: int
    moves_digest: int

    @property
    def points(self) -> float:
        """The share of the other seats that it beat, a tie counting half. A lone seat plays against zero."""
        own, others = (
            self.returns[self.seat],
            self.returns[: self.seat] + self.returns[self.seat + 1 :] or [0.0],
        )
        return sum((own > other) + (own == other) / 2 for other in others) / len(others)


def elo(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


def summarise(outcomes: list[Outcome]) -> MatchResult:
    points = [outcome.points for outcome in outcomes]
    score = sum(points) / len(points)
    # A game that was played before is no new evidence.
    distinct = len({outcome.moves_digest for outcome in outcomes})
    low, high = _wilson(score, distinct)
    # A clean sweep counts as if one more game had been drawn.
    edge = 0.5 / (distinct + 1)
    estimate = min(max(score, edge), 1 - edge)
    return MatchResult(
        games=len(points),
        wins=sum(point > 0.5 for point in points),
        draws=points.count(0.5),
        losses=sum(point < 0.5 for point in points),
        score=score,
        elo=elo(estimate),
        elo_low=elo(min(max(low, 1 - SURE), estimate)),
        elo_high=elo(max(min(high, SURE), estimate)),
        distinct_games=distinct,
    )


def _wilson(score: float, games: int) -> tuple[float, float]:
    spread = Z_95**2 / games
    reach = math.sqrt(spread * score * (1 - score) + spread**2 / 4)
    return (score + spread / 2 - reach) / (1 + spread), (score + spread / 2 + reach) / (1 + spread)
