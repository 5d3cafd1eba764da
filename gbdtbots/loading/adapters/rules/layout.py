"""How a position of `Rules` and its moves are held as numbers.

The rules work on a record of 64-bit words with a field for each attribute. A state is the same, except that
its cells take a byte each, so that search trees stay small.
"""

from copy import deepcopy
from math import prod
from numbers import Integral
from typing import Any

import numpy as np

from gbdtbots.game import EMPTY, Codes, Grid, Moves, Rules, States
from gbdtbots.loading.adapters.declarations import hidden_fields
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.field_declarations import declared_fields
from gbdtbots.loading.adapters.rules.blame import FieldError
from gbdtbots.loading.adapters.rules.changes import assigned_in_play, is_same, unchanged_in_a_game
from gbdtbots.loading.adapters.rules.loops import MOST_LEGAL_MOVES, Words

MOST_NUMBERS = 1024
MOST_PARTS = 4
MOVE_BITS = 30
LOWEST_PART = -16
SETTINGS = ("grid", "seats", "return_range", "zero_sum", "max_plies", "compiled")
DECLARATIONS = ("has_chance", "has_hidden_information", "symmetries")
TURN, PLIES, OVER_FLAG, RESULTS = range(4)
"""The words after the cells. The user's own fields follow the results."""
REMEMBERED = 8
"""Where a field is hidden, a position ends with so many of the latest moves."""
HIDDEN = -(1 << 40)
"""In a seat's view of a state, a number that it may not see."""


def twin(rules: Rules) -> Rules:
    """It shares their lists, where `copy` would not."""
    other = object.__new__(type(rules))
    vars(other).update(vars(rules))
    return other


def _set_up(rules: Rules, changing: set[str]) -> Rules:
    """A copy of `rules` at the start of a game."""
    position = twin(rules)
    own: dict[str, Any] = {"turn": 0} | (
        {"cells": [EMPTY] * rules.grid.size} if isinstance(rules.grid, Grid) else {}
    )
    # What the class itself gives a first value would otherwise be ignored, or be shared by all positions.
    for name in sorted((changing | own.keys()) - {*SETTINGS, *vars(rules)}):
        if isinstance(value := getattr(type(rules), name, None), Integral | list | tuple):
            own[name] = deepcopy(value)
    vars(position).update(own | vars(rules) | {"_plies": 0, "_over": 0, "_results": [0.0] * rules.seats})
    if position.start() is not None:  # type: ignore[func-returns-value]
        raise MisuseError(
            "start must set the position's attributes, as in self.pits = [4] * 14, and return nothing."
        )
    return position


def _is_table(value: Any) -> bool:
    """Of whole numbers, with rows of one length."""
    table = np.array(value, object)
    return table.ndim > 0 < table.size and all(isinstance(item, Integral | np.bool_) for item in table.flat)


def _shape(name: str, value: Any) -> tuple[int, ...] | None:
    """None for what cannot change, and so is no part of the position."""
    if isinstance(value, Integral | np.bool_):
        return ()
    if isinstance(value, list | tuple | np.ndarray):
        if _is_table(value):
            return np.shape(value)
        if len(value):
            return None
    if value is None or isinstance(value, list | dict | set):
        raise MisuseError(
            f"self.{name} is {value!r:.40}. A position holds whole numbers, and lists of them that keep "
            "their length. Write -1 for 'none', and a list with room for all that it will ever hold."
        )
    return None


def _own_fields(
    rules: Rules, start: Rules, ours: list[str], changing: set[str]
) -> dict[str, tuple[int, ...]]:
    """With their shapes. A tuple, or what `__init__` sets, is a constant unless play changes it."""
    others = *SETTINGS, *DECLARATIONS, *ours, *(["fields"] if declared_fields(start) else [])
    values = {name: value for name, value in vars(start).items() if name not in others}
    fixed = {name for name, value in values.items() if name in vars(rules) or isinstance(value, tuple)}
    if fixed := fixed - changing:
        fixed = unchanged_in_a_game(start, fixed)
    shapes = {name: _shape(name, value) for name, value in values.items() if name not in fixed}
    return {name: shape for name, shape in shapes.items() if shape is not None}


def _ends_in_tuples(value: Any) -> bool:
    if isinstance(value, list | tuple) and isinstance(value[0], list | tuple):
        return _ends_in_tuples(value[0])
    return isinstance(value, tuple)


def _with_tuples(items: list[Any]) -> Any:
    return list(map(_with_tuples, items)) if isinstance(items[0], list) else tuple(items)


