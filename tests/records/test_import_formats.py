import json
from random import Random

import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.loading.templates import game_template
from gbdtbots.notation.lines import Variation, legal_texts

FIRST, SECOND, DRAWN = [1, -1], [-1, 1], [0, 0]
GOMOKU = "mnk:m=15,n=15,k=5"

PGN = """% saved by a club
[Event "Club night #3; round (1)"]
[White "Ada"]
[Black "Bo"]
[Result "0-1"]

1. e2 e8 2. e3?! {a comment, with (a bracket
[and] 1. more lines} e7 $2 (2... d8 {or} 3. e4
(3. d3 d7)) 3.
d3h ; the rest of this line: e6
3... e6!! 0-1

[White "Bo"] [Black "Ada"]
[Result "1/2-1/2"]
1. d1
e8

1. f1 e8 *
"""


def summary(stored):
    return [(" ".join(replay.moves), replay.players, replay.returns) for replay in stored()]


@pytest.mark.parametrize("name", ["a.pgn", "a.txt"])
def test_pgn_gives_each_games_main_line_players_and_result(bring, stored, name):
    assert bring(PGN, name=name, env="quoridor")["rejected"] == []
    assert summary(stored) == [
        ("e2 e8 e3 e7 d3h e6", ["Ada", "Bo"], SECOND),
        ("d1 e8", ["Bo", "Ada"], DRAWN),
        ("f1 e8", ["unknown"] * 2, None),
    ]


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("\n1. h8 {h9 2. h10\n", "not closed"),
        ("\n1. h8 (h9 2. h10\n", "'(h9'"),
        ('[FEN "x"]\n1. h8\n', "sets up a position"),
        ('[Size "19"]\n1. h8\n', "size 19"),
        ('[Result "1-0"]\n1. h8 0-1\n', "last words"),
        ("", "no moves"),
    ],
)
def test_a_bad_pgn_game_spoils_only_itself(bring, stored, game, cause):
    report = bring(f'[Event "a"]\n{game}\n[Event "b"]\n\n1. a1 b2\n', name="a.pgn", env=GOMOKU)
    ((line, reason),) = [(each["line"], each["reason"]) for each in report["rejected"]]
    assert line == 1 and cause in reason
    assert [replay.moves for replay in stored()] == [["a1", "b2"]]


def test_where_white_is_named_first_finished_games_show_whose_1_0_it_is(bring, stored):
    tags = '[White "Bo"]\n[Black "Ada"]\n[Result "0-1"]\n'
    bring(f"{tags}a1 b1 a2 b2 a3 b3 a4 b4 a5 0-1\n{tags}h8 h9 0-1\n", name="a.pgn", env=GOMOKU)
    assert [(replay.players, replay.returns) for replay in stored()] == [(["Ada", "Bo"], FIRST)] * 2


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("1. 4 4\n2. 5 3\n3. 2\n\n1. 1 1\n3. 2 2\n1-0\n", ["44532", "1122"]),
        ("1. 4 4 2. 5\n3 3. 2 2 4.\n1\n1. 7 7\n", ["4453221", "77"]),
        ("1. 4453\n2. 4455\n3. 11\n", ["4453", "4455", "11"]),
        ("1. 44\n2. 4455\n", ["44", "4455"]),
    ],
)
def test_numbered_lines_are_one_game_unless_they_are_a_list(bring, stored, text, games):
    bring(text)
    assert ["".join(replay.moves) for replay in stored()] == games


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "eOthello_game_id,winner,game_moves\n7,-1,e6f6g6g7c4h6h8f8c3\n8,1,f5d6\n"),
        ("a.txt", "E6F6G6G7C4H6H8F8C3 20-44\nF5D6 33-31\n"),
        (
            "a.pgn",
            '[Result "0-64"]\n1. E6 F6\n3. G6 G7\n5. C4 H6\n7. H8 F8\n9. C3\n[Result "64-0"]\n1. F5 D6\n64-0',
        ),
    ],
)
@pytest.mark.parametrize("env", ["othello", "openspiel:othello"])
def test_othello_collections_get_their_passes(bring, stored, env, name, text):
    pytest.importorskip("pyspiel")
    bring(text, "--first-wins=1", name=name, env=env)
    assert [(" ".join(replay.moves), replay.returns) for replay in stored()] == [
        ("e6 f6 g6 g7 c4 h6 h8 f8 pass c3", SECOND),
        ("f5 d6", FIRST),
    ]


