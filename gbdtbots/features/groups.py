"""Games whose features are worked out for them, in groups that a model may do without."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.features import Feature
from gbdtbots.game.protocol import Codes, Game, MoveLists, States

Source = Literal["own", "cells", "geometry"]


@dataclass
class Batch:
    """What is to be described: positions or, if `moves` are given, those moves."""

    states: States
    moves: MoveLists | None = None
    shared: dict[Any, Any] = field(default_factory=dict)

    def once(self, work: Callable[["Batch"], Any]) -> Any:
        """The result of work that several groups need."""
        if work not in self.shared:
            self.shared[work] = work(self)
        return self.shared[work]


def move_counts(batch: Batch) -> NDArray[np.int32]:
    assert batch.moves is not None
    return batch.moves.offsets[1:] - batch.moves.offsets[:-1]


class Group(NamedTuple):
    """Columns that are computed together."""

    columns: tuple[Feature, ...]
    fill: Callable[[Batch, Codes], None]
    """Writes [columns, rows]."""
    source: Source = "own"
    price: float = 0.0
    """The share of what a model learns that the group must bring, to be worth its time in a search.

    About 0.04 for each microsecond that it adds to a simulation. By a clock, fits would not repeat.
    """


Placing = tuple[str, ...]
"""The columns that one pattern reads as the digits of a number."""


class Family(NamedTuple):
    """Patterns whose weights are summed into one feature."""

    name: str
    description: str
    shapes: Sequence[Sequence[Placing]]
    """A shape's placings differ only in where they lie, so what is learned of one counts for the others."""


class Patterns(NamedTuple):
    digits: Mapping[str, range]
    """The codes of each column that a pattern tells apart. Others count as the nearest of these."""
    families: Sequence[Family]
    symmetries: Sequence[Mapping[str, str]] = ()
    """Each maps columns onto others without changing what is to be predicted."""


class Description(NamedTuple):
    """Of positions, or of moves."""

    groups: Sequence[Group]
    patterns: Patterns | None = None

    @property
    def columns(self) -> tuple[Feature, ...]:
        return tuple(column for group in self.groups for column in group.columns)

    def beside(self, own: "Description") -> "Description":
        """After a game's own groups, whose columns keep their names where one of these is called the same."""
        taken = {column.name for column in own.columns}

        def named(name: str) -> str:
            return named(f"{name}_") if name in taken else name

        groups = [
            group._replace(
                columns=tuple(replace(column, name=named(column.name)) for column in group.columns)
            )
            for group in self.groups
        ]
        patterns = self.patterns and Patterns(
            {named(name): codes for name, codes in self.patterns.digits.items()},
            [
                family._replace(
                    shapes=[[tuple(map(named, placing)) for placing in shape] for shape in family.shapes]
                )
                for family in self.patterns.families
            ],
            [
                {named(name): named(image) for name, image in symmetry.items()}
                for symmetry in self.patterns.symmetries
            ],
        )
        return Description([*own.groups, *groups], patterns)

    def groups_of(self, names: Collection[str]) -> list[bool]:
        """Which groups hold one of these columns."""
        return [any(column.name in names for column in group.columns) for group in self.groups]

    def read(self, batch: Batch, wanted: Sequence[bool] | None = None, spare: int = 0) -> Codes:
        """[columns + spare, rows]. Groups that are not `wanted`, and the spare columns, are left unset."""
        rows = len(batch.states if batch.moves is None else batch.moves.moves)
        codes = np.empty((sum(len(group.columns) for group in self.groups) + spare, rows), np.uint8)
        start = 0
        for number, group in enumerate(self.groups):
            end = start + len(group.columns)
            if rows and end > start and (wanted is None or wanted[number]):
                group.fill(batch, codes[start:end])
            start = end
        return codes


class DescribedGame(Game):
    of_positions: Description
    of_moves: Description
    authored: Collection[str] = ()
    """The columns that the game's author could change."""

    def describe(self, of_positions: Description, of_moves: Description) -> None:
        self.of_positions, self.of_moves = of_positions, of_moves
        self.position_columns, self.move_columns = of_positions.columns, of_moves.columns

    def position_features(self, states: States) -> Codes:
        return self.of_positions.read(Batch(states))

    def move_features(self, states: States, moves: MoveLists) -> Codes:
        return self.of_moves.read(Batch(states, moves))


def has_grid_features(game: Game) -> bool:
    groups = game.of_positions.groups if isinstance(game, DescribedGame) else ()
    return any(group.source != "own" for group in groups)