def _with_none(value: Any) -> Any:
    """None for a hidden number, and for a list that is hidden whole."""
    return None if np.any(np.array(value) == HIDDEN) else value


def _claim_lists(name: str, value: Any, owners: dict[int, str]) -> None:
    """A state holds only numbers, so it would forget that two places hold the same list."""
    if isinstance(value, list):
        if id(value) in owners:
            raise FieldError(
                name,
                f"self.{name} holds a list that self.{owners[id(value)]} holds too, so a change to one would "
                "change both. Copy it with list(...), and write [[0] * 3 for _ in range(3)] for rows.",
            )
        owners[id(value)] = name
    if isinstance(value, list | tuple) and isinstance(value[0], list | tuple):
        for row in value:
            _claim_lists(name, row, owners)


class Layout:
    """Its methods that the loops call are compiled with them."""

    def __init__(self, rules: Rules) -> None:
        changing = assigned_in_play(type(rules))
        self.start = start = _set_up(rules, changing)
        grid = start.grid
        if grid is not rules.grid:
            raise MisuseError("start is too late to set the grid. Set it in the class, or in __init__.")
        self.cell_count = grid.size if grid else 0
        self.cell_words = -(-self.cell_count // 8)
        self.highest_piece = grid.kinds * start.seats + grid.neutral if grid else 0
        if grid and (isinstance(start.cells, tuple) or _shape("cells", start.cells) != (grid.size,)):
            raise MisuseError(f"self.cells must be one flat list of {grid.size} whole numbers, row by row.")

        ours = ["cells"] * bool(grid) + ["turn", "_plies", "_over", "_results"]
        self.own_fields = _own_fields(rules, start, ours, changing)
        self.fields = [*ours, *self.own_fields]
        self.hidden_fields = {
            name: who for name, who in hidden_fields(start).items() if name in self.own_fields
        }
        if self.hidden_fields:
            vars(start)["_moves"] = [0] * REMEMBERED
            ours.append("_moves")
            self.fields.append("_moves")
        self.of_tuples = [name for name in self.own_fields if _ends_in_tuples(getattr(start, name))]
        constants = {name: value for name, value in vars(start).items() if name not in self.fields}
        self._tables = {name: deepcopy(value) for name, value in constants.items() if _is_table(value)}
        """As they must stay."""
        self.record = np.dtype(
            [
                (name, "f8" if name == "_results" else "i8", np.shape(getattr(start, name)))
                for name in self.fields
            ],
            align=True,
        )
        self.number_count = self.record.itemsize // 8 - self.cell_count
        if self.number_count > MOST_NUMBERS:
            raise MisuseError(
                f"The position holds over {MOST_NUMBERS:,} numbers beside its grid. "
                "Set tables that never change in __init__, or outside the class."
            )
        self.shown_fields = [name for name in self.fields if name not in ours or not name.startswith("_")]
        ends = np.cumsum([RESULTS + start.seats, *map(prod, self.own_fields.values())]).tolist()
        self.own_spans = dict(zip(self.own_fields, map(slice, ends, ends[1:]), strict=True))
        self.state = np.dtype(f"V{8 * (self.cell_words + self.number_count)}")

        first = next(iter(deepcopy(start).legal_moves()), 0)
        self.is_tuple = isinstance(first, tuple)
        self.named_tuple: Any = type(first) if hasattr(first, "_fields") else None
        self.parts = len(first) if isinstance(first, tuple) else 1
        self.part_bits = MOVE_BITS // min(max(self.parts, 1), MOST_PARTS)
        self._check_move(first)

    # Moves

    def _check_move(self, move: Any) -> tuple[int, ...]:
        parts = move if isinstance(move, tuple) else (move,)
        if not (0 < len(parts) <= MOST_PARTS and all(isinstance(part, Integral) for part in parts)):
            raise MisuseError(
                f"The move {move!r:.40} is no whole number, nor a tuple of up to {MOST_PARTS}. Number "
                "the moves, as in ROLL, HOLD = 0, 1, and give them their words in notation(self, move)."
            )
        if (isinstance(move, tuple), len(parts)) != (self.is_tuple, self.parts):
            raise MisuseError(
                f"The move {move!r} has another form than the game's first. Give all moves one form, "
                "such as (PASS, PASS) among pairs."
            )
        return parts

    def encode(self, parts: tuple[int, ...]) -> int:
        number = 0
        for part in parts:
            if not 0 <= part - LOWEST_PART < 1 << self.part_bits:
                raise ValueError("A move holds a number that is too large or too far below zero.")
            number = number << self.part_bits | part - LOWEST_PART
        return number

    def part(self, number: Any, place: int) -> Any:
        """Of one move number, or of an array of them."""
        return (number >> self.part_bits * (self.parts - 1 - place) & (1 << self.part_bits) - 1) + LOWEST_PART

    def decode(self, number: int) -> Any:
        parts = tuple(self.part(int(number), place) for place in range(self.parts))
        if self.named_tuple:
            return self.named_tuple(*parts)
        return parts if self.is_tuple else parts[0]

    def write_moves(self, position: Rules, moves: Moves) -> int:
        numbers = [self.encode(self._check_move(move)) for move in position.legal_moves()]
        if len(numbers) > MOST_LEGAL_MOVES:
            raise MisuseError(
                f"A position has over {MOST_LEGAL_MOVES:,} legal moves. Split a move into several turns."
            )
        moves[: len(numbers)] = numbers
        return len(numbers)

    def feature_values(self, position: Rules, seat: int) -> Any:
        return position.features(int(seat)).values()

    # States

    def words_of(self, states: States) -> Words:
        return np.ndarray(
            (len(states), self.cell_words + self.number_count), np.int64, np.ascontiguousarray(states)
        )

    def forget_lists(self) -> None:
        """Tells compiled code that no list that the rules have made so far is needed any more."""

    def unpack(self, words: Words, state: Words, cells: Codes) -> None:
        self.forget_lists()
        for cell in range(self.cell_count):
            words[cell] = cells[cell]
        for number in range(self.number_count):
            words[self.cell_count + number] = state[self.cell_words + number]

    def pack(self, words: Words, state: Words, cells: Codes) -> None:
        strange = False
        for cell in range(self.cell_count):
            strange |= (words[cell] < 0) | (words[cell] > self.highest_piece)
            cells[cell] = words[cell] & 255
        if strange:
            raise ValueError(
                "A cell holds a number that the grid does not know. A seat's piece is seat + 1; "
                "for more, give the Grid kinds= or neutral=."
            )
        for number in range(self.number_count):
            state[self.cell_words + number] = words[self.cell_count + number]

    # Once compiled, `position` is a view of `words`, and these two are only `unpack` and `pack`.

    def load(self, position: Rules, words: Words, state: Words, cells: Codes) -> None:
        self.unpack(words, state, cells)
        record = words.view(self.record)[0]
        vars(position).update({name: record[name].tolist() for name in self.fields})
        for name in self.of_tuples:
            setattr(position, name, _with_tuples(getattr(position, name)))

    def store(self, position: Rules, words: Words, state: Words, cells: Codes) -> None:
        record = words.view(self.record)
        owners: dict[int, str] = {}
        for name, value in vars(position).items():
            if name not in self.fields:
                fixed = self._tables.get(name, vars(self.start).get(name))
                if name not in vars(self.start) or not is_same(fixed, value):
                    raise FieldError(name, not_a_field(name))
            elif name != "_results" and _shape(name, value) != self.record[name].shape:
                raise FieldError(
                    name,
                    f"self.{name} became {value!r:.40}. It must stay a whole number, "
                    "or a list of them that is as long as it was at the start.",
                )
            else:
                _claim_lists(name, value, owners)
                try:
                    record[name] = value
                except OverflowError:
                    advice = f"self.{name} became {value!r:.40}. Keep it from -2**63 to 2**63 - 1."
                    raise FieldError(name, advice) from None
        self.pack(words, state, cells)

    def position_of(self, state: States) -> Rules:
        """As the user's own object."""
        position, words = twin(self.start), self.words_of(state)[0]
        self.load(position, np.empty(self.record.itemsize // 8, np.int64), words, words.view(np.uint8))
        for name, audience in self.hidden_fields.items():
            value = getattr(position, name)
            by_seat = audience == "owner" and isinstance(value, list | tuple)
            setattr(position, name, type(value)(map(_with_none, value)) if by_seat else _with_none(value))
        return position

    def state_of(self, position: Rules) -> States:
        state = np.zeros(self.state.itemsize // 8, np.int64)
        self.store(position, np.empty(self.record.itemsize // 8, np.int64), state, state.view(np.uint8))
        return state.view(self.state)


def not_a_field(name: str) -> str:
    return (
        f"self.{name} is changed, but is no part of the position. "
        "Set it in start, to a whole number or a list of whole numbers."
    )