ROWS = [
    {"moves": ["e2", "e8"], "winner": "first", "players": ["Ada", "Bo"]},
    {"game": 2, "moves": [{"move": "hd5"}], "returns": [-1, 1], "player1": "Bo", "player2": "Ada"},
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", "\n".join(map(json.dumps, ROWS))),
        ("a.json", "\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.jsonl", json.dumps(ROWS, indent=1)),
        ("a.json", json.dumps({"about": "a club", "games": ROWS})),
        ("a.csv", "p1,p2,winner,move list\nAda,Bo,Ada,\"['e2', 'e8']\"\nBo,Ada,Ada,['hd5']\n"),
        ("a.csv", "p1,p2,move1,move2,winner\nAda,Bo,e2,e8,Ada\nBo,Ada,d5h,,Ada\n"),
    ],
)
def test_lists_of_moves_are_read(bring, stored, name, text):
    assert bring(text, name=name, env="quoridor")["rejected"] == []
    assert summary(stored) == [("e2 e8", ["Ada", "Bo"], FIRST), ("d5h", ["Bo", "Ada"], SECOND)]


def test_a_number_in_a_list_is_one_move_and_its_game_is_found_by_line(bring, stored):
    (rejected,) = bring("[\n[4, 4],\n[4, 12],\n[5, 5]\n]", name="a.json")["rejected"]
    assert (rejected["line"], rejected["move"], len(stored())) == (3, "12", 2)


SGF = r"""(;FF[4]GM[4]SZ[15]PB[Ada]PW[B\]o]RE[W+R]C[a (note; B[aa\]]
;B[hh];W[hi]C[)]
(;B[ih](;W[ii])(;W[aa]))
(;B[bb]))
(;FF[4]SZ[15];B[aa];W[
(;FF[4]SZ[19];B[aa])(;SZ[15]AB[aa];W[bb])
(;B[aa];B[bb])
(;B[a1];W[c1];B[resign])
h8 h9
"""


def test_sgf_gives_each_games_main_line(bring, stored):
    report = bring(SGF, name="a.sgf", env=GOMOKU)
    assert summary(stored) == [("h8 h9 i8 i9", ["Ada", "B]o"], SECOND), ("a1 c1", ["unknown"] * 2, SECOND)]
    causes = [
        (5, "cut short"),
        (6, "size 19"),
        (6, "sets up stones"),
        (7, "whose turn it is not"),
        (9, "outside"),
    ]
    for rejected, (line, cause) in zip(report["rejected"], causes, strict=True):
        assert rejected["line"] == line and cause in rejected["reason"]


def test_sgf_serves_as_a_line_of_moves():
    line = Variation(load_game(GOMOKU)).read_line(SGF)
    assert line.words == ["h8", "h9", "i8", "i9"]


