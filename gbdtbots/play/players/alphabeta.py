"""`alphabeta`: a depth-limited search on the game's heuristic, over many positions at once.

A call for each node would spend its time in the interpreter. So one call takes a whole batch of nodes, each
with its own window, and tries their moves in waves: the likeliest move of every node, then the next few of
those that were not cut off, and so on. That visits more nodes than one move at a time, for the same value.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game, MoveLists, Moves, States
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Limit, Player, Turn
from gbdtbots.search.roots import best_in_each
from gbdtbots.settings.pace import pace_of

Values = NDArray[np.float64]
Rows = NDArray[np.intp]

VERSION = 1
"""Raise this whenever the player would choose other moves, so that stored results are set aside."""
DEPTH = 6
"""With no limit given, it looks this many plies ahead, or as far as the game's pace allows."""
POSITIONS_PER_SIMULATION = 20
MAX_DEPTH = 64
HASTE = 1e-3
"""The most that a certain result gains by coming soon. It also lifts a win above every guess."""
WIDEST_WAVE = 32


class Nodes(NamedTuple):
    """Undecided positions at one ply. Only values between `alpha` and `beta`, for the mover, matter."""

    states: States
    roots: Rows
    alpha: Values
    beta: Values


class AlphaBeta:
    """One decision for each of `states`, by deepening until the depth, the positions or the time run out."""

    def __init__(
        self,
        game: Game,
        states: States,
        rng: np.random.Generator,
        positions: float = math.inf,
        time_is_up: Callable[[], bool] = lambda: False,
    ) -> None:
        """`positions` is for each state. One ply is always searched, whatever the limits."""
        self.game, self.states, self.rng = game, states, rng
        self.positions, self.time_is_up = positions, time_is_up
        self.seen = np.zeros(len(states), np.int64)
        self._guessed = np.zeros(len(states), np.bool_)
        self._abandoned = np.zeros(len(states), np.bool_)
        self._at_once = pace_of(game).alphabeta_nodes_at_once
        self._wave_growth = pace_of(game).alphabeta_wave_growth

    def deepen(self, max_depth: int) -> tuple[Values, Moves]:
        """The value for the mover and the move, from the deepest search that each state finished."""
        values, moves = np.zeros(len(self.states)), np.zeros(len(self.states), np.int32)
        roots = np.arange(len(self.states))
        for depth in range(1, max_depth + 1):
            self._guessed[:] = False
            unbounded = np.full(len(roots), np.inf)
            found, chosen = self._search(Nodes(self.states[roots], roots, -unbounded, unbounded), depth, 0)
            # A search may run past its positions by one wave. Not counting it keeps each state's depth
            # independent of the states beside it.
            whole = ~self._abandoned[roots] & ((self.seen[roots] <= self.positions) | (depth == 1))
            roots = roots[whole]
            values[roots], moves[roots] = found[whole], chosen[whole]
            # One more ply takes at least about as many positions as all before it.
            affordable = 2 * self.seen[roots] <= self.positions
            roots = roots[self._guessed[roots] & (np.abs(values[roots]) <= 1) & affordable]
            if not len(roots) or self.time_is_up():
                break
        return values.clip(-1, 1), moves

    def _search(self, nodes: Nodes, depth: int, ply: int) -> tuple[Values, Moves]:
        """Each node's value and best move. A value outside its window is only a bound."""
        best, chosen = np.full(len(nodes.roots), -np.inf), np.zeros(len(nodes.roots), np.int32)
        for start in range(0, len(best), self._at_once):
            part = slice(start, start + self._at_once)
            if ply and self._must_stop(nodes.roots[part]).all():
                continue
            some = Nodes(nodes.states[part], nodes.roots[part], nodes.alpha[part], nodes.beta[part])
            best[part], chosen[part] = self._try_moves(some, depth, ply)
        return best, chosen

    def _try_moves(self, nodes: Nodes, depth: int, ply: int) -> tuple[Values, Moves]:
        legal, movers = self.game.legal_moves(nodes.states), self.game.movers(nodes.states)
        owners, order = legal.owners(), np.arange(len(legal.moves))
        if not ply:  # of equal moves the first is kept, so chance decides among them
            order = np.lexsort((self.rng.random(len(order)), owners))
        if depth > 1:
            children, values, unsolved = self._look(nodes, movers, owners, legal.moves, ply + 1)
            order = order[np.lexsort((-values[order], owners))]
        best, chosen = np.full(len(movers), -np.inf), np.zeros(len(movers), np.int32)
        for places in self._waves(legal):
            wanted = (best < nodes.beta) & ~self._abandoned[nodes.roots]
            if not len(rows := order[places[wanted[owners[places]]]]):
                break
            parents = owners[rows]
            if depth == 1:
                _, found, guessed = self._look(nodes, movers, parents, legal.moves[rows], ply + 1)
                self._guessed[nodes.roots[parents[guessed]]] = True
            else:
                found, deeper = values[rows], unsolved[rows]
                states, above = children.take(rows[deeper]), parents[deeper]
                alpha, beta = np.maximum(nodes.alpha, best)[above], nodes.beta[above]
                again = self.game.movers(states) == movers[above]
                window = np.where(again, alpha, -beta), np.where(again, beta, -alpha)
                below, _ = self._search(Nodes(states, nodes.roots[above], *window), depth - 1, ply + 1)
                found[deeper] = np.where(again, below, -below)
            starts = np.flatnonzero(np.diff(parents, prepend=-1, append=-1)).astype(np.int32)
            top = best_in_each(starts, found)
            top = top[found[top] > best[parents[top]]]
            best[parents[top]], chosen[parents[top]] = found[top], legal.moves[rows[top]]
        return best, chosen

    def _waves(self, legal: MoveLists) -> Iterator[Rows]:
        """The first place of every list, then the next few places, then many more."""
        counts = np.diff(legal.offsets)
        ranks = np.arange(len(legal.moves)) - legal.offsets[:-1].repeat(counts)
        start, size = 0, 1
        while start < counts.max():
            yield np.flatnonzero((ranks >= start) & (ranks < start + size))
            start, size = start + size, min(size * self._wave_growth, WIDEST_WAVE)

    def _look(
        self, nodes: Nodes, movers: NDArray[np.int8], parents: Rows, moves: Moves, ply: int
    ) -> tuple[States, Values, NDArray[np.bool_]]:
        """The positions after `moves`, their values for whoever moved, and which of those are guesses."""
        game = self.game
        children = game.apply(nodes.states.take(parents), moves)
        proofs, plies = game.solve(children)
        values = proofs * (1 + HASTE / (ply + plies.astype(np.float64)))
        if (unsolved := np.isnan(proofs)).any():
            open_states = children.compress(unsolved)
            values[unsolved] = game.heuristic(open_states) * (1 - 2 * game.movers(open_states))
        self.seen += np.bincount(nodes.roots[parents], minlength=len(self.seen))
        return children, values * (1 - 2 * movers[parents]), unsolved

    def _must_stop(self, roots: Rows) -> NDArray[np.bool_]:
        self._abandoned[roots] |= (self.seen[roots] > self.positions) | self.time_is_up()
        return self._abandoned[roots]


