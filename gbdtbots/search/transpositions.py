"""The cache of evaluations: a leaf takes its value and its policy from an earlier node of the same position.

A table maps a hash of a state's bytes to a node. That node's own bytes are then compared, so a stale entry
or a hash collision does no harm, and the table is never cleared.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.kernels.compiling import kernel, lean_kernel, prefetch
from gbdtbots.search.tree import Indices, Records

TABLE_BITS = 18
MIXER = np.uint64(0x9E3779B97F4A7C15)
Words = NDArray[Any]
"""[nodes, words]: each node's state as unsigned integers."""


def as_words(states: Records) -> Words:
    size = math.gcd(states.itemsize, 8)
    return states.view(f"u{size}").reshape(len(states), states.itemsize // size)


@lean_kernel
def _place(words: Words, at: int) -> int:
    mixed = np.uint64(0)
    for word in range(words.shape[1]):
        mixed = (mixed ^ mixed >> np.uint64(29) ^ words[np.uint64(at), word]) * MIXER
    return int(np.int64((mixed ^ mixed >> np.uint64(32)) * MIXER >> np.uint64(64 - TABLE_BITS)))


@lean_kernel
def remember(table: Indices, words: Words, count: int) -> None:
    """Enter the first `count` nodes."""
    for at in range(count):
        table[_place(words, at)] = at


@kernel
def find_earlier(
    table: Indices, words: Words, nodes: Records, new: Indices, proofs: NDArray[np.float32]
) -> NDArray[np.intp]:
    """Find transpositions of the `new` leaves, and list the unproven leaves without one."""
    leaves, places, count = np.empty(len(proofs), np.intp), np.empty(len(proofs), np.uint32), 0
    for leaf in range(len(proofs)):
        leaves[np.uint64(count)] = leaf
        places[np.uint64(count)] = place = _place(words, new[leaf])
        prefetch(table, place)
        count += math.isnan(proofs[leaf])
    for index in range(count):
        prefetch(words, table[places[index]] * words.shape[1])
    unknown = 0
    for index in range(count):
        at = new[np.uint64(leaves[index])]
        other = min(table[places[index]], at)
        same = other < at
        for word in range(words.shape[1]):
            same &= words[np.uint64(at), word] == words[np.uint64(other), word]
        nodes[np.uint64(at)].transposition = table[places[index]] = other if same else at
        leaves[np.uint64(unknown)] = leaves[index]
        unknown += not same
    return leaves[:unknown]
