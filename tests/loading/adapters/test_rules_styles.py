"""The many ways in which people write Python. Compiled, each must give what the interpreter gives."""

import subprocess
import sys

import numpy as np

from gbdtbots.loading.discovery import load_game
from gbdtbots.loading.probing.prober import first_games
from gbdtbots.notation.lines import follow

HEAD = """
import copy
from collections import deque
from enum import IntEnum
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from gbdtbots.game import *

class Piece(IntEnum):
    NONE, FIRST, SECOND = 0, 1, 2

class Move(NamedTuple):
    cell: int
    push: int

FORWARD = [[(1, 0)], [(-1, 0)]]
AROUND = [(1, 0), (-1, 0), (0, 1)]
RAYS = [[[1, 2], [3]], [[4], [], [5, 6]]]
LINES = [[0, 1, 2], [3, 4]]

@cache
def ways(seat, *, free=False):
    if free:
        return AROUND
    return FORWARD[seat]

class Base(Rules):
    grid = Grid(3, 3)

    def worth(self, cell):
        return cell
"""
STYLES = """
class Mine(Base):
    def start(self):
        self.noted = [0] * 12
        self.left, self.right = [1, 2], [3, 4]
        self.last, self.pawns = (0, 0), [(0, 1), (2, 1)]

    def legal_moves(self):
        return [Move(cell, push) for cell, push in product(self.free(), (0, 1))]

    def free(self):
        yield from (cell for cell, piece in enumerate(self.cells) if Piece(piece) == Piece.NONE)

    def worth(self, cell):
        return super().worth(cell) + 1

    def near(self, cell):
        if cell == 4:
            return []
        return [(cell, other) for other in self.grid.neighbours(cell)]

    def put(self, cell):
        self.cells[cell] = self.turn + 1

    def play(self, move):
        cell, noted, grid = move.cell, self.noted, self.grid
        assert not self.cells[cell], f"{cell} is taken"
        trial = copy.copy(self)
        trial.put(cell)
        noted[0] = sum(trial.cells) - sum(self.cells) + len([c for c in trial.free()])
        self.put(cell)
        row, column = divmod(cell, 3)
        calls = 0

        def distance(cell: int, scale=2) -> int:
            nonlocal calls
            calls += 1
            return scale * abs(grid.row(cell) - row) + abs(grid.column(cell) - column)

        def twice(row):
            return distance(row, scale=1) + distance(cell)

        noted[1] = twice(8) + max((distance(cell) for cell in self.free()), default=-1) + calls
        noted[2] = sum(cell for cell in range(cell))
        noted[9] = next((c for c in reversed(range(9)) if self.cells[c]), 0)
        noted[3] = sum(grid.step(cell, *way) != OFF_BOARD for way in ways(self.turn, free=move.push == 1))
        queue, seen = deque([cell]), {c for c in self.free()}
        while queue:
            fresh = [n for n in grid.neighbours(queue.popleft()) if n not in seen]
            seen.update(fresh)
            queue.extend(fresh)
        noted[4] = len(seen) + len(self.near(cell)) + (self.near(cell) == [])
        noted[5] = sum(a * b for a, b in pairwise([cell, *self.left, 7])) + len(self.near(0) if row else [])
        self.left, self.right = self.right, self.left
        board = self.cells.copy()
        noted[6] = (board + [1]).count(1) + (board[:2] == [1, 2]) + sum(map(self.worth, Piece))
        noted[7] = (self.last == (0, 0)) + 2 * ((row, column) in self.pawns) + self.pawns[1][0]
        self.last, self.pawns[self.turn] = self.pawns[self.turn], (column, row)
        noted[8] = len([n for down, right in AROUND if (n := grid.step(cell, down, right)) != OFF_BOARD])
        pairs = []
        for ray in RAYS[self.turn]:
            pairs += [(near, cell) for near in ray]
        noted[10] = sum(a * b for a, b in pairs) + sum(cell in line for line in LINES)
        first = next((c for c in self.free() if c > cell), None)
        if first is not None and not self.cells[first]:
            noted[11] = self.cells[first] + first
        if not any(True for _ in self.free()):
            self.finish((0.5, -0.5) if row else (-0.5, 0.5))
        self.turn = 1 - self.turn
"""
RECURSION = """
class Mine(Base):
    def legal_moves(self):
        return [cell for cell in range(9) if not self.cells[cell]]

    def fill(self, row, column, seen):
        cell = self.grid.cell(row, column)
        if cell == OFF_BOARD or (row, column) in seen or self.cells[cell] != self.turn + 1:
            return
        seen.add((row, column))
        for down, right in self.grid.sides:
            self.fill(row + down, column + right, seen)

    def play(self, move):
        self.cells[move] = self.turn + 1
        seen, visited = set(), []

        def reaches(cell):
            if cell in visited or self.cells[cell] != self.turn + 1:
                return False
            visited.append(cell)
            return cell == 0 or any(reaches(near) for near in self.grid.neighbours(cell))

        self.fill(*divmod(move, 3), seen)
        if len(seen) >= 3 and reaches(move):
            self.win(self.turn)
        elif all(self.cells):
            self.tie()
        self.turn = 1 - self.turn
"""
CONSTANTS = """
class Mine(Base):
    grid, compiled = None, False

    def __init__(self, goal=5):
        self.goal, self.words, self.lines = goal, {1: "one", 2: "two"}, [[n, n] for n in range(600)]
        self.rarely, self.aliased = 0, [0]

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        total = self.aliased
        total[0] += self.lines[move][0]
        if total[0] > 100:
            self.rarely = 1
        if total[0] >= self.goal:
            self.win(self.turn)
        self.turn = 1 - self.turn

    def notation(self, move):
        return self.words[move]
"""


def write(tmp_path, code):
    (tmp_path / "mine.py").write_text(HEAD + code)
    return str(tmp_path / "mine.py")


def test_common_idioms_compile_and_play_as_in_the_interpreter(tmp_path):
    game = load_game(write(tmp_path, STYLES))
    assert game.compiled
    games = first_games(game)
    assert np.array_equal(game.apply(games.states, games.played, interpret=True), games.successors())
    assert "pawns: [(1, 0), (2, 1)]" in game.text_board(follow(game, ["b1-1"])[0])


def test_recursive_flood_fills_compile_and_run_in_a_second_process(tmp_path):
    game = load_game(path := write(tmp_path, RECURSION))
    assert game.returns(follow(game, ["a1", "c3", "b1", "c2", "b2"])[0]).tolist() == [[1, -1]]
    again = f"from gbdtbots.loading.discovery import load_game; load_game({path!r})"
    assert subprocess.run([sys.executable, "-c", again], check=False).returncode == 0


def test_what_init_sets_is_part_of_the_position_only_if_play_changes_it(tmp_path):
    game = load_game(write(tmp_path, CONSTANTS))
    assert game.text_board(follow(game, ["two", "one"])[0]) == "rarely: 0\naliased: [3]"


def test_the_class_may_give_a_field_its_first_value(tmp_path):
    code = CONSTANTS.replace("None, False", "None, False\n    turn, counts = 1, [0, 0]")
    game = load_game(
        write(tmp_path, code.replace("total = self", "self.counts[self.turn] += 1; total = self"))
    )
    assert "counts: [0, 1]" in game.text_board(follow(game, ["two"])[0])
