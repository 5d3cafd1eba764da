"""A winner is read from what settles it, or asked for."""

import json
from itertools import permutations

import pytest

FIRST, SECOND, DRAWN = [1, -1], [-1, 1], [0, 0]
GOMOKU = "mnk:m=15,n=15,k=5"
THREE_SEATS = """
from dataclasses import dataclass
from gbdtbots.game import Position

@dataclass(frozen=True)
class Three(Position):
    heap: int = 9
    turn: int = 0
    seats = 3

    def mover(self): return self.turn
    def legal_moves(self): return [1, 2]
    def apply(self, move): return Three(self.heap - move, (self.turn + 1) % 3)
    def features(self, seat): return {"heap": self.heap}
    def outcome(self):
        return None if self.heap > 0 else [1 if seat == self.turn else -0.5 for seat in range(3)]
"""


def table(labels, heading="winner", finished=""):
    rows = "".join(f"{label},4 {column}\n" for column, label in enumerate(labels.split(), 1))
    return f"{heading},moves\n{rows}{finished}"


def results(stored):
    return [replay.returns for replay in stored()]


@pytest.mark.parametrize("labels", ["0 1", "1", "1 -1", "1 2 0", "true false", "p1 p2"])
def test_values_that_nothing_explains_are_asked_for_once(cli, stored, tmp_path, labels):
    (tmp_path / "a.csv").write_text(table(labels))
    finished = cli("import", "connect_four", "gbdt", tmp_path / "a.csv", status=1)
    assert finished.out.count("--first-wins") == finished.err.count("--first-wins") == 1
    assert stored() == []


@pytest.mark.parametrize(
    ("labels", "options", "returns"),
    [
        ("1 0", "--first-wins=1", [FIRST, SECOND]),
        ("1 0", "--first-wins=0", [SECOND, FIRST]),
        ("1 0", "--first-wins=1 --second-wins=2", [FIRST, DRAWN]),
        ("-1 1.0 0", "--first-wins=+1", [SECOND, FIRST, DRAWN]),
        ("-1 1 0", "--first-wins=-1", [FIRST, SECOND, DRAWN]),
        ("2 1 0", "--first-wins=1", [SECOND, FIRST, DRAWN]),
        ("2 1 0", "--first-wins=0", [DRAWN, SECOND, FIRST]),
        ("1 0 0.5", "--first-wins=1", [FIRST, SECOND, DRAWN]),
        ("W L D", "--first-wins=w", [FIRST, SECOND, DRAWN]),
        ("X O", "--first-wins=O", [SECOND, FIRST]),
        ("home away", "--first-wins=away --second-wins=home", [SECOND, FIRST]),
        ("red yellow", "--first-wins=Yellow", [SECOND, FIRST]),
        ("red yellow", "--first-player=red", [FIRST, SECOND]),
        ("33-31 0-2 32-32", "", [FIRST, SECOND, DRAWN]),
    ],
)
def test_options_say_what_the_values_mean(bring, stored, labels, options, returns):
    assert bring(table(labels), *options.split(), name="a.csv")["rejected"] == []
    assert results(stored) == returns


def test_a_value_in_a_rejected_row_still_shows_that_0_is_a_draw(bring, stored):
    bring(table("1 0", finished="-1,4.4E+20\n"), "--first-wins=1", name="a.csv")
    assert results(stored) == [FIRST, DRAWN]


def test_a_0_is_no_win_where_another_file_of_the_call_has_minus_1(bring, stored, tmp_path):
    (tmp_path / "b.csv").write_text("winner,moves\n-1,77\n")
    report = bring(table("1 0"), tmp_path / "b.csv", "--first-wins=1", name="a.csv")
    assert results(stored) == [FIRST, SECOND] and "--second-wins" in report["questions"][0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table("0", finished="1,1212121\n"), ""),
        (table("0 (1)"), "--first-wins=1"),
        (table("1 -1", "result", finished="1,1212121\n"), ""),
        (table("1 -1", "result", finished="1,1212121\n1,71212121\n"), ""),
        (table("1", finished="1,1212121\n1,71212121\n"), ""),
        (table("Ada", finished="Ada,1212121\n"), ""),
        (table("0", finished="1,1212121\n"), "--first-wins=0"),
        (table("2 17", finished="1,1212121\n"), "--first-wins=1"),
        ("44 1\n445 -1\n1212121 1\n", "--moves-column=1 --result-column=2"),
    ],
)
def test_finished_games_that_leave_a_doubt_settle_no_other_game(cli, stored, tmp_path, text, options):
    (tmp_path / "a.txt").write_text(text + ("" if options.startswith("--moves") else ",2323232\n"))
    report = json.loads(
        cli("import", "connect_four", "gbdt", tmp_path / "a.txt", "--json", *options.split()).out
    )
    assert report["unclear"] and "--first-wins" in report["questions"][0]
    assert all(len(replay.moves) >= 7 for replay in stored())


