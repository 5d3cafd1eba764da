"""The kernels that look weights up and learn them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Floats
from gbdtbots.kernels.compiling import kernel, lean_kernel
from gbdtbots.models.tables.index_vectors import WIDTH, store, widened

Indices = NDArray[np.int32]
BLOCK = 256
LEARNING_BLOCK = 64
MOST_ENTRIES = 1 << 16
"""Of one table."""


class Lookups(NamedTuple):
    levels: Indices  # [inputs]: how many values each input's digit has
    starts: Indices  # [lookups + 1]: into `inputs`
    inputs: Indices  # each look-up's digits, the highest first
    tables: Indices  # [lookups]: where its table starts among the weights


@lean_kernel
def _number(
    lookups: Lookups, lookup: int, digits: Codes, rows: int, numbers: NDArray[np.uint16], at: int
) -> None:
    """Each row's number, into `numbers` from `at` on. The rows of `digits` are a multiple of WIDTH long."""
    first, last, stride = lookups.starts[lookup], lookups.starts[lookup + 1], digits.shape[1]
    for row in range(0, rows, WIDTH):
        number = widened(digits, lookups.inputs[np.uint64(first)] * stride + row)
        for place in range(np.uint64(first + 1), np.uint64(last)):
            digit = lookups.inputs[place]
            number = number * lookups.levels[np.uint64(digit)] + widened(digits, digit * stride + row)
        store(numbers, at + row, number)


@kernel
def add_up(
    lookups: Lookups,
    families: Indices,
    weights: NDArray[np.int16],
    columns: Indices,
    lows: Codes,
    codes: Codes,
    sums: Indices,
) -> None:
    """Into `sums` [families, rows], which starts at 0. Input i is `codes[columns[i]] - lows[i]`."""
    digits, numbers = np.empty((len(columns), BLOCK), np.uint8), np.empty(4 * BLOCK, np.uint16)
    for start in range(0, codes.shape[1], BLOCK):
        _add_block(lookups, families, weights, columns, lows, codes, start, digits, numbers, sums, start)


