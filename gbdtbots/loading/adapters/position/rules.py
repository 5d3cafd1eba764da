"""The rules of a `Position` class, over batches."""

import sys
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.grids import drawing
from gbdtbots.features.raw import Numbers
from gbdtbots.game import Grid
from gbdtbots.game.board import Board
from gbdtbots.game.position import Position
from gbdtbots.game.protocol import CHANCE, OVER, Floats, MoveLists, Moves, Seats, Solution, States
from gbdtbots.game.results import DRAW, returns_of
from gbdtbots.kernels.compiling import kernel
from gbdtbots.loading.adapters.declarations import (
    hidden_fields,
    own_symmetries,
    read_settings,
    require_public_moves,
)
from gbdtbots.loading.adapters.faults import GameError, MisuseError, explain
from gbdtbots.loading.adapters.field_declarations import declared_fields
from gbdtbots.loading.adapters.objects import Adapter, as_states, one_word
from gbdtbots.loading.adapters.position.node import Node, Trail, Transformed, retrace
from gbdtbots.loading.adapters.position.rows import holds_nan
from gbdtbots.loading.adapters.position.secrets import PositionSecrets

Answer = TypeVar("Answer")


class PlainRules(Adapter):
    """A state is a `Node`, and a move's number is its index among the legal moves."""

    def __init__(self, rules: type[Position], name: str, package: str = "") -> None:
        """`package` holds the user's modules, if there are more than that of `rules`."""
        self.name = name
        self._names: dict[Any, str] = {}
        self.rules_class = rules
        self._package = package or rules.__module__
        try:
            self._read_settings()
        except Exception as error:
            raise explain(error, self._file(), self._package) from error

    def _read_settings(self) -> None:
        rules = self.rules_class
        grid = getattr(rules, "grid", None)
        self._grid = grid if isinstance(grid, Grid) else None
        self._has_features = rules.features is not Position.features
        self._declared = declared_fields(rules)
        has_numbers = self._grid or self._has_features or self._declared
        lacking = {*rules.__abstractmethods__, *([] if has_numbers else ["features"])}
        if lacking:
            advice = " With a `grid`, it needs no features." if "features" in lacking else ""
            raise MisuseError(f"{rules.__name__} lacks {', '.join(sorted(lacking))}.{advice}")
        read_settings(self, rules)
        self.symmetries = self.own_symmetries = own_symmetries(rules)
        self.has_chance = rules.has_chance
        if hidden := hidden_fields(rules):
            require_public_moves(rules)
            self.secrets = PositionSecrets(self, hidden)
        self.has_hidden_information = rules.has_hidden_information or bool(hidden)
        self._valid_movers = {OVER, *range(self.seats), *([CHANCE] if self.has_chance else [])}

    # Failures

    def _file(self) -> str:
        return getattr(sys.modules.get(self.rules_class.__module__), "__file__", None) or self.name

    def _failure(self, error: Exception, trail: Trail) -> GameError:
        if isinstance(error, GameError):
            return error
        return explain(error, self._file(), self._package, retrace(self.rules_class, trail, self._notation))

    def each(self, nodes: Iterable[Node], ask: Callable[[Node], Answer]) -> list[Answer]:
        answers = []
        for node in nodes:
            try:
                answers.append(ask(node))
            except Exception as error:
                raise self._failure(error, node.trail) from error
        return answers

    def _refuse_nan(self, numbers: Numbers, names: Sequence[str], trail_of: Callable[[int], Trail]) -> None:
        if holds_nan(numbers):
            row, column = np.argwhere(np.isnan(numbers))[0]
            raise self._failure(MisuseError(f"'{names[column]}' is NaN. Give it a number."), trail_of(row))

    # Rules

    def start(self, count: int) -> States:
        try:
            return as_states(Node(self.rules_class.start(), None, self.max_plies) for _ in range(count))
        except Exception as error:
            raise self._failure(error, None) from error

    def movers(self, states: States) -> Seats:
        movers = [node.mover for node in states.tolist()]
        try:
            if self._valid_movers.issuperset(movers):
                return np.array(movers, np.int8)
        except TypeError:
            pass
        return np.array(self.each(states, self._checked_mover), np.int8)

    def _checked_mover(self, node: Node) -> int:
        if isinstance(node.mover, Integral) and node.mover in self._valid_movers:
            return node.mover
        advice = " For CHANCE, set has_chance = True." if node.mover == CHANCE else ""
        raise MisuseError(f"mover must be a seat from 0 to {self.seats - 1}, not {node.mover!r:.60}.{advice}")

    def legal_moves(self, states: States) -> MoveLists:
        total, ends = 0, [0]
        for node in states.tolist():
            try:
                total += len(node.moves or node.legal())
            except Exception as error:
                raise self._failure(error, node.trail) from error
            ends.append(total)
        offsets = np.array(ends, np.int32)
        return MoveLists(offsets, _count_up(offsets))

    def apply(self, states: States, moves: Moves) -> States:
        children = []
        for node, number in zip(states.tolist(), moves.tolist(), strict=True):
            trail = node.trail
            try:
                move = (node.moves or node.legal())[number]
                trail = trail, move
                children.append(Node(node.position.apply(move), trail, node.plies_left - 1))
            except Exception as error:
                raise self._failure(error, trail) from error
        return as_states(children)

    def returns(self, states: States) -> Floats:
        returns = np.zeros((len(states), self.seats), np.float32)
        over = [index for index, node in enumerate(states.tolist()) if node.mover == OVER]
        if over:
            returns[over] = self.each(states[over], self._result)
        return returns

    def _result(self, node: Node) -> Any:
        return returns_of(self, DRAW) if node.outcome is None else self._checked_outcome(node.outcome)

    def _checked_outcome(self, outcome: Any) -> Sequence[float]:
        low, high = self.return_range
        if not isinstance(outcome, tuple | list | np.ndarray) or len(outcome) != self.seats:
            raise MisuseError(
                f"outcome must be None or one number for each of {self.seats} seats, such as (1, -1) "
                f"where the first of two has won, not {outcome!r:.60}."
            )
        for result in outcome:
            if not low <= result <= high:
                raise MisuseError(f"The outcome {outcome} is outside return_range {low, high}. Widen it.")
        return list(outcome)

    def chance_weights(self, states: States, outcomes: MoveLists) -> Floats:
        return np.array(self._each_move(states, outcomes, _probability), np.float32)

    def _each_move(
        self, states: States, moves: MoveLists, ask: Callable[[Node, Any], Answer]
    ) -> list[Answer]:
        numbers = iter(moves.moves.tolist())
        return self.each(states[moves.owners()].tolist(), lambda node: ask(node, node.legal()[next(numbers)]))

    def stopped_at_limit(self, states: States) -> NDArray[np.bool_]:
        return np.array([node.mover == OVER and node.outcome is None for node in states.tolist()], np.bool_)

    # Knowledge

    def solve(self, states: States) -> Solution:
        nodes, (low, high) = states.tolist(), self.return_range
        values = np.empty(len(nodes), np.float32)
        values.fill(np.nan)
        for index, node in enumerate(nodes):
            if node.mover == OVER:
                values[index] = (self.each([node], self._result)[0][0] - low) * 2 / (high - low) - 1
        return Solution(values, np.zeros(len(nodes), np.int16))

    def heuristic(self, states: States) -> Floats:
        if self.rules_class.heuristic is Position.heuristic:
            return super().heuristic(states)
        guesses = np.array(self.each(states, lambda node: float(node.position.heuristic(node.mover))))
        self._refuse_nan(guesses[:, None], ["heuristic"], lambda row: states[row].trail)
        return guesses.clip(-1, 1).astype(np.float32)

    def transform(self, states: States, symmetry: int) -> States:
        if self.own_symmetries == 1:
            return super().transform(states, symmetry)
        return as_states(self.each(states, lambda node: _transformed(node, symmetry))) if symmetry else states

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        if not symmetry or self.own_symmetries == 1:
            return super().transform_moves(states, moves, symmetry)
        images: dict[Node, dict[Any, int]] = {}

        def image_of(node: Node, move: Any) -> int:
            if node not in images:
                images[node] = {image: n for n, image in enumerate(_transformed(node, symmetry).legal())}
            image = node.position.transform_move(move, symmetry)
            if image not in images[node]:
                raise MisuseError(
                    f"Symmetry {symmetry} turns the move {move!r} into {image!r}, which is not legal in the "
                    "transformed position. Make transform and transform_move agree."
                )
            return images[node][image]

        one_each = MoveLists(np.arange(len(states) + 1, dtype=np.int32), moves)
        return np.array(self._each_move(states, one_each, image_of), np.int32)

    # Notation and display

    def _notation(self, position: Position, move: Any) -> str:
        has_dice = self.has_chance and self.board and not self.board.traits.chance_has_cells
        is_roll = has_dice and position.mover() == CHANCE
        if self.board and self.rules_class.notation is Position.notation and not is_roll:
            if move not in self._names:
                self._names[move] = drawing.move_name(self.board, move) or one_word(position.notation(move))
            return self._names[move]
        return one_word(str(position.notation(move)))

    def _texts(self, state: Node) -> dict[int, str]:
        return (
            {}
            if state.mover == OVER
            else dict(enumerate(self.each([state], lambda node: node.texts(self._notation))[0]))
        )

    def text_board(self, state: States) -> str:
        state = self.shown(state)
        if self.board and self.rules_class.__str__ is object.__str__:
            return drawing.text_board(self.board, state)
        return self.each(state, lambda node: str(node.position))[0]

    def captions(self, state: States) -> tuple[str, ...]:
        seats = range(self.seats)
        return self.each(state, lambda node: tuple(str(node.position.caption(seat)) for seat in seats))[0]

    def draw(self, state: States) -> Board | None:
        state = self.shown(state)
        board = self.each(state, lambda node: node.position.draw())[0]
        if board and self.stopped_at_limit(state)[0]:
            return Board(board.width, board.height, board.shapes, (), board.captions)
        return board or super().draw(state)


@kernel
def _count_up(offsets: NDArray[np.int32]) -> Moves:
    """0, 1, 2 … within each list."""
    moves = np.empty(offsets[-1], np.int32)
    for state in range(len(offsets) - 1):
        for row in range(offsets[state], offsets[state + 1]):
            moves[row] = row - offsets[state]
    return moves


def _probability(node: Node, move: Any) -> float:
    probability = float(node.position.probability(move))
    if not 0 <= probability < np.inf:
        raise MisuseError(f"The probability of {move!r} is {probability}. It must be zero or more.")
    return probability


def _transformed(node: Node, symmetry: int) -> Node:
    return Node(node.position.transform(symmetry), (node.trail, Transformed(symmetry)), node.plies_left)
