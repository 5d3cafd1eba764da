import io
import json
import re
import shlex

import pytest
from rich.console import Console

from gbdtbots.cli.terminal.board_text import board_text
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.line import Line


@pytest.fixture
def play(cli, monkeypatch):
    def run(*words, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", *words, status=status)

    return run


def resuming(out):
    return shlex.split(re.search("To go on later: gbdtbots play (.*)", out)[1])


def test_two_humans_play_to_a_win(play):
    out = play("connect_four", "human", "Human", typed="1\n2\n1\n2\n1\n2\n1\n").out
    assert out.endswith("X (human) wins.\n")


def test_an_illegal_move_gets_its_reason_and_a_new_prompt(play):
    out = play("quoridor", "human", "human", typed="e3h\ne3v\nnonsense\ne8 e2\n\nE8\n").out
    assert "'e3v' is not a legal move: it crosses the wall e3h" in out
    assert "'nonsense' is not a legal move" in out
    assert "Give one move a line" in out
    assert out.count("O (human) to move>") == 5
    assert resuming(out)[-1] == "e3h e8"


@pytest.mark.parametrize("typed", ["\ufeffb2\r\na1\r\n", "1. B2\n\n  a1 ", "b2,\na1;\n"])
def test_moves_are_read_as_people_type_and_save_them(play, typed):
    assert resuming(play("tictactoe", "human", "human", typed=typed).out)[-1] == "b2 a1"


@pytest.mark.parametrize(
    ("env", "before", "typed", "after"),
    [
        ("tictactoe", "", "b2?!\nw a1\n3. c3 {safe}\n", "b2 a1 c3"),
        ("quoridor", "", "hd5\n", "d5h"),
        ("breakthrough", "", "a2-a3\n", "a2a3"),
        ("othello", "e6 f6 g6 g7 c4 h6 h8 f8", "c3\npa\n", "e6 f6 g6 g7 c4 h6 h8 f8 pass"),
    ],
)
def test_the_prompt_reads_a_move_as_records_spell_it(play, env, before, typed, after):
    assert resuming(play(env, "human", "human", f"--moves={before}", typed=typed).out)[-1] == after


def test_a_hint_is_at_full_strength_whatever_level_was_packed(play, cli, tmp_path):
    cli("pack", "connect_four", "pretrained@1", "--output", path := tmp_path / "easy.gbdtbot")
    out = play("connect_four", "human", path, "--simulations=200", typed="hint\n").out
    assert f"Hint from {path}: " in out
    assert "Expected play: " in out


def test_undo_takes_back_the_reply_too(play):
    finished = play(
        "connect_four", "human", "gbdt-1", "--simulations=8", "--json", typed="undo\n1\nundo\n7\n"
    )
    assert "no move to take back" in finished.err
    record = json.loads(finished.out)
    assert record["moves"][0] == "7"
    assert (record["seats"], record["returns"]) == ([0, 1], None)


@pytest.mark.parametrize("opponent", ["random", "gbdt-1", "human"])
def test_a_hint_finds_the_win(play, opponent):
    out = play("connect_four", "human", opponent, "--moves=121212", "--simulations=50", typed="hint\n").out
    assert ": 1 (value +1.00 for you, proven)" in out


def test_a_human_may_sit_second_and_the_bot_takes_its_win(play):
    out = play("connect_four", "gbdt-1", "human", "--moves=12121", "--simulations=50", typed="7\n").out
    assert out.endswith("X (gbdt-1) wins.\n")


def test_ctrl_c_leaves_a_command_that_resumes_the_game(play, monkeypatch):
    def interrupt(*prompt):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("builtins.input", interrupt)
        out = play("connect_four", "human", "human", "--moves=121212", status=130).out
    assert play(*resuming(out), typed="1\n").out.endswith("X (human) wins.\n")


def test_resigning_loses(play):
    record = json.loads(play("tictactoe", "human", "random", "--json", typed="resign\n").out)
    assert (record["returns"], record["ending"]) == ([-1, 1], "X (human) resigned")


def test_a_move_outranks_a_command_of_the_same_name(play, markup_game):
    out = play(markup_game, "human", "human", typed="undo\n=1+1\n/undo\n").out
    assert resuming(out)[-1] == "undo"


def test_the_second_player_fills_the_other_seats(play):
    pytest.importorskip("pyspiel")
    record = json.loads(play("openspiel:pig(players=3,winscore=5)", "gbdt_q-1", "random", "--json").out)
    assert record["players"] == ["gbdt_q-1", "random", "random"]
    assert -1 in record["seats"]
    assert record["returns"] is not None


def test_hidden_moves_stay_hidden_until_the_end_and_survive_a_resume(play, bluff):
    words = [bluff, "human", "random", "--seed=3"]
    rolls = json.loads(play(*words, "--json").out)["moves"]
    mine, theirs = (f"({roll[4]}, {roll[5]})" for roll in rolls)
    assert mine != theirs

    out = play(*words, typed="1x1\nundo\nhint\n1x1\n").out
    assert f"Dice: {mine}, hidden" in out
    assert theirs not in out
    assert "roll" not in out.replace(bluff, "")

    ending = play(*resuming(out), typed="call\n").out
    assert f"Dice: {mine}, {theirs}" in ending
    assert f"All moves: {' '.join(rolls)} 1x1" in ending


def test_a_saved_game_replays_and_is_never_overwritten(play, cli, tmp_path):
    path = tmp_path / "game.jsonl.gz"
    record = json.loads(play("tictactoe", "random", "random", "--save", path, "--json").out)
    assert json.loads(cli("replay", path, "--json").out)["moves"] == record["moves"]
    content = path.read_bytes()
    assert "never overwritten" in play("tictactoe", "random", "random", "--save", path, status=2).err
    assert path.read_bytes() == content


def test_seats_differ_in_colour_and_the_last_move_stands_out():
    board = board_text(Line(load_game("tictactoe"), ["a1", "c3"]), 2)
    first, second = (board.get_style_at_offset(Console(), board.plain.index(mark)) for mark in "XO")
    assert None is not first.color != second.color is not None
    assert (bool(first.reverse), bool(second.reverse)) == (False, True)


def test_other_commands_send_a_human_to_play(cli):
    assert "gbdtbots play tictactoe human" in cli("match", "tictactoe", "human", "random", status=2).err


def test_a_bot_without_a_search_is_analysed_by_its_action_values(cli, tiny, bluff):
    cli("train", bluff, "gbdt_q", 2, *tiny, "--set=self_play.games=256", "--set=self_play.chunk_games=256")
    found = json.loads(cli("analyze", bluff, "gbdt_q-2", "--moves", "roll11 roll23 4x4", "--json").out)
    assert {move["move"] for move in found["moves"]} == {"call", "4x5", "4x6"}
    assert found["best_move"] == "call"
    assert found["value"] == found["moves"][0]["value"] > found["moves"][1]["value"]
    assert "Chance moves next" in cli("analyze", bluff, "gbdt_q-2", status=2).err
