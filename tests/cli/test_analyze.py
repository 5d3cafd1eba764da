import io
import json
import math
import re

import pytest
from support.paths import EXAMPLES

WIN_AT_A3, BLOCK_AT_A3, OVER = "a1 b1 a2 b2", "a1 b2 a2", "a1 b1 a2 b2 a3"
CLEAN = f"{WIN_AT_A3}\n{BLOCK_AT_A3}\n"


@pytest.fixture
def analyze(cli, sticks_data):
    def run(*options, player="gbdt-3", status=0):
        return cli("analyze", "tictactoe", player, "--data-dir", sticks_data, *options, status=status)

    return run


@pytest.fixture
def positions(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "positions.txt").write_bytes(text.encode(encoding))
        return "--positions", tmp_path / "positions.txt"

    return write


def test_json_lists_every_legal_move(analyze):
    found = json.loads(analyze("--moves", "b2", "--json", "--simulations", 50).out)
    assert {move["move"] for move in found["moves"]} == {f + r for f in "abc" for r in "123"} - {"b2"}
    assert sum(move["prior"] for move in found["moves"]) == pytest.approx(1, abs=1e-4)
    assert 0 < sum(move["visits"] for move in found["moves"]) <= 50
    assert found["best_move"] == found["principal_variation"][0]
    assert -1 <= found["value"] <= 1 and "explanation" not in found


def test_a_file_gives_one_line_for_each_position_as_if_it_came_alone(analyze, positions):
    lines = [WIN_AT_A3, OVER, BLOCK_AT_A3, "b2"]
    together = analyze(*positions("\n".join(lines)), "--json").out
    assert together == "".join(analyze("--moves", line, "--json").out for line in lines)
    won, over, block, _ = map(json.loads, together.splitlines())
    assert (won["best_move"], won["value"], over["best_move"], block["best_move"]) == ("a3", 1, None, "a3")


def test_a_dash_reads_standard_input(analyze, positions, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-8-sig"))))
    out = analyze("--positions", "-").out
    assert out == analyze(*positions(CLEAN)).out and out.startswith("a3\t+1.000\na3\t")


@pytest.mark.parametrize("text", ["", "\n \n", "# nothing\n"])
def test_an_empty_file_gives_no_output(analyze, positions, text):
    assert analyze(*positions(text), "--json").out == ""


def test_startpos_names_the_start(analyze, positions):
    assert analyze(*positions("startpos\n"), "--json").out == analyze("--json").out


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper().rstrip(),
        "a1 b1, a2 b2\na1 b2, a2\n",
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", ";") + ";;;\n",
        '"a1","b1","a2","b2"\n\n"a1","b2","a2",\n',
        "# Two puzzles\n1. a1 b1 2. a2 b2  # wins\n1. a1 b2 2. a2\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(analyze, positions, text):
    assert analyze(*positions(text), "--json").out == analyze(*positions(CLEAN), "--json").out


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (CLEAN + "a1 a1\n", "utf-8", "line 3. Move 2: 'a1' is not a legal move"),
        ("My puzzles\n" + CLEAN, "utf-8", "start it with #"),
        ("a1 b1\tc3\n", "utf-8", "several columns"),
        ("a1 b1,-2\n", "utf-8", "several columns"),
        (CLEAN, "utf-16", "Save it as UTF-8"),
        ("a1 " * 40_000, "utf-8", "over 100,000 characters"),
    ],
    ids=["illegal", "title", "columns", "score", "utf-16", "long"],
)
def test_a_bad_file_is_refused_before_any_search(analyze, positions, text, encoding, message):
    finished = analyze(*positions(text, encoding), status=2)
    assert message in finished.err and not finished.out


def test_a_line_that_leaves_chance_to_move_is_named(cli, positions):
    bluff = EXAMPLES / "bluff.py"
    finished = cli("analyze", bluff, "gbdt_q-1", *positions("roll12 roll66\nroll12\n"), status=2)
    assert "line 2 ends where chance moves" in finished.err and not finished.out


def test_wrong_calls_get_one_message(analyze, tmp_path):
    assert "Check the path" in analyze("--positions", tmp_path / "absent", status=2).err
    assert "Check the path" in analyze("--positions", tmp_path, status=2).err
    assert "not both" in analyze("--moves", "a1", "--positions", "-", status=2).err
    assert "Move 2" in analyze("--moves", "a1 d4", status=2).err
    assert "no search" in analyze(player="random", status=2).err
    assert "no models" in analyze("--explain", player="rollout", status=2).err


def test_explained_json_adds_up_and_leaves_the_search_alone(analyze, positions):
    explained, over = map(
        json.loads, analyze(*positions(f"b2\n{OVER}"), "--explain", "--json").out.splitlines()
    )
    reasons = explained.pop("explanation")
    assert explained.pop("consequences")[-1]["text"].startswith("The next best")
    assert explained == json.loads(analyze("--moves", "b2", "--json").out)
    assert list(reasons) == ["value", "move"] and over["explanation"] is None
    for reason in reasons.values():
        total = reason["base"] + math.fsum(part["contribution"] for part in reason["parts"])
        assert reason["parts"] and total == pytest.approx(reason["output"], abs=1e-9)


def test_the_printed_rows_add_up_to_the_printed_score(analyze):
    out = analyze("--moves", "b2", "--explain").out
    assert "Principal variation: " in out
    tables = re.findall(r"\(base\).*?\(score\) +\S+", out, re.DOTALL)
    assert len(tables) == 2
    for table in tables:
        *parts, score = map(float, re.findall(r"[+-]\d+\.\d{3}\b", table))
        assert sum(parts) == pytest.approx(score, abs=0.0005 * (len(parts) + 1))


def test_the_untrained_generation_is_searched_and_says_that_it_has_no_trees(analyze):
    finished = analyze("--moves", WIN_AT_A3, "--explain", player="gbdt-1")
    assert "Best move a3" in finished.out and "untrained" in finished.err
