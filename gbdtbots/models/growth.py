"""Which leaf each row falls in, for 512 rows at once.

LightGBM numbers splits in the order in which it grew them: split k divides one leaf, whose left part keeps
its number while the right part becomes leaf k + 1. With a set of rows held as one bit for each, replaying a
split is an AND and an XOR, with no branch. A test that many trees share is made once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, kernel
from gbdtbots.kernels.bit_vectors import VECTOR_WORDS, bytes_above, load, shift_in, store
from gbdtbots.kernels.compiling import lean_kernel

WORDS = VECTOR_WORDS
"""In a set of rows. Sets lie end to end in one array, and are named by their first word."""
BLOCK = 64 * WORDS
TREES_AT_ONCE = 4
MOST_LEAVES = 256
PLANES = 9

TEST = np.dtype([("column", "u4"), ("threshold", "u4")])
SPLIT = np.dtype([("test", "u4"), ("leaf", "u4")])

Scores = NDArray[np.float64]
Records = NDArray[Any]
Sets = NDArray[np.uint64]


@kernel
def score_rows(
    tests: Records, splits: Records, first_splits: NDArray[np.int64], leaf_values: Scores, features: Codes
) -> Scores:
    scores = np.zeros(features.shape[1])
    memory = np.empty(WORDS * (1 + PLANES + MOST_LEAVES + len(tests)), np.uint64)
    memory = memory[-np.int64(memory.ctypes.data) // 8 % WORDS :]  # each set on its own cache line
    planes, members, passing = memory, memory[WORDS * PLANES :], memory[WORDS * (PLANES + MOST_LEAVES) :]
    codes, leaves = np.empty(BLOCK, np.uint8), np.empty(TREES_AT_ONCE * BLOCK, np.uint8)
    for start in range(0, len(scores), BLOCK):
        rows = min(BLOCK, len(scores) - start)
        _make_tests(tests, features, start, rows, codes, passing)
        for first_tree in range(0, len(first_splits) - 1, TREES_AT_ONCE):
            for place in range(TREES_AT_ONCE):
                first, last = first_splits[first_tree + place], first_splits[first_tree + place + 1]
                _grow(splits, first, last, passing, members)
                _number_leaves(members, last - first + 1, planes, rows, leaves, place * BLOCK)
            _add_values(first_splits, first_tree, leaf_values, leaves, scores, start, rows)
    return scores


@lean_kernel
def _make_tests(tests: Records, features: Codes, start: int, rows: int, codes: Codes, passing: Sets) -> None:
    """For each test, the set of rows that go right. `codes` pads a column's last rows to a whole vector."""
    column = -1
    for index, test in enumerate(tests):
        if test.column != column:
            column = int(np.int64(test.column))
            for row in range(rows):
                codes[row] = features[np.uint64(column), np.uint64(start + row)]
        for word in range((rows + 63) // 64):
            passing[np.uint64(WORDS * index + word)] = bytes_above(load(codes, 64 * word), test.threshold)


@lean_kernel
def _grow(splits: Records, first: int, last: int, passing: Sets, members: Sets) -> None:
    """For each leaf of one tree, the set of its rows."""
    store(members, 0, -1)
    for index in range(last - first):
        split = splits[np.uint64(first + index)]
        leaf = split.leaf
        before = load(members, leaf)
        right = before & load(passing, split.test)
        store(members, leaf, before ^ right)
        store(members, WORDS * (index + 1), right)


@lean_kernel
def _number_leaves(members: Sets, count: int, planes: Sets, rows: int, leaves: Codes, offset: int) -> None:
    """From `count` leaves' sets, which it overwrites, to each row's leaf number, from `leaves[offset]` on.

    Plane b is the set of rows whose number has bit b. Merging the leaves by eights yields three planes.
    """
    filled = 0
    while count > 1:
        for missing in range(count, (count + 7) // 8 * 8):
            store(members, WORDS * missing, 0)
        count = (count + 7) // 8
        ones = twos = fours = load(members, 0) & 0
        for group in range(count):
            at = 8 * WORDS * group
            one, three = load(members, at + WORDS), load(members, at + 3 * WORDS)
            five, seven = load(members, at + 5 * WORDS), load(members, at + 7 * WORDS)
            two_three, six_seven = (
                load(members, at + 2 * WORDS) | three,
                load(members, at + 6 * WORDS) | seven,
            )
            upper = load(members, at + 4 * WORDS) | five | six_seven
            ones, twos, fours = ones | one | three | five | seven, twos | two_three | six_seven, fours | upper
            store(members, WORDS * group, load(members, at) | one | two_three | upper)
        store(planes, filled, ones)
        store(planes, filled + WORDS, twos)
        store(planes, filled + 2 * WORDS, fours)
        filled += 3 * WORDS
    for word in range((rows + 63) // 64):
        numbers = load(members, 0) & 0
        for plane in range(filled - 3 * WORDS, -1, -3 * WORDS):
            for bit in (2, 1, 0):
                numbers = shift_in(numbers, planes[np.uint64(plane + bit * WORDS + word)])
        store(leaves, offset + 64 * word, numbers)


@lean_kernel
def _add_values(
    first_splits: NDArray[np.int64],
    tree: int,
    leaf_values: Scores,
    leaves: Codes,
    scores: Scores,
    start: int,
    rows: int,
) -> None:
    """Of four trees, so that each score is read and written a quarter as often."""
    first, second = np.uint64(first_splits[tree] + tree), np.uint64(first_splits[tree + 1] + tree + 1)
    third, fourth = np.uint64(first_splits[tree + 2] + tree + 2), np.uint64(first_splits[tree + 3] + tree + 3)
    for row in range(rows):
        scores[np.uint64(start + row)] += (
            leaf_values[first + leaves[row]] + leaf_values[second + leaves[np.uint64(BLOCK + row)]]
        ) + (
            leaf_values[third + leaves[np.uint64(2 * BLOCK + row)]]
            + leaf_values[fourth + leaves[np.uint64(3 * BLOCK + row)]]
        )
