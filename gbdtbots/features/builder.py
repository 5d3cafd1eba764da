"""The one feature builder: from a description and an adapter's raw numbers to columns and patterns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

import numpy as np

from gbdtbots.features.batch import Batch, move_counts
from gbdtbots.features.binning import fit_feature
from gbdtbots.features.field_patterns import SEAT_TO_MOVE, field_patterns
from gbdtbots.features.fields import Column, field_columns
from gbdtbots.features.formulas import Formula, Program, Source
from gbdtbots.features.grids.features import grid_features
from gbdtbots.features.grids.view import BoardView
from gbdtbots.features.groups import FeatureSet, Group, Origin, Patterns, unused_name
from gbdtbots.features.raw import Numbers, Offer, RawGame
from gbdtbots.game import Feature
from gbdtbots.game.description import Description

LEGAL_MOVES = "legal_moves"
MOBILITY_PRICE = 0.02
REPLIES_PRICE = 0.012
"""For each legal move of a usual position."""


@dataclass(frozen=True)
class Scales:
    """The bins of columns that are known already. Any other column gets bins that suit `sample`."""

    known: Mapping[str, Feature] = field(default_factory=dict)
    sample: Batch | None = None

    def group(self, columns: Sequence[Column], price: float = 0, source: Origin = "own") -> Group:
        scales = dict(self.known)
        if new := [column for column in columns if column.name not in scales]:
            assert self.sample is not None
            program = Program([(row, column.formula, None) for row, column in enumerate(new)])
            for column, numbers in zip(new, program.numbers(self.sample, len(new)), strict=True):
                scales[column.name] = fit_feature(column.name, numbers)
        features = tuple(replace(scales[column.name], description=column.text) for column in columns)
        return Group(features, tuple(column.formula for column in columns), source, price)


class Builder:
    def __init__(self, game: RawGame, description: Description, offer: Offer, view: BoardView | None) -> None:
        self._game, self._description, self._offer, self._view = game, description, offer, view
        self._meanings = dict(description.meanings)
        self._knows_position = bool(offer.counts_moves or offer.field_starts)
        seats = Source(lambda batch: batch.once(game.seats_to_move).view(np.uint8)[:, None], np.uint8)
        self._seat = seats.at(0)
        self._now = self._numbers(
            Source(lambda batch: game.field_words(batch.states), np.int64),
            Source(lambda batch: game.own_numbers(batch.states, batch.once(game.seats_to_move)), np.float64),
            offer.own,
        )

    def _numbers(self, words: Source, own: Source, names: Sequence[str]) -> list[Column]:
        """A position's fields and the adapter's own numbers, under names that no two columns share."""
        ours = {SEAT_TO_MOVE, LEGAL_MOVES} if self._knows_position else set()
        given, taken = list[Column](), set(ours)
        for place, name in enumerate(names):
            given.append(Column(unused_name(name, taken), self._meanings.get(name, ""), own.at(place)))
            taken.add(given[-1].name)
        fields = []
        for column in field_columns(self._description, self._offer.field_starts, words, self._seat):
            name = unused_name(f"{column.name}__" if column.name in taken else column.name, taken)
            fields.append(column._replace(name=name))
            taken.add(name)
        return fields + given

    def _seat_column(self) -> list[Column]:
        """A grid has a column of its own for it."""
        wanted = self._knows_position and not self._view
        return [Column(SEAT_TO_MOVE, "The mover's seat.", self._seat)] if wanted else []

    def of_positions(self, scales: Scales) -> FeatureSet:
        game, offer, groups = self._game, self._offer, []
        if own := self._now + self._seat_column():
            groups.append(scales.group(own, offer.own_price))
        if offer.counts_moves:
            counts = Source(lambda batch: game.count_moves(batch.states), np.float64)
            column = Column(LEGAL_MOVES, "How many moves the mover has.", counts.at(0))
            groups.append(scales.group([column], MOBILITY_PRICE, "geometry"))
        return self._with_patterns(groups, own, scales, of_moves=False)

    def of_moves(self, scales: Scales) -> FeatureSet:
        game, offer, groups = self._game, self._offer, []
        numbers = Source(game.move_numbers, np.float64, by_move=True)
        itself = [Column(name, _move_text(name), numbers.at(at)) for at, name in enumerate(offer.of_moves)]
        if itself:
            groups.append(scales.group(itself, offer.moves_price))
        shown = self._before() if offer.after is None else self._look_ahead(offer.after)
        taken = set(offer.of_moves)
        shown = [column._replace(name=unused_name(column.name, taken)) for column in shown]
        if shown:
            source: Origin = "geometry" if offer.counts_moves and self._view else "own"
            groups.append(scales.group(shown, offer.look_ahead_price, source))
        if offer.counts_moves and offer.after is not None:
            counts = Source(
                lambda batch: game.count_moves(batch.once(game.children)), np.float64, by_move=True
            )
            column = Column("replies", "How many moves there are after this one.", counts.at(0))
            groups.append(
                scales.group([column], REPLIES_PRICE * self._description.moves.mean_count, "geometry")
            )
        return self._with_patterns(groups, shown, scales, of_moves=True)

    def _before(self) -> list[Column]:
        prefix = self._offer.before_prefix
        return [column._replace(name=f"{prefix}{column.name}") for column in self._now] + self._seat_column()

    def _look_ahead(self, names: Sequence[str]) -> list[Column]:
        """What each move leads to, and what it changes."""
        game, offer = self._game, self._offer
        sequels = Source(game.sequels, np.float64, by_move=True)
        after = self._numbers(
            Source(lambda batch: game.field_words(batch.once(game.children)), np.int64, by_move=True),
            Source(game.numbers_after, np.float64, by_move=True),
            names,
        )
        before: dict[str, Formula] = {column.name: column.formula for column in self._now}
        steady = set(names) - set(offer.changing)
        columns = [
            Column("moves_again", "Whether the mover has the next move too.", sequels.at(0)),
            Column("result", "The mover's result, if the move ends the game.", sequels.at(1)),
        ]
        for name, text, formula, owner in after:
            columns.append(Column(f"after_{name}", text and f"After the move: {text}", formula, owner))
        for name, text, formula, _ in after:
            if name not in steady:
                text = text and f"What the move adds to this: {text}"
                columns.append(Column(f"change_{name}", text, formula - before[name]))
        if self._view and offer.counts_moves:
            changed = Source(self._cells_changed, np.float64, by_move=True)
            columns.append(Column("cells_changed", "How many cells the move changes.", changed.at(0)))
        return columns + self._seat_column()

    def _cells_changed(self, batch: Batch) -> Numbers:
        assert self._view is not None
        cells = self._view.board.cells
        before = cells(batch.states).repeat(batch.once(move_counts), axis=0)
        changed: Numbers = (cells(batch.once(self._game.children)) != before).sum(axis=1, keepdims=True)
        return changed.astype(np.float64)

    def _with_patterns(
        self, groups: list[Group], columns: list[Column], scales: Scales, of_moves: bool
    ) -> FeatureSet:
        if self._view:
            return grid_features(self._view, of_moves).beside(FeatureSet(groups))
        return FeatureSet(groups, partial(_patterns_of_fields, groups, columns, scales.sample))


def _move_text(name: str) -> str:
    return "The move's own number." if name.rstrip("0123456789") == "move" else ""


def _patterns_of_fields(groups: list[Group], columns: list[Column], sample: Batch | None) -> Patterns | None:
    by_field = groupby(columns, lambda column: column.field)
    lists = [[column.name for column in entries] for name, entries in by_field if name]
    if not lists or sample is None:
        return None
    features = FeatureSet(groups)
    return field_patterns(lists, features.columns, features.read(sample))
