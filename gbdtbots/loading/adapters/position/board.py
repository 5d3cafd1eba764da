"""The grid of a `Position` class."""

import dataclasses
from copy import copy
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.grids.board import NOWHERE, UNKNOWN, Ends, GridBoard
from gbdtbots.features.grids.lattice import Cells
from gbdtbots.game import PASS, Codes, Grid, MoveLists, Moves, States
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.adapters.position.node import Node
from gbdtbots.loading.adapters.position.rules import PlainRules

MOVER_FIELDS = ("turn", "to_move", "player", "seat")


class _Claims(dict[Any, int]):
    """Each move's two ends, as the halves of one number."""

    def __init__(self, size: int) -> None:
        self._cells = range(PASS, size)

    def ends(self, move: Any) -> tuple[int, int]:
        if move is None or (isinstance(move, str) and move.lower() == "pass"):
            return NOWHERE, NOWHERE
        pair = move if isinstance(move, tuple) else (NOWHERE, move)
        are_cells = len(pair) == 2 and all(isinstance(end, Integral) and end in self._cells for end in pair)
        return (int(pair[0]), int(pair[1])) if are_cells else (UNKNOWN, UNKNOWN)

    def __missing__(self, move: Any) -> int:
        self[move] = int(np.array(self.ends(move), np.int16).view(np.int32)[0])
        return self[move]


class PositionBoard(GridBoard):
    game: PlainRules

    def __init__(self, game: PlainRules, grid: Grid) -> None:
        super().__init__(game, grid)
        self._claims, self._highest = _Claims(grid.size), game.seats * grid.kinds + grid.neutral

    def cells(self, states: States) -> Codes:
        try:
            joined = bytearray().join([bytes(tuple(node.position.cells)) for node in states.tolist()])
            cells = np.frombuffer(joined, np.uint8).reshape(len(states), self.grid.size)
            if cells.max(initial=0) <= self._highest:
                return cells
        except (AttributeError, TypeError, ValueError):
            pass
        return np.array(self.game.each(states, self._checked_cells), np.uint8)

    def _checked_cells(self, node: Node) -> Any:
        cells: Any = getattr(node.position, "cells", None)
        if np.shape(cells) != (self.grid.size,) or not all(
            cell in range(self._highest + 1) for cell in cells
        ):
            raise MisuseError(
                f"With this grid, `cells` must be {self.grid.size} numbers, row by row, where 0 is empty and "
                f"seat + 1 is that seat's piece, not {cells!r:.80}. "
                "For more, give the Grid kinds= or neutral=."
            )
        return cells

    def claimed_ends(self, states: States, moves: MoveLists) -> Ends:
        lists = [node.moves or self.game.each([node], Node.legal)[0] for node in states.tolist()]
        packed = np.fromiter(map(self._claims.__getitem__, chain.from_iterable(lists)), np.int32)
        starts = np.cumsum([0, *map(len, lists[:-1])]).repeat(np.diff(moves.offsets))
        ends: Ends = packed[starts + moves.moves].view(np.int16).reshape(-1, 2).T.astype(np.int64, order="C")
        return ends

    def _changed(self, node: Node, **fields: Any) -> Node:
        position: Any = node.position
        if dataclasses.is_dataclass(position):
            position = dataclasses.replace(position, **fields)  # type: ignore[type-var]
        else:
            vars(position := copy(position)).update(fields)
        return Node(position, node.trail, node.plies_left)

    @staticmethod
    def _fields(node: Node) -> list[str]:
        position: Any = node.position
        if dataclasses.is_dataclass(position):
            return [field.name for field in dataclasses.fields(position) if field.init]
        return list(getattr(position, "__dict__", ()))

    def with_cells(self, states: States, cells: Codes) -> States | None:
        if len(states) and "cells" not in self._fields(states[0]):
            return None
        rows = iter(cells.tolist())
        return as_states(
            self.game.each(states, lambda node: self._changed(node, cells=_like(node.position, next(rows))))
        )

    def with_mover(self, state: States, mover: int) -> States:
        named = {name: mover for name in self._fields(state[0]) if name in MOVER_FIELDS}
        return as_states(self.game.each(state, lambda node: self._changed(node, **named)))

    def other_fields(self, states: States) -> list[str]:
        first, nodes = states[0].position, states.tolist()
        names = [name for name in self._fields(states[0]) if name != "cells"]
        names = [
            name
            for name in names
            if name not in MOVER_FIELDS or any(getattr(node.position, name) != node.mover for node in nodes)
        ]
        return [name for name in names if not all(_agree(node.position, first, name) for node in nodes)]

    def same(self, states: States, others: States) -> NDArray[np.bool_]:
        def alike(one: Node, other: Node) -> bool:
            return all(_agree(one.position, other.position, name) for name in self._fields(one))

        return np.fromiter(map(alike, states.tolist(), others.tolist()), np.bool_, len(states))

    def mapped_moves(self, states: States, moves: Moves, image: Cells) -> Moves | None:
        distinct = as_states({id(node): node for node in states.tolist()}.values())
        if (images := self.with_cells(distinct, self.cells(distinct)[:, np.argsort(image)])) is None:
            return None
        places = image.tolist()

        def moved(move: Any) -> Any:
            if isinstance(move, tuple):
                return tuple(map(moved, move))
            return places[move] if isinstance(move, Integral) and move in range(len(places)) else move

        numbers = {
            id(node): {move: n for n, move in enumerate(other.legal())}
            for node, other in zip(distinct, images, strict=True)
        }
        played = [node.legal()[move] for node, move in zip(states.tolist(), moves.tolist(), strict=True)]
        rows = zip(states.tolist(), played, self.are_rolls(states).tolist(), strict=True)
        return np.array(
            [numbers[id(node)].get(move if is_roll else moved(move), -1) for node, move, is_roll in rows],
            np.int32,
        )


def _like(position: Any, cells: list[int]) -> Any:
    example = position.cells
    return np.array(cells, example.dtype) if isinstance(example, np.ndarray) else type(example)(cells)


def _agree(position: Any, other: Any, field: str) -> bool:
    one: Any = getattr(position, field, None)
    another: Any = getattr(other, field, None)
    try:
        return bool(one == another)
    except ValueError:  # it holds an array
        return np.array_equal(one, another)
