"""What a bot makes of given positions."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, OVER, Game, States
from gbdtbots.game.notation import legal_texts
from gbdtbots.players.agent import Player
from gbdtbots.players.greedy import GreedyAgent
from gbdtbots.players.searching import SearchAgent, think
from gbdtbots.search.driver import Search

SIMULATIONS_AT_ONCE = 40_000
POSITIONS_AT_ONCE = 128


@dataclass(frozen=True)
class MoveAnalysis:
    move: str
    visits: int
    prior: float
    value: float | None
    """For the mover, or None if the search never tried it."""


@dataclass(frozen=True)
class Analysis:
    best_move: str | None
    """None once the game is over."""
    value: float
    """From -1 to 1, for the mover. Once the game is over, for seat 0."""
    proven: bool
    simulations: int
    principal_variation: list[str]
    moves: list[MoveAnalysis]
    """Every legal move, the best first."""


def analyze(
    game: Game,
    player: Player,
    positions: Iterable[States],
    seed: int = 0,
    stop: Callable[[int], bool] | None = None,
) -> Iterator[Analysis]:
    """One analysis for each position, the same whether it comes alone or among others.

    `stop` is told the simulations so far, and may end a search early.
    """
    agent = player.agent(game, 1, np.random.default_rng(seed))
    try:
        if isinstance(agent, SearchAgent):
            yield from _searched(game, agent, positions, stop)
        elif isinstance(agent, GreedyAgent):
            yield from (_scored(game, agent, state) for state in positions)
        else:
            raise UsageError(f"{player.name} has no search to show. Name a generation, such as gbdt-best.")
    finally:
        agent.close()


def _finished(game: Game, state: States) -> Analysis:
    return Analysis(None, float(game.solve(state).values[0]), True, 0, [], [])


def _scored(game: Game, agent: GreedyAgent, state: States) -> Analysis:
    """No move is visited, and the best has all the prior, since it is always played."""
    mover = game.movers(state)[0]
    if mover == OVER:
        return _finished(game, state)
    if mover == CHANCE:
        outcomes = " ".join(islice(legal_texts(game, state), 6))
        raise UsageError(f"Chance moves next, not a player. Add its move, such as one of: {outcomes}")
    legal, values = agent.scores(state)
    order = np.argsort(-values, kind="stable")
    texts = game.move_texts(state.repeat(len(order)), legal.moves[order])
    ranked = values[order].clip(-1, 1).tolist()
    moves = [
        MoveAnalysis(text, 0, float(text == texts[0]), value)
        for text, value in zip(texts, ranked, strict=True)
    ]
    return Analysis(texts[0], ranked[0], False, 0, texts[:1], moves)


def _searched(
    game: Game, agent: SearchAgent, positions: Iterable[States], stop: Callable[[int], bool] | None
) -> Iterator[Analysis]:
    at_once = (
        min(SIMULATIONS_AT_ONCE // (agent.limit.simulations or SIMULATIONS_AT_ONCE), POSITIONS_AT_ONCE) or 1
    )
    search = Search(game, agent.search.evaluator, agent.search.settings, at_once, independent=True)
    positions = iter(positions)
    while group := list(islice(positions, at_once)):
        started = time.perf_counter()
        states = np.concatenate(group)
        going_on = game.movers(states) != OVER
        searched: Iterator[Analysis] = iter(())
        if going_on.any():
            search.release(np.arange(at_once))
            search.seek(np.arange(going_on.sum()), states[going_on])
            done = think(search, going_on.sum(), agent.limit, started, stop)
            searched = iter(read_analyses(search, states[going_on], done.tolist()))
        for state, is_open in zip(group, going_on, strict=True):
            yield next(searched) if is_open else _finished(game, state)


def read_analyses(search: Search, states: States, simulations: list[int]) -> list[Analysis]:
    """The search's present view of tables 0, 1, ..., which must be the ones last sought."""
    game, found = search.game, search.result()
    analyses = []
    for table, (start, end) in enumerate(zip(found.offsets, found.offsets[1:], strict=False)):
        state = states[table : table + 1]
        rows = start + np.argsort(-found.weights[start:end], kind="stable")
        texts = game.move_texts(state.repeat(len(rows)), found.moves[rows])
        figures = zip(
            texts,
            found.visits[rows].tolist(),
            found.priors[rows].tolist(),
            found.values[rows].tolist(),
            strict=True,
        )
        moves = [
            MoveAnalysis(text, visits, prior, None if math.isnan(value) else value)
            for text, visits, prior, value in figures
        ]
        line = []
        for move in search.line(table, int(found.moves[rows[0]])):
            line += game.move_texts(state, np.array([move], np.int32))
            state = game.apply(state, np.array([move], np.int32))
        value, proven = float(found.root_values[table]), bool(found.proven[table])
        analyses.append(Analysis(texts[0], value, proven, simulations[table], line, moves))
    return analyses
