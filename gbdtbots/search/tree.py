"""The arrays that hold search trees. Kernels see these indices and numbers, never a state or a model.

A move's statistics lie in a slot: one of the eight entries of a child block, numbered `8 * block + entry`.
A node has a chain of blocks, and a root has a slot in a block that belongs to no node.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.kernels.float_vectors import VECTOR_SIZE

NONE = -1
GOLDEN_RATIO = (5**0.5 - 1) / 2
"""The fractions of its multiples spread evenly from 0 to 1, and have no period."""
Indices = NDArray[np.int32]
Records = NDArray[Any]
Record = Any

# What a slot's `link` holds, if not the first block of a node that a descent can go on to.
# A finished game is PROVEN in a plain duel, and ENDED in any other game.
EMPTY, UNTRIED, BUSY, LEAF, ENDED, PROVEN = range(-6, 0)
BARRED = 1e30
"""An empty slot, and one that is proven to lose, has a mean this bad, so that it is never selected."""

BLOCK = np.dtype(
    [
        ("mean", "f4", VECTOR_SIZE),  # for seat 0; 0 until visited
        ("prior", "f4", VECTOR_SIZE),
        ("visits", "i4", VECTOR_SIZE),
        ("link", "i4", VECTOR_SIZE),
        ("node", "i4", VECTOR_SIZE),  # or, while UNTRIED, the move
        ("pending", "i2", VECTOR_SIZE),  # descents through here that await their value
        ("above", "i4"),  # the slot of the node that the block belongs to
        ("next", "i4"),
        ("sign", "f4"),  # 1 if seat 0 chooses among these moves, else -1
        ("tried_prior", "f4"),  # of the whole chain, in its first block
    ],
    align=True,
)
"""All that a descent or a backup needs of a node, in three cache lines."""

NODE = np.dtype(
    [
        ("slot", "i4"),
        ("block", "i4"),  # NONE until the second visit, since most leaves never get one
        ("move", "i4"),  # that led here
        ("transposition", "i4"),  # an earlier node of the same position, or itself
        ("candidates", "i4"),  # where its legal moves start
        ("move_count", "i4"),  # 0 until they are known
        ("tried", "i4"),
        ("estimate", "f4"),  # the model's own value, for seat 0; NaN until it is known
        ("proof", "f4"),  # the exact value for seat 0, or NaN
        ("plies", "i2"),  # from a proven node to the end
        ("sign", "i1"),  # 1 if seat 0 moves, else -1
        ("spread", "?"),  # every move has a slot; else only the tried ones, and the likeliest of the rest
    ],
    align=True,
)

WALKER = np.dtype([("tree", "i4"), ("slot", "i4"), ("value", "f4")])

# The places in `Trees.used` and in `Step.counts`.
NODES, BLOCKS, CANDIDATES = range(3)
LEAVES, WAITING, UNLISTED, COLLISIONS = range(4)


class Trees(NamedTuple):
    nodes: Records  # of NODE
    blocks: Records  # of BLOCK
    candidates: NDArray[np.int64]  # lists of legal moves with their priors, which transpositions share
    used: NDArray[np.int64]


class Step(NamedTuple):
    """What one round of descents found."""

    counts: NDArray[np.int64]
    leaves: Indices  # the new nodes
    leaf_parents: Indices
    leaf_moves: Indices
    waiting: Indices  # nodes that need slots before the descent can take its last step
    unlisted: Indices  # the waiting nodes whose priors must come from the evaluator
    collisions: Indices  # busy slots that a descent ran into
    walkers: Records  # of WALKER: the descents or backups under way

    @classmethod
    def empty(cls, size: int) -> "Step":
        return cls._make([np.zeros(4, np.int64), *np.empty((6, size), np.int32), np.empty(size, WALKER)])


class RootMoves(NamedTuple):
    """Every legal move of some roots, end to end."""

    offsets: Indices  # [roots + 1]
    moves: Indices  # [total]
    visits: Indices  # [total]
    priors: NDArray[np.float32]  # [total]
    values: NDArray[np.float32]  # [total]: for the root's mover, NaN if unvisited
    weights: NDArray[np.float32]  # [total]: the visits, corrected by the values and by what is proven
    root_values: NDArray[np.float32]  # [roots]: the value of the move with the most weight
    proven: NDArray[np.bool_]  # [roots]
    seat_values: NDArray[np.float32]  # [roots, seats]: the same move's value for each seat


@lean_kernel
def block_of(trees: Trees, slot: int) -> Record:
    # An unsigned index spares the check for a negative one.
    return trees.blocks[np.uint64(slot) // np.uint64(VECTOR_SIZE)]


@lean_kernel
def entry_of(slot: int) -> int:
    return slot & VECTOR_SIZE - 1


@lean_kernel
def node_in(trees: Trees, slot: int) -> int:
    block, entry = block_of(trees, slot), entry_of(slot)
    node: int = block.node[entry]
    return node


@lean_kernel
def move_in(trees: Trees, slot: int) -> int:
    block, entry = block_of(trees, slot), entry_of(slot)
    move: int = block.node[entry] if block.link[entry] == UNTRIED else trees.nodes[block.node[entry]].move
    return move


@lean_kernel
def first_slot(node: Record) -> int:
    return NONE if node.block == NONE else int(VECTOR_SIZE * node.block)


@lean_kernel
def next_slot(trees: Trees, slot: int) -> int:
    """The next slot of the same node, or NONE after its last."""
    block, entry = block_of(trees, slot), entry_of(slot)
    if entry < VECTOR_SIZE - 1:
        return NONE if block.link[entry + 1] == EMPTY else slot + 1
    return NONE if block.next == NONE else int(VECTOR_SIZE * block.next)


@lean_kernel
def new_block(trees: Trees, above: int, sign: int) -> int:
    """Add an empty child block, and return its first slot."""
    index: int = trees.used[BLOCKS]
    trees.used[BLOCKS] += 1
    block = trees.blocks[np.uint64(index)]
    block.above, block.next, block.sign, block.tried_prior = above, NONE, sign, 0
    for entry in range(VECTOR_SIZE):
        block.mean[entry], block.link[entry] = -sign * BARRED, EMPTY
        block.prior[entry] = block.visits[entry] = block.pending[entry] = 0
    return VECTOR_SIZE * index
