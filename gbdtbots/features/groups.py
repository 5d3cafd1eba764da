"""A game's features, in groups that a model may do without."""

from collections import ChainMap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from gbdtbots.features.batch import Batch
from gbdtbots.features.formulas import Formula, Program
from gbdtbots.game import Codes, Feature, Game, MoveLists, States

Origin = Literal["own", "cells", "geometry", "digits"]
"""Trees never get `digits`, which are for tables alone."""
Fill = Callable[[Batch, Codes], None]
"""Writes [columns, rows]."""


class Group(NamedTuple):
    """Columns that are kept or dropped together."""

    columns: tuple[Feature, ...]
    fill: Fill | tuple[Formula, ...]
    """A kernel that writes all the columns, or a formula for each."""
    source: Origin = "own"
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
    price: float = 0.0
    """Of one look-up, as `Group.price`. With none, every pattern is kept."""


@dataclass
class FeatureSet:
    """Of positions, or of moves."""

    groups: Sequence[Group]
    find_patterns: Callable[[], Patterns | None] = lambda: None
    """Only a fit needs them, and they take a while to list."""

    @cached_property
    def patterns(self) -> Patterns | None:
        return self.find_patterns()

    @cached_property
    def columns(self) -> tuple[Feature, ...]:
        return tuple(column for group in self.groups for column in group.columns)

    @cached_property
    def read(self) -> "ColumnReader":
        """Computes every column."""
        return ColumnReader(self, {column.name for column in self.columns})

    def beside(self, own: "FeatureSet") -> "FeatureSet":
        """After a game's own groups, whose columns keep their names where one of these is called the same."""
        taken = {column.name for column in own.columns}

        def named(name: str) -> str:
            return unused_name(name, taken)

        def patterns() -> Patterns | None:
            return joined([own.patterns, self.patterns and renamed(self.patterns, named)])

        groups = [
            group._replace(columns=tuple(replace(each, name=named(each.name)) for each in group.columns))
            for group in self.groups
        ]
        return FeatureSet([*own.groups, *groups], patterns)


def joined(parts: Sequence[Patterns | None]) -> Patterns | None:
    """Each part lists the same symmetries in the same order."""
    given = list(filter(None, parts))
    families = [family for part in given for family in part.families if family.shapes]
    if not families:
        return None
    digits = {name: codes for part in given for name, codes in part.digits.items()}
    symmetries = zip(*(part.symmetries for part in given), strict=True)
    return Patterns(digits, families, [dict(ChainMap(*map(dict, maps))) for maps in symmetries])


def unused_name(name: str, taken: Collection[str]) -> str:
    return unused_name(f"{name}_", taken) if name in taken else name


def renamed(patterns: Patterns, named: Callable[[str], str]) -> Patterns:
    return Patterns(
        {named(name): codes for name, codes in patterns.digits.items()},
        [
            family._replace(shapes=[[tuple(map(named, each)) for each in shape] for shape in family.shapes])
            for family in patterns.families
        ],
        [{named(name): named(image) for name, image in images.items()} for images in patterns.symmetries],
    )


class ColumnReader:
    """Computes the `wanted` columns of a set, with all their formulas in one pass."""

    def __init__(self, features: FeatureSet, wanted: Collection[str]) -> None:
        self._fills: list[tuple[Fill, slice]] = []
        formulas: list[tuple[int, Formula, Feature]] = []
        self._width = 0
        for group in features.groups:
            rows = range(self._width, self._width + len(group.columns))
            if isinstance(group.fill, tuple):
                columns = zip(rows, group.fill, group.columns, strict=True)
                formulas += [(row, formula, each) for row, formula, each in columns if each.name in wanted]
            elif any(column.name in wanted for column in group.columns):
                self._fills.append((group.fill, slice(rows.start, rows.stop)))
            self._width = rows.stop
        if formulas:
            self._fills.append((Program(formulas).write_codes, slice(None)))

    def __call__(self, batch: Batch, spare: int = 0) -> Codes:
        """[columns + spare, rows]. Columns that are not wanted, and the spare ones, may be left unset."""
        codes = np.empty((self._width + spare, batch.rows), np.uint8)
        for fill, rows in self._fills if codes.size else ():
            fill(batch, codes[rows])
        return codes


class GroupedGame(Game):
    of_positions: FeatureSet
    of_moves: FeatureSet
    authored: Collection[str] = ()
    """The columns that the game's author could change."""

    def position_features(self, states: States) -> Codes:
        return self.of_positions.read(Batch(states))

    def move_features(self, states: States, moves: MoveLists) -> Codes:
        return self.of_moves.read(Batch(states, moves))


def has_grid_features(game: Game) -> bool:
    groups = game.of_positions.groups if isinstance(game, GroupedGame) else ()
    return any(group.source != "own" for group in groups)
