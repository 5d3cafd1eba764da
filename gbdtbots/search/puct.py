"""The way down: which leaves a search step visits. `reference.puct` states the formula plainly."""

import math

import numpy as np

from gbdtbots.game import CHANCE
from gbdtbots.kernels.compiling import lean_kernel, prefetch
from gbdtbots.kernels.float_vectors import VECTOR_SIZE, highest, vector, where_zero
from gbdtbots.search.backup import visit
from gbdtbots.search.branching import open_node, spread, sprout
from gbdtbots.search.seats import MOVER, VALUES, Tallies, draw_outcome, revalue_path, unit_of
from gbdtbots.search.tree import (
    BUSY,
    COLLISIONS,
    LEAF,
    NONE,
    UNLISTED,
    UNTRIED,
    WAITING,
    Indices,
    Record,
    Step,
    Trees,
    block_of,
    entry_of,
    first_slot,
    move_in,
    next_slot,
)

VIRTUAL_LOSS = 0.4
"""How much worse than its mean a pending visit counts. A whole loss would push a wide step onto bad moves."""
SCORE_FLOOR = 3.0
"""No score of an open move is further below zero than this."""
MAX_SCALE = 1e20
"""Far below `BARRED`."""

Exploration = tuple[float, float]
"""The weight on the prior, and its growth with the visits."""


@lean_kernel
def descend(
    trees: Trees,
    tallies: Tallies | None,
    step: Step,
    roots: Indices,
    done: Indices,
    budgets: Indices,
    plan: Indices,
    width: int,
    visits_per_leaf: int,
    staggered: bool,
    exploration: Exploration,
    reduction: float,
) -> int:
    """Start up to `width` simulations in each tree that has budget left, and count those trees.

    `plan` [trees, simulations] prescribes the root's moves; with no columns, PUCT picks them.
    A step takes fewer leaves from a small tree, because each is picked without the values of the others:
    one for every `visits_per_leaf` visits at first, and later a third as many.
    `staggered` descents follow each other down a tree one level apart, so that the processor overlaps them.
    They choose as they would one by one, but for proofs that are still to be reached.
    """
    step.counts[:] = 0
    working = walking = turn = 0
    while turn < width or walking:
        if turn < width and (staggered or not walking):
            started, visits_needed = 0, max(turn, 3 * (turn - 2)) * visits_per_leaf
            for tree in range(len(roots)):
                if done[tree] >= budgets[tree]:
                    continue
                root = trees.nodes[np.uint64(roots[tree])]
                block, entry = block_of(trees, root.slot), entry_of(root.slot)
                if _is_settled(root) or block.visits[entry] < visits_needed:
                    continue
                if not math.isnan(root.proof):
                    slot = _likeliest_untried(trees, root)
                elif plan.shape[1]:
                    slot = _slot_of(trees, root, plan[tree, done[tree]])
                else:
                    slot = _select(trees, tallies, root.slot, exploration, 0.0)
                block.pending[entry] += 1
                done[tree] += 1
                walker = step.walkers[np.uint64(walking + started)]
                walker.tree, walker.slot = tree, slot
                started += 1
            working, walking = max(working, started), walking + started
            turn = turn + 1 if started else width
        walking = _walk(trees, tallies, step, walking, done, exploration, reduction)
    return working


@lean_kernel
def _walk(
    trees: Trees,
    tallies: Tallies | None,
    step: Step,
    count: int,
    done: Indices,
    exploration: Exploration,
    reduction: float,
) -> int:
    """Take every descent down one level, and count those that go on.

    Each one's next block is fetched while the others work.
    """
    walkers, walking = step.walkers, 0
    for index in range(count):
        walker, front = walkers[np.uint64(index)], walkers[np.uint64(walking)]
        tree, slot = walker.tree, walker.slot
        block, entry = block_of(trees, slot), entry_of(slot)
        prefetch(trees.blocks, max(block.link[entry], 0))
        # Those that go on gather at the front, with no branch to mispredict.
        walker.tree, walker.slot = front.tree, front.slot
        front.tree, front.slot = tree, slot
        walking += block.link[entry] >= 0
    for index in range(walking, count):
        walker = walkers[np.uint64(index)]
        done[np.uint64(walker.tree)] -= not _arrive(trees, tallies, step, walker.slot)
    for index in range(walking):
        walker = walkers[np.uint64(index)]
        block, entry = block_of(trees, walker.slot), entry_of(walker.slot)
        walker.slot = _select(trees, tallies, walker.slot, exploration, reduction)
        block.pending[entry] += 1
    return walking