@kernel
def encode_sums(
    lookups: Lookups,
    families: Indices,
    weights: NDArray[np.int16],
    columns: Indices,
    lows: Codes,
    codes: Codes,
    sums: Indices,
    levels: Codes,
    out: Codes,
) -> None:
    """As `add_up`, with `sums` as room for one block. `out` gets the `levels` of the total and the sums."""
    digits, numbers = np.empty((len(columns), BLOCK), np.uint8), np.empty(4 * BLOCK, np.uint16)
    middle, last = np.int32(len(levels) // 2), np.int32(len(levels) - 1)
    for start in range(0, codes.shape[1], BLOCK):
        rows = np.uint64(min(BLOCK, codes.shape[1] - start))
        sums.fill(0)
        _add_block(lookups, families, weights, columns, lows, codes, start, digits, numbers, sums, 0)
        for family in range(len(sums) - 1, -1, -1):
            for row in range(rows):
                numbers[row] = min(max(np.int32(sums[family, row] + middle), np.int32(0)), last)
            for row in range(rows if family else np.uint64(0)):
                sums[0, row] += sums[family, row]
            for row in range(rows):
                out[family, np.uint64(start) + row] = levels[numbers[row]]


@lean_kernel
def _add_block(
    lookups: Lookups,
    families: Indices,
    weights: NDArray[np.int16],
    columns: Indices,
    lows: Codes,
    codes: Codes,
    start: int,
    digits: Codes,
    numbers: NDArray[np.uint16],
    sums: Indices,
    at: int,
) -> None:
    """The rows from `start` on, into `sums` from `at` on."""
    rows = min(BLOCK, codes.shape[1] - start)
    for digit in range(len(columns)):
        source, low, highest = codes[columns[digit], start:], lows[digit], np.uint8(lookups.levels[digit] - 1)
        for row in range(np.uint64(rows)):
            digits[digit, row] = min(np.uint8(max(source[row], low) - low), highest)
    lookup = 0
    while lookup < len(families):
        together = 4 if lookup + 3 < len(families) and families[lookup + 3] == families[lookup] else 1
        for other in range(together):
            _number(lookups, lookup + other, digits, rows, numbers, other * BLOCK)
        _add(lookups.tables, lookup, together, weights, numbers, rows, sums[families[lookup], at:])
        lookup += together


@lean_kernel
def _add(
    tables: Indices,
    lookup: int,
    together: int,
    weights: NDArray[np.int16],
    numbers: NDArray[np.uint16],
    rows: int,
    total: Indices,
) -> None:
    """Four look-ups at once read and write each total a quarter as often."""
    first = np.uint64(tables[lookup])
    if together == 1:
        for row in range(np.uint64(rows)):
            total[row] += weights[first + numbers[row]]
        return
    second, third, fourth = (
        np.uint64(tables[lookup + 1]),
        np.uint64(tables[lookup + 2]),
        np.uint64(tables[lookup + 3]),
    )
    for row in range(np.uint64(rows)):
        total[row] += (weights[first + numbers[row]] + weights[second + numbers[row + np.uint64(BLOCK)]]) + (
            weights[third + numbers[row + np.uint64(2 * BLOCK)]]
            + weights[fourth + numbers[row + np.uint64(3 * BLOCK)]]
        )


class Lesson(NamedTuple):
    """A position with one row is fitted by logistic regression, unless `by_softmax`."""

    digits: Codes  # [rows, inputs]
    groups: NDArray[np.int64]  # [positions + 1]
    labels: Floats  # [rows]
    log_weights: Floats  # [rows]
    by_softmax: bool
    largest_group: int


@kernel
def descend(
    lookups: Lookups,
    ties: Indices,
    tied: Indices,
    rates: Floats,
    lesson: Lesson,
    order: NDArray[np.int64],
    weights: Floats,
) -> None:
    """Stochastic gradient descent over the positions in `order`, at rates that fall to zero by its end.

    `tied[ties[lookup] + number]` is the entry that stands for all those that a symmetry makes alike.
    """
    room = (LEARNING_BLOCK + lesson.largest_group + WIDTH - 1) // WIDTH * WIDTH
    digits, numbers = np.empty((lesson.digits.shape[1], room), np.uint8), np.empty(room, np.uint16)
    entries, errors = np.empty((room, len(rates) | 1), np.uint32), np.empty(room, np.float32)
    first = 0
    while first < len(order):
        last, rows = first, 0
        while last < len(order) and rows < LEARNING_BLOCK:
            for row in range(lesson.groups[order[last]], lesson.groups[order[last] + 1]):
                for digit in range(len(digits)):
                    digits[digit, np.uint64(rows)] = lesson.digits[np.uint64(row), digit]
                rows += 1
            last += 1
        for lookup in range(len(rates)):
            _number(lookups, lookup, digits, rows, numbers, 0)
            entry_of, table = tied[ties[lookup] :], lookups.tables[lookup]
            for row in range(np.uint64(rows)):
                entries[row, lookup] = table + entry_of[numbers[row]]
        rows = 0
        for position in order[first:last]:
            start, count = lesson.groups[position], lesson.groups[position + 1] - lesson.groups[position]
            _errors(lesson, start, count, entries, rows, len(rates), weights, errors)
            for move in range(count):
                step = np.float32(errors[move] * (1 - first / len(order)))
                for lookup in range(len(rates)):
                    weights[entries[np.uint64(rows + move), lookup]] -= step * rates[lookup]
            rows += count
        first = last


@lean_kernel
def _errors(
    lesson: Lesson,
    start: int,
    count: int,
    entries: NDArray[np.uint32],
    first_row: int,
    lookups: int,
    weights: Floats,
    errors: Floats,
) -> None:
    """The loss's slope in each row's score."""
    highest = np.float32(-math.inf if lesson.by_softmax else 0)
    for move in range(count):
        even, odd, row = lesson.log_weights[start + move], np.float32(0), np.uint64(first_row + move)
        for pair in range(lookups // 2):  # two sums, so that each addition need not wait for the last
            even, odd = even + weights[entries[row, 2 * pair]], odd + weights[entries[row, 2 * pair + 1]]
        errors[move] = even + odd + (weights[entries[row, lookups - 1]] if lookups % 2 else 0)
        highest = max(highest, errors[move])
    total = np.float32(0) if lesson.by_softmax else np.exp(-highest)
    for move in range(count):
        errors[move] = np.exp(errors[move] - highest)
        total += errors[move]
    for move in range(count):
        errors[move] = errors[move] / total - lesson.labels[start + move]
