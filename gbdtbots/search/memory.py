"""The memory that a set of trees grows in."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Floats, Seats, States
from gbdtbots.kernels.compiling import CACHE_LINE
from gbdtbots.search import transpositions
from gbdtbots.search.copying import copy_trees
from gbdtbots.search.roots import plant
from gbdtbots.search.seats import MOVER, VALUES, Tallies
from gbdtbots.search.tree import BLOCK, NODE, NODES, Indices, Records, Trees

MAX_BYTES = 128 << 20
MAX_OBJECT_STATES = 200_000
"""Python objects' sizes are unknown, so they are counted instead."""
UNTIDY_GROWTH = 1.5
UNTIDY_FULLNESS = 0.03
"""Dead branches stay until memory has grown this much. That spares copying, and their values stay cached."""


class TreeMemory:
    """Nodes, blocks and states, handed out in order and reclaimed by copying what is still wanted."""

    def __init__(
        self, state_type: np.dtype[np.generic], find_transpositions: bool, seats: int | None
    ) -> None:
        """Given `seats`, each node has a tally of their values."""
        self.trees, self._spare = _no_trees(), _no_trees()
        self.tallies: Tallies | None = np.empty((0, VALUES + 2 * seats), np.float32) if seats else None
        self._tally_bytes = 0 if self.tallies is None else self.tallies.itemsize * self.tallies.shape[1]
        self._state_type = state_type
        self._states = np.empty(0, _plain(state_type))
        self._words: transpositions.Words | None = None
        self._table = np.zeros(1 << transpositions.TABLE_BITS, np.int32)
        self._find_transpositions = find_transpositions and not state_type.hasobject
        self._kept_fullness = 0.0

    def reserve(self, nodes: int = 0, blocks: int = 0, candidates: int = 0) -> None:
        trees = self.trees
        used_nodes, used_blocks, used_candidates = trees.used.tolist()
        if used_nodes + nodes > len(trees.nodes):
            self.trees = self.trees._replace(nodes=_grown(trees.nodes, used_nodes, nodes))
        if used_blocks + blocks > len(trees.blocks):
            self.trees = self.trees._replace(blocks=_grown(trees.blocks, used_blocks, blocks))
        if used_candidates + candidates > len(trees.candidates):
            self.trees = self.trees._replace(candidates=_grown(trees.candidates, used_candidates, candidates))
        if used_nodes + nodes > len(self._states):
            self._states = _grown(self._states, used_nodes, nodes)
            self._words = transpositions.as_words(self._states) if self._find_transpositions else None
            if (tallies := self.tallies) is not None:
                self.tallies = np.empty((len(self._states), tallies.shape[1]), np.float32)
                self.tallies[:used_nodes] = tallies[:used_nodes]

    def states_of(self, nodes: Indices) -> States:
        return self._states.take(nodes).view(self._state_type)

    def add_roots(self, states: States, movers: Seats, values: NDArray[np.float64]) -> Indices:
        """`values` are for each state's mover or, where there are tallies, [n, seats]."""
        self.reserve(len(states), len(states))
        roots = np.arange(self.trees.used[NODES], self.trees.used[NODES] + len(states), dtype=np.int32)
        if self.tallies is not None:
            self.tallies[roots] = 0
            self.tallies[roots, MOVER], self.tallies[roots, VALUES:] = movers, np.tile(values, 2)
            movers, values = np.zeros_like(movers), values[np.arange(len(roots)), movers]
        plant(self.trees, movers, values)
        self._states.put(roots, states.view(self._states.dtype))
        return roots

    def add_leaves(self, leaves: Indices, states: States, proofs: Floats) -> NDArray[np.intp]:
        """Store the states of a step's leaves, and list those that need a value from the model."""
        self._states.put(leaves, states.view(self._states.dtype))
        if self._words is None:
            return np.flatnonzero(np.isnan(proofs))
        return transpositions.find_earlier(self._table, self._words, self.trees.nodes, leaves, proofs)

    def fullness(self) -> float:
        """1 when the trees must be pruned."""
        nodes, blocks, candidates = self.trees.used.tolist()
        node_bytes = NODE.itemsize + self._states.itemsize + self._tally_bytes
        size: int = nodes * node_bytes + blocks * BLOCK.itemsize + candidates * 8
        return max(size / MAX_BYTES, nodes / MAX_OBJECT_STATES if self._state_type.hasobject else 0)

    def is_untidy(self) -> bool:
        return self.fullness() > min(0.5, UNTIDY_FULLNESS + UNTIDY_GROWTH * self._kept_fullness)

    def keep(self, roots: Indices, min_visits: int = 0) -> None:
        """Drop all but the trees under `roots`, which become nodes 0, 1, ..."""
        old = self.trees
        nodes, blocks, candidates = (
            spare if len(spare) >= len(array) else _aligned(len(array), array.dtype)
            for spare, array in zip(self._spare[:3], old[:3], strict=True)
        )
        self._spare, self.trees = old, Trees(nodes, blocks, candidates, np.zeros(3, np.int64))
        origins = np.empty(old.used[NODES], np.int32)
        origins[: len(roots)] = roots
        copy_trees(old, self.trees, origins, len(roots), min_visits)
        count = self.trees.used[NODES]
        self._states[:count] = self._states.take(origins[:count])
        if self.tallies is not None:
            self.tallies[:count] = self.tallies.take(origins[:count], axis=0)
        if self._words is not None:
            transpositions.remember(self._table, self._words, count)
        self._kept_fullness = self.fullness()

    def prune(self, roots: Indices) -> None:
        """Like `keep`, and forget the least visited branches until half the room is free."""
        min_visits = 4
        self.keep(roots, min_visits)
        roots = np.arange(len(roots), dtype=np.int32)
        while self.fullness() > 0.5 and min_visits < self.trees.blocks["visits"][: len(roots)].max():
            min_visits *= 4
            self.keep(roots, min_visits)


def _no_trees() -> Trees:
    return Trees(np.empty(0, NODE), np.empty(0, BLOCK), np.empty(0, np.int64), np.zeros(3, np.int64))


def _plain(item: np.dtype[np.generic]) -> np.dtype[np.generic]:
    """NumPy copies records field by field, and plain bytes many times as fast."""
    return item if item.hasobject else np.dtype(f"V{item.itemsize}")


def _aligned(length: int, item: np.dtype[np.generic]) -> Records:
    if item.hasobject:
        return np.empty(length, item)
    memory = np.empty(length * item.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(length, item, memory, -memory.ctypes.data % CACHE_LINE)


def _grown(array: Records, used: int, more: int) -> Records:
    # Pages that are never touched cost nothing, so be generous and copy seldom.
    larger = _aligned(8 * (used + more), array.dtype)
    plain = _plain(array.dtype)
    larger[:used].view(plain)[:] = array[:used].view(plain)
    return larger
