"""The player that searches: to win in a match, or to explore in self-play."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game, MoveLists, States
from gbdtbots.game.played import by_move_text
from gbdtbots.models.bot import Models
from gbdtbots.play.players.agent import (
    OWN_LIMIT,
    Agent,
    Analysis,
    Choices,
    Go,
    Limit,
    MoveAnalysis,
    Player,
    Tables,
    Turn,
)
from gbdtbots.search.driver import Search
from gbdtbots.search.evaluator import Evaluator, is_plain_duel
from gbdtbots.search.gumbel import gumbel_search
from gbdtbots.search.roots import best_in_each
from gbdtbots.search.threads import merged, run_side_by_side
from gbdtbots.search.tree import GOLDEN_RATIO, Indices, RootMoves
from gbdtbots.settings.schema import MAX_SIMULATIONS, MAX_THREADS, SearchSettings, SelfPlaySettings

TIMED_BUDGET = 10 * MAX_SIMULATIONS
"""Keeps visit counts within 32 bits."""
REPORT_SECONDS = 0.5
SIMULATIONS_AT_ONCE = 40_000
POSITIONS_AT_ONCE = 128
FORCED_SIMULATIONS = 2
"""For a position of self-play with one legal move, where only the value is wanted. Dice bring many such."""
DECIDED_SEARCH_SIZE = 0.25
LEAST_DECIDED_SIMULATIONS = 16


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

    def analyst(self, game: Game, rng: np.random.Generator) -> tuple[Agent, int]:
        return SearchAgent.analyst(game, self.bot, self.search, self.limit)

    @property
    def identity(self) -> str | None:
        if not self.limit.repeatable or self.exploring:
            return None
        return f"{self.bot.identity} {self.search.model_dump(exclude={'simulations'})} {self.limit}"

    @property
    def is_timed(self) -> bool:
        return self.limit.move_time_ms is not None


class SearchAgent(Agent):
    """Plays its best move, and keeps each table's tree from one turn to the next."""

    def __init__(
        self,
        game: Game,
        evaluator: Evaluator,
        settings: SearchSettings,
        tables: int,
        limit: Limit,
        independent: bool = False,
    ) -> None:
        self.game, self.limit = game, limit
        self.search = Search(game, evaluator, settings, tables, independent=independent)
        self._rooted_at: list[list[int]] = [[] for _ in range(tables)]
        self._others: list[SearchAgent] = []
        """They hold the trees of further threads."""
        # The same threads serve from move to move, with what the game has cached for each.
        self._pool = ThreadPoolExecutor(MAX_THREADS)
        if limit.move_time_ms:
            self.warm_up()

    @classmethod
    def analyst(
        cls, game: Game, evaluator: Evaluator, settings: SearchSettings, limit: Limit
    ) -> tuple[Agent, int]:
        tables = (
            min(SIMULATIONS_AT_ONCE // (limit.simulations or SIMULATIONS_AT_ONCE), POSITIONS_AT_ONCE) or 1
        )
        return cls(game, evaluator, settings, tables, limit, independent=True), tables

    def seek(self, turn: Turn) -> None:
        played = []
        for table, history in zip(turn.tables.tolist(), turn.histories, strict=True):
            before = self._rooted_at[table]
            if history[: len(before)] != before:
                self.search.release(np.array([table]))
            played.append(history[len(before) :])
            self._rooted_at[table] = history.copy()
        self.search.seek(turn.tables, turn.states, MoveLists.of(played))

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        started = reported = time.perf_counter()
        limit = go if go.infinite or go.simulations or go.move_time_ms else self.limit
        deadline = started + (limit.move_time_ms or math.inf) / 1000

        def should_stop(done: int) -> bool:
            nonlocal reported
            now = time.perf_counter()
            if go.stop.is_set() or now >= deadline:
                return True
            # The search tells only the total over all tables, which is a table's own count if it is alone.
            if go.report and len(turn.tables) == 1 and now - reported >= REPORT_SECONDS:
                reported = now
                go.report([self._analysis(turn, 0, self.search.result(), done)], now - started)
            return False

        searches = self._rooted_searches(turn, go.threads or self.limit.threads)
        budgets = np.full(len(turn.tables), limit.simulations or TIMED_BUDGET, np.int32)
        done = run_side_by_side(searches, self._pool, budgets, should_stop, on_clock=not limit.simulations)
        found = merged([search.result() for search in searches])
        if go.report:
            analyses = [self._analysis(turn, at, found, count) for at, count in enumerate(done.tolist())]
            go.report(analyses, time.perf_counter() - started)
        best = found.moves[best_in_each(found.offsets, found.weights.astype(np.float64))]
        return Choices(best, found.root_values, policies(self.game, turn.states, found), done)

    def warm_up(self) -> None:
        super().warm_up()
        self.search.warm_up()

    def leave(self, tables: Tables) -> None:
        for agent in self, *self._others:
            agent.search.release(tables)

    def _rooted_searches(self, turn: Turn, threads: int) -> list[Search]:
        further = threads - 1 if self.game.compiled else 0  # the interpreter runs one at a time
        alike = self.game, self.search.evaluator, self.search.settings, len(self._rooted_at), Limit()
        self._others += [SearchAgent(*alike) for _ in range(len(self._others), further)]
        agents = [self, *self._others[:further]]
        for agent in agents:
            agent.seek(turn)
        return [agent.search for agent in agents]

    def _analysis(self, turn: Turn, at: int, found: RootMoves, simulations: int) -> Analysis:
        game, state, (start, end) = self.game, turn.states[at : at + 1], found.offsets[at : at + 2]
        rows = start + np.argsort(-found.weights[start:end], kind="stable")
        texts = game.move_texts(state.repeat(len(rows)), found.moves[rows])
        figures = (column[rows].tolist() for column in (found.visits, found.priors, found.values))
        moves = [
            MoveAnalysis(text, visits, prior, None if math.isnan(value) else value, float(text == texts[0]))
            for text, visits, prior, value in zip(texts, *figures, strict=True)
        ]
        line = []
        for move in self.search.line(turn.tables[at], int(found.moves[rows[0]])):
            line += game.move_texts(state, np.array([move], np.int32))
            state = game.apply(state, np.array([move], np.int32))
        value, proven = float(found.root_values[at]), bool(found.proven[at])
        seat_values: list[float | None] = found.seat_values[at].tolist()
        return Analysis(texts[0], value, proven, simulations, line, moves, seat_values)


class ExploringAgent(SearchAgent):
    """Varies its play, so that each batch holds something new to learn. Its settings alone limit it."""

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
        self._decided = np.zeros(tables, np.bool_)

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        self.seek(turn)
        exploring, rng, simulations = self.exploring, self.rng, self.search.settings.simulations
        # One lot for all tables: were only some to search on, their steps would be too thin to be quick.
        # It has no period, so no seat gets all the full searches.
        self._lot = (self._lot + GOLDEN_RATIO) % 1
        if not (full := self._lot < exploring.full_search_share):
            simulations = max(1, round(simulations * exploring.fast_search_size))
        budgets = np.full(len(turn.tables), simulations, np.int32)
        brief = max(round(simulations * DECIDED_SEARCH_SIZE), LEAST_DECIDED_SIMULATIONS)
        budgets[self._decided[turn.tables]] = min(simulations, brief)
        if self.game.has_chance:
            budgets[self.search.move_counts() == 1] = min(simulations, FORCED_SIMULATIONS)
        if exploring.root == "gumbel":
            found, moves, done = gumbel_search(self.search, budgets, exploring.gumbel_moves, rng)
        else:
            if full:
                self.search.add_noise(exploring.noise, exploring.noise_concentration, rng)
            done = self.search.run(budgets)
            found = self.search.result()
            moves = self._sample(found, np.array([len(history) for history in turn.histories]))
        taught = policies(self.game, turn.states, found) if full else None
        seat_values = None if is_plain_duel(self.game) else found.seat_values
        if is_plain_duel(self.game):
            self._decided[turn.tables] = np.abs(found.root_values) > exploring.decided_value
        return Choices(moves, found.root_values, taught, done, seat_values)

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
    return by_move_text(game, states, owners[kept], found.moves[kept], weights[kept])
