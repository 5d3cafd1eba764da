"""The way up: new values and proofs reach the root."""

import math

import numpy as np
from numpy.typing import NDArray

from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.search.tree import (
    BARRED,
    COLLISIONS,
    LEAF,
    NONE,
    PROVEN,
    Record,
    Step,
    Trees,
    block_of,
    entry_of,
    first_slot,
    next_slot,
    node_in,
)


@lean_kernel
def back_up(
    trees: Trees,
    step: Step,
    movers: NDArray[np.int8],
    proofs: NDArray[np.float32],
    plies: NDArray[np.int16],
    values: NDArray[np.float64],
) -> None:
    """Finish the step. `values` has one for each unproven leaf whose position is new, for its mover."""
    forget_collisions(trees, step)
    walkers, walking, valued = step.walkers, len(movers), 0
    for leaf in range(walking):
        at = step.leaves[leaf]
        node = trees.nodes[np.uint64(at)]
        block, entry = block_of(trees, node.slot), entry_of(node.slot)
        block.link[entry], node.sign = LEAF, 1 if movers[leaf] == 0 else -1
        if not math.isnan(proofs[leaf]):
            node.estimate = proofs[leaf]
            _prove(trees, node, proofs[leaf], plies[leaf])
        elif node.transposition == at:
            node.estimate = node.sign * values[valued]
            valued += 1
        else:
            node.estimate = trees.nodes[np.uint64(node.transposition)].estimate
        walkers[leaf].slot, walkers[leaf].value = node.slot, node.estimate
    while walking:
        arrived, walking = walking, 0
        for index in range(arrived):
            walker, front = walkers[np.uint64(index)], walkers[np.uint64(walking)]
            front.slot, front.value = visit(trees, walker.slot, walker.value)
            walking += front.slot != NONE


@lean_kernel
def forget_collisions(trees: Trees, step: Step) -> None:
    for slot in step.collisions[: step.counts[COLLISIONS]]:
        while slot != NONE:
            block, entry = block_of(trees, slot), entry_of(slot)
            block.pending[entry] -= 1
            slot = block.above


@lean_kernel
def visit(trees: Trees, slot: int, value: np.float32) -> tuple[int, np.float32]:
    """Add one visit worth `value` for seat 0. Returns the slot above, and the value to pass on to it."""
    block, entry = block_of(trees, slot), entry_of(slot)
    block.visits[entry] += 1
    block.pending[entry] -= 1
    if block.link[entry] == PROVEN:
        value = trees.nodes[block.node[entry]].proof
    else:
        block.mean[entry] += (value - block.mean[entry]) / np.float32(block.visits[entry])
    return block.above, value


@lean_kernel
def _prove(trees: Trees, node: Record, proof: np.float32, plies: int) -> None:
    """A node above is proven by one move that wins, or once all its moves are proven."""
    while True:
        node.proof, node.plies = proof, plies
        block, entry = block_of(trees, node.slot), entry_of(node.slot)
        block.link[entry] = PROVEN
        block.mean[entry] = proof if block.sign * proof > -1 else -block.sign * BARRED
        if block.above == NONE:
            return
        node = trees.nodes[node_in(trees, block.above)]
        if block.sign * proof < 1 and node.tried < node.move_count:
            return
        complete, best, plies = _best_proven(trees, node)
        if not (complete or best >= 1):
            return
        proof, plies = np.float32(node.sign * best), plies + 1


@lean_kernel
def _best_proven(trees: Trees, node: Record) -> tuple[bool, float, int]:
    """Whether all moves are proven, and the value for the mover and the plies after the best of them."""
    slot, proven, best, plies = first_slot(node), 0, -math.inf, 0
    while slot != NONE:
        block, entry = block_of(trees, slot), entry_of(slot)
        if block.link[entry] == PROVEN:
            child = trees.nodes[block.node[entry]]
            value, proven = node.sign * child.proof, proven + 1
            # Win soon, lose late.
            if value > best or (value == best and (child.plies < plies) == (value > 0)):
                best, plies = value, child.plies
        slot = next_slot(trees, slot)
    return proven == node.move_count, best, plies
