"""How a node gets its moves, and a move its node."""

import math

import numpy as np
from numpy.typing import NDArray

from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.kernels.float_vectors import VECTOR_SIZE
from gbdtbots.search.tree import (
    BUSY,
    CANDIDATES,
    LEAVES,
    NODES,
    NONE,
    UNTRIED,
    Indices,
    Record,
    Step,
    Trees,
    block_of,
    entry_of,
    first_slot,
    new_block,
    next_slot,
    node_in,
)

MOVE_BITS = 0xFFFFFFFF
ABOVE_ALL = 2**63 - 1
LEAST_WEIGHT = 1e-35


@lean_kernel
def _candidate(prior: np.float32, move: int) -> int:
    """One integer that orders as the priors do, and among equal ones puts the lowest move first."""
    return int(np.int64(np.float32(prior).view(np.int32)) << 32 | MOVE_BITS - move)


@lean_kernel
def list_candidates(
    trees: Trees, parents: Indices, offsets: Indices, moves: Indices, weights: NDArray[np.float32]
) -> None:
    """Store each parent's legal moves, also for its transposition. Priors are in proportion to `weights`."""
    first = trees.used[CANDIDATES]
    trees.used[CANDIDATES] += len(moves)
    listed = trees.candidates[first:]
    for index, at in enumerate(parents):
        start, end = np.uint64(offsets[index]), np.uint64(offsets[index + 1])
        total = np.float32(0)
        for row in range(start, end):
            total += weights[row] + np.float32(LEAST_WEIGHT)
        share = np.float32(1) / total
        for row in range(start, end):
            listed[row] = _candidate((weights[row] + np.float32(LEAST_WEIGHT)) * share, moves[row])
        for node in trees.nodes[at], trees.nodes[trees.nodes[at].transposition]:
            node.candidates, node.move_count = first + offsets[index], end - start


@lean_kernel
def _add_slot(trees: Trees, node: Record, last: int, candidate: int) -> int:
    """Put a candidate in the slot after `last`, or in the node's first if that is NONE, and return it."""
    slot = last + 1
    if entry_of(slot) == 0:
        slot = new_block(trees, node.slot, node.sign)
        if last == NONE:
            above, entry = block_of(trees, node.slot), entry_of(node.slot)
            node.block = above.link[entry] = slot // VECTOR_SIZE
        else:
            block_of(trees, last).next = slot // VECTOR_SIZE
    block, entry = block_of(trees, slot), entry_of(slot)
    block.prior[entry] = np.int32(candidate >> 32).view(np.float32)
    block.mean[entry], block.link[entry], block.node[entry] = 0, UNTRIED, MOVE_BITS - (candidate & MOVE_BITS)
    return slot


@lean_kernel
def _likeliest_below(trees: Trees, node: Record, bound: int) -> int:
    best, first = 0, np.uint64(node.candidates)
    for row in range(first, first + np.uint64(node.move_count)):
        candidate = trees.candidates[row]
        best = max(best, candidate if candidate < bound else 0)
    return best


@lean_kernel
def spread(trees: Trees, node: Record) -> None:
    """Give every move a slot."""
    node.spread = True
    if node.tried == node.move_count:
        return
    last, bound, slot = NONE, ABOVE_ALL, first_slot(node)
    while slot != NONE:
        last, slot = slot, next_slot(trees, slot)
    if last != NONE:
        block, entry = block_of(trees, last), entry_of(last)
        bound = _candidate(block.prior[entry], block.node[entry])
    for row in range(np.uint64(node.candidates), np.uint64(node.candidates + node.move_count)):
        if trees.candidates[row] < bound:
            last = _add_slot(trees, node, last, trees.candidates[row])


@lean_kernel
def open_node(trees: Trees, node: Record) -> None:
    """Give a node its first slots. Untried moves share one value, so only the likeliest needs a slot yet."""
    if node.move_count <= VECTOR_SIZE:
        spread(trees, node)
    else:
        _add_slot(trees, node, NONE, _likeliest_below(trees, node, ABOVE_ALL))


@lean_kernel
def sprout(trees: Trees, step: Step, slot: int) -> None:
    """Give an untried move a node that awaits its value."""
    block, entry = block_of(trees, slot), entry_of(slot)
    above, child, leaf = node_in(trees, block.above), trees.used[NODES], np.uint64(step.counts[LEAVES])
    parent, node, move = trees.nodes[np.uint64(above)], trees.nodes[np.uint64(child)], block.node[entry]
    step.leaves[leaf], step.leaf_parents[leaf], step.leaf_moves[leaf] = child, above, move
    step.counts[LEAVES] += 1
    trees.used[NODES] += 1
    block.node[entry], block.link[entry] = child, BUSY
    node.slot, node.block, node.move, node.transposition = slot, NONE, move, child
    node.proof = node.estimate = math.nan
    node.move_count = node.tried = node.plies = 0
    node.spread = False
    parent.tried += 1
    trees.blocks[np.uint64(parent.block)].tried_prior += block.prior[entry]
    if not parent.spread and parent.tried < parent.move_count:
        _add_slot(trees, parent, slot, _likeliest_below(trees, parent, _candidate(block.prior[entry], move)))
