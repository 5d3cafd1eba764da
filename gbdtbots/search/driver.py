"""Many trees in lock step: each step asks the game and the evaluator once, for all its leaves."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import Game, MoveLists, States
from gbdtbots.kernels.float_vectors import VECTOR_SIZE
from gbdtbots.pace import pace_of
from gbdtbots.search import backup, branching, puct, roots
from gbdtbots.search.memory import TreeMemory
from gbdtbots.search.tree import LEAVES, NONE, UNLISTED, Indices, RootMoves
from gbdtbots.settings import SearchSettings

STEP_LEAVES = 1024
"""Enough rows to fill the forest's vectors and hide the interpreter's cost."""
NO_PLAN = np.empty((0, 0), np.int32)
HIGHEST_SCORE = 75.0
"""The exponentials of many such scores still add up to a 32-bit float."""


class Evaluator(Protocol):
    @property
    def repeatable(self) -> bool:
        """Whether a position always gets the same answers, so that they may be cached."""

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
        self._max_width = pace_of(game).search_width
        self._step_leaves = tables * self._max_width if independent else max(STEP_LEAVES, tables)
        self._memory = TreeMemory(game.start(1).dtype, self._step_leaves, evaluator.repeatable)
        self._roots = np.full(tables, NONE, np.int32)
        self._tables = np.empty(0, np.intp)

    def seek(self, tables: NDArray[np.intp], states: States, played: MoveLists | None = None) -> None:
        """Root these tables' trees at `states`, keeping what lies below the moves `played`."""
        memory, found = self._memory, np.full(len(tables), NONE, np.int32)
        if played is not None:
            found = self._roots[tables]
            roots.follow(memory.trees, found, *played)
        self._tables, self._roots[tables] = tables, found
        if memory.is_untidy():
            self._reclaim(memory.keep)
        if (fresh := found == NONE).any():
            new = states[fresh]
            self._roots[tables[fresh]] = memory.add_roots(
                new, self.game.movers(new), self.evaluator.values(new)
            )
        active = self._roots[tables]
        if len(bare := active[self._move_counts() == 0]):
            self._list_moves(bare)
        memory.reserve(blocks=len(active) + int(self._move_counts().sum()) // VECTOR_SIZE)
        roots.spread_roots(memory.trees, active)

    def release(self, tables: NDArray[np.intp]) -> None:
        self._roots[tables] = NONE

    def add_noise(self, share: float, concentration: float, rng: np.random.Generator) -> None:
        counts = self._move_counts()
        draws = rng.standard_gamma(np.repeat(concentration / counts, counts))
        roots.mix_noise(self._memory.trees, self._roots[self._tables], draws, share)

    def run(
        self, budgets: Indices, plan: Indices = NO_PLAN, stop: Callable[[int], bool] | None = None
    ) -> Indices:
        """Run up to `budgets` new simulations in each tree, and say how many ran; a proven root needs fewer.

        After each step `stop` is told the total so far, and may end the search.
        """
        memory, step, settings = self._memory, self._memory.step, self.settings
        done = np.zeros(len(self._tables), np.int32)
        active, working = self._roots[self._tables], len(done)
        while working:
            if memory.fullness() > 1:
                self._reclaim(memory.prune)
                active = self._roots[self._tables]
            width = min(self._step_leaves // working, self._max_width)
            memory.reserve(working * width, working * width)
            working = puct.descend(
                memory.trees, step, active, done, budgets, plan, width,
                settings.exploration, settings.first_play_reduction,
            )  # fmt: skip
            if step.counts[UNLISTED]:
                self._list_moves(step.unlisted[: step.counts[UNLISTED]])
            puct.expand(memory.trees, step)
            if step.counts[LEAVES]:
                self._evaluate_leaves()
            if stop and stop(int(done.sum())):
                break
        return done

    def result(self) -> RootMoves:
        active = self._roots[self._tables]
        offsets = np.zeros(len(active) + 1, np.int32)
        np.cumsum(self._move_counts(), out=offsets[1:])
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
        roots.read_roots(self._memory.trees, active, out)
        return out

    def line(self, table: int, move: int) -> list[int]:
        """`move`, and the play that the search expects after it."""
        return roots.expected_line(self._memory.trees, self._roots[table], move)

    def _move_counts(self) -> Indices:
        counts: Indices = self._memory.trees.nodes["move_count"][self._roots[self._tables]]
        return counts

    def _reclaim(self, keep: Callable[[Indices], None]) -> None:
        live = np.flatnonzero(self._roots != NONE)
        keep(self._roots[live])
        self._roots[live] = np.arange(len(live))

    def _list_moves(self, parents: Indices) -> None:
        states = self._memory.states_of(parents)
        legal = self.game.legal_moves(states)
        self._memory.reserve(candidates=len(legal.moves))
        scores = np.minimum(self.evaluator.move_scores(states, legal), HIGHEST_SCORE, dtype=np.float32)
        branching.list_candidates(self._memory.trees, parents, *legal, np.exp(scores, out=scores))

    def _evaluate_leaves(self) -> None:
        memory, step, game = self._memory, self._memory.step, self.game
        count = step.counts[LEAVES]
        leaves = game.apply(memory.states_of(step.leaf_parents[:count]), step.leaf_moves[:count])
        proofs, plies = game.solve(leaves)
        unknown = memory.add_leaves(leaves, proofs)
        values = self.evaluator.values(leaves.take(unknown)) if len(unknown) else np.empty(0)
        backup.back_up(memory.trees, step, game.movers(leaves), proofs, plies, values)
