"""The arrays that hold search trees. Kernels see these indices and numbers, never a state or a model."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NONE = -1
Indices = NDArray[np.int32]
Records = NDArray[Any]

NODE = np.dtype(
    [
        ("parent", "i4"),
        ("edge", "i4"),  # the parent's edge that leads here
        ("first_edge", "i4"),
        ("edge_count", "i4"),  # 0 until the second visit, since most leaves never get one
        ("tried", "i4"),  # edges with a child come first, and the likeliest of the rest is next
        ("visits", "i4"),
        ("pending", "i4"),  # descents through here that await their value
        ("mean", "f4"),  # for seat 0
        ("proof", "f4"),  # the exact value for seat 0, or NaN
        ("tried_prior", "f4"),
        ("plies", "i2"),  # from a proven node to the end
        ("sign", "i1"),  # 1 if seat 0 moves, else -1
        ("busy", "?"),  # its value or policy is being computed
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("move", "i4"),
        ("child", "i4"),
        ("prior", "f4"),
        ("mean", "f4"),  # for the parent's mover
        ("visits", "i4"),
        ("pending", "i2"),
        ("proven", "?"),
    ],
    align=True,
)

WALKER = np.dtype([("tree", "i4"), ("node", "i4"), ("value", "f4")])

# The slots of `Step.counts`.
NODES_USED, EDGES_USED, LEAVES, UNEXPANDED, COLLISIONS = range(5)


class Step(NamedTuple):
    """What one round of descents found. Its new leaves are the last `counts[LEAVES]` nodes."""

    counts: NDArray[np.int64]
    leaf_parents: Indices
    leaf_moves: Indices
    unexpanded: Indices  # nodes that need a policy before the descent can take its last step
    collisions: Indices  # busy nodes that a descent ran into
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
