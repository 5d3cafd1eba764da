"""`features(self, seat)` in a subclass of a game that is written over arrays, such as the built-in Quoridor.

The method is compiled as that of a `Rules` class whose position holds just the names that the method reads.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.batch import Batch
from gbdtbots.features.builder import Part, Scales
from gbdtbots.features.fields import Column
from gbdtbots.features.formulas import Source
from gbdtbots.features.groups import ColumnReader, FeatureSet, Group, GroupedGame
from gbdtbots.features.raw import Numbers
from gbdtbots.game import Codes, Game, Rules, States
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.rules.game import RulesGame
from gbdtbots.loading.adapters.rules.layout import TURN
from gbdtbots.loading.adapters.unused import is_ours, names_in_code
from gbdtbots.loading.probing.random_play import random_games

SAMPLE_GAMES, SAMPLE_PLIES = 40, 1000
"""Random play that gives the new columns their bins."""

Reader = Callable[[Batch], NDArray[Any]]


class _Snapshot(Rules):
    """A position that is only ever read."""

    _first_values: Mapping[str, Any]

    def start(self) -> None:
        vars(self).update(self._first_values)

    def legal_moves(self) -> list[int]:
        return [0]

    def play(self, move: int) -> None:
        pass


def add_own_features(game: Game, name: str, package: str) -> None:
    """Give the game a further group of position columns, after those that it has."""
    inherited = _inherited_features(game)
    groups, readers = list[Group](), dict[str, Reader]()
    kind = _snapshot_class(game)
    used = names_in_code(kind, modules_too=True)
    for group in inherited.groups:
        groups.append(_shared(group, used, readers))
    fields = game.position_fields()
    readers |= {field: partial(_read_field, fields[field]) for field in fields if field in used}
    start = Batch(game.start(1))
    kind._first_values = {field: read(start)[0].tolist() for field, read in readers.items()}
    snapshots = RulesGame(kind(), name, package)
    for column in inherited.columns:
        if column.name in snapshots.authored:
            raise MisuseError(f"The game has a feature called {column.name}. Give yours another name.")

    def own_numbers(batch: Batch) -> Numbers:
        states, seats = snapshots.start(batch.rows), game.movers(batch.states)
        words = snapshots.numbers(states)
        words[:, TURN] = seats
        for field, read in readers.items():
            words[:, snapshots.layout.own_spans[field]] = read(batch).reshape(batch.rows, -1)
        return snapshots.own_numbers(states, seats)

    source = Source(own_numbers, np.float64)
    columns = [Column(own, "", source.at(place)) for place, own in enumerate(snapshots.authored)]
    sample = Batch(random_games(game, SAMPLE_GAMES, SAMPLE_PLIES).decisions()[0])
    groups += [Scales(sample=sample).group(Part(columns))] if columns else []
    features = FeatureSet(groups, inherited.find_patterns)
    game.position_columns = features.columns
    if isinstance(game, GroupedGame):
        game.of_positions, game.authored = features, snapshots.authored
    else:
        vars(game)["position_features"] = lambda states: features.read(Batch(states))


def _inherited_features(game: Game) -> FeatureSet:
    if isinstance(game, GroupedGame):
        return game.of_positions
    before = object.__new__(type(game))  # with the columns that it has now
    vars(before).update(vars(game))
    describe = before.position_features
    return FeatureSet(
        [Group(game.position_columns, lambda batch, codes: np.copyto(codes, describe(batch.states)))]
    )


def _snapshot_class(game: Game) -> type[_Snapshot]:
    """With the user's own methods and constants, and the game's constants."""
    kind = type(game)
    members = {
        name: value for name, value in vars(game).items() if isinstance(value, int | float | tuple | list)
    }
    for base in reversed(kind.__mro__):
        if not is_ours(base) and base not in Game.__mro__:
            members |= vars(base)
    own = {name: value for name, value in members.items() if not hasattr(Game, name) and name != "_abc_impl"}
    settings = {"__module__": kind.__module__, "seats": game.seats, "compiled": game.compiled}
    return type(kind.__name__, (_Snapshot,), own | settings)


def _shared(group: Group, used: set[str], readers: dict[str, Reader]) -> Group:
    """Enters a reader for each of its columns that is used. The group is still computed only once."""
    wanted = [(row, column) for row, column in enumerate(group.columns) if column.name in used]
    if not wanted:
        return group
    compute = ColumnReader(FeatureSet([group]), {column.name for column in group.columns})

    def read(row: int, offset: int, batch: Batch) -> NDArray[np.int64]:
        numbers: NDArray[np.int64] = batch.once(compute)[row].astype(np.int64) - offset
        return numbers

    def fill(batch: Batch, codes: Codes) -> None:
        codes[:] = batch.once(compute)

    readers |= {column.name: partial(read, row, column.offset) for row, column in wanted if not column.bins}
    return group._replace(fill=fill)


def _read_field(read: Callable[[States], NDArray[Any]], batch: Batch) -> NDArray[Any]:
    return read(batch.states)
