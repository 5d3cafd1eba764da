"""Features as arithmetic on an adapter's raw numbers.

A formula is built once, with Python's operators. The formulas that a model reads are then turned into one
list of steps, which `steps.evaluate` runs over a batch and which ends in the columns' codes.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features import steps
from gbdtbots.features.batch import Batch
from gbdtbots.features.steps import STEP, Operation
from gbdtbots.game import Codes, Feature


@dataclass(frozen=True, eq=False)
class Source:
    """A table of raw numbers, [rows, width] and C-contiguous, in one of `steps.KINDS`."""

    read: Callable[[Batch], NDArray[Any]]
    kind: type
    by_move: bool = False
    """Whether it has a row for each move. Otherwise the moves of a position share that position's row."""

    def at(self, column: int, further: "Formula | None" = None) -> "Formula":
        """The number in `column`, or so much `further` on. A place outside the row counts as its end."""
        if further is None:
            return Formula(Operation.READ, (), (self, column))
        return Formula(Operation.READ_AT, (further,), (self, column))


class Formula:
    __slots__ = ("detail", "operands", "operation")

    def __init__(self, operation: Operation, operands: tuple["Formula", ...], detail: Any = None) -> None:
        self.operation, self.operands, self.detail = operation, operands, detail

    def _with(self, operation: Operation, other: "Formula | float") -> "Formula":
        return Formula(operation, (self, other if isinstance(other, Formula) else constant(other)))

    def __add__(self, other: "Formula | float") -> "Formula":
        return self if other == 0 else self._with(Operation.ADD, other)

    def __sub__(self, other: "Formula | float") -> "Formula":
        return self if other == 0 else self._with(Operation.SUBTRACT, other)

    def __mul__(self, other: "Formula | float") -> "Formula":
        return self if other == 1 else self._with(Operation.MULTIPLY, other)

    def at_least(self, other: "Formula | float") -> "Formula":
        return self._with(Operation.HIGHER, other)

    def at_most(self, other: "Formula | float") -> "Formula":
        return self._with(Operation.LOWER, other)

    def equals(self, other: "Formula | float") -> "Formula":
        """1 or 0."""
        return self._with(Operation.EQUAL, other)

    def is_below(self, other: "Formula | float") -> "Formula":
        """1 or 0."""
        return self._with(Operation.BELOW, other)

    def look_up(self, table: Iterable[float]) -> "Formula":
        """The entry of `table` at this number, or the nearest that there is."""
        return Formula(Operation.LOOK_UP, (self,), tuple(map(float, table)))


def constant(number: float) -> Formula:
    return Formula(Operation.CONSTANT, (), float(number))


class Program:
    """The steps that compute some columns, each shared term once."""

    def __init__(self, columns: Sequence[tuple[int, Formula, Feature | None]]) -> None:
        """Each column has its row of the output, and the scale of its codes or None for its numbers."""
        self._sources: list[list[Source]] = [[] for _ in steps.KINDS]
        self._constants: list[float] = []
        self._listed: list[tuple[Operation, tuple[int, ...], int, int, int]] = []
        self._by_content: dict[Any, int] = {}
        self._by_identity: dict[Formula, int] = {}
        for row, formula, scale in columns:
            operation = Operation.NUMBER if scale is None else Operation.BIN if scale.bins else Operation.CODE
            cuts = scale.bins or (scale.offset,) if scale else ()
            self._listed.append((operation, (self._term(formula),), row, *self._stored(cuts)))
        self._steps, self._registers = _with_registers(self._listed)
        self._table = np.array(self._constants, np.float64)
        del self._by_content, self._by_identity, self._listed, self._constants

    def _stored(self, numbers: Sequence[float]) -> tuple[int, int]:
        self._constants += numbers
        return len(self._constants) - len(numbers), len(numbers)

    def _term(self, formula: Formula) -> int:
        if formula not in self._by_identity:
            operands = tuple(map(self._term, formula.operands))
            if (key := (formula.operation, operands, formula.detail)) not in self._by_content:
                self._by_content[key] = len(self._listed)
                self._listed.append((formula.operation, operands, *self._arguments(formula)))
            self._by_identity[formula] = self._by_content[key]
        return self._by_identity[formula]

    def _arguments(self, formula: Formula) -> tuple[int, int, int]:
        """As `steps.STEP` names them: place, start and size."""
        if formula.operation in (Operation.READ, Operation.READ_AT):
            source, column = formula.detail
            known = self._sources[kind := steps.KINDS.index(source.kind)]
            if source not in known:
                known.append(source)
            return kind * steps.SOURCES_OF_A_KIND + known.index(source), column, source.by_move
        if formula.operation == Operation.CONSTANT:
            return 0, *self._stored([formula.detail])
        return 0, *self._stored(formula.detail or ())

    def write_codes(self, batch: Batch, out: Codes) -> None:
        self._run(batch, out.shape[1], out, steps.NO_NUMBERS)

    def numbers(self, batch: Batch, columns: int) -> NDArray[np.float64]:
        """[columns, rows]"""
        self._run(batch, batch.rows, steps.NO_CODES, out := np.empty((columns, batch.rows)))
        return out

    def _run(self, batch: Batch, rows: int, codes: Codes, numbers: NDArray[np.float64]) -> None:
        words, octets, floats = [
            (*[batch.once(source.read) for source in sources], *unused[len(sources) :])
            for sources, unused in zip(self._sources, steps.NO_SOURCES, strict=True)
        ]
        offsets = steps.NO_OFFSETS if batch.moves is None else batch.moves.offsets
        steps.evaluate(
            self._steps, self._table, self._registers, words, octets, floats, offsets, rows, codes, numbers
        )


def _with_registers(
    listed: list[tuple[Operation, tuple[int, ...], int, int, int]],
) -> tuple[NDArray[Any], int]:
    """A register is used again after its term's last use, so that all of them stay in the cache."""
    last_uses = {term: number for number, step in enumerate(listed) for term in step[1]}
    registers: dict[int, int] = {}
    free: list[int] = []
    records, count = [], 0
    for number, (operation, operands, *arguments) in enumerate(listed):
        if number in last_uses:
            registers[number], count = (free.pop(), count) if free else (count, count + 1)
        first, second, *_ = *(registers[term] for term in operands), 0, 0
        records.append((operation, registers.get(number, 0), first, second, *arguments))
        free += [registers[term] for term in set(operands) if last_uses[term] == number]
    return np.array(records, STEP), count


def total(terms: Sequence[Formula]) -> Formula:
    return _folded(Formula.__add__, terms) if terms else constant(0)


def highest(terms: Sequence[Formula]) -> Formula:
    return _folded(Formula.at_least, terms)


def lowest(terms: Sequence[Formula]) -> Formula:
    return _folded(Formula.at_most, terms)


def _folded(combine: Callable[[Formula, Formula], Formula], terms: Sequence[Formula]) -> Formula:
    """By halves, so that a long list makes no deep formula."""
    half = len(terms) // 2
    return combine(_folded(combine, terms[:half]), _folded(combine, terms[half:])) if half else terms[0]
