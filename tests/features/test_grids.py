"""What follows from a grid. The geometry is held to SciPy's graph routines and to plain counting."""

from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import csgraph
from support.paths import EXAMPLES

from gbdtbots import UsageError
from gbdtbots.features.adapted import board_of
from gbdtbots.game import OVER, Grid
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow, legal_texts
from gbdtbots.play.players.random_moves import random_moves

CONNECT_FOUR = str(EXAMPLES / "connect_four_rules.py")
TICTACTOE = """
from dataclasses import dataclass
from gbdtbots.game import Grid, Position

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

@dataclass(frozen=True)
class Noughts(Position):
    grid = Grid(3, 3)
    cells: tuple[int, ...] = (0,) * 9

    def mover(self):
        return 1 - self.cells.count(0) % 2

    def legal_moves(self):
        return [cell for cell in range(9) if not self.cells[cell]]

    def apply(self, move):
        return Noughts((*self.cells[:move], self.mover() + 1, *self.cells[move + 1 :]))

    def outcome(self):
        for a, b, c in LINES:
            if self.cells[a] == self.cells[b] == self.cells[c] != 0:
                return (1, -1) if self.cells[a] == 1 else (-1, 1)
        return None if 0 in self.cells else (0, 0)
"""


def position_game(tmp_path, source=TICTACTOE):
    (tmp_path / "noughts.py").write_text(source)
    return load_game(str(tmp_path / "noughts.py"))


def positions(game, count=70, plies=30):
    """More than one block of boards, at every stage of a game."""
    rng, states = np.random.default_rng(0), game.start(count)
    for ply in range(plies):
        after = game.apply(states, random_moves(game, states, rng))
        goes_on = (game.movers(after) != OVER) & (np.arange(count) % plies >= ply)
        states[goes_on] = after[goes_on]
    return states


def named(columns, codes):
    return dict(zip((column.name for column in columns), codes.astype(int), strict=True))


def boards_as_seen(game, features):
    grid = board_of(game).grid
    return np.array([features[f"cell_{grid.name(cell)}"] for cell in range(grid.size)]).T


def distances(grid, cells, side, axis, links):
    """For each cell, the empty cells on the cheapest path from edge to edge through it."""
    cost = np.where(cells == side, 1e-6, np.where(cells == 0, 1, np.inf))
    weights = np.zeros((grid.size + 2, grid.size + 2))
    inside = dict(zip(product(range(grid.rows), range(grid.columns)), range(grid.size), strict=True))
    ends = {-1: grid.size, (grid.rows, grid.columns)[axis]: grid.size + 1}
    for place in product(range(-1, grid.rows + 1), range(-1, grid.columns + 1)):
        near = [(place[0] + down, place[1] + right) for down, right in grid.sides]
        empty = [cell for cell in near if cell in inside and cells[inside[cell]] == 0] * links
        far = [(a[0] + down, a[1] + right) for a in empty for down, right in grid.sides]
        source = inside.get(place, ends.get(place[axis]))
        for other in [*near, *(cell for cell in far if far.count(cell) == 2 and cell != place)]:
            if source is not None and other in inside:
                weights[source, inside[other]] = cost[inside[other]]
    first, second = csgraph.dijkstra(weights, indices=list(ends.values()))[:, : grid.size]
    with np.errstate(invalid="ignore"):
        return np.nan_to_num((first + second - cost).round(), nan=np.inf, posinf=np.inf)


@pytest.mark.parametrize(("kind", "links"), [("path", False), ("linked", True)])
def test_path_lengths_and_detours_are_those_of_dijkstras_algorithm(kind, links):
    game = load_game("hex:size=7")
    grid, states = board_of(game).grid, positions(game)
    legal = game.legal_moves(states)
    features = named(game.position_columns, game.position_features(states))
    of_moves = named(game.move_columns, game.move_features(states, legal))
    landings = (of_moves["lands_in_row"] - 1) * grid.columns + of_moves["lands_in_column"] - 1
    for (board, cells), (side, who), (axis, way) in product(
        enumerate(boards_as_seen(game, features)), ((1, "own"), (2, "other")), enumerate(("down", "across"))
    ):
        through, name, moves = (
            distances(grid, cells, side, axis, links),
            f"{who}_{kind}_{way}",
            legal.span(board),
        )
        assert features[name][board] == min(through.min(), 255)
        if through.min() < np.inf:
            assert features[f"{name}_cells"][board] == ((through == through.min()) & (cells == 0)).sum()
            assert (
                of_moves[f"{name}_detour"][moves] == np.minimum(through[landings[moves]] - through.min(), 8)
            ).all()


def test_groups_and_liberties_are_those_of_scipys_labelling():
    game = load_game("othello")
    features = named(game.position_columns, game.position_features(positions(game, plies=50)))
    assert features["own_hemmed_in"].any()
    for (board, cells), (side, who) in product(
        enumerate(boards_as_seen(game, features).reshape(-1, 8, 8)), ((1, "own"), (2, "other"))
    ):
        labels, count = ndimage.label(cells == side)
        groups = [labels == label for label in range(1, count + 1)]
        liberties = [(ndimage.binary_dilation(group) & (cells == 0)).sum() for group in (labels > 0, *groups)]
        hemmed_in = sum(group.sum() for group, free in zip(groups, liberties[1:], strict=True) if free == 1)
        found = [
            features[f"{who}_{name}"][board]
            for name in ("groups", "liberties", "hemmed_in", "pieces", "gap_top")
        ]
        assert found == [count, liberties[0], hemmed_in, (labels > 0).sum(), labels.any(axis=1).argmax()]


