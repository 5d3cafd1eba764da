"""The memory that a set of trees grows in."""

import numpy as np

from gbdtbots.game import States
from gbdtbots.search.roots import copy_trees
from gbdtbots.search.tree import EDGE, EDGES_USED, NODE, NODES_USED, NONE, WALKER, Indices, Records, Step

MAX_BYTES = 128 << 20
MAX_OBJECT_STATES = 200_000
"""Python objects' sizes are unknown, so they are counted instead."""


class Pool:
    """Nodes, edges and states, handed out in order and reclaimed by copying what is still wanted."""

    def __init__(self, state_type: np.dtype[np.generic], step_size: int) -> None:
        self.nodes: Records = np.empty(0, NODE)
        self.edges: Records = np.empty(0, EDGE)
        self.states: States = np.empty(0, state_type)
        parents, moves, unexpanded, collisions = np.empty((4, step_size), np.int32)
        walkers = np.empty(step_size, WALKER)
        self.step = Step(np.zeros(5, np.int64), parents, moves, unexpanded, collisions, walkers)
        self.counts = self.step.counts
        self._spare: tuple[Records, Records] = self.nodes, self.edges

    def reserve_nodes(self, count: int) -> None:
        used = self.counts[NODES_USED]
        if used + count > len(self.nodes):
            self.nodes = _grown(self.nodes, used, used + count)
        if used + count > len(self.states):
            self.states = _grown(self.states, used, used + count)

    def reserve_edges(self, count: int) -> None:
        used = self.counts[EDGES_USED]
        if used + count > len(self.edges):
            self.edges = _grown(self.edges, used, used + count)

    def add_roots(self, states: States, signs: Indices, values: Records) -> Indices:
        """`values` are for each state's mover."""
        self.reserve_nodes(len(states))
        first, last = self.counts[NODES_USED], self.counts[NODES_USED] + len(states)
        roots = np.zeros(len(states), NODE)
        roots["parent"], roots["proof"], roots["visits"] = NONE, np.nan, 1
        roots["sign"], roots["mean"] = signs, signs * values
        self.nodes[first:last], self.states[first:last] = roots, states
        self.counts[NODES_USED] = last
        return np.arange(first, last, dtype=np.int32)

    def fullness(self) -> float:
        """1 when the trees must be pruned."""
        nodes, edges = int(self.counts[NODES_USED]), int(self.counts[EDGES_USED])
        size = nodes * (NODE.itemsize + self.states.itemsize) + edges * EDGE.itemsize
        return max(size / MAX_BYTES, nodes / MAX_OBJECT_STATES if self.states.dtype.hasobject else 0)

    def keep(self, roots: Indices, min_visits: int = 0) -> None:
        """Drop all but the trees under `roots`, which become nodes 0, 1, ..."""
        nodes, edges = (
            spare if len(spare) >= len(old) else np.empty_like(old)
            for spare, old in zip(self._spare, (self.nodes, self.edges), strict=True)
        )
        origins = np.empty(self.counts[NODES_USED], np.int32)
        origins[: len(roots)] = roots
        used = copy_trees(self.nodes, self.edges, nodes, edges, origins, len(roots), min_visits)
        self.states[: used[0]] = self.states.take(origins[: used[0]])
        self._spare, self.nodes, self.edges = (self.nodes, self.edges), nodes, edges
        self.counts[NODES_USED], self.counts[EDGES_USED] = used

    def prune(self, roots: Indices) -> None:
        """Like `keep`, and forget the least visited branches until half the room is free."""
        min_visits = 4
        self.keep(roots, min_visits)
        roots = np.arange(len(roots), dtype=np.int32)
        while self.fullness() > 0.5 and min_visits < self.nodes["visits"][roots].max():
            min_visits *= 4
            self.keep(roots, min_visits)


def _grown(array: Records, used: int, needed: int) -> Records:
    # Pages that are never touched cost nothing, so be generous and copy seldom.
    larger = np.empty(4 * needed, array.dtype)
    larger[:used] = array[:used]
    return larger
