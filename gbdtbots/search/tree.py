"""The arrays that hold search trees. Kernels see these indices and numbers, never a state or a model.

A move's statistics lie in a slot: one of the eight lanes of a fan, numbered `8 * fan + lane`. A node has a
chain of fans, and a root has a slot in a fan that belongs to no node.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.compiled import lean_kernel
from gbdtbots.search.octets import LANES

NONE = -1
Indices = NDArray[np.int32]
Records = NDArray[Any]
Record = Any

# What a slot's `link` holds, if not the first fan of a node that a descent can go on to.
EMPTY, UNTRIED, BUSY, LEAF, PROVEN = range(-5, 0)
BARRED = 1e30
"""An empty slot, and one that is proven to lose, has a mean this bad, so that it is never selected."""

FAN = np.dtype(
    [
        ("mean", "f4", LANES),  # for seat 0; 0 until visited
        ("prior", "f4", LANES),
        ("visits", "i4", LANES),
        ("link", "i4", LANES),
        ("node", "i4", LANES),  # or, while UNTRIED, the move
        ("pending", "i2", LANES),  # descents through here that await their value
        ("above", "i4"),  # the slot of the node that the fan belongs to
        ("next", "i4"),
        ("sign", "f4"),  # 1 if seat 0 chooses among these moves, else -1
        ("tried_prior", "f4"),  # of the whole chain, in its first fan
    ],
    align=True,
)
"""All that a descent or a backup needs of a node, in three cache lines."""

NODE = np.dtype(
    [
        ("slot", "i4"),
        ("fan", "i4"),  # NONE until the second visit, since most leaves never get one
        ("move", "i4"),  # that led here
        ("twin", "i4"),  # an earlier node of the same position, or itself
        ("candidates", "i4"),  # where its legal moves start
        ("move_count", "i4"),  # 0 until they are known
        ("tried", "i4"),
        ("estimate", "f4"),  # the model's own value, for seat 0
        ("proof", "f4"),  # the exact value for seat 0, or NaN
        ("plies", "i2"),  # from a proven node to the end
        ("sign", "i1"),  # 1 if seat 0 moves, else -1
        ("spread", "?"),  # every move has a slot; else only the tried ones, and the likeliest of the rest
    ],
    align=True,
)

WALKER = np.dtype([("tree", "i4"), ("slot", "i4"), ("value", "f4")])

# The places in `Trees.used` and in `Step.counts`.
NODES, FANS, CANDIDATES = range(3)
LEAVES, WAITING, UNLISTED, COLLISIONS = range(4)


class Trees(NamedTuple):
    nodes: Records  # of NODE
    fans: Records  # of FAN
    candidates: NDArray[np.int64]  # lists of legal moves with their priors, which twins share
    used: NDArray[np.int64]


class Step(NamedTuple):
    """What one round of descents found. Its new leaves are the last `counts[LEAVES]` nodes."""

    counts: NDArray[np.int64]
    leaf_parents: Indices
    leaf_moves: Indices
    waiting: Indices  # nodes that need slots before the descent can take its last step
    unlisted: Indices  # those of them whose policy no twin has
    collisions: Indices  # busy slots that a descent ran into
    walkers: Records  # of WALKER: the descents or backups under way


class RootMoves(NamedTuple):
    """Every legal move of some roots, end to end."""

    offsets: Indices  # [roots + 1]
    moves: Indices  # [total]
    visits: Indices  # [total]
    priors: NDArray[np.float32]  # [total]
    values: NDArray[np.float32]  # [total]: for the root's mover, NaN if unvisited
    weights: NDArray[np.float32]  # [total]: the visits, corrected by what is proven
    root_values: NDArray[np.float32]  # [roots]: the value of the move with the most weight
    proven: NDArray[np.bool_]  # [roots]


@lean_kernel
def fan_of(trees: Trees, slot: int) -> Record:
    # An unsigned index spares the check for a negative one.
    return trees.fans[np.uint64(slot) // np.uint64(LANES)]


@lean_kernel
def lane_of(slot: int) -> int:
    return slot & LANES - 1


@lean_kernel
def node_in(trees: Trees, slot: int) -> int:
    fan, lane = fan_of(trees, slot), lane_of(slot)
    node: int = fan.node[lane]
    return node


@lean_kernel
def move_in(trees: Trees, slot: int) -> int:
    fan, lane = fan_of(trees, slot), lane_of(slot)
    move: int = fan.node[lane] if fan.link[lane] == UNTRIED else trees.nodes[fan.node[lane]].move
    return move


@lean_kernel
def first_slot(node: Record) -> int:
    return NONE if node.fan == NONE else int(LANES * node.fan)


@lean_kernel
def next_slot(trees: Trees, slot: int) -> int:
    """Of the same node, or NONE after its last."""
    fan, lane = fan_of(trees, slot), lane_of(slot)
    if lane < LANES - 1:
        return NONE if fan.link[lane + 1] == EMPTY else slot + 1
    return NONE if fan.next == NONE else int(LANES * fan.next)


@lean_kernel
def new_fan(trees: Trees, above: int, sign: int) -> int:
    """Returns its first slot."""
    index: int = trees.used[FANS]
    trees.used[FANS] += 1
    fan = trees.fans[np.uint64(index)]
    fan.above, fan.next, fan.sign, fan.tried_prior = above, NONE, sign, 0
    for lane in range(LANES):
        fan.mean[lane], fan.link[lane] = -sign * BARRED, EMPTY
        fan.prior[lane] = fan.visits[lane] = fan.pending[lane] = 0
    return LANES * index
