import gzip
from random import Random

import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.loading.templates import game_template
from gbdtbots.notation.lines import Variation, legal_texts
from gbdtbots.records import sources

OPENINGS = [["e2", "e8", "e3", "d7h"], ["d1", "e8"]]


@pytest.mark.parametrize(
    "text",
    [
        "e2 e8 e3 d7h\nd1 e8",
        "\ufeffe2 e8 e3 d7h\r\n\r\nd1 e8\r\n",
        "e2 e8 e3 d7h\r\ufeffd1 e8\r",
        "E2 E8 E3 D7H\n  D1\te8  \n",
        "1. e2 e8 2. e3 d7h\n1.d1 1...e8\n",
        "1) e2 e8 2) e3 d7h *\n1) d1\u00a0e8\n",
        'e2,e8,e3,d7h\n"d1; e8;"\n,,,\n',
        "# Club night: moves, one game a line\ne2 e8 e3 d7h  # a fine wall\n#e2\nd1 e8\n",
        "Club night\n\nMoves\ne2,e8,e3,d7h\nd1 e8\n",
    ],
)
def test_text_as_people_save_it_gives_the_same_games(bring, stored, text):
    assert bring(text, env="quoridor")["rejected"] == []
    assert [replay.moves for replay in stored()] == OPENINGS


def test_the_played_move_is_the_target_and_the_rules_give_the_result(bring, stored):
    report = bring("1212121\n4 4 5 3\n")
    won, unfinished = stored()
    assert (report["games"], report["positions"], report["without_result"]) == (2, 11, 1)
    assert (won.returns, won.generation, unfinished.returns) == ([1, -1], None, None)
    assert unfinished.policies == [{"4": 1}, {"4": 1}, {"5": 1}, {"3": 1}]
    assert unfinished.seats == [0, 1, 0, 1]


def test_a_score_after_the_moves_is_the_result(bring, stored):
    report = bring("44 0-1\n45 [1/2-1/2]\n1212121 1-0\n2323232 0-1\n")
    assert [replay.returns for replay in stored()] == [[-1, 1], [0, 0], [1, -1]]
    assert "says a win for the second player, but its moves end in" in report["rejected"][0]["reason"]


def test_a_legal_move_that_looks_like_a_score_is_a_move(bring, stored, tmp_path):
    (tmp_path / "heaps.py").write_text(game_template("heaps").replace("def notation", "def unused"))
    bring("2-3 0-1\n2-3 [0-1]\n", env=tmp_path / "heaps.py")
    assert [(replay.moves, replay.returns) for replay in stored()] == [
        (["2-3", "0-1"], None),
        (["2-3"], [-1, 1]),
    ]


def test_notation_with_capitals_is_read_in_any_case(bring, stored):
    pytest.importorskip("pyspiel")
    bring("X(1_1) o(0_0)\n", env="openspiel:tic_tac_toe")
    assert stored()[0].moves == ["x(1_1)", "o(0_0)"]


def test_a_bad_game_is_listed_with_its_place_and_the_rest_are_imported(bring, stored, tmp_path):
    report = bring("4444444\n\n45\n12121212\n4 x\n")
    assert [replay.moves for replay in stored()] == [["4", "5"]]
    assert [(each["line"], each["move_number"], each["move"]) for each in report["rejected"]] == [
        (1, 7, "4"),
        (4, 8, "2"),
        (5, 2, "x"),
    ]
    assert report["rejected"][0]["file"] == str(tmp_path / "games.txt")
    assert "that column is full" in report["rejected"][0]["reason"]
    assert "after the end" in report["rejected"][1]["reason"]


@pytest.mark.parametrize(
    ("content", "name", "reason"),
    [
        (b"9\n", "a.txt", "not a legal move"),
        ("44\n".encode("utf-16"), "a.txt", "not UTF-8"),
        (b"44\n", "a.txt.gz", "gzip file is damaged"),
        (gzip.compress(b"44\n")[:-12], "a.gz", "cut short"),
        (b"4.45312E+20\n", "a.txt", "into the number 4.45312E+20"),
        (b"4.453\n", "a.txt", "into the number 4.453"),
        (b"1,4453\n", "a.csv", "no column called `moves`"),
        (b'{"a": 1}', "a.json", "replay of neither"),
        (b'{"a":' + b"[" * 100_000, "a.json", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_without_a_usable_game_the_status_is_1_and_nothing_is_written(bring, data_dir, content, name, reason):
    report = bring(content, name=name, status=1)
    assert reason in report["rejected"][0]["reason"]
    assert not data_dir.exists()


@pytest.mark.parametrize(("name", "header"), [("a.txt", "# games"), ("a.csv", "moves")])
def test_an_overlong_record_is_refused_alone(bring, monkeypatch, name, header):
    monkeypatch.setattr(sources, "LONGEST_RECORD", 200_000)
    report = bring(f"{header}\n{'4' * 150_000}\n{'4' * 500_000}\n45\n", name=name)
    assert report["games"] == 1
    assert [each["line"] for each in report["rejected"] if "limit" in each["reason"]] == [2, 3]


def test_a_record_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "a.txt").write_text("4 \x1b[2J\n")
    assert "\x1b" not in cli("import", "connect_four", "gbdt", tmp_path / "a.txt", status=1).out


@pytest.mark.parametrize(
    "name", ["backgammon", "pig", "nim", "mancala", "chess", "kuhn_poker", "dots_and_boxes"]
)
def test_odd_notations_are_read_back_unchanged(bring, stored, name):
    pytest.importorskip("pyspiel")
    game, rng, games = load_game(f"openspiel:{name}"), Random(0), {}
    for _ in range(4):
        played, texts = Variation(game), []
        while len(texts) < 60 and (legal := legal_texts(game, played.state)):
            texts.append(rng.choice(list(legal)))
            played.push(legal[texts[-1]])
        games[" ".join(texts)] = texts
    assert bring("\n".join(games), env=f"openspiel:{name}", species="gbdt_q")["rejected"] == []
    assert [replay.moves for replay in stored()] == list(games.values())
