"""The numbers that a tensor stands for. Trees learn a threshold far sooner than a hundred flags."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from gbdtbots.game.protocol import Floats, Seats
from gbdtbots.loading.adapters.openspiel.tensor_view import Indices, Piece

SHORTEST_RUN, MOST_RUNS = 4, 64
MOST_SHARED_ROWS = 2
LARGE_NUMBER, MOST_LARGE_CELLS = 32, 64

Reader = Callable[[Floats, Seats], Floats]
"""From tensors [n, size] and the seats that see them, to [n, columns]."""


class TensorNumbers:
    """Chosen from `sample` [n, tensor], beside the columns of a `TensorView`."""

    def __init__(self, pieces: Sequence[Piece], sample: Floats, seats: int) -> None:
        self.names: list[str] = []
        self._readers: list[Reader] = []
        for number, piece in enumerate(pieces):
            for names, reader in _readers(piece.cells(), sample, seats):
                self.names += [f"piece{number}_{name}" if len(pieces) > 1 else name for name in names]
                self._readers.append(reader)

    def read(self, tensors: Floats, seats: Seats) -> list[Floats]:
        return [reader(tensors, seats) for reader in self._readers]


def _readers(cells: Indices, sample: Floats, seats: int) -> Iterator[tuple[list[str], Reader]]:
    seen = sample[:, cells]
    if cells.ndim == 1 and (runs := _one_hot_runs(seen)[:MOST_RUNS]):
        places = np.zeros((len(cells), len(runs)), np.float32)
        for column, run in enumerate(runs):
            places[run, column] = np.arange(len(run))
        yield [f"number_at_{run.start}" for run in runs], lambda tensors, _: tensors[:, cells] @ places
    if cells.ndim != 2 or not cells.size:
        return
    one_hot = np.isin(seen, (0, 1)).all() and (seen.sum(axis=2) == 1).all()
    if one_hot and seats > 1 and 0 <= (shared := len(cells) - seats) <= MOST_SHARED_ROWS:
        names = ["own_number", *(f"next{later}_number" for later in range(1, seats)), "own_lead"]
        names += [f"own_{what}_with_row{row}" for what in ("number", "lead") for row in range(shared)]
        yield names, partial(_by_seat, cells, seats)
    if cells.size <= MOST_LARGE_CELLS and seen.min() >= 0 and seen.max() >= LARGE_NUMBER:
        names = [f"log_cell_{row}_{column}" for row, column in np.ndindex(cells.shape)]
        yield [*names, "log_total", "log_highest", "cells_filled", "roughness"], partial(_magnitudes, cells)


def _one_hot_runs(seen: Floats) -> list[range]:
    """The stretches of a flat piece in which just one cell is always set, short of the whole piece."""
    size, runs, start = seen.shape[1], [], 0
    is_flag = np.asarray(np.isin(seen, (0, 1)).all(axis=0))
    while start < size:
        count, end = np.zeros(len(seen)), start
        while end < size and is_flag[end] and (count + seen[:, end]).max() <= 1:
            count += seen[:, end]
            end += 1
        if count.min() == 1 and SHORTEST_RUN <= end - start < size:
            runs.append(range(start, end))
        start = max(end, start + 1) if count.min() == 1 or not count.any() else start + 1
    return runs


def _by_seat(cells: Indices, seat_count: int, tensors: Floats, seats: Seats) -> Floats:
    """The last rows are taken to be the seats', such as their scores, and are read from the mover's on."""
    rows = tensors[:, cells[0, 0] : cells[-1, -1] + 1].reshape(len(tensors), *cells.shape)
    numbers = rows.argmax(axis=2).astype(np.float32)
    shared, order = numbers[:, :-seat_count], (seats[:, None] + np.arange(seat_count)) % seat_count
    own = np.take_along_axis(numbers[:, -seat_count:], order, axis=1)
    lead = own[:, :1] - own[:, 1:].max(axis=1, keepdims=True)
    return np.hstack([own, lead, own[:, :1] + shared, lead + shared])


def _magnitudes(cells: Indices, tensors: Floats, seats: Seats) -> Floats:
    """Good play reaches numbers far beyond those of the sample, which only their logarithms keep apart."""
    numbers = tensors[:, cells].clip(0)
    logs = _eighths_of_log(numbers)
    roughness = sum(np.abs(np.diff(logs, axis=axis)).sum(axis=(1, 2)) for axis in (1, 2))
    wholes = _eighths_of_log(numbers.sum(axis=(1, 2))), logs.max(axis=(1, 2)), (numbers > 0).sum(axis=(1, 2))
    return np.column_stack([logs.reshape(len(logs), cells.size), *wholes, roughness]).astype(np.float32)


def _eighths_of_log(numbers: Floats) -> Floats:
    """About 8 log2(1 + number), as a whole number that is the same on every machine."""
    fractions, exponents = np.frexp(1 + numbers)
    logs: Floats = 8 * exponents + np.floor(16 * fractions) - 16
    return logs