def test_wins_of_both_seats_show_that_a_result_is_not_the_movers(bring, stored):
    bring(table("1 -1 0", "result", finished="1,1212121\n-1,71212121\n"), name="a.csv")
    assert results(stored) == [FIRST, SECOND, DRAWN, FIRST, SECOND]


def test_a_w_beside_an_l_is_not_white(bring, stored):
    bring("result,moves\nW,h8\nL,h9 h8\n", name="a.csv", env=GOMOKU, status=1)
    bring("result,moves\nW+R,h8\nblack wins,h9 h8\n", name="a.csv", env=GOMOKU)
    assert results(stored) == [SECOND, FIRST]


@pytest.mark.parametrize("tags", [*permutations(['[White "Ada"]', '[Black "Bo"]', '[Result "1-0"]'])])
def test_the_order_of_tags_means_nothing(bring, stored, tags):
    bring("\n".join([*tags, "1. 4 5 1-0"]), name="a.pgn")
    bring("\n".join([*tags, "1. f5 d6 1-0"]), name="a.pgn", env="othello")
    assert [(game.players, game.returns) for game in stored()] == [
        (["Ada", "Bo"], FIRST),
        (["Bo", "Ada"], FIRST),
    ]
    report = bring("\n".join([*tags, "1. h8 h9 1-0"]), name="a.pgn", env=GOMOKU, status=1)
    assert "--first-wins" in report["questions"][0]


@pytest.mark.parametrize("result", ["1-0", "Ada", "white"])
@pytest.mark.parametrize(
    "players", ["white,black,result,moves\nAda,Bo", "Black,White Name,result,moves\nBo,Ada"]
)
def test_the_order_of_columns_does_not_say_who_moves_first(bring, stored, players, result):
    text = f"{players},{result},45\n"
    assert "--first-player white" in bring(text, name="a.csv", status=1)["questions"][0]
    bring(text, "--first-player=White", name="a.csv")
    assert [(game.players, game.returns) for game in stored()] == [(["Ada", "Bo"], FIRST)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("player1,player2,winner,moves\nBo,Ada,player1,45\n", "Player 2"),
        ("home,away,winner,moves\nBo,Ada,Bo,45\n", "away"),
        ("p1,p2,starts,winner,moves\nBo,Ada,Ada,Bo,45\n", "starts"),
        ("red,blue,starts,winner,moves\nBo,Ada,blue,red,45\n", "starts"),
    ],
)
def test_any_column_can_name_the_first_player(bring, stored, text, first):
    bring(text, "--first-player", first, name="a.csv")
    assert [(game.players, game.returns) for game in stored()] == [(["Ada", "Bo"], SECOND)]


def test_a_first_player_that_the_table_lacks_is_refused(bring):
    report = bring("p1,p2,moves\nAda,Bo,45\n", "--first-player=home", name="a.csv", status=1)
    assert "one of: p1, p2" in report["rejected"][0]["reason"]


@pytest.mark.parametrize(("label", "options"), [("first", ()), ("1", ("--first-wins=1",))])
def test_a_stated_win_among_three_seats_has_the_rules_own_returns(bring, stored, tmp_path, label, options):
    (rules := tmp_path / "three.py").write_text(THREE_SEATS)
    bring(f"winner,moves\n{label},1 2\n", *options, name="a.csv", env=rules)
    assert results(stored) == [[1, -0.5, -0.5]]
