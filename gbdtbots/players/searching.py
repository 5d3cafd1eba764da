"""The player that searches: to win in a match, or to explore in self-play."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game, MoveLists, States
from gbdtbots.models.bot import Models
from gbdtbots.players.agent import Agent, Choices, Limit, Player, Tables, Turn
from gbdtbots.search.driver import Evaluator, Search
from gbdtbots.search.gumbel import gumbel_search
from gbdtbots.search.roots import best_in_each
from gbdtbots.search.tree import Indices, RootMoves
from gbdtbots.settings import MAX_SIMULATIONS, SearchSettings, SelfPlaySettings

TIMED_BUDGET = 10 * MAX_SIMULATIONS
"""Keeps visit counts within 32 bits."""
GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Its multiples spread evenly from 0 to 1 and have no period, so neither seat gets all the full searches."""


@dataclass(frozen=True)
class BotPlayer(Player):
    name: str
    bot: Models
    search: SearchSettings
    limit: Limit
    exploring: SelfPlaySettings | None = None

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> "SearchAgent":
        if self.exploring:
            return ExploringAgent(game, self.bot, self.search, tables, self.exploring, rng)
        return SearchAgent(game, self.bot, self.search, tables, self.limit)

    @property
    def identity(self) -> str | None:
        if self.limit.move_time_ms or self.exploring:
            return None
        return f"{self.bot.identity} {self.search.model_dump(exclude={'simulations'})} {self.limit}"

    @property
    def one_game_at_a_time(self) -> bool:
        return self.limit.move_time_ms is not None


def think(
    search: Search, trees: int, limit: Limit, started: float, stop: Callable[[int], bool] | None = None
) -> Indices:
    """Search within `limit`, counting time from the `time.perf_counter` reading `started`."""
    budgets = np.full(trees, limit.simulations or TIMED_BUDGET, np.int32)
    if limit.move_time_ms is None:
        return search.run(budgets, stop=stop)
    deadline = started + limit.move_time_ms / 1000
    return search.run(budgets, stop=lambda done: time.perf_counter() >= deadline or bool(stop and stop(done)))


class SearchAgent(Agent):
    """Plays its best move, and keeps each table's tree from one turn to the next."""

    def __init__(
        self, game: Game, evaluator: Evaluator, settings: SearchSettings, tables: int, limit: Limit
    ) -> None:
        self.game, self.limit = game, limit
        self.search = Search(game, evaluator, settings, tables)
        self._rooted_at: list[list[int]] = [[] for _ in range(tables)]
        if limit.move_time_ms:
            self.warm_up()

    def warm_up(self) -> None:
        """Load the kernels before a clock starts."""
        self.seek(Turn(np.zeros(1, np.intp), self.game.start(1), [[]]))
        self.search.run(np.full(1, 8, np.int32))
        self.best(self.search.result())
        self.leave(np.zeros(1, np.intp))

    def seek(self, turn: Turn) -> None:
        played = []
        for table, history in zip(turn.tables.tolist(), turn.histories, strict=True):
            before = self._rooted_at[table]
            if history[: len(before)] != before:
                self.search.release(np.array([table]))
            played.append(history[len(before) :])
            self._rooted_at[table] = history.copy()
        self.search.seek(turn.tables, turn.states, MoveLists.of(played))

    def choose(self, turn: Turn) -> Choices:
        started = time.perf_counter()
        self.seek(turn)
        simulations = think(self.search, len(turn.tables), self.limit, started)
        found = self.search.result()
        return Choices(
            self.best(found), found.root_values, policies(self.game, turn.states, found), simulations
        )

    @staticmethod
    def best(found: RootMoves) -> Indices:
        return found.moves[best_in_each(found.offsets, found.weights.astype(np.float64))]

    def leave(self, tables: Tables) -> None:
        self.search.release(tables)


class ExploringAgent(SearchAgent):
    """Varies its play, so that each batch holds something new to learn."""

    def __init__(
        self,
        game: Game,
        evaluator: Evaluator,
        settings: SearchSettings,
        tables: int,
        exploring: SelfPlaySettings,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(game, evaluator, settings, tables, Limit(settings.simulations))
        self.exploring, self.rng = exploring, rng
        self._lot = rng.random()

    def choose(self, turn: Turn) -> Choices:
        self.seek(turn)
        exploring, rng, simulations = self.exploring, self.rng, self.search.settings.simulations
        # One lot for all tables: were only some to search on, their steps would be too thin to be quick.
        self._lot = (self._lot + GOLDEN_RATIO) % 1
        if not (full := self._lot < exploring.full_search_share):
            simulations = max(1, round(simulations * exploring.fast_search_size))
        budgets = np.full(len(turn.tables), simulations, np.int32)
        if exploring.root == "gumbel":
            found, moves, done = gumbel_search(self.search, budgets, exploring.gumbel_moves, rng)
        else:
            if full:
                self.search.add_noise(exploring.noise, exploring.noise_concentration, rng)
            done = self.search.run(budgets)
            found = self.search.result()
            moves = self._sample(found, np.array([len(history) for history in turn.histories]))
        return Choices(
            moves, found.root_values, policies(self.game, turn.states, found) if full else None, done
        )

    def _sample(self, found: RootMoves, plies: NDArray[np.int64]) -> Indices:
        exploring = self.exploring
        cooling = 0.5 ** (plies / exploring.temperature_half_life)
        temperature = exploring.final_temperature + cooling * (
            exploring.temperature - exploring.final_temperature
        )
        # The highest of log weight + temperature × Gumbel noise is a draw from weight^(1/temperature).
        noise = np.repeat(temperature, np.diff(found.offsets)) * self.rng.gumbel(size=len(found.moves))
        with np.errstate(divide="ignore"):
            return found.moves[best_in_each(found.offsets, np.log(found.weights) + noise)]


def policies(game: Game, states: States, found: RootMoves) -> list[dict[str, float] | None]:
    """The weights as a replay holds them. A position that is proven lost has no good move to teach."""
    teaching = ~(found.proven & (found.root_values <= -1))
    weights = np.rint(found.weights).astype(np.int32)
    owners = MoveLists(found.offsets, found.moves).owners()
    kept = np.flatnonzero((weights > 0) & teaching[owners])
    texts = game.move_texts(states.take(owners[kept]), found.moves[kept])
    numbers = weights[kept].tolist()
    bounds = np.searchsorted(kept, found.offsets).tolist()
    return [dict(zip(texts[a:b], numbers[a:b], strict=True)) or None for a, b in pairwise(bounds)]
