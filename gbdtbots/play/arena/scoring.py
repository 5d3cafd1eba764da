"""From a match's games to a score, an Elo difference, a mean return and a mean placing."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE
from gbdtbots.seeds import derive_seed
from gbdtbots.store.records import MatchResult, SeatResult
from gbdtbots.store.replays import Replay

Z_95 = 1.959964
SURE = 0.999
"""The score at which an interval's end is cut off, about 1,200 Elo, so that it stays finite."""


class Outcome(NamedTuple):
    """One game, for the first-named player."""

    returns: list[float]
    seat: int
    moves_digest: int
    by_chance: bool = False
    """Whether chance moved in it. Such a game is a fresh draw even if it was played before."""
    lone: bool = False
    """Whether `returns` come from two games of one seat."""

    @property
    def seats(self) -> int:
        return 1 if self.lone else len(self.returns)

    @property
    def others(self) -> list[float]:
        """The other seats' returns. A lone seat plays against zero."""
        return self.returns[: self.seat] + self.returns[self.seat + 1 :] or [0.0]

    @property
    def points(self) -> float:
        """The share of the other seats that it beat, a tie counting half."""
        own, others = self.returns[self.seat], self.others
        return sum((own > other) + (own == other) / 2 for other in others) / len(others)


def outcomes_of(replays: list[Replay], start: int) -> list[Outcome]:
    """Of what `play_match_games` gave for games `start`, `start + 1`, ... of a match, whose seats rotate."""
    seats = len(replays[0].players)
    size = 2 if seats == 1 else 1
    games = (replays[first : first + size] for first in range(0, len(replays), size))
    return [outcome_of(game, number % seats) for number, game in enumerate(games, start)]


def outcome_of(game: list[Replay], seat: int) -> Outcome:
    """Of one replay or, where two players each had a lone seat, of both."""
    return Outcome(
        [result for replay in game for result in replay.returns or []],
        seat,
        derive_seed(*(move for replay in game for move in replay.moves)),
        any(CHANCE in replay.seats for replay in game),
        lone=len(game) > 1,
    )


def elo(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


def summarise(outcomes: list[Outcome]) -> MatchResult:
    points = [outcome.points for outcome in outcomes]
    score = sum(points) / len(points)
    evidence = _evidence(outcomes)
    low, high = _wilson(score, evidence)
    # A clean sweep counts as if one more game had been drawn.
    edge = 0.5 / (evidence + 1)
    estimate = min(max(score, edge), 1 - edge)

    rivals = len(outcomes[0].others)
    own = np.array([outcome.returns[outcome.seat] for outcome in outcomes])
    leads = own - np.mean([outcome.others for outcome in outcomes], axis=1)
    own_low, own_high = _student(own, evidence)
    lead_low, lead_high = _student(leads, evidence)
    stake = np.abs(leads[leads != 0]).mean() if leads.any() else 1.0
    total, seats = _tally(outcomes), range(outcomes[0].seats)
    return MatchResult(
        games=len(points),
        wins=total.wins,
        draws=total.draws,
        losses=total.losses,
        score=score,
        elo=elo(estimate),
        elo_low=elo(min(max(low, 1 - SURE), estimate)),
        elo_high=elo(max(min(high, SURE), estimate)),
        distinct_games=len({outcome.moves_digest for outcome in outcomes}),
        mean_return=float(own.mean()),
        mean_return_low=own_low,
        mean_return_high=own_high,
        others_mean_return=float((own - leads).mean()),
        return_lead=float(leads.mean()),
        return_lead_low=lead_low,
        return_lead_high=lead_high,
        return_score=float(np.clip(0.5 + 0.5 * leads.mean() / stake, 0, 1)),
        mean_placing=1 + rivals * (1 - score),
        mean_placing_low=1 + rivals * (1 - min(high, 1)),
        mean_placing_high=1 + rivals * (1 - max(low, 0)),
        by_seat=[_tally([outcome for outcome in outcomes if outcome.seat == seat]) for seat in seats],
    )


def _tally(outcomes: list[Outcome]) -> SeatResult:
    points = [outcome.points for outcome in outcomes]
    return SeatResult(
        wins=sum(point > 0.5 for point in points),
        draws=points.count(0.5),
        losses=sum(point < 0.5 for point in points),
    )


def score_with_interval(outcomes: list[Outcome]) -> tuple[float, float, float]:
    """Agresti and Coull's interval, with the points' own spread, so that draws narrow it."""
    points, games = np.array([outcome.points for outcome in outcomes]), _evidence(outcomes)
    score, added = float(points.mean()), Z_95**2 / 2  # as many wins as losses
    total = games + 2 * added
    middle = (games * score + added) / total
    reach = Z_95 * math.sqrt(((games * float((points**2).mean()) + added) / total - middle**2) / total)
    return score, max(middle - reach, 0), min(middle + reach, 1)


def _evidence(outcomes: list[Outcome]) -> int:
    """Without chance, a game that was played before is no new evidence."""
    distinct = len({outcome.moves_digest for outcome in outcomes if not outcome.by_chance})
    return distinct + sum(outcome.by_chance for outcome in outcomes)


def _student(numbers: NDArray[np.float64], games: int) -> tuple[float, float] | tuple[None, None]:
    """The interval of their mean, if they hold the evidence of this many games."""
    from scipy.special import stdtrit  # slow to import, and most commands play no match

    if games < 2 or numbers.min() == numbers.max():
        return None, None
    reach = stdtrit(games - 1, 0.975) * numbers.std() / math.sqrt(games - 1)
    return float(numbers.mean() - reach), float(numbers.mean() + reach)


def _wilson(score: float, games: int) -> tuple[float, float]:
    spread = Z_95**2 / games
    reach = math.sqrt(spread * score * (1 - score) + spread**2 / 4)
    return (score + spread / 2 - reach) / (1 + spread), (score + spread / 2 + reach) / (1 + spread)
