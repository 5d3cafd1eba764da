"""Many trees in lock step: each step asks the game and the evaluator once, for all its leaves."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, Floats, Game, MoveLists, States
from gbdtbots.kernels.float_vectors import VECTOR_SIZE
from gbdtbots.search import backup, branching, puct, roots, seats
from gbdtbots.search.chance import prospects
from gbdtbots.search.evaluator import Evaluator, is_plain_duel
from gbdtbots.search.memory import TreeMemory
from gbdtbots.search.tree import LEAVES, NONE, UNLISTED, WAITING, Indices, RootMoves, Step
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import SearchSettings

STEP_LEAVES = 1024
"""Enough rows to fill the forest's vectors and hide the interpreter's cost."""
VISITS_PER_LEAF, VISITS_PER_LEAF_WITH_CHANCE = 16, 3
"""Descents through chance part ways by themselves, so a step can take more of them."""
VISITS_PER_LEAF_IN_HASTE = 4
"""A step costs as much as dozens of leaves, so on a clock more leaves are worth their poorer choice."""
VISITS_PER_PLAYOUT, PLAYOUT_WIDTH = 1, 96
"""One playout says so little that the next need not wait for it. It is slow, so a wide step delays a stop."""
NO_PLAN = np.empty((0, 0), np.int32)
HIGHEST_SCORE = 75.0
"""The exponentials of many such scores still add up to a 32-bit float."""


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
        self._visits_per_leaf = VISITS_PER_LEAF_WITH_CHANCE if game.has_chance else VISITS_PER_LEAF
        if not evaluator.repeatable:
            self._visits_per_leaf, self._max_width = VISITS_PER_PLAYOUT, min(self._max_width, PLAYOUT_WIDTH)
        self._step_leaves = tables * self._max_width if independent else max(STEP_LEAVES, tables)
        tallied = None if is_plain_duel(game) else game.seats
        self._memory = TreeMemory(game.start(1).dtype, evaluator.repeatable, tallied)
        self._step = Step.empty(self._step_leaves)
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
            evaluate = self.evaluator.values if memory.tallies is None else self.evaluator.seat_values
            self._roots[tables[fresh]] = memory.add_roots(new, self.game.movers(new), evaluate(new))
        active = self._active
        if len(bare := active[self.move_counts() == 0]):
            self._list_moves(bare)
        memory.reserve(blocks=len(active) + int(self.move_counts().sum()) // VECTOR_SIZE)
        roots.spread_roots(memory.trees, active)

    def warm_up(self) -> None:
        """Load the kernels that only a long run would reach."""
        self._reclaim(self._memory.keep)

    def release(self, tables: NDArray[np.intp]) -> None:
        self._roots[tables] = NONE

    def add_noise(self, share: float, concentration: float, rng: np.random.Generator) -> None:
        counts = self.move_counts()
        draws = rng.standard_gamma(np.repeat(concentration / counts, counts))
        roots.mix_noise(self._memory.trees, self._active, draws, share)

    def run(
        self,
        budgets: Indices,
        plan: Indices = NO_PLAN,
        stop: Callable[[int], bool] | None = None,
        on_clock: bool = False,
    ) -> Indices:
        """Run up to `budgets` new simulations in each tree, and say how many ran; a proven root needs fewer.

        After each step `stop` is told the total so far, and may end the search.
        """
        memory, settings, step = self._memory, self.settings, self._step
        done, working = np.zeros(len(self._tables), np.int32), len(self._tables)
        visits_per_leaf = self._visits_per_leaf
        exploration = float(settings.exploration), float(settings.exploration_growth)
        if on_clock:
            visits_per_leaf = min(visits_per_leaf, VISITS_PER_LEAF_IN_HASTE)
        while working:
            if memory.fullness() > 1:
                self._reclaim(memory.prune)
            width = min(self._step_leaves // working, self._max_width)
            memory.reserve(working * width, working * width)
            working = puct.descend(
                memory.trees, memory.tallies, step, self._active, done, budgets, plan, width,
                visits_per_leaf, on_clock, exploration, settings.first_play_reduction,
            )  # fmt: skip
            self._finish_step(step)
            if stop and stop(int(done.sum())):
                break
        return done

    def result(self) -> RootMoves:
        active, memory = self._active, self._memory
        offsets = np.zeros(len(active) + 1, np.int32)
        np.cumsum(self.move_counts(), out=offsets[1:])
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
            seat_values=np.empty((len(active), self.game.seats), np.float32),
        )
        leaders = np.empty_like(active)
        roots.read_roots(memory.trees, active, out, leaders)
        if memory.tallies is None:
            roots.favour_the_surest(out)
            out.seat_values[:] = (out.root_values * memory.trees.nodes["sign"][active])[:, None] * (1, -1)
        else:
            out.seat_values[:] = memory.tallies[leaders, seats.VALUES :][:, : self.game.seats].clip(-1, 1)
            movers = memory.tallies[active, seats.MOVER].astype(np.intp)
            out.root_values[:] = out.seat_values[np.arange(len(active)), movers]
        return out

    def line(self, table: int, move: int) -> list[int]:
        """`move`, and the play that the search expects after it."""
        return roots.expected_line(self._memory.trees, self._roots[table], move)

    @property
    def _active(self) -> Indices:
        return self._roots[self._tables]

    def move_counts(self) -> Indices:
        counts: Indices = self._memory.trees.nodes["move_count"][self._active]
        return counts

    def _reclaim(self, keep: Callable[[Indices], None]) -> None:
        live = np.flatnonzero(self._roots != NONE)
        keep(self._roots[live])
        self._roots[live] = np.arange(len(live))

    def _finish_step(self, step: Step) -> None:
        """Expand the nodes that the descents reached, value their leaves and back the values up."""
        memory, counts = self._memory, step.counts
        if counts[UNLISTED]:
            self._list_moves(step.unlisted[: counts[UNLISTED]])
        if self.game.has_chance:
            self._reserve_slots(step.waiting[: counts[WAITING]])
        puct.expand(memory.trees, memory.tallies, step)
        if count := counts[LEAVES]:
            leaves = self.game.apply(memory.states_of(step.leaf_parents[:count]), step.leaf_moves[:count])
            back_up = self._back_up_duel if memory.tallies is None else self._back_up_seats
            back_up(step, leaves)

    def _reserve_slots(self, waiting: Indices) -> None:
        """Enough for every move of these nodes, since chance gives each of its outcomes a slot at once."""
        nodes = self._memory.trees.nodes
        moves = int(nodes["move_count"][nodes["transposition"][waiting]].sum())
        self._memory.reserve(len(waiting), 2 * len(waiting) + moves // VECTOR_SIZE)

    def _list_moves(self, parents: Indices) -> None:
        legal, weights = self._weighted_moves(self._memory.states_of(parents))
        self._memory.reserve(candidates=len(legal.moves))
        branching.list_candidates(self._memory.trees, parents, legal.offsets, legal.moves, weights)

    def _weighted_moves(self, states: States) -> tuple[MoveLists, Floats]:
        legal = self.game.legal_moves(states)
        if self.game.has_chance and (by_chance := self.game.movers(states) == CHANCE).any():
            counts, weights = np.diff(legal.offsets), np.empty(len(legal.moves), np.float32)
            for wanted, weigh in (by_chance, self.game.chance_weights), (~by_chance, self._prior_weights):
                if wanted.any():
                    weights[wanted.repeat(counts)] = weigh(states.compress(wanted), legal.only(wanted))
        else:
            weights = self._prior_weights(states, legal)
        return legal, weights

    def _prior_weights(self, states: States, legal: MoveLists) -> Floats:
        scores: Floats = np.multiply(
            self.evaluator.move_scores(states, legal), 1 / self.settings.prior_temperature, dtype=np.float32
        )
        np.exp(np.minimum(scores, HIGHEST_SCORE, out=scores), out=scores)
        return scores

    def _back_up_duel(self, step: Step, leaves: States) -> None:
        memory, (proofs, plies), movers = self._memory, self.game.solve(leaves), self.game.movers(leaves)
        unknown = memory.add_leaves(step.leaves[: len(leaves)], leaves, proofs)
        values = self.evaluator.values(leaves.take(unknown)) if len(unknown) else np.empty(0)
        backup.back_up(memory.trees, step, movers, proofs, plies, values)

    def _back_up_seats(self, step: Step, leaves: States) -> None:
        memory, count = self._memory, len(leaves)
        unknown = memory.add_leaves(step.leaves[:count], leaves, np.full(count, np.nan, np.float32))
        values, bases = np.empty((count, self.game.seats), np.float32), np.empty(count, np.int8)
        values[unknown], bases[unknown] = prospects(
            self.game, self.evaluator, leaves.take(unknown), pace_of(self.game).chance_outcomes
        )
        assert memory.tallies is not None
        seats.back_up_seats(memory.trees, memory.tallies, step, self.game.movers(leaves), values, bases)
