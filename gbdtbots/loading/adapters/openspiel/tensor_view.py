"""An OpenSpiel tensor as numbers that trees can use: its cells, and sums over its planes and rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.protocol import Floats, Seats
from gbdtbots.kernels.compiling import kernel

MOST_CELLS = 256
MOST_SUMS = 200
MOST_COMPARED = 4
LONGEST_UNCUT = 400

Indices = NDArray[np.int64]


class Piece(NamedTuple):
    """A named part of a tensor, which begins at `start` of the flat tensor."""

    name: str
    start: int
    shape: tuple[int, ...]

    def cells(self) -> Indices:
        return np.arange(self.start, self.start + prod(self.shape)).reshape(self.shape)


class Term(NamedTuple):
    """One column: a weighted sum of cells."""

    name: str
    cells: Indices
    weights: Floats
    signed: bool = False
    """Negated for seat 1. That turns "black minus white" into "mine minus theirs"."""


def _total(name: str, cells: Indices) -> Term:
    return Term(name, cells.ravel(), np.ones(cells.size, np.float32))


def _differences(terms: Sequence[Term], seats: int) -> Iterator[Term]:
    for first, second in combinations(terms if len(terms) <= MOST_COMPARED else [], 2):
        name = f"{first.name}_minus_{second.name}"
        cells, weights = np.append(first.cells, second.cells), np.append(first.weights, -second.weights)
        yield Term(name, cells, weights)
        if seats == 2:
            yield Term(f"{name}_by_seat", cells, weights, signed=True)


def _plane_terms(name: str, cells: Indices, seats: int) -> Iterator[Term]:
    totals = [_total(f"{name}plane{number}", plane) for number, plane in enumerate(cells)]
    yield from totals
    yield from _differences(totals, seats)
    if len(cells) <= MOST_COMPARED:
        for total, plane in zip(totals, cells, strict=True):
            yield _total(f"{total.name}_corners", plane[[0, -1]][:, [0, -1]])
            yield _total(f"{total.name}_inside", plane[1:-1, 1:-1])
            yield from (_total(f"{total.name}_row{number}", row) for number, row in enumerate(plane))


def _run_terms(name: str, runs: Indices, sample: Floats, seats: int) -> Iterator[Term]:
    """A run in which at most one cell is set becomes that cell's place, from 1. Any other, its sum."""
    terms = []
    for number, run in enumerate(runs):
        seen = sample[:, run]
        if ((seen == 0) | (seen == 1)).all() and seen.sum(axis=1).max() <= 1:
            terms.append(Term(f"{name}place{number}", run, np.arange(1, len(run) + 1, dtype=np.float32)))
        else:
            terms.append(_total(f"{name}sum{number}", run))
    yield from terms
    yield from _differences(terms, seats)


class TensorView:
    """Chosen from `sample` [n, tensor]. The `sums` columns that are no single cell come first."""

    def __init__(self, pieces: Sequence[Piece], sample: Floats, seats: int, actions: int) -> None:
        terms: list[Term] = []
        cell_names: list[str] = []
        for number, piece in enumerate(pieces):
            name = re.sub(r"\W+", "_", f"{piece.name}{number}_") if len(pieces) > 1 else ""
            cells = piece.cells()
            cell_names += [f"{name}cell_{'_'.join(map(str, place))}" for place in np.ndindex(piece.shape)]
            if cells.ndim == 3:
                terms += _plane_terms(name, cells, seats)
            elif cells.ndim > 1 and cells.size:
                terms += _run_terms(name, cells.reshape(-1, piece.shape[-1]), sample, seats)
            elif cells.size > LONGEST_UNCUT and 2 < actions < cells.size:
                # A long flat tensor mostly ends in a history: a run of one cell per action for each turn.
                terms += _run_terms(name, cells[cells.size % actions :].reshape(-1, actions), sample, seats)
            elif cells.size > 2:
                terms += _run_terms(name, cells[None], sample, seats)
        varies = sample.min(axis=0) < sample.max(axis=0)
        terms = [term for term in terms if varies[term.cells].any()][:MOST_SUMS]
        self.sums = len(terms)

        # A cell that random play leaves alone may matter in good play, so cells go only when too many.
        kept = np.arange(sample.shape[1])
        if len(kept) > MOST_CELLS:
            decoded = [term.cells for term in terms if term.weights.min() > 0 and term.weights.max() > 1]
            varies[np.concatenate([kept[:0], *decoded])] = False
            changes = (sample != np.median(sample[::8], axis=0)).sum(axis=0)
            by_use = np.argsort(-changes, kind="stable")
            kept = np.sort(by_use[varies[by_use]][:MOST_CELLS])
        terms += [_total(cell_names[cell], np.array([cell])) for cell in kept]

        self.names = [term.name for term in terms]
        self._starts = np.cumsum([0, *(len(term.cells) for term in terms)])
        self._cells = np.concatenate([kept[:0], *(term.cells for term in terms)]).astype(np.uint32)
        self._weights = np.concatenate([np.zeros(0, np.float32), *(term.weights for term in terms)])
        self._signed = np.array([term.signed for term in terms], bool)

    def read(self, tensors: Floats, seats: Seats, width: int) -> Floats:
        """[n, width]: the first columns."""
        numbers = np.empty((len(tensors), width), np.float32)
        _add_up(tensors, self._starts, self._cells, self._weights, numbers)
        numbers[np.ix_(seats == 1, self._signed[:width])] *= -1
        return numbers


@kernel
def _add_up(
    tensors: Floats, starts: Indices, cells: NDArray[np.uint32], weights: Floats, sums: Floats
) -> None:
    for row in range(len(tensors)):
        tensor = tensors[row]
        for column in range(sums.shape[1]):
            total = np.float32(0)
            for term in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                total += tensor[cells[term]] * weights[term]
            sums[row, column] = 0 if np.isnan(total) else total
