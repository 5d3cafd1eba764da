"""A game whose features, symmetries and pictures follow from its description."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from math import prod
from typing import Any, Self

import numpy as np

from gbdtbots.features.batch import Batch
from gbdtbots.features.builder import Builder, Scales
from gbdtbots.features.grids import drawing
from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.grids.lattice import Cells, images_of, mapped
from gbdtbots.features.grids.measures import cells_on_paths
from gbdtbots.features.grids.regions import with_fields
from gbdtbots.features.grids.view import BoardView
from gbdtbots.features.raw import Offer, RawGame
from gbdtbots.game import Board, Feature, Game, Moves, States
from gbdtbots.game.description import Description
from gbdtbots.game.fields import Values

Known = tuple[Feature, ...]


class AdaptedGame(RawGame):
    """An adapter sets up its rules. It is whole after `probe`, or after `describe` with all its columns."""

    bare_board: GridBoard | None = None
    """The grid before anything is known of it."""
    view: BoardView
    """Only where there is a board."""
    sample: Batch | None = None
    """Random play's positions and moves, which give columns their bins."""
    first_guess: Description
    """What the first few random games show, with nothing declared. Models without a description read that."""
    thing_names: Mapping[str, tuple[str, ...]]
    """By a word or a field's name, what the author calls its numbers. They are only ever shown."""
    _images: tuple[Cells, ...] = ()
    own_symmetries = 1
    """How many the game carries out by itself."""

    @abstractmethod
    def probe(self) -> None:
        """Read what the author declares, have the prober propose the rest, and `describe` the game."""

    @abstractmethod
    def offer(self, description: Description) -> Offer:
        """Get ready to give raw numbers for the game as described, and name them."""

    def miscompiled(self, states: States, moves: Moves) -> tuple[int, str] | None:
        """The first of these rows, and the method, on which compiled code and the interpreter differ."""
        return None

    def describe(self, description: Description, of_positions: Known = (), of_moves: Known = ()) -> None:
        """Columns that are known keep their bins."""
        self.description, self.has_chance = description, description.has_chance
        self.symmetries, view = self.own_symmetries, None
        if self.bare_board and (traits := description.grid):
            self.board = board = copy(self.bare_board)
            board.game, board.traits = self, traits
            self.view = view = BoardView(board)
            self._images = tuple(images_of(board.grid)[turn] for turn in traits.whole_symmetries)
            self.symmetries = self.own_symmetries if self.own_symmetries > 1 else len(self._images)
        offer = self.offer(description)
        self._field_starts = offer.field_starts
        builder, sample = Builder(self, description, offer, view), self.sample
        self.of_positions = builder.of_positions(_scales(of_positions, sample and Batch(sample.states)))
        self.of_moves = builder.of_moves(_scales(of_moves, sample and Batch(sample.states, sample.moves)))
        self.position_columns, self.move_columns = self.of_positions.columns, self.of_moves.columns

    def read_as(self, stored: Description, of_positions: Known = (), of_moves: Known = ()) -> Self:
        """The same rules and states, with the features that a run or a model was given."""
        key = self.description.read_as(stored), of_positions, of_moves
        if key == (self.description, (), ()):
            return self
        if key not in self._readings:
            other = object.__new__(type(self))
            vars(other).update(vars(self), _readings={}, _reload=(_read_as, (self, *key)))
            other.describe(*key)
            self._readings[key] = other
        return self._readings[key]

    @cached_property
    def _readings(self) -> dict[Any, Self]:
        return {}

    def transform(self, states: States, symmetry: int) -> States:
        if not (symmetry and self.board):
            return states
        images = self.board.with_cells(states, mapped(self.board.cells(states), self._images[symmetry]))
        assert images is not None
        return images

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        if not (symmetry and self.board):
            return moves
        images = self.board.mapped_moves(states, moves, self._images[symmetry])
        assert images is not None
        return images

    def field_values(self, state: States) -> Values:
        """The fields that are made of whole numbers, by the real seats."""
        if self.secrets:
            return self.secrets.field_values(state)
        words, values = self.field_words(state)[0] if self._field_starts else np.empty(0), {}
        for field in self.description.fields:
            if field.shape is not None:
                start = self._field_starts.get(field.name, 0)  # a list that is always empty has none
                values[field.name] = words[start : start + prod(field.shape)].reshape(field.shape).tolist()
        return values

    def captions(self, state: States) -> tuple[str, ...]:
        """What the author says about each seat."""
        return ()

    def shown(self, state: States) -> States:
        """Without what its mover may not see, unless it is already some seat's view."""
        return self.secrets.shown(state) if self.secrets else state

    def draw(self, state: States) -> Board | None:
        if self.board is None:
            return None
        picture, grid = drawing.draw(self.board, state), self.board.grid
        mover = int(self.movers(state)[0])
        picture = with_fields(picture, grid, self.description, self.field_values(state), mover)
        if any(captions := self.captions(state)):
            picture = replace(picture, captions=captions)
        if not self.board.traits.goals or mover < 0:
            return picture
        reasons = {
            name: tuple(drawing.dot(grid, cell, seat) for cell in cells)
            for name, seat, cells in cells_on_paths(self.view, state)
        }
        return replace(picture, reasons=reasons)


def _scales(known: Sequence[Feature], sample: Batch | None) -> Scales:
    return Scales({feature.name: feature for feature in known}, sample)


def _read_as(game: AdaptedGame, *arguments: Any) -> AdaptedGame:
    return game.read_as(*arguments)


def board_of(game: Game) -> GridBoard | None:
    return game.board if isinstance(game, RawGame) else None


def description_of(game: Game) -> Description:
    return game.description if isinstance(game, AdaptedGame) else declared_description(game)


def declared_description(game: Game) -> Description:
    """What the game's attributes say."""
    low, high = game.return_range
    return Description(
        seats=game.seats,
        return_range=(float(low), float(high)),
        zero_sum=bool(game.zero_sum),
        max_plies=game.max_plies,
        has_chance=bool(game.has_chance),
        has_hidden_information=bool(game.has_hidden_information),
        symmetries=game.symmetries,
    )
