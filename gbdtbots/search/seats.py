"""What the search adds for a game that is no plain duel: a value for each seat, and nodes of chance.

Each node then has a row of `Tallies`. All signs are 1, and a slot's mean is that of the seat that chooses it.
Nothing is proven. In a plain duel the kernels get None for the tallies, and are compiled without this file.
"""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, OVER, Floats, Seats
from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.kernels.float_vectors import VECTOR_SIZE
from gbdtbots.search.backup import forget_collisions
from gbdtbots.search.chance import ALL_OUTCOMES, PLAYOUT
from gbdtbots.search.tree import (
    EMPTY,
    ENDED,
    GOLDEN_RATIO,
    LEAF,
    NONE,
    Step,
    Trees,
    block_of,
    entry_of,
    next_slot,
    node_in,
)

Tallies = NDArray[np.float32]
"""[nodes, VALUES + 2 * seats]: the columns below, each seat's value, and each seat's first estimate."""
MOVER, BASIS, SQUARES, VALUES = range(4)
"""BASIS is that of the estimate. SQUARES sums the squared surprises that the visits brought the mover."""

FIRST_SPREAD, WIDE_SPREAD, RESOLUTION = 0.1, 0.25, 0.005
SHARPNESS = 3


@lean_kernel
def unit_of(tally: Floats, visits: int) -> np.float32:
    """The scale of exploration at a node, up to 1. `reference.unit` says why."""
    spread = np.sqrt((FIRST_SPREAD**2 + tally[SQUARES]) / visits)
    return np.float32(min(max(spread / WIDE_SPREAD, RESOLUTION * np.sqrt(visits)), 1.0))


@lean_kernel
def draw_outcome(trees: Trees, first_block: int, turn: int) -> int:
    """The slot of a chance node's visit number `turn`. Each outcome comes up as often as it is likely."""
    slot, left = VECTOR_SIZE * first_block, turn * GOLDEN_RATIO % 1
    while True:
        left -= block_of(trees, slot).prior[entry_of(slot)]
        following = next_slot(trees, slot)
        if left < 0 or following == NONE:
            return slot
        slot = following


@lean_kernel
def back_up_seats(
    trees: Trees, tallies: Tallies, step: Step, movers: Seats, values: Floats, bases: NDArray[np.int8]
) -> None:
    """Finish the step. Of `values` [leaves, seats] and `bases`, only those of new positions are read."""
    forget_collisions(trees, step)
    seats = values.shape[1]
    for leaf, mover in enumerate(movers):
        at = step.leaves[leaf]
        node, tally = trees.nodes[at], tallies[at]
        is_new, earlier = node.transposition == at, tallies[node.transposition]
        node.sign, node.estimate = 1, 0
        block_of(trees, node.slot).link[entry_of(node.slot)] = ENDED if mover == OVER else LEAF
        tally[MOVER], tally[SQUARES] = mover, 0
        tally[BASIS] = bases[leaf] if is_new else earlier[BASIS]
        for seat in range(seats):
            estimate = values[leaf, seat] if is_new else earlier[VALUES + seats + seat]
            tally[VALUES + seat] = tally[VALUES + seats + seat] = estimate
        revalue_path(trees, tallies, node.slot)


@lean_kernel
def revalue_path(trees: Trees, tallies: Tallies, slot: int) -> None:
    """Add a visit to the node in `slot` and to all above it, whose values follow from their children's."""
    block, entry = block_of(trees, slot), entry_of(slot)
    block.visits[entry] += 1
    block.pending[entry] -= 1
    while block.above != NONE:
        child, at = tallies[block.node[entry]], node_in(trees, block.above)
        tally, mover = tallies[at], int(tallies[at, MOVER])
        if mover != CHANCE:
            block.mean[entry] = min(max(child[VALUES + mover], -1), 1)
        block, entry = block_of(trees, block.above), entry_of(block.above)
        visits, before = block.visits[entry], tally[VALUES + mover]
        block.visits[entry] += 1
        block.pending[entry] -= 1
        _revalue(trees, tallies, at)
        if mover != CHANCE:
            tally[SQUARES] += visits * (visits + 1.0) * (tally[VALUES + mover] - before) ** 2


@lean_kernel
def _revalue(trees: Trees, tallies: Tallies, at: int) -> None:
    """As `reference.revalue`, in one pass over the children for each two seats."""
    tally, seats = tallies[at], (tallies.shape[1] - VALUES) // 2
    by_chance = tally[MOVER] == CHANCE
    for first in range(0, seats, 2):
        one, other = np.uint64(VALUES + first), np.uint64(VALUES + min(first + 1, seats - 1))
        guessed, index = np.uint64(seats), trees.nodes[at].block
        weights = total = other_total = guesses = other_guesses = 0.0
        while index != NONE:
            block = trees.blocks[np.uint64(index)]
            for entry in range(VECTOR_SIZE):
                if block.link[entry] == EMPTY:
                    break
                if block.visits[entry]:
                    child, visits = np.uint64(block.node[entry]), np.float64(block.visits[entry])
                    weight = block.prior[entry] if by_chance else visits**SHARPNESS
                    weights += weight
                    total += weight * tallies[child, one]
                    other_total += weight * tallies[child, other]
                    if by_chance:
                        guesses += weight * tallies[child, one + guessed]
                        other_guesses += weight * tallies[child, other + guessed]
            index = block.next
        tally[one] = _mean(tally, tally[one + guessed], weights, total, guesses)
        tally[other] = _mean(tally, tally[other + guessed], weights, other_total, other_guesses)


@lean_kernel
def _mean(tally: Floats, estimate: float, weights: float, total: float, guesses: float) -> float:
    """`total` and `guesses` are the weighted sums of the children's values and of their first estimates."""
    if tally[MOVER] != CHANCE:
        return (estimate + total) / (1 + weights)
    if tally[BASIS] == PLAYOUT:
        return total / weights
    trust = 1.0 if tally[BASIS] == ALL_OUTCOMES else 1 - weights
    return (1 - weights) * estimate + total - trust * (guesses - weights * estimate)
