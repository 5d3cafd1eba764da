"""Which numbers of a move are cells, and what follows for notation, landing cells and symmetries."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import pytest

from gbdtbots.features.grids import drawing
from gbdtbots.game import CHANCE, EMPTY, Grid, Position, Rules
from gbdtbots.loading.adapters.position.game import PlainGame
from gbdtbots.loading.adapters.rules.game import RulesGame
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow, legal_texts


def probed(game):
    game.probe()
    return game


class Filling(Rules):
    """Whoever fills the board wins."""

    grid, compiled = Grid(3, 3, kinds=2, neutral=1), False

    def legal_moves(self):
        return [cell for cell in range(9) if self.cells[cell] == EMPTY]

    def play(self, cell, kind=0):
        self.cells[cell] = self.turn + 1 + 2 * kind
        if all(self.cells):
            self.win(self.turn)
        self.turn = 1 - self.turn


class Kinds(Filling):
    def legal_moves(self):
        return [(cell, kind) for cell in super().legal_moves() for kind in (0, 1)]

    def play(self, move):
        super().play(*move)


class Arrows(Filling):
    """A step to any empty cell, and then an arrow."""

    def start(self):
        self.cells[0], self.cells[8] = 1, 2

    def legal_moves(self):
        source, empty = self.cells.index(self.turn + 1), super().legal_moves()
        return [(source, target, arrow) for target in empty for arrow in (*empty, source) if arrow != target]

    def play(self, move):
        self.cells[move[0]], self.cells[move[2]] = EMPTY, 5
        super().play(move[1])


class Sliding(Filling):
    """A cell and a direction."""

    grid, max_plies = Grid(4, 4), 30

    def start(self):
        self.cells[5], self.cells[10] = 1, 2

    def legal_moves(self):
        source = self.cells.index(self.turn + 1)
        near = [self.grid.step(source, *side) for side in self.grid.sides]
        return [(source, way) for way, cell in enumerate(near) if cell < 16 and not self.cells[cell]]

    def play(self, move):
        self.cells[move[0]] = EMPTY
        super().play(self.grid.step(move[0], *self.grid.sides[move[1]]))


class Dice(Filling):
    """A roll says who moves."""

    def legal_moves(self):
        return [1, 2] if self.turn == CHANCE else super().legal_moves()

    def play(self, move):
        if self.turn == CHANCE:
            self.turn = move - 1
        else:
            super().play(move)
            self.turn = CHANCE


@dataclass(frozen=True)
class PlainDice(Position):
    grid, has_chance = Grid(3, 3), True
    cells: tuple = (0,) * 9
    turn: int = 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return [1, 2] if self.turn == CHANCE else [cell for cell in range(9) if not self.cells[cell]]

    def apply(self, move):
        if self.turn == CHANCE:
            return replace(self, turn=move - 1)
        return PlainDice((*self.cells[:move], self.turn + 1, *self.cells[move + 1 :]), CHANCE)

    def outcome(self):
        return None if not all(self.cells) else (1, -1) if self.cells.count(1) > 4 else (-1, 1)


class NoDataclass(Position):
    grid = Grid(2, 2)

    def __init__(self):
        self.cells, self.turn = np.zeros(4, int), 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return list(np.flatnonzero(self.cells == 0))

    def apply(self, move):
        after = deepcopy(self)
        after.cells[move], after.turn = self.turn + 1, 1 - self.turn
        return after

    def outcome(self):
        return (0, 0) if all(self.cells) else None


class Handicap(Filling):
    def legal_moves(self):
        return super().legal_moves()[: 9 if any(self.cells) else 8]


@pytest.mark.parametrize(
    ("rules", "text", "ends", "symmetries"),
    [(Kinds, "c2-1", [-1, 5], 8), (Arrows, "a1c1-b2", [0, 2], 8), (Sliding, "b2-2", [5, 6], 1)],
)
def test_only_the_parts_of_a_move_that_are_cells_count_as_cells(rules, text, ends, symmetries):
    game = probed(RulesGame(rules(), "mine"))
    start = game.start(1)
    place = list(legal_texts(game, start)).index(text)
    for found in (game.board.ends, game.board.seen_ends):
        assert found(start, game.legal_moves(start))[:, place].tolist() == ends
    assert game.symmetries == symmetries


@pytest.mark.parametrize(
    "make", [lambda: probed(RulesGame(Dice(), "mine")), lambda: probed(PlainGame(PlainDice, "mine"))]
)
def test_a_roll_of_the_dice_is_neither_named_nor_mirrored_as_a_cell(make):
    game = make()
    assert list(legal_texts(game, follow(game, ["b1", "2", "c1"])[0])) == ["1", "2"]
    assert game.symmetries == 8
    assert check_game(game, games=1).ok


def test_a_position_that_is_no_dataclass_and_holds_an_array_gets_its_symmetries():
    game = probed(PlainGame(NoDataclass, "mine"))
    assert game.symmetries == 8
    assert check_game(game, games=1).ok


def test_a_symmetry_must_map_the_moves_that_were_not_played_too():
    assert probed(RulesGame(Handicap(), "mine")).symmetries == 2  # the mirror that keeps the forbidden corner


@pytest.mark.parametrize(
    ("name", "rows"),
    [("y:board_size=3", ["...", "..#", ".##"]), ("havannah:board_size=2", ["#..", "...", "..#"])],
)
def test_openspiels_unused_cells_belong_to_nobody(name, rows):
    pytest.importorskip("pyspiel")
    game = load_game(f"openspiel:{name}")
    lines = drawing.text_board(game.board, game.start(1)).splitlines()[1:]
    assert (game.board.grid.shape, ["".join(line.split()[1:]) for line in lines]) == ("hex", rows)
