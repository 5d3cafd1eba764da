"""`rollout`: the one search, with random playouts in place of models."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import OVER, Game, MoveLists, States
from gbdtbots.loading.probing.random_play import random_games
from gbdtbots.play.players.agent import Agent, Limit, Player
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.play.players.searching import SearchAgent
from gbdtbots.settings.schema import SearchSettings

VERSION = 4
"""Raise this whenever the player would choose other moves, so that stored results are set aside."""
LONG_PLAYOUT = 42
"""Where a plain duel has no `playouts`, one ends from this ply on as soon as the heuristic favours a side."""
EXPLORATION = 1.0
"""Times the root of the usual number of moves. Among many even priors, one lost playout would bury a move."""
OPENING_PLIES, FEW_MOVES = 20, 7
"""The usual number is the median over so many random plies, and at least so many moves."""
TIE_BREAK = 1e-3


@dataclass(frozen=True)
class Playouts:
    game: Game
    rng: np.random.Generator
    repeatable = False

    def values(self, states: States) -> NDArray[np.float64]:
        """[n]: for the mover, the result of one random game."""
        game, returns = self.game, self.game.playouts(states, self.rng)
        results = self._duels_side_by_side(states) if returns is None else game.scaled(returns[:, 0])
        return np.multiply(results, 1 - 2 * game.movers(states), dtype=np.float64)

    def seat_values(self, states: States) -> NDArray[np.float64]:
        """[n, seats]: the returns of one random game, played to its end."""
        returns = self.game.playouts(states, self.rng)
        return self._side_by_side(states) if returns is None else self.game.scaled(returns).astype(np.float64)

    def _duels_side_by_side(self, states: States) -> NDArray[np.float64]:
        game, results = self.game, np.zeros(len(states))
        rows = np.arange(len(states))
        for ply in range(1, game.max_plies + 1):
            if not len(rows):
                break
            states = game.apply(states, random_moves(game, states, self.rng))
            known = game.solve(states).values
            going_on = np.isnan(known)
            if ply >= LONG_PLAYOUT and going_on.any():
                unsolved = states[going_on]
                guesses = game.heuristic(unsolved) * (1 - 2 * game.movers(unsolved))
                known[going_on] = np.where(guesses == 0, np.nan, guesses)
                going_on = np.isnan(known)
            if not going_on.all():
                results[rows] = known
                rows, states = rows[going_on], states.compress(going_on)
        return np.nan_to_num(results)

    def _side_by_side(self, states: States) -> NDArray[np.float64]:
        game, rows, results = self.game, np.arange(len(states)), np.zeros((len(states), self.game.seats))
        for _ in range(game.max_plies):
            if not len(rows):
                break
            states = game.apply(states, random_moves(game, states, self.rng))
            if (over := game.movers(states) == OVER).any():
                results[rows[over]] = game.scaled(game.returns(states.compress(over)))
                rows, states = rows[~over], states.compress(~over)
        return results

    def move_scores(self, states: States, legal: MoveLists) -> NDArray[np.float64]:
        """[total]: as good as even, but in a random order, or the first legal moves would get every visit."""
        return TIE_BREAK * self.rng.random(len(legal.moves))


@lru_cache(maxsize=8)
def _search_settings(game: Game) -> SearchSettings:
    states = random_games(game, 1, 1, longest=OPENING_PLIES).states
    counts = np.diff(game.legal_moves(states).offsets)[game.movers(states) >= 0]
    usual = max(float(np.median(counts)) if len(counts) else 0, FEW_MOVES)
    return SearchSettings(exploration=EXPLORATION * math.sqrt(usual), first_play_reduction=0)


@dataclass(frozen=True)
class RolloutPlayer(Player):
    limit: Limit
    name: str = "rollout"

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> SearchAgent:
        return SearchAgent(game, Playouts(game, rng), _search_settings(game), tables, self.limit)

    def analyst(self, game: Game, rng: np.random.Generator) -> tuple[Agent, int]:
        return SearchAgent.analyst(game, Playouts(game, rng), _search_settings(game), self.limit)

    @property
    def identity(self) -> str | None:
        return f"rollout {VERSION} {self.limit.simulations}" if self.limit.repeatable else None

    @property
    def is_timed(self) -> bool:
        return self.limit.move_time_ms is not None