@dataclass(frozen=True)
class AlphaBetaPlayer(Player):
    limit: Limit
    name: str = "alphabeta"

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return _AlphaBetaAgent(game, self.limit, rng)

    @property
    def identity(self) -> str | None:
        return None if self.limit.move_time_ms else f"alphabeta {VERSION} {self.limit.simulations}"

    @property
    def is_timed(self) -> bool:
        return self.limit.move_time_ms is not None


class _AlphaBetaAgent(Agent):
    def __init__(self, game: Game, limit: Limit, rng: np.random.Generator) -> None:
        self.game, self.limit, self.rng = game, limit, rng
        if limit.move_time_ms:
            self.warm_up()

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        limit, depth, positions, deadline = go.one_limit(self.limit), MAX_DEPTH, math.inf, math.inf
        if limit.move_time_ms:
            deadline = time.perf_counter() + limit.move_time_ms / 1000
        elif limit.simulations:
            positions = limit.simulations * POSITIONS_PER_SIMULATION
        else:
            depth, positions = DEPTH, pace_of(self.game).alphabeta_positions

        def time_is_up() -> bool:
            return go.stop.is_set() or time.perf_counter() >= deadline

        values, moves = AlphaBeta(self.game, turn.states, self.rng, positions, time_is_up).deepen(depth)
        return Choices(moves, values.astype(np.float32))
