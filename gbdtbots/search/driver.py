"""Many trees in lock step: each step asks the game and the evaluator once, for all its leaves."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import Game, MoveLists, States
from gbdtbots.search import puct, roots
from gbdtbots.search.pool import Pool
from gbdtbots.search.tree import LEAVES, NODES_USED, NONE, UNEXPANDED, Indices, RootMoves
from gbdtbots.settings import SearchSettings

STEP_LEAVES = 512
"""Enough rows to fill the forest's vectors and hide the interpreter's cost."""
MAX_WIDTH = 128
INTERPRETED_WIDTH = 4
"""Where rules run in the interpreter, a wide step saves little and delays a stop."""
NO_PLAN = np.empty((0, 0), np.int32)


class Evaluator(Protocol):
    def values(self, states: States) -> NDArray[np.float64]:
        """[n]: -1 to 1, for the mover."""

    def move_scores(self, states: States, legal: MoveLists) -> NDArray[np.float64]:
        """[total]: a softmax over a state's scores is its prior."""


def require_searchable(game: Game, who: str) -> None:
    obstacles = {
        "has chance moves": game.has_chance,
        "has hidden information": game.has_hidden_information,
        f"has {game.seats} seat{'s' * (game.seats != 1)}": game.seats != 2,
        "is not zero-sum": game.seats == 2 and not game.zero_sum,
    }
    if reasons := [reason for reason, holds in obstacles.items() if holds]:
        raise UsageError(
            f"{who} searches, which needs a zero-sum game of two seats, perfect information and no chance; "
            f"{game.name} {' and '.join(reasons)}. Use the species gbdt_q, which plays without a search."
        )


class Search:
    """One tree for each of `tables` games. `seek` picks the trees that the other methods work on."""

    def __init__(
        self,
        game: Game,
        evaluator: Evaluator,
        settings: SearchSettings,
        tables: int,
        *,
        independent: bool = False,
    ) -> None:
        """With `independent`, a tree's result does not depend on how many grow beside it."""
        self.game, self.evaluator, self.settings = game, evaluator, settings
        self._max_width = MAX_WIDTH if game.compiled else INTERPRETED_WIDTH
        self._step_leaves = tables * MAX_WIDTH if independent else max(STEP_LEAVES, tables)
        self._pool = Pool(game.start(1).dtype, self._step_leaves)
        self._roots = np.full(tables, NONE, np.int32)
        self._tables = np.empty(0, np.intp)

    def seek(self, tables: NDArray[np.intp], states: States, played: MoveLists | None = None) -> None:
        """Root these tables' trees at `states`, keeping what lies below the moves `played`."""
        pool, found = self._pool, np.full(len(tables), NONE, np.int32)
        if played is not None:
            found = self._roots[tables]
            roots.follow(pool.nodes, pool.edges, found, *played)
        self._tables, self._roots[tables] = tables, found
        self._reclaim(pool.keep)
        if (fresh := found == NONE).any():
            signs = np.where(self.game.movers(states[fresh]) == 0, 1, -1).astype(np.int32)
            self._roots[tables[fresh]] = pool.add_roots(
                states[fresh], signs, self.evaluator.values(states[fresh])
            )
        active = self._roots[tables]
        if len(bare := active[pool.nodes["edge_count"][active] == 0]):
            pool.nodes["proof"][bare] = np.nan  # a proof without edges does not say which move to play
            self._expand(bare)

    def release(self, tables: NDArray[np.intp]) -> None:
        self._roots[tables] = NONE

    def add_noise(self, share: float, concentration: float, rng: np.random.Generator) -> None:
        noisy = self._roots[self._tables]
        counts = self._pool.nodes["edge_count"][noisy]
        draws = rng.standard_gamma(np.repeat(concentration / counts, counts))
        roots.mix_noise(self._pool.nodes, self._pool.edges, noisy, draws, share)

    def run(
        self, budgets: Indices, plan: Indices = NO_PLAN, stop: Callable[[int], bool] | None = None
    ) -> Indices:
        """Run up to `budgets` new simulations in each tree, and say how many ran; a proven root needs fewer.

        After each step `stop` is told the total so far, and may end the search.
        """
        pool, step, settings = self._pool, self._pool.step, self.settings
        done = np.zeros(len(self._tables), np.int32)
        active, working = self._roots[self._tables], len(done)
        while working:
            if pool.fullness() > 1:
                self._reclaim(pool.prune)
                active = self._roots[self._tables]
            width = min(self._step_leaves // working, self._max_width)
            pool.reserve_nodes(working * width)
            working = puct.descend(
                pool.nodes, pool.edges, step, active, done, budgets, plan, width,
                settings.exploration, settings.first_play_reduction,
            )  # fmt: skip
            if step.counts[UNEXPANDED]:
                self._expand(step.unexpanded[: step.counts[UNEXPANDED]])
            if step.counts[LEAVES]:
                self._evaluate_leaves()
            if stop and stop(int(done.sum())):
                break
        return done

    def result(self) -> RootMoves:
        active = self._roots[self._tables]
        offsets = np.zeros(len(active) + 1, np.int32)
        np.cumsum(self._pool.nodes["edge_count"][active], out=offsets[1:])
        total = offsets[-1]
        out = RootMoves(
            offsets,
            moves=np.empty(total, np.int32),
            visits=np.empty(total, np.int32),
            priors=np.empty(total, np.float32),
            values=np.empty(total, np.float32),
            weights=np.empty(total, np.float32),
            root_values=np.empty(len(active), np.float32),
            proven=np.empty(len(active), np.bool_),
        )
        roots.read_roots(self._pool.nodes, self._pool.edges, active, out)
        return out

    def line(self, table: int, move: int) -> list[int]:
        """`move`, and the play that the search expects after it."""
        nodes, edges = self._pool.nodes, self._pool.edges
        line, node = [move], nodes[self._roots[table]]
        while True:
            tried = edges[node["first_edge"] : node["first_edge"] + node["tried"]]
            children = tried["child"][tried["move"] == line[-1]]
            if not len(children) or not (node := nodes[children[0]])["tried"]:
                return line
            tried = edges[node["first_edge"] : node["first_edge"] + node["tried"]]
            line.append(
                int(tried["move"][np.lexsort((tried["visits"], tried["mean"] * tried["proven"]))[-1]])
            )

    def _reclaim(self, keep: Callable[[Indices], None]) -> None:
        live = np.flatnonzero(self._roots != NONE)
        keep(self._roots[live])
        self._roots[live] = np.arange(len(live))

    def _expand(self, parents: Indices) -> None:
        pool = self._pool
        states = pool.states.take(parents)
        legal = self.game.legal_moves(states)
        pool.reserve_edges(len(legal.moves))
        scores = self.evaluator.move_scores(states, legal)
        puct.expand(pool.nodes, pool.edges, pool.step, parents, legal.offsets, legal.moves, scores)

    def _evaluate_leaves(self) -> None:
        pool, step, game = self._pool, self._pool.step, self.game
        count, end = step.counts[LEAVES], step.counts[NODES_USED]
        leaves = game.apply(pool.states.take(step.leaf_parents[:count]), step.leaf_moves[:count])
        pool.states[end - count : end] = leaves
        proofs, plies = game.solve(leaves)
        unproven = leaves.compress(np.isnan(proofs))
        values = self.evaluator.values(unproven) if len(unproven) else np.empty(0)
        puct.back_up(pool.nodes, pool.edges, step, game.movers(leaves), proofs, plies, values)
