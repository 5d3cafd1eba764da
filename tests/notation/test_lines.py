import numpy as np
import pytest

from gbdtbots.game import IllegalMoveError
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import BadLineError, Variation, legal_texts, read_line

OTHELLO, HEX, GOMOKU = "openspiel:othello", "openspiel:hex", "mnk:m=15,n=15,k=5"
WITH_PASS = "e6 f6 g6 g7 c4 h6 h8 f8 pass c3"


def game_of(env):
    if env.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    return load_game(env)


def read(env, line):
    transcript = Variation(game_of(env)).read_line(line)
    return " ".join(transcript.words), transcript.winner


@pytest.mark.parametrize(
    ("env", "line", "moves"),
    [
        (OTHELLO, "e6 f6 g6 g7 c4 h6 h8 f8 c3", WITH_PASS),
        (OTHELLO, "E6f6G6g7C4h6H8f8c3", WITH_PASS),
        (OTHELLO, "e6f6g6g7c4h6h8f8PAc3", WITH_PASS),
        (OTHELLO, "1. e6 f6 2. g6 g7 3. c4 h6 4. h8 f8 5. -- c3", WITH_PASS),
        (OTHELLO, "b e6 w f6 b g6 w g7 b c4 w h6 b h8 w f8 w c3", WITH_PASS),
        (OTHELLO, ["e6", "f6", "g6", "g7", "c4", "h6", "h8", "f8", "c3"], WITH_PASS),
        (OTHELLO, "f5-d6-c3", "f5 d6 c3"),
        (OTHELLO, "+f5-d6+c3", "f5 d6 c3"),
        (OTHELLO, "['f5', 'd6']", "f5 d6"),
        (
            OTHELLO,
            "1. f5!? {the usual; (or not} d6?? $4 (1... f6 (1... f4) 2. e6) 2. c3{ok} (c5) !",
            "f5 d6 c3",
        ),
        (GOMOKU, "h8h9i8i10j1j11", "h8 h9 i8 i10 j1 j11"),
        (HEX, "B:a1 W[c1] play black b2", "a1 c1 b2"),
        ("openspiel:breakthrough", "a7-a6 b2-b3 a6a5b3b4 a5xb4", "a7a6 b2b3 a6a5 b3b4 a5b4*"),
        ("openspiel:tic_tac_toe", "x(1,1) o(0_0)", "x(1_1) o(0_0)"),
        ("quoridor", "e2 HD5 va3! e8", "e2 d5h a3v e8"),
        ("quoridor", "e2e8e3hh3ve3", "e2 e8 e3h h3v e3"),
        ("connect_four", "position startpos moves 44?! 53 (2. 3 3) # even", "4 4 5 3"),
        ("connect_four", "[4, 4]", "4 4"),
        ("connect_four", "[]", ""),
    ],
)
def test_a_line_is_read_as_people_write_it(env, line, moves):
    assert read(env, line) == (moves, None)


@pytest.mark.parametrize(
    ("line", "winner"),
    [
        ("b a1,w c1,b b2,w resign", 0),
        ("b a1,w c1,b b2,b resigns", 1),
        ("a1 c1 b2 resign", 0),
        ("a1c1b2resign", 0),
        ("a1 c1 b2 Black resigns. 0–1", 1),
        ("B a1 W c1 B b2 W+R", 1),
        ("a1 c1 b2 0.5-0.5", -1),
        ("a1 c1 b2 (31-33)", 1),
        ("b a1 w c1 b b2 white wins", 1),
        ("a1 c1 b2 Draw", -1),
        ("a1 c1 b2 *", None),
        ("a1 c1 b2 white resigns", None),
    ],
)
def test_the_last_words_name_the_winner(line, winner):
    assert read(GOMOKU, line) == ("a1 c1 b2", winner)


@pytest.mark.parametrize(
    ("env", "line", "before", "message"),
    [
        (GOMOKU, "h8h9h8", "h8 h9", "Move 3: 'h8' .*taken"),
        (GOMOKU, "h8 h16", "h8", "'h16'"),
        (GOMOKU, "b h8 b h9", "h8", "black, whose turn it is not"),
        (GOMOKU, "h8 b h9", "h8", "'b'"),
        (GOMOKU, "h8 pass h9", "h8", "'pass'"),
        (GOMOKU, "h8 resign h9", "h8", "'resign'"),
        (GOMOKU, "h8 1-0 h9", "h8", "'1-0'"),
        (GOMOKU, "h8 (h9 h10", "h8", r"'\(h9'"),
        (GOMOKU, "(7, 7) (7, 8)", "", "7_7"),
        (GOMOKU, "?", "", r"'\?'"),
        ("connect_four", "4 4 0.5", "4 4", "'½'"),
        ("quoridor", "e8 e2", "", "from the other side"),
        ("quoridor", "d5h e2", "d5h", "from the other side"),
    ],
)
def test_a_bad_line_carries_the_moves_before_its_fault(env, line, before, message):
    variation = Variation(game_of(env))
    with pytest.raises(BadLineError, match=message) as caught:
        variation.read_line(line)
    assert (" ".join(caught.value.moves), variation.moves) == (before, [])
    assert isinstance(caught.value, IllegalMoveError)


@pytest.mark.parametrize("env", [OTHELLO, GOMOKU, "quoridor", "openspiel:breakthrough"])
def test_random_games_read_the_same_without_spaces_and_passes(env):
    game, rng = game_of(env), np.random.default_rng(5)
    for _ in range(5):
        played, texts = Variation(game), []
        while legal := legal_texts(game, played.state):
            texts.append(str(rng.choice(list(legal))))
            played.push(legal[texts[-1]])
        assert read_line(game, "".join(texts).replace("pass", ""))[1] == played.moves
