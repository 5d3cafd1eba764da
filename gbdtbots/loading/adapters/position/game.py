"""A `Position` class as a whole `Game`: its rules, with features."""

import struct
from collections.abc import Mapping
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from gbdtbots.features.binning import Numbers
from gbdtbots.features.grids.traits import find_traits, random_walks
from gbdtbots.features.groups import Batch
from gbdtbots.game.position import Position
from gbdtbots.game.protocol import MoveLists, Moves, States
from gbdtbots.game.results import stored_limit_result
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.position.board import PositionBoard
from gbdtbots.loading.adapters.position.node import Node, Trail
from gbdtbots.loading.adapters.position.rows import Identities, Reader, unpack, with_positions
from gbdtbots.loading.adapters.position.rules import PlainRules
from gbdtbots.loading.adapters.probing import SEQUEL_NAMES, pick

# These choose the positions from which features get their bins and versions: stored models depend on them.
PROBE_GAMES = 200
PROBE_PLIES = 2000
PROBE_MOVES = 3
LOOK_AHEAD_PRICE = 0.02

REPEATED_PROBES = 100

_pack_sequel = struct.Struct("2d").pack


class PlainGame(PlainRules):
    def __init__(self, rules: type[Position], name: str, package: str = "") -> None:
        super().__init__(rules, name, package)
        self._looks_ahead = (
            bool(rules.look_ahead)
            and self._has_features
            and not (self.has_chance or self.has_hidden_information)
        )
        self._has_move_features = rules.move_features is not Position.move_features
        level = np.float32(stored_limit_result(self))
        self._sequels = [_pack_sequel(again, level) for again in (False, True)]
        probes, _ = self._probe(PROBE_GAMES, PROBE_PLIES)
        if not len(probes):
            raise self._failure(MisuseError("No seat ever gets to move. Check outcome and mover."), None)
        self.each(probes[:REPEATED_PROBES], _require_repeatable)
        self._fit_columns(probes)

    def _probe_choices(self, state: States) -> list[int]:
        """In the order of their notation, so that the order of `legal_moves` does not matter."""
        texts = self._texts(state[0])
        return sorted(texts, key=texts.__getitem__)

    def _probe_step(self, state: States, move: Moves) -> States:
        before = self.each(state, _appearance)
        child = self.apply(state, move)
        if child[0].position is state[0].position or self.each(state, _appearance) != before:
            advice = "apply changed the position that it was called on. Return a changed copy."
            raise self._failure(MisuseError(advice), child[0].trail)
        self.returns(child)
        return child

    def _fit_columns(self, probes: States) -> None:
        def first_readers(node: Node) -> tuple[Reader, Reader]:
            reader = Reader("features", node.position.features(node.mover))
            if not reader.names and not self._grid:
                raise MisuseError("features returns an empty dict. The models need at least one number.")
            return reader, Reader("move_features", node.position.move_features(node.legal()[0]))

        self._reader, self._move_reader = self.each(probes[:1], first_readers)[0]
        self._identities = Identities(set().union(*self.each(probes, _move_set)))
        self._column_names = [*self._identities.names, *(f"move_{name}" for name in self._move_reader.names)]
        if self._looks_ahead:
            self._column_names += SEQUEL_NAMES
        for prefix in ("after", "change") if self._looks_ahead else ("before",):
            self._column_names += [f"{prefix}_{name}" for name in self._reader.names]

        random = Random(0)
        choices = map(self._probe_choices, probes[:, None])
        samples = [[pick(random, moves) for _ in range(PROBE_MOVES)] for moves in choices]
        board = PositionBoard(self, self._grid) if self._grid else None
        grid = (board, find_traits(board, random_walks(self))) if board else None
        # Where moves are cells, the grid says all that their numbers do.
        only_cells = board and board.moves_are_cells and self._column_names == self._identities.names
        sample = Batch(probes, MoveLists.of(samples))
        self._fit_bins(
            self._reader.names, [] if only_cells else self._column_names, sample, grid, (0, LOOK_AHEAD_PRICE)
        )

    def _position_rows(self, states: States) -> Numbers:
        if not self._reader.names:
            return np.empty((len(states), 0))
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

    def _numbers_of_positions(self, states: States) -> Numbers:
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
        # The hottest loop of self-play. It looks ahead in place, as `_look_ahead` would build a Node a move.
        rows: list[bytes] = []
        identity, pack, values = self._identities.read, self._reader.pack, self._reader.pick
        described, looks_ahead = self._has_move_features, self._looks_ahead
        handed_over, moves_again = self._sequels
        numbers, offsets = moves.moves.tolist(), moves.offsets.tolist()
        for node, start, end in zip(states.tolist(), offsets, offsets[1:], strict=False):
            position, seat, legal = node.position, node.mover, node.moves or self.each([node], Node.legal)[0]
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
                                rows.append(pack(*values(features)))
                            except Exception:
                                rows.append(self._reader.read(features))  # which explains what is wrong
                        else:
                            rows.append(_pack_sequel(0, self._checked_outcome(outcome)[seat]))
                            rows.append(node.row)
                except Exception as error:
                    raise self._failure(error, (node.trail, move)) from error
        return rows


def _require_repeatable(node: Node) -> None:
    """A move's number is its place in the list, and a feature's version comes from its values."""
    position, moves = node.position, list(node.legal())
    _move_set(node)
    if list(position.legal_moves()) != moves:
        raise MisuseError(
            "legal_moves gave another list, or another order, when asked again about the same position. "
            "Return the moves in a fixed order; the search adds its own randomness."
        )
    for method, argument in (("features", node.mover), ("move_features", moves[0])):
        first, second = (getattr(position, method)(argument) for _ in range(2))
        if isinstance(first, Mapping) and isinstance(second, Mapping):
            for name, value in first.items():
                if isinstance(value, Real) and value == value and value != second.get(name, value):
                    raise MisuseError(
                        f"{method} gave '{name}' as {value}, then as {second[name]}, for one position. "
                        "A feature must follow from the position alone, with no randomness or clock."
                    )


def _appearance(node: Node) -> str:
    return str(node.position)


def _move_set(node: Node) -> set[Any]:
    try:
        return set(node.legal())
    except TypeError:
        raise MisuseError(f"A move must be hashable. Use a tuple for {node.moves[0]!r:.60}.") from None
