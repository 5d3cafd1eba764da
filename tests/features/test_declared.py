"""Columns from declarations, against the same figures worked out from the game's own objects."""

import sys

import numpy as np
import pytest
from support.games import write_game
from support.paths import EXAMPLES

from gbdtbots.features.batch import Batch
from gbdtbots.game.played import replayed
from gbdtbots.loading.discovery import load_game
from gbdtbots.loading.given import own_position
from gbdtbots.loading.probing.random_play import habit_games
from gbdtbots.models.tables.plan import Plan
from gbdtbots.notation.lines import follow

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def named(columns, codes):
    return {column.name: int(code) - column.offset for column, code in zip(columns, codes, strict=True)}


def positions(game, count=60):
    states, _ = habit_games(game, None, 6).decisions()
    states = states[:: len(states) // count + 1].copy()
    for state, codes in zip(states[:, None], game.position_features(states).T, strict=True):
        yield state, own_position(game, state), named(game.position_columns, codes)


@pytest.mark.parametrize("seats", [2, 3])
def test_totals_leads_and_what_a_seat_lacks_are_the_rules_own(seats):
    game = load_game(f"{EXAMPLES / 'gems.py'}:seats={seats}")
    cards = sys.modules[game.rules_class.__module__].CARDS
    for _, position, found in positions(game):
        me, others = position.turn, [seat for seat in range(seats) if seat != position.turn]
        assert found["player"] == 0
        assert found["gems_total_own"] == sum(position.gems[me])
        assert found["points_lead"] == position.points[me] - max(position.points[seat] for seat in others)
        assert found["in_deck_total"] == sum(position.in_deck)
        on_offer = [card for card in position.market if card >= 0]
        assert found["market_points_total"] == sum(cards[card].points for card in on_offer)
        for later, name in enumerate(["own", "next1", "next2"][:seats]):
            seat = (me + later) % seats
            lacks = [
                np.maximum(np.subtract(position.price(seat, c), position.gems[seat]), 0).sum()
                for c in on_offer
            ]
            affordable = [cards[card].points for card in on_offer if position.can_buy(seat, card)]
            assert found[f"market_cost_least_lack_{name}"] == min(lacks, default=15)
            assert found[f"market_cost_in_reach_{name}"] == len(affordable)
            assert found[f"market_cost_best_points_{name}"] == max(affordable, default=0)
        position.turn = (me + 1) % seats
        assert found["legal_moves_next1"] == len(position.legal_moves())


def standing(position, board, mark):
    if owner := position.boards[board]:
        return 6 if owner == 3 else 4 if owner == mark else 5
    cells = [position.cells[cell] for cell in position.grid.regions[board]]
    threats = [
        any(sorted(cells[at] for at in line) == [0, side, side] for line in LINES)
        for side in (mark, 3 - mark)
    ]
    return threats[0] + 2 * threats[1]


def test_regions_are_read_in_the_movers_view_before_and_after_each_move():
    game = load_game(str(EXAMPLES / "ultimate_tictactoe.py"))
    regions = game.board.grid.regions
    for state, position, found in positions(game):
        mark, legal = position.turn + 1, game.legal_moves(state)
        for board, cells in enumerate(regions):
            assert found[f"region_{board}_standing"] == standing(position, board, mark)
            assert found[f"region_{board}_playable"] == any(cell in cells for cell in position.legal_moves())
            assert found[f"region_{board}_pieces_own"] == sum(position.cells[cell] == mark for cell in cells)
        assert found["boards_held_lead"] == position.boards.count(mark) - position.boards.count(3 - mark)
        children = game.apply(state.repeat(len(legal.moves)), legal.moves)
        rows = zip(position.legal_moves(), children[:, None], game.move_features(state, legal).T, strict=True)
        for cell, child, codes in rows:
            after, row = own_position(game, child), named(game.move_columns, codes)
            home = next(board for board, cells in enumerate(regions) if cell in cells)
            assert row["home_standing_after"] == standing(after, home, mark)
            if after.turn >= 0 and after.forced >= 0:
                seen = [{0: 0, mark: 1, 3 - mark: 2}[after.cells[at]] for at in regions[after.forced]]
                assert [row[f"reply_{place}"] for place in range(9)] == seen


@pytest.mark.parametrize("of_moves", [False, True])
def test_region_tables_give_a_mirrored_game_the_same_sums(of_moves):
    game = load_game(str(EXAMPLES / "ultimate_tictactoe.py"))
    features = game.of_moves if of_moves else game.of_positions
    kept = [
        family for family in features.patterns.families if family.name not in ("singles", "pairs", "triples")
    ]
    plan = Plan(features.patterns._replace(families=kept))
    tables = plan.tables(np.random.default_rng(0).normal(0, 0.1, plan.weight_count).astype(np.float32))
    places = np.array(
        [[column.name for column in features.columns].index(name) for name in plan.inputs], np.int32
    )
    games = habit_games(game, None, 2)

    def sums(turned):
        lines = [[turned(move) for move in games.line(game, end - 1)] for end in games.offsets[1:]]
        again = replayed(game, lines).decisions()
        return tables.sums(features.read(Batch(*again[: 1 + of_moves])), places)

    plain = sums(lambda move: move)
    assert plain.std() > 0
    assert np.array_equal(sums(lambda move: "ihgfedcba"["abcdefghi".index(move[0])] + move[1]), plain)
    assert np.array_equal(sums(lambda move: "abcdefghi"[int(move[1]) - 1] + str(ord(move[0]) - 96)), plain)


def test_a_seat_that_sees_the_board_turned_sees_its_cells_and_regions_turned_too(tmp_path):
    source = """
    class Race(Rules):
        grid = Grid(4, 2, regions=[[0, 1, 2, 3], [4, 5, 6, 7]])
        fields = {"runner": Field(per="seat", holds="cell"), "steps": Field(per=("seat", "region"))}

        def start(self):
            self.cells[6], self.cells[7], self.cells[0], self.cells[1] = 1, 1, 2, 2
            self.runner = [-1, -1]
            self.steps = [[0, 0], [0, 0]]

        def legal_moves(self):
            ahead = 2 if self.turn else -2
            return [(cell, cell + ahead) for cell in range(8) if self.cells[cell] == self.turn + 1]

        def play(self, move):
            self.cells[move[0]], self.cells[move[1]] = EMPTY, self.turn + 1
            self.runner[self.turn] = move[1]
            self.steps[self.turn][move[1] // 4] += 1
            if not 2 <= move[1] < 6 or 2 - self.turn not in self.cells:
                self.win(self.turn)
            self.turn = 1 - self.turn
    """
    game = load_game(write_game(tmp_path, source))
    found = named(game.position_columns, game.position_features(follow(game, ["a4a3"])[0])[:, 0])
    # The second seat sees the first one's runner in the far half, in the second row.
    assert (found["runner_own"], found["runner_next1"] // 2) == (-1, 1)
    assert (found["steps_next1_0"], found["steps_next1_1"]) == (1, 0)
    assert (found["region_0_pieces_next1"], found["region_1_pieces_own"]) == (2, 2)


def test_rules_that_fail_for_a_seat_out_of_turn_count_no_moves_there(tmp_path):
    source = """
    class Touchy(Rules):
        compiled = False

        def start(self):
            self.plies = self.run = 0

        def legal_moves(self):
            assert self.run < 6 or self.turn == self.plies % 2
            return list(range(8 + self.turn))

        def play(self, move):
            self.plies += 1
            self.run = self.run + 1 if move == 0 else 0
            self.turn = 1 - self.turn
            if self.plies == 8:
                self.tie()
    """
    game = load_game(write_game(tmp_path, source))
    states = np.concatenate([follow(game, ["0"] * plies)[0] for plies in (4, 6, 5)])
    found = [
        named(game.position_columns, codes)["legal_moves_next1"] for codes in game.position_features(states).T
    ]
    assert found == [9, 0, 8]


def test_check_names_the_plain_numbers_and_what_could_be_declared(cli, tmp_path):
    source = (
        (EXAMPLES / "gems.py").read_text().replace("    fields = {", "    compiled = False\n    notes = {")
    )
    (tmp_path / "gems.py").write_text(source)
    said = " ".join(cli("check", tmp_path / "gems.py", "--games=1").out.split())
    assert "read as plain numbers: bank, gems, bonus" in said
    assert "bank and gems and bonus each have 5 entries" in said
