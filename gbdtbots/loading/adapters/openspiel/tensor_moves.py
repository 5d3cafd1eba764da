"""What can be said about a move in any OpenSpiel game, from its number and from tensors."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.protocol import Floats, Moves
from gbdtbots.kernels.compiling import kernel

MOST_DIVISORS = 4
LARGEST_DIVISOR = 16
LATEST = 3
REACH = 2
OFF_BOARD, EMPTY, SAME, OTHER = range(4)


class ActionDigits:
    """Action numbers are mostly built as digits, such as rank * 4 + suit. This takes them apart again."""

    def __init__(self, actions: int) -> None:
        self.actions = actions
        divisors = [number for number in range(2, min(actions, LARGEST_DIVISOR + 1)) if actions % number == 0]
        self.divisors = np.array(divisors[:MOST_DIVISORS], np.int32)
        self.names = ["action", *(f"action_mod_{divisor}" for divisor in self.divisors)]

    def read(self, moves: Moves) -> Floats:
        return np.column_stack([moves, moves[:, None] % self.divisors]).astype(np.float32)


class LatestActions:
    """A move against the last cells that are set in a history tensor: in a card game, the trick so far."""

    def __init__(self, digits: ActionDigits) -> None:
        self._digits = digits
        parts = ["turns_left", "action", "gap", *(f"same_mod_{divisor}" for divisor in digits.divisors)]
        self.names = [f"latest{age}_{part}" for part in parts for age in range(1, LATEST + 1)]

    def read(self, tensors: Floats, owners: NDArray[np.intp], moves: Moves) -> Floats:
        distances = np.full((len(tensors), LATEST), tensors.shape[1], np.int64)
        _find_last_set(tensors, distances)
        turns_left, from_end = np.divmod(distances[owners], self._digits.actions)
        latest = self._digits.actions - 1 - from_end
        gaps = moves[:, None] - latest
        same = [gaps % divisor == 0 for divisor in self._digits.divisors]
        return np.hstack([turns_left, latest, gaps, *same]).astype(np.float32)


@kernel
def _find_last_set(tensors: Floats, distances: NDArray[np.int64]) -> None:
    for row in range(len(tensors)):
        found = 0
        for distance in range(tensors.shape[1]):
            if tensors[row, -1 - distance]:
                distances[row, found] = distance
                found += 1
                if found == LATEST:
                    break


class Landing:
    """Where a move lands on a board with a plane for each content of a square, and what surrounds it."""

    def __init__(self, shape: tuple[int, ...], sample: Floats) -> None:
        self._shape = shape
        self._empty = int(sample[0].reshape(shape).sum(axis=(1, 2)).argmax())
        steps = [f"{'m' if step < 0 else 'p'}{abs(step)}" for step in range(-REACH, REACH + 1)]
        self.names = ["row", "column", "advance", "near_edge", "far_edge", "squares_changed"]
        self.names += [f"around_{down}_{right}" for down in steps for right in steps]

    @staticmethod
    def fits(shape: tuple[int, ...], sample: Floats) -> bool:
        if len(shape) != 3 or not ((sample == 0) | (sample == 1)).all():
            return False
        return bool((sample.reshape(-1, *shape).sum(axis=1) == 1).all())

    def read(
        self, before: Floats, owners: NDArray[np.intp], after: Floats, seats: NDArray[np.int8]
    ) -> Floats:
        numbers = np.zeros((len(after), len(self.names)), np.float32)
        boards = before.reshape(-1, *self._shape), after.reshape(-1, *self._shape)
        _describe_landings(*boards, owners, seats, self._empty, numbers)
        return numbers


@kernel
def _describe_landings(
    before: Floats,
    after: Floats,
    owners: NDArray[np.intp],
    seats: NDArray[np.int8],
    empty: int,
    numbers: Floats,
) -> None:
    _, planes, height, width = after.shape
    for move in range(len(after)):
        old, new = before[owners[move]], after[move]
        # The square that a piece comes to: one that was empty if there is any, else one that changed hands.
        row = column = own = best = changed = 0
        for plane in range(planes):
            for y in range(height):
                for x in range(width):
                    if new[plane, y, x] > old[plane, y, x]:
                        changed += 1
                        rank = 1 if plane == empty else 2 + int(old[empty, y, x])
                        if rank > best:
                            row, column, own, best = y, x, plane, rank
        to_edges = min(row, height - 1 - row), min(column, width - 1 - column)
        # Seat 1 looks from the other side of the board.
        forward = -1 if seats[move] == 1 else 1
        advance = row if forward == 1 else height - 1 - row
        place = 0
        for number in (row, column, advance, min(to_edges), max(to_edges), changed):
            numbers[move, place] = number
            place += 1
        for down in range(-REACH, REACH + 1):
            for x in range(column - REACH, column + REACH + 1):
                y = row + down * forward
                if 0 <= y < height and 0 <= x < width:
                    numbers[move, place] = EMPTY if old[empty, y, x] else SAME if old[own, y, x] else OTHER
                else:
                    numbers[move, place] = OFF_BOARD
                place += 1
