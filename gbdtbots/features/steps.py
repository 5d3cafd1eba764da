"""The kernel that turns raw numbers into codes.

Each step does one operation on a block of rows, so its dispatch is paid once for the block and its loop is
a few vector instructions. No game needs a compile of its own.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes
from gbdtbots.kernels.compiling import kernel, lean_kernel

Numbers = NDArray[np.float64]
Indices = NDArray[np.uint64]


class Operation(IntEnum):
    CONSTANT, READ, READ_AT, LOOK_UP = range(4)
    ADD, SUBTRACT, MULTIPLY, HIGHER, LOWER, EQUAL, BELOW = range(4, 11)
    CODE, BIN, NUMBER = range(11, 14)


STEP = np.dtype(
    [(name, "i4") for name in ("operation", "target", "first", "second", "place", "start", "size")]
)
"""`target`, `first` and `second` are registers. A read has its source's `place`, its column as `start`, and
a `size` of 1 if the source has a row for each move. Other steps have `size` constants from `start` on, and an
output has its row as `place`."""

KINDS = np.int64, np.uint8, np.float64
SOURCES_OF_A_KIND = 8
NO_SOURCES = [(np.empty((0, 0), kind),) * SOURCES_OF_A_KIND for kind in KINDS]
NO_CODES, NO_NUMBERS, NO_OFFSETS = np.empty((0, 0), np.uint8), np.empty((0, 0)), np.empty(0, np.int32)
TOP_CODE = 254  # LightGBM's default of 255 bins then keeps every code apart
BLOCK = 128


@kernel
def evaluate(
    steps: NDArray[Any],
    constants: Numbers,
    register_count: int,
    words: tuple[NDArray[np.int64], ...],
    octets: tuple[Codes, ...],
    floats: tuple[Numbers, ...],
    offsets: NDArray[np.int32],
    rows: int,
    codes: Codes,
    numbers: Numbers,
) -> None:
    """Into `codes` or `numbers` [columns, rows]. The rows are moves if there are `offsets`."""
    registers, places = np.empty((register_count, BLOCK)), np.empty((2, BLOCK), np.uint64)
    owner = 0
    for first in range(0, rows, BLOCK):
        count = min(BLOCK, rows - first)
        for row in range(first, first + count):
            while len(offsets) and offsets[owner + 1] <= row:
                owner += 1
            places[0, row - first], places[1, row - first] = owner if len(offsets) else row, row
        _run_block(steps, constants, registers, words, octets, floats, places, first, count, codes, numbers)


@lean_kernel
def _run_block(
    steps: NDArray[Any],
    constants: Numbers,
    registers: Numbers,
    words: tuple[NDArray[np.int64], ...],
    octets: tuple[Codes, ...],
    floats: tuple[Numbers, ...],
    places: Indices,
    first: int,
    count: int,
    codes: Codes,
    numbers: Numbers,
) -> None:
    for number in range(len(steps)):
        step = steps[number]
        operation, place = step["operation"], step["place"]
        target, operand = registers[step["target"], :count], registers[step["first"], :count]
        if operation == Operation.READ or operation == Operation.READ_AT:
            kind, source, rows = place // SOURCES_OF_A_KIND, place % SOURCES_OF_A_KIND, places[step["size"]]
            if kind == 0:
                _read(words[source], rows, step["start"], operation == Operation.READ_AT, operand, target)
            elif kind == 1:
                _read(octets[source], rows, step["start"], operation == Operation.READ_AT, operand, target)
            else:
                _read(floats[source], rows, step["start"], operation == Operation.READ_AT, operand, target)
        elif Operation.ADD <= operation <= Operation.BELOW:
            _combine(operation, operand, registers[step["second"]], target)
        else:
            table = constants[step["start"] : step["start"] + step["size"]]
            if operation == Operation.CONSTANT:
                _fill(table[0], target)
            elif operation == Operation.LOOK_UP:
                for row in range(np.uint64(count)):
                    target[row] = table[_within(operand[row], len(table))]
            elif operation == Operation.CODE:
                _encode_whole(operand, table[0], codes[place, first:])
            elif operation == Operation.BIN:
                _encode_binned(operand, table, codes[place, first:])
            else:
                for row in range(count):
                    numbers[place, first + row] = operand[row]


@lean_kernel
def _within(number: float, size: int) -> np.uint64:
    return np.uint64(np.int64(min(number if number > 0 else 0.0, size - 1.0)))


@lean_kernel
def _fill(number: float, target: Numbers) -> None:
    for row in range(np.uint64(len(target))):
        target[row] = number


@lean_kernel
def _read(
    table: NDArray[Any], rows: Indices, column: int, goes_further: bool, further: Numbers, target: Numbers
) -> None:
    if goes_further:
        for row in range(np.uint64(len(target))):
            target[row] = table[rows[row], _within(column + further[row], table.shape[1])]
    else:
        fixed = _within(float(column), table.shape[1])
        for row in range(np.uint64(len(target))):
            target[row] = table[rows[row], fixed]


@lean_kernel
def _combine(operation: int, left: Numbers, right: Numbers, target: Numbers) -> None:
    count = np.uint64(len(target))
    if operation == Operation.ADD:
        for row in range(count):
            target[row] = left[row] + right[row]
    elif operation == Operation.SUBTRACT:
        for row in range(count):  # infinity less itself is no change
            target[row] = 0.0 if left[row] == right[row] else left[row] - right[row]
    elif operation == Operation.MULTIPLY:
        for row in range(count):
            target[row] = left[row] * right[row]
    elif operation == Operation.HIGHER:
        for row in range(count):
            target[row] = left[row] if left[row] > right[row] else right[row]
    elif operation == Operation.LOWER:
        for row in range(count):
            target[row] = left[row] if left[row] < right[row] else right[row]
    elif operation == Operation.EQUAL:
        for row in range(count):
            target[row] = 1.0 if left[row] == right[row] else 0.0
    else:
        for row in range(count):
            target[row] = 1.0 if left[row] < right[row] else 0.0


@lean_kernel
def _encode_whole(numbers: Numbers, offset: float, codes: Codes) -> None:
    for row in range(np.uint64(len(numbers))):
        code = np.ceil(numbers[row]) + offset
        code = code if code > 0.0 else 0.0
        codes[row] = np.int32(code if code < TOP_CODE else TOP_CODE)


@lean_kernel
def _encode_binned(numbers: Numbers, cuts: Numbers, codes: Codes) -> None:
    """How many cuts lie below each number, by a binary search without a branch to mispredict."""
    for row in range(np.uint64(len(numbers))):
        low, size = np.uint64(0), np.uint64(len(cuts))
        while size > 1:
            half = size >> np.uint64(1)
            low += half * np.uint64(cuts[low + half - np.uint64(1)] < numbers[row])
            size -= half
        codes[row] = low + np.uint64(cuts[low] < numbers[row])
