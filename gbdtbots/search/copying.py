"""Reclaims memory, by copying the branches that are still wanted."""

import numpy as np

from gbdtbots.kernels.compiling import lean_kernel, prefetch
from gbdtbots.kernels.float_vectors import VECTOR_SIZE
from gbdtbots.search.tree import (
    BLOCKS,
    CANDIDATES,
    ENDED,
    LEAF,
    NODES,
    NONE,
    PROVEN,
    UNTRIED,
    Indices,
    Record,
    Trees,
    block_of,
    entry_of,
)


@lean_kernel
def copy_trees(old: Trees, new: Trees, origins: Indices, roots: int, min_visits: int) -> None:
    """Copy the trees whose roots are `origins[:roots]`, breadth first, spoiling `old`.

    Each new node's old index is left in `origins`. A node with under `min_visits` becomes a leaf.
    The roots' own slots are in the first blocks.
    """
    for at in range(roots):
        new.nodes[at] = old.nodes[origins[at]]
        new.blocks[at], entry = block_of(old, new.nodes[at].slot), entry_of(new.nodes[at].slot)
        new.nodes[at].slot, new.blocks[at].node[entry] = VECTOR_SIZE * at + entry, at
    new.used[NODES] = new.used[BLOCKS] = roots
    at = 0
    while at < new.used[NODES]:
        node = new.nodes[np.uint64(at)]
        node.transposition = at
        above, entry = block_of(new, node.slot), entry_of(node.slot)
        if above.visits[entry] < min_visits and at >= roots:
            node.block, node.move_count, node.tried, node.spread = NONE, 0, 0, False
            if above.link[entry] != PROVEN and above.link[entry] != ENDED:
                above.link[entry] = LEAF
        if node.move_count:
            _copy_candidates(old, new, node)
        if node.block != NONE:
            _copy_blocks(old, new, node, origins)
            above.link[entry] = PROVEN if above.link[entry] == PROVEN else node.block
        at += 1


@lean_kernel
def _copy_candidates(old: Trees, new: Trees, node: Record) -> None:
    """A copied list leaves its new place behind, inverted, so that transpositions go on sharing it."""
    source, target = np.uint64(node.candidates), np.uint64(new.used[CANDIDATES])
    if old.candidates[source] >= 0:
        for place in range(np.uint64(node.move_count)):
            new.candidates[target + place] = old.candidates[source + place]
        old.candidates[source] = ~new.used[CANDIDATES]
        new.used[CANDIDATES] += node.move_count
    node.candidates = ~old.candidates[source]


@lean_kernel
def _copy_blocks(old: Trees, new: Trees, node: Record, origins: Indices) -> None:
    """Copy a node's child blocks, and add the children to the queue of nodes to copy."""
    source, node.block = node.block, new.used[BLOCKS]
    while source != NONE:
        index = new.used[BLOCKS]
        new.used[BLOCKS] += 1
        new.blocks[np.uint64(index)] = old.blocks[np.uint64(source)]
        block = new.blocks[np.uint64(index)]
        source, block.above = block.next, node.slot
        block.next = NONE if source == NONE else index + 1
        for entry in range(VECTOR_SIZE):
            if block.link[entry] > UNTRIED:
                child = np.uint64(new.used[NODES])
                new.used[NODES] += 1
                origins[child], block.node[entry] = block.node[entry], child
                new.nodes[child] = old.nodes[np.uint64(origins[child])]
                new.nodes[child].slot = VECTOR_SIZE * index + entry
                prefetch(old.blocks, max(block.link[entry], 0))
