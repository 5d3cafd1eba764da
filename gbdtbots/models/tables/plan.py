"""From a game's patterns to tables, and to the weights that they share while they learn.

Placings that a symmetry maps onto each other use one table. While it learns, each table is the sum of its own
weights and of those that all placings of its shape share, so a pattern that is rare in one place is still
known from the others. The two are added up afterwards, and cost one look-up in play.
"""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from gbdtbots.features.groups import Patterns, Placing
from gbdtbots.game import Floats
from gbdtbots.models.tables.lookups import MOST_ENTRIES, Indices, Lookups
from gbdtbots.models.tables.tables import UNIT, Tables


class _Weights(NamedTuple):
    start: int
    ties: int
    """Where its list in `tied` starts."""
    sharers: int
    """How many placings read it, those that a symmetry makes alike counting once."""


class Plan:
    def __init__(self, patterns: Patterns, context: Sequence[str] = ()) -> None:
        """The `context` columns join every placing."""
        self._context = frozenset(context)
        self._digits, self._symmetries = patterns.digits, [{}, *patterns.symmetries]
        self._tied: dict[tuple[tuple[int, ...], frozenset[tuple[int, ...]]], tuple[int, Indices]] = {}
        self.weight_count = 0
        self._tables: list[tuple[int, list[_Weights]]] = []
        self._placed: list[tuple[int, Placing, int]] = []
        for number, family in enumerate(patterns.families, 1):
            seen: set[frozenset[str]] = set()
            for shape in family.shapes:
                placings = [(*placing, *context) for placing in shape]
                if prod(len(self._digits[name]) for name in placings[0]) <= MOST_ENTRIES:
                    self._add_shape(number, placings, seen)

        self.inputs = list(dict.fromkeys(name for _, placing, _ in self._placed for name in placing))
        self.lows = np.array([self._digits[name].start for name in self.inputs], np.uint8)
        self.tied = np.concatenate([entries for _, entries in self._tied.values()])
        learning = [
            (placing, weights) for _, placing, table in self._placed for weights in self._tables[table][1]
        ]
        self.learning = self._lookups(
            [placing for placing, _ in learning], [weights.start for _, weights in learning]
        )
        self.ties = np.array([weights.ties for _, weights in learning], np.int32)
        self.sharers = np.array([weights.sharers for _, weights in learning], np.float32)

    @property
    def placings(self) -> int:
        return len(self._placed)

    @property
    def table_numbers(self) -> Indices:
        """[placings]: the table that each reads."""
        return np.array([table for _, _, table in self._placed], np.int32)

    def placings_of(self, tables: Sequence[bool] | np.ndarray) -> list[tuple[int, frozenset[str]]]:
        """The family and the columns of each placing that reads one of these tables."""
        return [
            (family, frozenset(read) - self._context) for family, read, table in self._placed if tables[table]
        ]

    def _add_shape(self, family: int, placings: list[Placing], seen: set[frozenset[str]]) -> None:
        shared = None
        for placing in placings:
            if frozenset(placing) in seen:
                continue
            if shared is None and len(placings) > 1:
                shared = self._new_weights(placing, placings)
            size = prod(len(self._digits[name]) for name in placing)
            self._tables.append(
                (size, [self._new_weights(placing, [placing]), *([shared] if shared else [])])
            )
            for image in self._images(placing):
                if frozenset(image) not in seen:
                    seen.add(frozenset(image))
                    self._placed.append((family, image, len(self._tables) - 1))

    def _images(self, placing: Placing) -> list[Placing]:
        return [tuple(symmetry.get(name, name) for name in placing) for symmetry in self._symmetries]

    def _new_weights(self, placing: Placing, alike: list[Placing]) -> _Weights:
        """Entries are tied where a symmetry maps `placing` onto one of those `alike`, in another order."""
        by_cells: Mapping[frozenset[str], Placing] = {frozenset(other): other for other in alike}
        orders = frozenset(
            tuple(map(by_cells[frozenset(image)].index, image))
            for image in self._images(placing)
            if frozenset(image) in by_cells
        )
        levels = tuple(len(self._digits[name]) for name in placing)
        if (levels, orders) not in self._tied:
            numbers = np.arange(prod(levels), dtype=np.int32).reshape(levels)
            lowest = np.min([numbers.transpose(order).ravel() for order in orders], axis=0)
            start = sum(len(entries) for _, entries in self._tied.values())
            self._tied[levels, orders] = start, np.unique(lowest, return_inverse=True)[1].astype(np.int32)
        ties, entries = self._tied[levels, orders]
        start, self.weight_count = self.weight_count, self.weight_count + int(entries.max()) + 1
        return _Weights(start, ties, len(alike))

    def _lookups(self, placings: list[Placing], tables: Sequence[int]) -> Lookups:
        places = {name: place for place, name in enumerate(self.inputs)}
        return Lookups(
            np.array([len(self._digits[name]) for name in self.inputs], np.int32),
            np.cumsum([0, *map(len, placings)], dtype=np.int32),
            np.array([places[name] for placing in placings for name in placing], np.int32),
            np.array(tables, np.int32),
        )

    def tables(self, weights: Floats) -> Tables:
        whole = [
            sum(weights[part.start + self.tied[part.ties : part.ties + size]] for part in parts)
            for size, parts in self._tables
        ]
        starts = np.cumsum([0, *(size for size, _ in self._tables)])
        families, placings, numbers = zip(*self._placed, strict=True)
        rounded = np.rint(np.concatenate(whole) * UNIT).clip(-(2**15), 2**15 - 1).astype(np.int16)
        return Tables(
            self._lookups(list(placings), starts[list(numbers)].tolist()),
            self.lows,
            np.array(families, np.int32),
            rounded,
        )