def test_open_lines_are_counted_as_by_hand():
    game = load_game(CONNECT_FOUR)
    grid, features = (
        board_of(game).grid,
        named(game.position_columns, game.position_features(positions(game))),
    )
    runs = (
        [grid.step(cell, n * down, n * right) for n in range(4)]
        for cell in range(42)
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    )
    lines = np.array([run for run in runs if max(run) < 42])
    assert len(lines) == 69
    held = boards_as_seen(game, features)[:, lines]
    for lacking in (1, 2, 3):
        expected = (((held == 1).sum(axis=2) == 4 - lacking) & ~(held == 2).any(axis=2)).sum(axis=1)
        assert (features[f"own_lines_lacking_{lacking}"] == expected).all()


@pytest.mark.parametrize(
    ("name", "count"), [("hex:size=7", 2), ("othello", 8), ("breakthrough", 2), (CONNECT_FOUR, 2)]
)
def test_random_play_confirms_just_the_true_symmetries(name, count):
    assert load_game(name).symmetries == count


def test_a_symmetry_of_the_board_that_the_rules_break_is_not_kept(tmp_path):
    assert position_game(tmp_path).symmetries == 8
    assert position_game(tmp_path, TICTACTOE.replace("(0, 3, 6), (1, 4, 7), (2, 5, 8), ", "")).symmetries == 4


@pytest.mark.parametrize(("name", "moves"), [("hex:size=7", "b1 g3"), ("breakthrough", "a2a3 h7h6")])
def test_both_seats_see_their_aim_the_same_way(name, moves):
    game = load_game(name)
    first, second = (
        named(game.position_columns, game.position_features(follow(game, moves.split()[:n])[0]))
        for n in (2, 1)
    )
    if name == "breakthrough":
        assert first["own_gap_top"] == second["other_gap_bottom"] == 5
    else:
        assert first["own_path_down"] == second["other_path_across"] == 6


def test_a_position_with_a_grid_needs_no_features_and_gets_notation_and_pictures(tmp_path):
    game = position_game(tmp_path)
    state = follow(game, ["b2", "c1"])[0]
    assert game.text_board(state).split("\n") == ["   a b c", " 1 . . O", " 2 . X .", " 3 . . ."]
    assert [target.move for target in game.draw(state).targets] == list(legal_texts(game, state))
    report = check_game(game, games=4)
    assert (report.problems, report.warnings) == ((), ())


def test_own_features_stand_beside_the_grids_and_keep_their_names(tmp_path):
    game = position_game(
        tmp_path, TICTACTOE + "\n    def features(self, seat):\n        return {'phase': self.cells[4]}\n"
    )
    names = [column.name for column in game.position_columns]
    assert names[0] == "phase"
    assert {"phase_", "cell_b2", "own_threats"} < set(names)
    assert check_game(game, games=2).ok


def test_cells_that_the_grid_does_not_know_are_refused(tmp_path):
    with pytest.raises(Exception, match=r"seat \+ 1 is that seat's piece"):
        position_game(tmp_path, TICTACTOE.replace("self.mover() + 1,", "1 - 2 * self.mover(),"))


def test_a_step_is_clicked_from_its_piece_and_a_column_where_it_lands():
    game = load_game("breakthrough")
    target = next(target for target in game.draw(game.start(1)).targets if target.move == "a2b3")
    assert (target.x - target.source.x, target.source.y - target.y) == pytest.approx((0.89, 1.11))
    game = load_game(CONNECT_FOUR)
    heights = {target.move: target.y for target in game.draw(follow(game, ["4"])[0]).targets}
    assert heights["3"] - heights["4"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("hex:board_size=5", Grid(5, 5, "hex")),
        ("othello", Grid(8, 8)),
        ("connect_four", Grid(6, 7)),
        ("mancala", None),
    ],
)
def test_an_openspiel_game_gets_the_grid_of_its_tensor(name, grid):
    pytest.importorskip("pyspiel")
    board = board_of(load_game(f"openspiel:{name}"))
    assert (board and board.grid) == grid


def test_openspiels_othello_has_the_cells_of_ours():
    pytest.importorskip("pyspiel")
    ours, theirs = (
        board_of(game).cells(follow(game, ["f5", "d6", "c3"])[0])
        for game in map(load_game, ("othello", "openspiel:othello"))
    )
    assert ours.tolist() == theirs.tolist()


@pytest.mark.parametrize(
    "wrong", [{"rows": 27}, {"columns": 0}, {"rows": 10**9}, {"kinds": 9}, {"shape": "round"}]
)
def test_a_grid_past_its_limits_is_refused_at_once(wrong):
    with pytest.raises(UsageError, match="A Grid cannot have"):
        Grid(**{"rows": 3, "columns": 3} | wrong)
