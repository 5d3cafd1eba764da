"""A `Position` class as a whole `Game`: its rules, and the raw numbers that its features are built from."""

import struct
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from gbdtbots.features.batch import Batch
from gbdtbots.features.raw import Numbers, Offer, Words
from gbdtbots.game import MoveLists, Moves, Position, Seats, States
from gbdtbots.game.description import Description, FieldReading, Turn
from gbdtbots.game.results import stored_limit_result
from gbdtbots.loading.adapters.declarations import column_name, read_symmetries
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.field_declarations import Declared, read_fields
from gbdtbots.loading.adapters.position.board import PositionBoard
from gbdtbots.loading.adapters.position.fields import flatten, shape_of
from gbdtbots.loading.adapters.position.node import Node, Trail
from gbdtbots.loading.adapters.position.rows import Identities, Reader, move_parts, unpack
from gbdtbots.loading.adapters.position.rules import PlainRules
from gbdtbots.loading.probing.prober import first_games, move_form, settle
from gbdtbots.loading.probing.random_play import pick, random_games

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
        self.bare_board = PositionBoard(self, self._grid) if self._grid else None

    def probe(self) -> None:
        games = random_games(self, PROBE_GAMES, PROBE_PLIES, self._moves_by_notation, self._checked_step)
        probes, _ = games.decisions()
        if not len(probes):
            raise self._failure(MisuseError("No seat ever gets to move. Check outcome and mover."), None)
        self.each(probes[:REPEATED_PROBES], _require_repeatable)
        declared, symmetries = self._read_declarations(probes)
        random, choices = Random(0), map(self._moves_by_notation, probes[:, None])
        picks = [[pick(random, moves) for _ in range(PROBE_MOVES)] for moves in choices]
        self.sample = Batch(probes, MoveLists.of(picks))
        form = move_form(self, games, *move_parts(set().union(*self.each(probes, _move_set))))
        settle(self, first_games(self) if self._grid else games, form, *declared, symmetries)

    def _moves_by_notation(self, state: States) -> list[int]:
        texts = self._texts(state[0])
        return sorted(texts, key=texts.__getitem__)

    def _checked_step(self, state: States, move: Moves) -> States:
        before = self.each(state, _appearance)
        child = self.apply(state, move)
        if child[0].position is state[0].position or self.each(state, _appearance) != before:
            advice = "apply changed the position that it was called on. Return a changed copy."
            raise self._failure(MisuseError(advice), child[0].trail)
        self.returns(child)
        return child

    def _read_declarations(self, probes: States) -> tuple[Declared, tuple[Turn, ...] | None]:
        positions, features = [node.position for node in probes], self._readers[0].names
        given = {column_name(name): field for name, field in self._declared.items()}
        names = [name for name in given if hasattr(positions[0], name)]
        try:
            shapes = {name: shape_of(getattr(position, name) for position in positions) for name in names}
            declared = read_fields(given, shapes, features, self.seats, self._grid, may_grow=True)
            if not (features or self._grid or _shown(declared.fields)):
                raise MisuseError("features returns an empty dict. The models need at least one number.")
            return declared, read_symmetries(self.rules_class, self._grid)
        except Exception as error:
            raise self._failure(error, None) from error

    @cached_property
    def _readers(self) -> tuple[Reader, Reader]:
        """For `features` and `move_features`, whose names the first position with a seat to move shows."""

        def readers(node: Node) -> tuple[Reader, Reader]:
            of_position = Reader("features", node.position.features(node.mover))
            return of_position, Reader("move_features", node.position.move_features(node.legal()[0]))

        for games in 1, PROBE_GAMES:
            probes, _ = random_games(self, games, PROBE_PLIES, self._moves_by_notation).decisions()
            if len(probes):
                break
        return self.each(probes[:1], readers)[0]

    def offer(self, description: Description) -> Offer:
        own, described = (tuple(reader.names) for reader in self._readers)
        self._identities, self._shapes = Identities(description.moves), _shown(description.as_seen().fields)
        self._owned = {field.name for field in description.fields if field.seen_by == "owner"}
        self._move_names = (*self._identities.names, *(f"move_{name}" for name in described))
        looks_ahead = self.rules_class.look_ahead and not (self.has_chance or self.has_hidden_information)
        prefixes = ("after", "change") if looks_ahead else ("before",)
        self.authored = {
            *own,
            *self._move_names,
            *(f"{prefix}_{name}" for prefix in prefixes for name in own),
        }
        # Where moves are cells, the grid says all that their numbers do.
        only_cells = description.grid and description.grid.moves_are_cells and not (own or described)
        has_regions = description.grid and description.grid.regions
        starts = accumulate(map(prod, self._shapes.values()), initial=0)
        return Offer(
            own=own,
            of_moves=() if only_cells else self._move_names,
            field_starts=dict(zip(self._shapes, starts, strict=False)),
            after=own if looks_ahead and (own or self._shapes or has_regions) else None,
            changing=own,
            moves_price=LOOK_AHEAD_PRICE if self._grid and described else 0,
            look_ahead_price=LOOK_AHEAD_PRICE if self._grid else 0,
        )

    def field_words(self, states: States) -> Words:
        def seen(node: Node, name: str) -> Any:
            value = getattr(node.position, name)
            if name not in self._owned:
                return value
            return value[node.mover] if value is not None and node.mover < len(value) else None

        def row(node: Node) -> list[int]:
            return [n for name, shape in self._shapes.items() for n in flatten(name, seen(node, name), shape)]

        return np.array(self.each(states.tolist(), row), np.int64)

    def own_numbers(self, states: States, seats: Seats) -> Numbers:
        """For the movers, since only `numbers_after` takes another seat's view."""
        reader, rows = self._readers[0], list[bytes]()
        for node in states.tolist():
            if not node.row:
                try:
                    node.row = reader.read(node.position.features(node.mover))
                except Exception as error:
                    raise self._failure(error, node.trail) from error
            rows.append(node.row)
        numbers = unpack(rows, len(reader.names))
        self._refuse_nan(numbers, reader.names, lambda row: states[row].trail)
        return numbers

    def move_numbers(self, batch: Batch) -> Numbers:
        identity, reader, rows = self._identities.read, self._readers[1], list[bytes]()
        for node, moves in self._moves_of(batch):
            for move in moves:
                try:
                    rows.append(identity(move))
                    if reader.names:
                        rows.append(reader.read(node.position.move_features(move)))
                except Exception as error:
                    raise self._failure(error, (node.trail, move)) from error
        numbers = unpack(rows, len(self._move_names))
        self._refuse_nan(numbers, self._move_names, lambda row: _trail_of(batch, row))
        return numbers

    def sequels(self, batch: Batch) -> Numbers:
        return unpack(batch.once(self._tried)[0], 2)

    def numbers_after(self, batch: Batch) -> Numbers:
        names = self._readers[0].names
        numbers = unpack(batch.once(self._tried)[1], len(names))
        self._refuse_nan(numbers, names, lambda row: _trail_of(batch, row))
        return numbers

    def _moves_of(self, batch: Batch) -> Iterator[tuple[Node, list[Any]]]:
        numbers, spans = batch.lists.moves.tolist(), pairwise(batch.lists.offsets.tolist())
        for node, (start, end) in zip(batch.states.tolist(), spans, strict=True):
            legal = node.moves or self.each([node], Node.legal)[0]
            yield node, [legal[number] for number in numbers[start:end]]

    def _tried(self, batch: Batch) -> tuple[list[bytes], list[bytes]]:
        """The rows of `sequels` and `numbers_after`. A finished game keeps the numbers from before its end.

        This is the hottest loop of self-play, so it makes no `Node` for a child.
        """
        sequels, rows, reader = list[bytes](), list[bytes](), self._readers[0]
        pack, values, level = reader.pack, reader.pick, np.float32(stored_limit_result(self))
        handed_over, moves_again = _pack_sequel(False, level), _pack_sequel(True, level)
        for node, moves in self._moves_of(batch):
            position, seat = node.position, node.mover
            for move in moves:
                try:
                    child = position.apply(move)
                    if (outcome := child.outcome()) is None:
                        sequels.append(moves_again if child.mover() == seat else handed_over)
                        features = child.features(seat)
                        try:
                            rows.append(pack(*values(features)))
                        except Exception:
                            rows.append(reader.read(features))  # which explains what is wrong
                    else:
                        sequels.append(_pack_sequel(False, self._checked_outcome(outcome)[seat]))
                        rows.append(node.row or reader.read(position.features(seat)))
                except Exception as error:
                    raise self._failure(error, (node.trail, move)) from error
        return sequels, rows


def _shown(fields: tuple[FieldReading, ...]) -> dict[str, tuple[int, ...]]:
    """The shapes of the fields that features may read."""
    return {
        field.name: field.shape
        for field in fields
        if field.shape is not None and 0 not in field.shape and field.seen_by != "nobody"
    }


def _trail_of(batch: Batch, row: int) -> Trail:
    node = batch.states[batch.lists.owners()[row]]
    return node.trail, node.moves[batch.lists.moves[row]]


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
