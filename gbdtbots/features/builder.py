"""The one feature builder: from a description and an adapter's raw numbers to columns and patterns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gbdtbots.features.batch import Batch
from gbdtbots.features.binning import fit_feature
from gbdtbots.features.card_moves import card_move_columns
from gbdtbots.features.cards import card_columns
from gbdtbots.features.field_patterns import SEAT_TO_MOVE, field_patterns
from gbdtbots.features.fields import Column, Fields, seat_name, seat_words
from gbdtbots.features.formulas import Program, Source
from gbdtbots.features.grids.features import grid_features
from gbdtbots.features.grids.lattice import images_of
from gbdtbots.features.grids.view import BoardView
from gbdtbots.features.groups import FeatureSet, Group, Origin, Patterns, joined, renamed, unused_name
from gbdtbots.features.moments import Moment, count_changes
from gbdtbots.features.raw import Offer, RawGame, Words
from gbdtbots.features.region_features import (
    RegionReader,
    position_codes,
    position_columns,
    position_digits,
    position_patterns,
)
from gbdtbots.features.region_moves import RegionMoves
from gbdtbots.features.regions import Regions, region_image
from gbdtbots.features.summaries import summaries
from gbdtbots.game import Feature
from gbdtbots.game.description import CELL, REGION, Description

LEGAL_MOVES = "legal_moves"
MOBILITY_PRICE = 0.02
REPLIES_PRICE = 0.012
"""For each legal move of a usual position."""
LOOK_UP_PRICE = 1e-4
POLICY_SHARE = 0.5
"""About this share of a search's simulations asks for a policy."""


class Part(NamedTuple):
    """The columns of one group, before they have bins."""

    columns: Sequence[Column]
    price: float = 0.0
    source: Origin = "own"
    in_patterns: bool = False
    """Whether tables learn what each of these numbers is worth."""
    are_codes: bool = False
    """Whether they are small whole numbers from 0 up, which need no bins."""


@dataclass(frozen=True)
class Scales:
    """The bins of columns that are known already. Any other column gets bins that suit `sample`."""

    known: Mapping[str, Feature] = field(default_factory=dict)
    sample: Batch | None = None

    def group(self, part: Part) -> Group:
        columns = part.columns
        scales = (
            {column.name: Feature(column.name) for column in columns} if part.are_codes else dict(self.known)
        )
        if new := [column for column in columns if column.name not in scales]:
            assert self.sample is not None
            program = Program([(row, column.formula, None) for row, column in enumerate(new)])
            for column, numbers in zip(new, program.numbers(self.sample, len(new)), strict=True):
                scales[column.name] = fit_feature(column.name, numbers)
        features = tuple(replace(scales[column.name], description=column.text) for column in columns)
        return Group(features, tuple(column.formula for column in columns), part.source, part.price)