@lean_kernel
def _arrive(trees: Trees, tallies: Tallies | None, step: Step, slot: int) -> bool:
    """End a descent, and say whether it counts as a simulation."""
    block, entry = block_of(trees, slot), entry_of(slot)
    block.pending[entry] += 1
    if block.link[entry] == UNTRIED:
        sprout(trees, step, slot)
    elif block.link[entry] == LEAF:
        # The descent waits even if a transposition has the priors, so that the cache changes no result.
        block.link[entry], at = BUSY, block.node[entry]
        step.waiting[np.uint64(step.counts[WAITING])] = step.unlisted[np.uint64(step.counts[UNLISTED])] = at
        step.counts[WAITING] += 1
        step.counts[UNLISTED] += (
            trees.nodes[np.uint64(trees.nodes[np.uint64(at)].transposition)].move_count == 0
        )
    elif block.link[entry] == BUSY:
        # Its pending marks stay for this step, and steer the next descents elsewhere.
        step.collisions[step.counts[COLLISIONS]] = slot
        step.counts[COLLISIONS] += 1
        return False
    elif tallies is not None:
        revalue_path(trees, tallies, slot)
    else:
        value = np.float32(0)  # replaced by the proof
        while slot != NONE:
            slot, value = visit(trees, slot, value)
    return True


@lean_kernel
def expand(trees: Trees, tallies: Tallies | None, step: Step) -> None:
    """Now that the priors are known, take each waiting descent on to the likeliest move, or to an outcome."""
    for at in step.waiting[: step.counts[WAITING]]:
        node = trees.nodes[np.uint64(at)]
        transposition = trees.nodes[np.uint64(node.transposition)]
        node.candidates, node.move_count = transposition.candidates, transposition.move_count
        open_node(trees, node)
        slot = VECTOR_SIZE * node.block + entry_of(
            ~highest(vector(trees.blocks[np.uint64(node.block)].prior))
        )
        if tallies is not None:  # noqa: SIM102 (Numba drops only a branch with no other condition)
            if tallies[at, MOVER] == CHANCE:
                spread(trees, node)
                slot = draw_outcome(trees, node.block, block_of(trees, node.slot).visits[entry_of(node.slot)])
        block_of(trees, slot).pending[entry_of(slot)] += 1
        sprout(trees, step, slot)


@lean_kernel
def _select(
    trees: Trees, tallies: Tallies | None, slot: int, exploration: Exploration, reduction: float
) -> int:
    """The slot with the best PUCT score, among those of the node in `slot`."""
    above, entry = block_of(trees, slot), entry_of(slot)
    at = above.link[entry]
    block = trees.blocks[np.uint64(at)]
    value, unit = block.sign * above.mean[entry], np.float32(1)
    if tallies is not None:
        tally = tallies[above.node[entry]]
        if tally[MOVER] == CHANCE:
            return draw_outcome(trees, at, above.visits[entry] + above.pending[entry])
        value, unit = tally[VALUES + int(tally[MOVER])], unit_of(tally, above.visits[entry])
    seen, (weight, growth) = np.float32(above.visits[entry] + above.pending[entry]), exploration
    if growth:
        seen *= np.sqrt(np.float32(1) + np.float32(growth) * seen)
    scale = unit * np.float32(weight) * np.sqrt(seen)
    scale = min(scale, np.float32(MAX_SCALE))
    first_play = value - unit * np.float32(reduction) * np.sqrt(block.tried_prior)
    first_play = max(first_play, np.float32(-2))
    best_rank, best_block = -1, at
    while at != NONE:
        block = trees.blocks[np.uint64(at)]
        visits, pending = vector(block.visits), vector(block.pending)
        values = SCORE_FLOOR + block.sign * vector(block.mean) + where_zero(visits, first_play)
        rank = highest(
            values + (scale * vector(block.prior) - unit * VIRTUAL_LOSS * pending) / (1 + visits + pending)
        )
        best_rank, best_block = max(best_rank, rank), at if rank > best_rank else best_block
        at = block.next
    return int(VECTOR_SIZE * best_block + entry_of(~best_rank))


@lean_kernel
def _is_settled(root: Record) -> bool:
    # A won root still tries each move once: by always taking the shortest win, the winner makes progress.
    return bool(not math.isnan(root.proof) and (root.tried == root.move_count or root.plies <= 1))


@lean_kernel
def _likeliest_untried(trees: Trees, root: Record) -> int:
    slot, best, best_prior = first_slot(root), NONE, -1.0
    while slot != NONE:
        block, entry = block_of(trees, slot), entry_of(slot)
        if block.link[entry] == UNTRIED and block.prior[entry] > best_prior:
            best, best_prior = slot, block.prior[entry]
        slot = next_slot(trees, slot)
    return best


@lean_kernel
def _slot_of(trees: Trees, root: Record, move: int) -> int:
    slot = first_slot(root)
    while move_in(trees, slot) != move:
        slot = next_slot(trees, slot)
    return slot
