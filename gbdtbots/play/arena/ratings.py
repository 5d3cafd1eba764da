"""Elo ratings from match results, by a Bradley-Terry fit.

The likelihood carries Firth's penalty (Jeffreys' prior). That keeps an unbeaten player finite, and unlike a
fixed number of imaginary draws in each pairing, it does not pull far-apart players together.
"""

import math
from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game
from gbdtbots.play.arena.scoring import Z_95
from gbdtbots.store.records import MatchResult

Name = TypeVar("Name", bound=Hashable)
Numbers = NDArray[np.float64]

ELO_PER_LOG_ODDS = 400 / math.log(10)
MAX_STEPS = 500
LONGEST_STEP = 2.0
CONVERGED = 1e-6
"""Both in log-odds."""


class Pairing(NamedTuple, Generic[Name]):
    first: Name
    second: Name
    result: MatchResult


class Rating(NamedTuple):
    elo: float
    elo_low: float
    elo_high: float


def as_rated(result: MatchResult, game: Game) -> MatchResult:
    """A lone seat plays for its mean return, and not to outdo another player's separate game."""
    if game.seats > 1 or result.return_score is None:
        return result
    return msgspec.structs.replace(result, score=result.return_score)


def fit_ratings(
    pairings: Iterable[Pairing[Name]], anchor: Name | None = None, *, chance: bool = False
) -> dict[Name, Rating]:
    """Ratings with 95% intervals, relative to the player `anchor`, or else to the mean of all.

    A player is left out unless a chain of pairings links it to the anchor, or else to the first one named.
    A game that was played before is no new evidence, unless the game has `chance`, which draws it afresh.
    """
    return Ratings(pairings, anchor, chance=chance).of_all()


class Ratings(Generic[Name]):
    """The fit behind `fit_ratings`, which also knows how sure the gap between any two players is."""

    def __init__(self, pairings: Iterable[Pairing[Name]], anchor: Name | None, *, chance: bool) -> None:
        pairings = [pairing for pairing in pairings if pairing.first != pairing.second]
        self._anchor = anchor
        self._places = places = {name: place for place, name in enumerate(_linked(pairings, anchor))}
        self._strengths, self._covariance = np.zeros(len(places)), np.zeros((len(places), len(places)))
        if len(places) > 1:
            fit = _Fit(places, [pairing for pairing in pairings if pairing.first in places], chance)
            self._strengths = fit.solve()
            self._covariance = fit.covariance(self._strengths)

    def of_all(self) -> dict[Name, Rating]:
        strengths, variances = self._strengths, np.diag(self._covariance)
        if self._anchor is None and self._places:
            strengths = strengths - strengths.mean()
            variances = variances - 2 * self._covariance.mean(axis=1) + self._covariance.mean()
        return dict(zip(self._places, map(_rating, strengths.tolist(), variances.tolist()), strict=True))

    def gap(self, upper: Name, lower: Name) -> Rating | None:
        """How far `upper` stands above `lower`. None unless both are rated."""
        if upper not in self._places or lower not in self._places:
            return None
        high, low, covariance = self._places[upper], self._places[lower], self._covariance
        variance = covariance[high, high] + covariance[low, low] - 2 * covariance[high, low]
        return _rating(float(self._strengths[high] - self._strengths[low]), float(variance))


def _rating(strength: float, variance: float) -> Rating:
    elo, reach = ELO_PER_LOG_ODDS * strength, ELO_PER_LOG_ODDS * Z_95 * math.sqrt(max(variance, 0))
    return Rating(elo, elo - reach, elo + reach)


def _linked(pairings: list[Pairing[Name]], anchor: Name | None) -> list[Name]:
    """The anchor comes first."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and self-play rates nobody

    named = [name for first, second, _ in pairings for name in (first, second)]
    names = list(dict.fromkeys(named if anchor is None else [anchor, *named]))
    if not pairings:
        return names
    places = {name: place for place, name in enumerate(names)}
    ends = np.array([places[name] for name in named])
    links = coo_array((np.ones(len(pairings)), (ends[::2], ends[1::2])), shape=(len(names), len(names)))
    _, groups = csgraph.connected_components(links, directed=False)
    return [name for name, group in zip(names, groups, strict=True) if group == groups[0]]


class _Fit(Generic[Name]):
    """Strengths are log-odds, with player 0 held at zero. Every other array has an entry for each pairing."""

    def __init__(self, places: dict[Name, int], pairings: list[Pairing[Name]], chance: bool) -> None:
        self.players = len(places)
        self.first = np.array([places[pairing.first] for pairing in pairings])
        self.second = np.array([places[pairing.second] for pairing in pairings])
        results = [pairing.result for pairing in pairings]
        self.games = np.array(
            [result.games if chance else result.distinct_games for result in results], np.float64
        )
        self.points = self.games * [result.score for result in results]
        self.draws = self.games * [result.draws / result.games for result in results]

    def solve(self) -> Numbers:
        strengths = np.zeros(self.players)
        for _ in range(MAX_STEPS):
            expected = self._expected(strengths)
            weights = self.games * expected * (1 - expected)
            inverse = self._inverse(weights)
            first, second = self.first, self.second
            leverages = weights * (
                inverse[first, first] + inverse[second, second] - 2 * inverse[first, second]
            )
            # The penalty gives each pairing a part of one drawn game: the more it alone decides, the more.
            games = self.games + leverages
            surprises = self.points + leverages / 2 - games * expected
            slopes = np.bincount(first, surprises, self.players) - np.bincount(
                second, surprises, self.players
            )
            step = self._inverse(games * expected * (1 - expected)) @ slopes
            longest = np.abs(step[first] - step[second]).max()
            strengths += step / max(1, longest / LONGEST_STEP)
            if longest < CONVERGED:
                break
        return strengths

    def covariance(self, strengths: Numbers) -> Numbers:
        """A sandwich estimate, because a draw varies less than the win or loss that the model knows."""
        expected = self._expected(strengths)
        weights = self.games * expected * (1 - expected)
        # With one more win and one more loss, a few draws do not pass for certainty.
        games = self.games + 2
        score = (self.points + 1) / games
        dispersions = 1 - self.draws / (4 * games * score * (1 - score))
        inverse = self._inverse(weights)
        return inverse @ self._information(weights * dispersions) @ inverse

    def _expected(self, strengths: Numbers) -> Numbers:
        expected: Numbers = 0.5 + 0.5 * np.tanh((strengths[self.first] - strengths[self.second]) / 2)
        return expected.clip(1e-9, 1 - 1e-9)

    def _information(self, weights: Numbers) -> Numbers:
        between = np.zeros((self.players, self.players))
        np.add.at(between, (self.first, self.second), weights)
        between += between.T
        information: Numbers = np.diag(between.sum(axis=1)) - between
        return information

    def _inverse(self, weights: Numbers) -> Numbers:
        return np.pad(np.linalg.inv(self._information(weights)[1:, 1:]), (1, 0)).astype(np.float64)
