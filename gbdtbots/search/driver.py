"""Many trees in lock step: each step asks the game and the evaluator once, for all its leaves."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, Floats, Game, MoveLists, States
from gbdtbots.kernels.float_vectors import VECTOR_SIZE
from gbdtbots.search import backup, branching, puct, roots, seats
from gbdtbots.search.chance import prospects
from gbdtbots.search.errands import Job, run_alone, run_together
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
SPARE_STEPS = 2
"""Up to this many more steps than threads are under way, so that no thread waits for work."""
VISITS_PER_STEP_UNDER_WAY = 6000
"""In a smaller tree, so many leaves picked without each other's values cost more than threads bring."""
NO_PLAN = np.empty((0, 0), np.int32)
HIGHEST_SCORE = 75.0
"""The exponentials of many such scores still add up to a 32-bit float."""


@dataclass
class _Run:
    """One call of `Search.run`, which its steps share."""

    budgets: Indices
    plan: Indices
    done: Indices
    working: int
    """The trees that the latest step found work in."""
    visits_per_leaf: int
    on_clock: bool
    most_steps: int
    kept_visits: int
    at_once: int = 1
    """The steps that may be under way together."""
    stopped: bool = False

    @property
    def shared(self) -> bool:
        return self.at_once > 1

    def room_for_steps(self, simulations: int) -> int:
        return min(max((self.kept_visits + simulations) // VISITS_PER_STEP_UNDER_WAY, 1), self.most_steps)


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
        self._visits_per_leaf = VISITS_PER_LEAF_WITH_CHANCE if game.has_chance else VISITS_PER_LEAF
        tallied = None if is_plain_duel(game) else game.seats
        self._memory = TreeMemory(game.start(1).dtype, evaluator.repeatable, tallied)
        self._steps: list[Step] = []
        # The same threads serve from move to move, with what the game has cached for each.
        self._helpers = lru_cache(maxsize=1)(ThreadPoolExecutor)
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
            run_alone(self._list_moves(bare))
        memory.reserve(blocks=len(active) + int(self.move_counts().sum()) // VECTOR_SIZE)
        roots.spread_roots(memory.trees, active)

    def warm_up(self) -> None:
        """Load the kernels that only a long run or one on threads would reach."""
        self._reclaim(self._memory.keep)
        backup.forget_collisions(self._memory.trees, Step.empty(0))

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
        threads: int = 1,
        on_clock: bool = False,
    ) -> Indices:
        """Run up to `budgets` new simulations in each tree, and say how many ran; a proven root needs fewer.

        After each step `stop` is told the total so far, and may end the search.
        On more than one thread, the result depends on their timing.
        """
        threads = threads if self.game.compiled else 1  # the interpreter runs one at a time
        most_steps, kept = (threads + SPARE_STEPS, int(self.result().visits.sum())) if threads > 1 else (1, 0)
        done, visits_per_leaf = np.zeros(len(self._tables), np.int32), self._visits_per_leaf
        if on_clock:
            visits_per_leaf = min(visits_per_leaf, VISITS_PER_LEAF_IN_HASTE)
        run = _Run(budgets, plan, done, len(self._tables), visits_per_leaf, on_clock, most_steps, kept)
        while run.working and not run.stopped:
            if self._memory.fullness() > 1:
                self._reclaim(self._memory.prune)
            run.at_once = run.room_for_steps(int(done.sum()))
            self._steps += [Step.empty(self._step_leaves) for _ in range(len(self._steps), run.at_once)]
            jobs = [self._grow(run, step, stop) for step in self._steps[: run.at_once]]
            if run.shared:
                run_together(jobs, self._helpers(threads - 1))
            else:
                run_alone(*jobs)
        return run.done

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

    def _grow(self, run: _Run, step: Step, stop: Callable[[int], bool] | None) -> Job:
        """Take steps until the run ends, memory is full, or there is room for more steps at once."""
        while run.working and not run.stopped:
            yield from self._take_step(run, step)
            simulations = int(run.done.sum())
            if stop and stop(simulations):
                run.stopped = True
            if self._memory.fullness() > 1 or run.room_for_steps(simulations) > run.at_once:
                return
            yield None

    def _take_step(self, run: _Run, step: Step) -> Job:
        memory, settings, counts = self._memory, self.settings, step.counts
        width = min(self._step_leaves // run.working, self._max_width)
        memory.reserve(run.working * width, run.working * width)
        run.working = puct.descend(
            memory.trees, memory.tallies, step, self._active, run.done, run.budgets, run.plan, width,
            run.visits_per_leaf, run.on_clock, settings.exploration, settings.first_play_reduction,
        )  # fmt: skip
        if counts[UNLISTED]:
            yield from self._list_moves(step.unlisted[: counts[UNLISTED]])
        if run.shared or self.game.has_chance:
            self._reserve_slots(step.waiting[: counts[WAITING]])
        puct.expand(memory.trees, memory.tallies, step)
        if count := counts[LEAVES]:
            leaves = self.game.apply(memory.states_of(step.leaf_parents[:count]), step.leaf_moves[:count])
            back_up = self._back_up_duel if memory.tallies is None else self._back_up_seats
            yield from back_up(step, leaves, run.shared)
        elif run.shared:  # every descent may have run into another step's leaves
            backup.forget_collisions(memory.trees, step)

    def _reserve_slots(self, waiting: Indices) -> None:
        """Enough for every move of these nodes, since chance gives each of its outcomes a slot at once."""
        nodes = self._memory.trees.nodes
        moves = int(nodes["move_count"][nodes["transposition"][waiting]].sum())
        self._memory.reserve(len(waiting), 2 * len(waiting) + moves // VECTOR_SIZE)

    def _list_moves(self, parents: Indices) -> Job:
        legal, weights = yield partial(self._weighted_moves, self._memory.states_of(parents))
        self._memory.reserve(candidates=len(legal.moves))
        branching.list_candidates(self._memory.trees, parents, legal.offsets, legal.moves, weights)

    def _weighted_moves(self, states: States) -> tuple[MoveLists, Floats]:
        legal = self.game.legal_moves(states)
        if self.game.has_chance and (by_chance := self.game.movers(states) == CHANCE).any():
            counts, weights = np.diff(legal.offsets), np.empty(len(legal.moves), np.float32)
            for wanted, weigh in (by_chance, self.game.chance_weights), (~by_chance, self._prior_weights):
                if wanted.any():
                    rows, offsets = wanted.repeat(counts), np.append(0, counts[wanted]).cumsum(dtype=np.int32)
                    weights[rows] = weigh(states.compress(wanted), MoveLists(offsets, legal.moves[rows]))
        else:
            weights = self._prior_weights(states, legal)
        return legal, weights

    def _prior_weights(self, states: States, legal: MoveLists) -> Floats:
        scores: Floats = np.minimum(
            self.evaluator.move_scores(states, legal), HIGHEST_SCORE, dtype=np.float32
        )
        np.exp(scores, out=scores)
        return scores

    def _back_up_duel(self, step: Step, leaves: States, shared: bool) -> Job:
        memory, (proofs, plies), movers = self._memory, self.game.solve(leaves), self.game.movers(leaves)
        unknown = memory.add_leaves(step.leaves[: len(leaves)], leaves, proofs, shared)
        values = (yield partial(self.evaluator.values, leaves.take(unknown))) if len(unknown) else np.empty(0)
        backup.back_up(memory.trees, step, movers, proofs, plies, values)

    def _back_up_seats(self, step: Step, leaves: States, shared: bool) -> Job:
        memory, count = self._memory, len(leaves)
        unknown = memory.add_leaves(step.leaves[:count], leaves, np.full(count, np.nan, np.float32), shared)
        values, bases = np.empty((count, self.game.seats), np.float32), np.empty(count, np.int8)
        values[unknown], bases[unknown] = yield partial(
            prospects, self.game, self.evaluator, leaves.take(unknown), pace_of(self.game).chance_outcomes
        )
        assert memory.tallies is not None
        seats.back_up_seats(memory.trees, memory.tallies, step, self.game.movers(leaves), values, bases)