@pytest.mark.parametrize("env", ["hex", "openspiel:hex"])
@pytest.mark.parametrize(
    ("sgf", "expected"),
    [
        ("(;AP[HexGui:0.9]GM[11]PB[Ada]PW[Bo];B[a2];W[f6];B[resign])", ("a2 f6", ["Ada", "Bo"], SECOND)),
        ("(;GM[11]PB[Ada]PW[Bo]RE[W+];W[a2];B[c5])", ("b1 e3", ["Bo", "Ada"], FIRST)),
        ("(;GM[11]PB[Ada]PW[Bo]RE[B+];B[a2];W[swap-pieces];B[c5])", ("a2 e3", ["Bo", "Ada"], SECOND)),
        ("(;GM[11]PB[Ada]PW[Bo]RE[B+];B[a2];W[swap-sides];W[c5])", ("a2 c5", ["unknown"] * 2, FIRST)),
        ("(;PB[Ada]PW[Bo]SZ[11]RE[B];W[ac];B[dj];W[ie];B[resign])", ("a3 d10 i5", ["Ada", "Bo"], FIRST)),
        (
            "(;PB[Ada]PW[Bo]RE[B]SO[littlegolem];W[ad];B[swap];W[eg];B[resign])",
            ("a4 g5", ["Bo", "Ada"], SECOND),
        ),
    ],
)
def test_hex_from_hexgui_and_little_golem_keeps_its_winner(bring, stored, env, sgf, expected):
    pytest.importorskip("pyspiel")
    assert bring(sgf, name="a.sgf", env=env)["rejected"] == []
    assert summary(stored) == [expected]


def test_a_swapped_game_has_the_winner_that_openspiels_swap_gives(bring, stored):
    rules, random = pytest.importorskip("pyspiel").load_game("hex(board_size=5,swap=true)"), Random(1)
    trees, winners = [], []
    for _ in range(20):
        state, nodes = rules.new_initial_state(), []
        while not state.is_terminal():
            action = max(state.legal_actions()) if len(nodes) == 1 else random.choice(state.legal_actions())
            nodes.append(f";{'BW'[len(nodes) % 2]}[{state.action_to_string(action)}]")
            state.apply_action(action)
        assert nodes[1] == ";W[swap]"
        trees.append(f"(;GM[11]SZ[5]PB[Ada]PW[Bo]{''.join(nodes)})".replace("swap", "swap-pieces"))
        winners.append(["Ada", "Bo"][state.returns().index(1)])
    bring("\n".join(trees), name="a.sgf", env="openspiel:hex:board_size=5")
    assert [replay.players[replay.returns.index(1)] for replay in stored()] == winners


def test_breakthrough_from_little_golem_is_read(bring, stored):
    moves = "1. a2-a3 b7-b6 2. a3-a4 b6-b5 3. a4xb5 resign 1-0"
    bring(f'[Black "Bo"]\n[White "Ada"]\n[Result "1-0"]\n{moves}\n', env="breakthrough")
    assert summary(stored) == [("a2a3 b7b6 a3a4 b6b5 a4b5", ["Ada", "Bo"], FIRST)]


def test_a_users_own_othello_does_not_take_the_built_in_games_colours(bring, stored, tmp_path):
    table = "white,black,moves\nAda,Bo,{}\n"
    bring(table.format("f5"), name="a.csv", env="othello")
    assert [replay.players for replay in stored()] == [["Bo", "Ada"]]
    (own := tmp_path / "othello.py").write_text(game_template("othello"))
    first_move = next(iter(legal_texts(game := load_game(str(own)), game.start(1))))
    report = bring(table.format(first_move), "--data-dir", tmp_path / "own", name="a.csv", env=own, status=1)
    assert "--first-player" in report["questions"][0]


DEEP = "h8 " + "(h9 " * 10_001 + ")" * 10_001


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"{DEEP}\na1 b2\n"),
        ("a.csv", f"moves\n{DEEP}\na1 b2\n"),
        ("a.pgn", f'[Event "a"]\n1. {DEEP}\n[Event "b"]\n1. a1 b2\n'),
        ("a.sgf", "(;B[h8]" * 10_001 + ")" * 10_001 + "\n(;B[a1];W[b2])"),
        ("a.json", json.dumps([DEEP, "a1 b2"])),
        ("a.json", json.dumps([[DEEP], ["a1", "b2"]])),
    ],
    ids=["text", "table", "PGN", "SGF", "JSON", "JSON lists"],
)
def test_a_game_past_the_limit_of_nesting_spoils_only_itself(bring, stored, name, text):
    (rejected,) = bring(text, name=name, env=GOMOKU)["rejected"]
    assert "nested deeper than the limit" in rejected["reason"]
    assert [replay.moves for replay in stored()] == [["a1", "b2"]]