class Builder:
    def __init__(self, game: RawGame, description: Description, offer: Offer, view: BoardView | None) -> None:
        self._game, self._description, self._offer, self._view = game, description.as_seen(), offer, view
        self._knows_position = bool(offer.counts_moves or offer.field_starts)
        seats = Source(lambda batch: batch.once(game.seats_to_move).view(np.uint8)[:, None], np.uint8)
        self._seat = seats.at(0)
        self._now, self._after = (Moment(game, description, after) for after in (False, True))
        self._regions = Regions(view.grid, view.traits.regions) if view and view.traits.regions else None
        own = Source(lambda batch: game.own_numbers(batch.states, batch.once(game.seats_to_move)), np.float64)
        self._numbers_now = self._numbers(self._now, own, offer.own)

    def _images(self, cells: np.ndarray) -> dict[str, Any]:
        """Where cells and regions go, for one image of the board or a list of them."""
        if not self._regions:
            return {CELL: cells}
        regions = self._regions.cells
        return {
            CELL: cells,
            REGION: np.apply_along_axis(lambda image: region_image(regions, image), -1, cells),
        }

    def _fields(self, moment: Moment) -> Fields:
        images = self._images(self._view.images) if self._view else {}
        return Fields(self._description, self._offer.field_starts, moment.words, self._seat, images)

    def _region_reader(self, moment: Moment) -> RegionReader:
        assert self._view is not None and self._regions is not None
        return RegionReader(self._view, self._regions, moment, self._fields(moment))

    def _numbers(self, moment: Moment, own: Source, names: Sequence[str]) -> list[Column]:
        """A position's fields and the adapter's own numbers, under names that no two columns share."""
        meanings, taken = (
            dict(self._description.meanings),
            {SEAT_TO_MOVE, LEGAL_MOVES} if self._knows_position else set(),
        )
        given = _distinct(
            [Column(name, meanings.get(name, ""), own.at(at)) for at, name in enumerate(names)], taken
        )
        fields = (
            column._replace(name=f"{column.name}__") if column.name in taken else column
            for column in self._fields(moment).entries()
        )
        return _distinct(fields, taken) + given

    def _derived(self, moment: Moment) -> list[Column]:
        fields = self._fields(moment)
        return [*summaries(fields), *card_columns(fields)]

    def _seat_column(self) -> list[Column]:
        """A grid has a column of its own for it."""
        wanted = self._knows_position and not self._view
        return [Column(SEAT_TO_MOVE, "The mover's seat.", self._seat)] if wanted else []

    def of_positions(self, scales: Scales) -> FeatureSet:
        parts = [Part(self._numbers_now + self._seat_column(), self._offer.own_price, in_patterns=True)]
        if self._offer.counts_moves:
            seats = range(self._game.seats if self._description.moves.lists_any_seat else 1)
            parts += [Part(list(self._move_counts(later)), MOBILITY_PRICE, "geometry") for later in seats]
        parts.append(Part(self._derived(self._now), in_patterns=True))
        if not self._regions:
            return self._assembled(parts, scales, of_moves=False)
        reader = self._region_reader(self._now)
        parts += [
            Part(list(position_columns(reader)), in_patterns=True),
            Part(list(position_codes(reader)), are_codes=True),
            Part(list(position_digits(reader)), source="digits", are_codes=True),
        ]
        return self._assembled(parts, scales, False, partial(position_patterns, reader))

    def _move_counts(self, later: int) -> Iterator[Column]:
        """What a seat can do now."""
        name, has = LEGAL_MOVES, "the mover has"
        if later:
            name, has = f"{name}_{seat_name(later)}", f"{seat_words(later, self._game.seats)} would have now"
        yield Column(name, f"How many moves {has}.", self._now.move_count(later))
        for place, kind in enumerate(self._description.moves.kinds):
            text = f"How many moves {has} whose first part is {kind}."
            yield Column(f"{name}_of_kind_{place}", text, self._now.moves_of_kind(place, later))

    def of_moves(self, scales: Scales) -> FeatureSet:
        game, offer = self._game, self._offer
        numbers = Source(game.move_numbers, np.float64, by_move=True)
        itself = [Column(name, _move_text(name), numbers.at(at)) for at, name in enumerate(offer.of_moves)]
        parts = [Part(itself, offer.moves_price)]
        for name, word in self._description.moves.cards:
            fields = self._fields(self._now)
            if name in offer.of_moves:
                card = numbers.at(offer.of_moves.index(name))
                parts.append(Part(list(card_move_columns(fields, name, card, fields.tables[word]))))
        if offer.after is None:
            now = self._numbers_now + self._derived(self._now)
            before = [column._replace(name=f"{offer.before_prefix}{column.name}") for column in now]
            parts.append(Part(before + self._seat_column(), offer.look_ahead_price))
            ahead, meanings = Source(game.numbers_after, np.float64, True), dict(self._description.meanings)
            own = [
                Column(name, meanings.get(name, ""), ahead.at(at)) for at, name in enumerate(offer.foreseen)
            ]
            parts.append(Part(_after(own)))
        else:
            parts += self._look_ahead(offer.after)
        if not self._regions:
            return self._assembled(parts, scales, of_moves=True)
        after = None if offer.after is None else self._region_reader(self._after)
        moves = RegionMoves(self._region_reader(self._now), after)
        parts += [
            Part(list(moves.field_columns())),
            Part([*moves.columns(), *(moves.columns_after() if after else ())], are_codes=True),
            Part(list(moves.digits()), source="digits", are_codes=True),
        ]
        return self._assembled(parts, scales, True, moves.patterns)

    def _look_ahead(self, names: Sequence[str]) -> Iterator[Part]:
        """What each move leads to, and what it changes."""
        game, offer = self._game, self._offer
        sequels = Source(game.sequels, np.float64, by_move=True)
        numbers = self._numbers(self._after, Source(game.numbers_after, np.float64, by_move=True), names)
        steady = set(names) - set(offer.changing)
        columns = [
            Column("moves_again", "Whether the mover has the next move too.", sequels.at(0)),
            Column("result", "The mover's result, if the move ends the game.", sequels.at(1)),
            *_after(numbers),
            *_changes([column for column in numbers if column.name not in steady], self._numbers_now),
        ]
        if self._view and offer.counts_moves:
            changed = Source(self._cells_changed, np.int64, by_move=True)
            columns.append(Column("cells_changed", "How many cells the move changes.", changed.at(0)))
        source: Origin = "geometry" if offer.counts_moves and self._view else "own"
        yield Part(columns + self._seat_column(), offer.look_ahead_price, source, in_patterns=True)
        if offer.counts_moves:
            replies = Column("replies", "How many moves there are after this one.", self._after.move_count())
            yield Part([replies], REPLIES_PRICE * self._description.moves.mean_count, "geometry")
        # A move's row is computed many times for each position, so it gets only the mover's figures.
        derived = [each for each in self._derived(self._after) if not each.later and not each.thing]
        yield Part(_after(derived), offer.look_ahead_price, source, in_patterns=True)

    def _cells_changed(self, batch: Batch) -> Words:
        assert self._view is not None
        rows, size = self._view.board.cell_rows, self._view.grid.size
        return count_changes(
            rows(batch.states), rows(batch.once(self._game.children)), batch.lists.offsets, size
        )

    def _assembled(
        self,
        parts: list[Part],
        scales: Scales,
        of_moves: bool,
        of_regions: Callable[[], Patterns] | None = None,
    ) -> FeatureSet:
        taken: set[str] = set()
        named = [part._replace(columns=_distinct(part.columns, taken)) for part in parts if part.columns]
        # Region patterns know their columns by the names that they were made with.
        new_names = {
            old.name: new.name
            for part, renamed_part in zip((part for part in parts if part.columns), named, strict=True)
            for old, new in zip(part.columns, renamed_part.columns, strict=True)
        }
        groups = list(map(scales.group, named))

        def own_patterns() -> Patterns | None:
            regions = renamed(of_regions(), lambda name: new_names.get(name, name)) if of_regions else None
            return joined([self._field_patterns(named, groups, scales.sample, of_moves), regions])

        features = FeatureSet(groups, own_patterns)
        if self._view:
            features = grid_features(self._view, of_moves).beside(features)
        price = LOOK_UP_PRICE * (POLICY_SHARE * self._description.moves.mean_count if of_moves else 1)
        return FeatureSet(
            features.groups, lambda: features.patterns and features.patterns._replace(price=price)
        )

    def _field_patterns(
        self, parts: list[Part], groups: list[Group], sample: Batch | None, of_moves: bool
    ) -> Patterns | None:
        if sample is None or not (self._knows_position or self._regions):
            return None
        features, view = FeatureSet(groups), self._view
        digits = {
            column.name: range(int(codes.min()), int(codes.max()) + 1)
            for column, codes in zip(features.columns, features.read(sample), strict=True)
        }
        columns = [column for part in parts if part.in_patterns for column in part.columns]
        columns = [column for column in columns if not (of_moves and column.name.startswith("change_"))]
        if view:
            digits[SEAT_TO_MOVE] = range(self._game.seats)
        turns = view.traits.symmetries[1:] if view else ()
        return field_patterns(
            columns,
            digits,
            {column.name: column.offset for column in features.columns},
            [self._images(images_of(view.grid)[turn]) for turn in turns if view],
        )


def _distinct(columns: Iterable[Column], taken: set[str]) -> list[Column]:
    """Under names that are not yet `taken`, and are from now on."""
    found = []
    for column in columns:
        found.append(column._replace(name=unused_name(column.name, taken)))
        taken.add(found[-1].name)
    return found


def _after(columns: Sequence[Column]) -> list[Column]:
    return [
        each._replace(name=f"after_{each.name}", text=each.text and f"After the move. {each.text}")
        for each in columns
    ]


def _changes(after: Sequence[Column], now: Sequence[Column]) -> list[Column]:
    before = {column.name: column.formula for column in now}
    return [
        Column(
            f"change_{each.name}",
            each.text and f"What the move adds. {each.text}",
            each.formula - before[each.name],
        )
        for each in after
    ]


def _move_text(name: str) -> str:
    return "The move's own number." if name.rstrip("0123456789") == "move" else ""
