"""The adapter that batches a `Position` class."""

import gc
import inspect
import struct
import sys
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from random import Random
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbdtbots.adapters.binning import Bins, Numbers
from gbdtbots.adapters.faults import GameError, MisuseError, explain
from gbdtbots.adapters.objects import Adapter, as_states
from gbdtbots.adapters.position.features import Identities, Reader, holds_nan, unpack, with_positions
from gbdtbots.adapters.position.node import Node, Trail, Transformed, retrace
from gbdtbots.game.board import Board
from gbdtbots.game.position import Position
from gbdtbots.game.protocol import CHANCE, OVER, Codes, Floats, MoveLists, Moves, Seats, Solution, States
from gbdtbots.kernels.compiling import kernel

Answer = TypeVar("Answer")

# These choose the positions from which features get their bins and versions: stored models depend on them.
PROBE_GAMES = 200
PROBE_PLIES = 2000
PROBE_MOVES = 3

YOUNG_OBJECTS = 100_000
"""Python looks for cycles after every 700 new objects, and so would keep walking the search trees."""

SEQUEL_NAMES = ("moves_again", "result")
_pack_sequel = struct.Struct("2d").pack


class PlainGame(Adapter):
    """A state is a `Node`, and a move's number is its index among the legal moves."""

    def __init__(self, rules: type[Position], name: str, package: str = "") -> None:
        """`package` holds the user's modules, if there are more than that of `rules`."""
        self.name = name
        self._rules = rules
        self._package = package or rules.__module__
        try:
            self._read_settings()
        except Exception as error:
            raise explain(error, self._file(), self._package) from error
        self._fit_columns(self._probe())
        if 0 < gc.get_threshold()[0] < YOUNG_OBJECTS:
            gc.set_threshold(YOUNG_OBJECTS)

    def _read_settings(self) -> None:
        rules = self._rules
        if inspect.isabstract(rules):
            raise MisuseError(f"{rules.__name__} lacks {', '.join(sorted(rules.__abstractmethods__))}.")
        for setting in ("seats", "max_plies", "symmetries"):
            value = getattr(rules, setting)
            if not isinstance(value, int) or value < 1:
                raise MisuseError(f"{setting} must be a whole number from 1 up, not {value!r:.60}.")
        low, high = map(float, rules.return_range)
        if not -np.inf < low < high < np.inf:
            raise MisuseError(f"return_range must be (worst, best), not {rules.return_range}.")
        self._set_seats(rules.seats)
        self.return_range = low, high
        self.zero_sum = rules.zero_sum and rules.seats > 1
        self.max_plies = rules.max_plies
        self.symmetries = rules.symmetries
        self.has_chance = rules.has_chance
        self.has_hidden_information = rules.has_hidden_information
        self._looks_ahead = bool(rules.look_ahead) and not (self.has_chance or self.has_hidden_information)
        self._has_move_features = rules.move_features is not Position.move_features
        self._sequels = [_pack_sequel(again, self._drawn()[0]) for again in (False, True)]
        self._valid_movers = {OVER, *range(self.seats), *([CHANCE] if self.has_chance else [])}

    # Failures

    def _file(self) -> str:
        return getattr(sys.modules.get(self._rules.__module__), "__file__", None) or self.name

    def _failure(self, error: Exception, trail: Trail) -> GameError:
        if isinstance(error, GameError):
            return error
        return explain(error, self._file(), self._package, retrace(self._rules, trail))

    def _each(self, nodes: Iterable[Node], ask: Callable[[Node], Answer]) -> list[Answer]:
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
            return as_states(Node(self._rules.start(), None, self.max_plies) for _ in range(count))
        except Exception as error:
            raise self._failure(error, None) from error

    def movers(self, states: States) -> Seats:
        movers = [node.mover for node in states.tolist()]
        try:
            if self._valid_movers.issuperset(movers):
                return np.array(movers, np.int8)
        except TypeError:
            pass
        return np.array(self._each(states, self._checked_mover), np.int8)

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
            returns[over] = self._each(states[over], self._result)
        return returns

    def _result(self, node: Node) -> Any:
        return self._drawn() if node.outcome is None else self._checked_outcome(node.outcome)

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
        return self._each(
            states[moves.owners()].tolist(), lambda node: ask(node, node.legal()[next(numbers)])
        )

    def ending(self, state: States) -> str:
        stopped = state[0].mover == OVER and state[0].outcome is None
        return f"drawn at the limit of {self.max_plies} plies" if stopped else ""

    # Knowledge

    def solve(self, states: States) -> Solution:
        nodes, (low, high) = states.tolist(), self.return_range
        values = np.empty(len(nodes), np.float32)
        values.fill(np.nan)
        for index, node in enumerate(nodes):
            if node.mover == OVER:
                values[index] = (self._each([node], self._result)[0][0] - low) * 2 / (high - low) - 1
        return Solution(values, np.zeros(len(nodes), np.int16))

    def position_features(self, states: States) -> Codes:
        return self._position_bins.encode(self._position_numbers(states))

    def move_features(self, states: States, moves: MoveLists) -> Codes:
        return self._move_bins.encode(self._numbers_of_moves(states, moves))

    def _position_rows(self, states: States) -> Numbers:
        rows: list[bytes] = []
        read = self._reader.read
        for node in states.tolist():
            if not node.row:
                try:
                    node.row = read(node.position.features(node.mover))
                except Exception as error:
                    raise self._failure(error, node.trail) from error
            rows.append(node.row)
        return unpack(rows, len(self._reader.names))

    def _position_numbers(self, states: States) -> Numbers:
        numbers = self._position_rows(states)
        self._refuse_nan(numbers, self._reader.names, lambda row: states[row].trail)
        return numbers

    def _numbers_of_moves(self, states: States, moves: MoveLists) -> Numbers:
        """[total, move_columns], in the order of `_column_names`."""
        before = self._position_rows(states)
        rest = unpack(self._move_rows(states, moves), len(self._column_names) - before.shape[1])
        numbers = with_positions(rest, before, moves.offsets, self._looks_ahead)

        def trail_of(row: int) -> Trail:
            node = states[moves.owners()[row]]
            return node.trail, node.moves[moves.moves[row]]

        self._refuse_nan(numbers, self._column_names, trail_of)
        return numbers

    def _move_rows(self, states: States, moves: MoveLists) -> list[bytes]:
        # The hottest loop of self-play, so its steps are written out and their names are local.
        rows: list[bytes] = []
        identity, pack, pick = self._identities.read, self._reader.pack, self._reader.pick
        described, looks_ahead = self._has_move_features, self._looks_ahead
        handed_over, moves_again = self._sequels
        numbers, offsets = moves.moves.tolist(), moves.offsets.tolist()
        for node, start, end in zip(states.tolist(), offsets, offsets[1:], strict=False):
            position, seat, legal = node.position, node.mover, node.moves or self._each([node], Node.legal)[0]
            for number in numbers[start:end]:
                move = legal[number]
                try:
                    rows.append(identity(move))
                    if described:
                        rows.append(self._move_reader.read(position.move_features(move)))
                    if looks_ahead:
                        child = position.apply(move)
                        outcome = child.outcome()
                        if outcome is None:
                            rows.append(moves_again if child.mover() == seat else handed_over)
                            features = child.features(seat)
                            try:
                                rows.append(pack(*pick(features)))
                            except Exception:
                                rows.append(self._reader.read(features))  # which explains what is wrong
                        else:
                            rows.append(_pack_sequel(0, self._checked_outcome(outcome)[seat]))
                            rows.append(node.row)
                except Exception as error:
                    raise self._failure(error, (node.trail, move)) from error
        return rows

    def heuristic(self, states: States) -> Floats:
        if self._rules.heuristic is Position.heuristic:
            return super().heuristic(states)
        guesses = np.array(self._each(states, lambda node: float(node.position.heuristic(node.mover))))
        self._refuse_nan(guesses[:, None], ["heuristic"], lambda row: states[row].trail)
        return guesses.clip(-1, 1).astype(np.float32)

    def transform(self, states: States, symmetry: int) -> States:
        return (
            as_states(self._each(states, lambda node: _transformed(node, symmetry))) if symmetry else states
        )

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        if not symmetry:
            return moves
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

    def _texts(self, state: Node) -> dict[int, str]:
        return {} if state.mover == OVER else dict(enumerate(self._each([state], Node.texts)[0]))

    def text_board(self, state: States) -> str:
        return self._each(state, lambda node: str(node.position))[0]

    def draw(self, state: States) -> Board | None:
        board = self._each(state, lambda node: node.position.draw())[0]
        if board and self.ending(state):
            return Board(board.width, board.height, board.shapes, (), board.captions)
        return board

    # Bins

    def _probe(self) -> States:
        """The positions of seeded random games in which a seat moves. They depend on the rules alone."""
        random = Random(0)
        nodes: list[Node] = []
        plies = 0
        for _ in range(PROBE_GAMES):
            state = self.start(1)
            while self.movers(state)[0] != OVER:
                node = state[0]
                texts = self._texts(node)
                number = sorted(texts, key=texts.__getitem__)[int(random.random() * len(texts))]
                before = self._each(state, _appearance)
                state = self.apply(state, np.array([number], np.int32))
                if state[0].position is node.position or self._each([node], _appearance) != before:
                    advice = "apply changed the position that it was called on. Return a changed copy."
                    raise self._failure(MisuseError(advice), state[0].trail)
                if node.mover != CHANCE:
                    nodes.append(node)
                plies += 1
            self.returns(state)
            if plies >= PROBE_PLIES:
                break
        if not nodes:
            raise self._failure(MisuseError("No seat ever gets to move. Check outcome and mover."), None)
        return as_states(nodes)

    def _fit_columns(self, probes: States) -> None:
        def first_readers(node: Node) -> tuple[Reader, Reader]:
            reader = Reader("features", node.position.features(node.mover))
            if not reader.names:
                raise MisuseError("features returns an empty dict. The models need at least one number.")
            return reader, Reader("move_features", node.position.move_features(node.legal()[0]))

        self._reader, self._move_reader = self._each(probes[:1], first_readers)[0]
        self._identities = Identities(set().union(*self._each(probes, _move_set)))
        self._column_names = [*self._identities.names, *(f"move_{name}" for name in self._move_reader.names)]
        if self._looks_ahead:
            self._column_names += SEQUEL_NAMES
        for prefix in ("after", "change") if self._looks_ahead else ("before",):
            self._column_names += [f"{prefix}_{name}" for name in self._reader.names]

        random = Random(0)
        samples = []
        for texts in map(self._texts, probes):
            numbers = sorted(texts, key=texts.__getitem__)
            samples.append([numbers[int(random.random() * len(numbers))] for _ in range(PROBE_MOVES)])
        self._position_bins = Bins(self._reader.names, self._position_numbers(probes))
        self._move_bins = Bins(self._column_names, self._numbers_of_moves(probes, MoveLists.of(samples)))
        self.position_columns = self._position_bins.columns
        self.move_columns = self._move_bins.columns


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


def _appearance(node: Node) -> str:
    return str(node.position)


def _move_set(node: Node) -> set[Any]:
    try:
        return set(node.legal())
    except TypeError:
        raise MisuseError(f"A move must be hashable. Use a tuple for {node.moves[0]!r:.60}.") from None
