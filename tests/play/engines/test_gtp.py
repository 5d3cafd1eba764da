import json
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.paths import EXAMPLES

from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.stopwatch import Stopwatch, clock_faults
from gbdtbots.play.engines.clock import LAG_MS, Clock
from gbdtbots.play.engines.dialects import find_dialect
from gbdtbots.play.engines.move_times import clock_commands
from gbdtbots.play.engines.outside import split_command
from gbdtbots.play.players.agent import Go
from gbdtbots.play.players.thinker import Thinker
from gbdtbots.store.replays import read_replays

OTHELLO = "othello"
UNTIL_BLACK_MUST_PASS = [
    f"play {'bw'[ply % 2]} {move}"
    for ply, move in enumerate(["e6", "f6", "g6", "g7", "c4", "h6", "h8", "f8"])
]
BLACK_WINS = ["play b a1", "play w a2", "play b b1", "play w b2", "play b c1"]


@pytest.fixture
def replies(talk):
    def run(env, *commands, player="random"):
        return talk("\n".join(commands), env, player, "--protocol=gtp").out.split("\n\n")[:-1]

    return run


def installed(program):
    return shutil.which(program) or shutil.which(program, path="/usr/games") or pytest.skip(f"no {program}")


def scripted(log, *answers, options=""):
    script = Path(__file__).with_name("scripted_qtp.py")
    return f"gtp:{options} " + shlex.join(map(str, [sys.executable, "-S", script, log, *answers]))


def test_a_reply_carries_the_id_of_its_command(replies):
    commands = (
        "1 protocol_version",
        "# nothing",
        "22\tname # who?",
        "3 fly",
        "4",
        "clear_board",
        "5 quit",
        "name",
    )
    expected = ["=1 2", "=22 gbdtbots", "?3 unknown command", "?4 unknown command", "= ", "=5 "]
    assert replies("tictactoe", *commands) == expected


def test_every_command_that_gtp_requires_is_known(replies):
    required = (
        "protocol_version name version known_command list_commands quit boardsize clear_board komi play"
    )
    assert set(replies("tictactoe", "list_commands")[0].split()) > {*required.split(), "genmove"}


def test_the_size_may_be_given_as_hexgui_gives_it(replies):
    *accepted, refused = replies("hex:size=3", "boardsize 3", "boardsize 3 3", "boardsize 11 11")
    assert accepted == ["= ", "= "]
    assert refused.startswith("? unacceptable size")


def test_black_joins_top_and_bottom_as_in_hexgui(replies):
    moves = [
        f"play {colour} {file}{row}" for row in "123" for colour, file in (("black", "b"), ("white", "c"))
    ]
    assert replies("hex:size=3", "boardsize 3 3", *moves[:-1], "final_score")[-1] == "= B+"


def test_a_finished_game_is_scored_and_its_loser_resigns(replies):
    commands = "final_score", *BLACK_WINS, "final_score", "genmove w", "genmove b", "play w pass", "play w c3"
    early, *_, score, loser, winner, passed, late = replies("tictactoe", *commands)
    assert early.startswith("? cannot score")
    assert (score, loser, winner, passed) == ("= B+", "= resign", "= pass", "= ")
    assert late.startswith("? illegal move")


def test_only_genmove_keeps_its_move(replies):
    commands = (
        *BLACK_WINS[:4],
        "reg_genmove b",
        "final_score",
        "genmove b",
        "final_score",
        "undo",
        "genmove b",
    )
    tried, unscored, played, score, _, again = replies("tictactoe", *commands, player="alphabeta")[4:]
    assert (tried, unscored[0], played, score, again) == ("= c1", "?", "= c1", "= B+", "= c1")


def test_a_forced_pass_may_be_told_or_left_out(replies):
    def board(*commands):
        *answers, shown = replies(OTHELLO, *UNTIL_BLACK_MUST_PASS, *commands, "showboard")
        return "".join(answer[0] for answer in answers[8:]), shown

    told = board("play b PASS", "play w C3")
    assert told[0] == "=="
    assert board("play w c3") == ("=", told[1])
    assert board("genmove b", "play w c3") == told
    assert board("play w c3", "undo", "play w a1") == ("==?", board()[1])


@pytest.mark.parametrize(
    ("commands", "milliseconds"),
    [
        (["time_settings 250 0 0"], 10_000),
        (["time_settings 0 10 5"], 1800),
        (["time_settings 0 1 0"], None),
        (["time_settings 250 0 0", "time_left b 50 0", "time_left w 1 0"], 2000),
        (["time_settings 250 30 10", "time_left b 4 2"], 1800),
    ],
)
def test_a_move_gets_its_share_of_the_clock(replies, monkeypatch, commands, milliseconds):
    asked, think = [], Thinker.think
    monkeypatch.setattr(Thinker, "think", lambda self, turn, go: asked.append(go) or think(self, turn, Go()))
    replies("tictactoe", *commands, "genmove b")
    assert [go.move_time_ms for go in asked] == [milliseconds]


def test_a_game_with_dice_is_refused(talk):
    bluff = EXAMPLES / "bluff.py"
    assert "--protocol uci" in talk("name\n", bluff, "random", "--protocol=gtp", status=2).err


def test_the_referee_sets_up_the_board_the_options_and_the_clock(cli, tmp_path):
    player = scripted(tmp_path / "log", "= B2", "? no", options="komi=7.5")
    options = "--games=1", "--opening-plies=0", "--workers=1", "--move-time=1500"
    assert "refused 'genmove black'" in cli("match", "tictactoe", player, "random", *options, status=1).err
    *start, told, _, _ = (tmp_path / "log").read_text().splitlines()
    assert start == ["name", "boardsize 3", "clear_board", "komi 7.5", "time_settings 0 2 1", "genmove black"]
    assert told.startswith("play white ")


def test_a_resignation_counts_as_a_loss_in_either_seat(cli, tmp_path):
    player, file = scripted(tmp_path / "log", "= RESIGN"), tmp_path / "games.jsonl.gz"
    shown = cli("match", "tictactoe", player, "random", "--games=2", "--workers=1", "--save", file).out
    assert "0 wins, 0 draws, 2 losses" in shown
    assert [(game.returns, game.ending) for game in read_replays(file)] == [
        ([-1, 1], "resigned"),
        ([1, -1], "resigned"),
    ]


@pytest.mark.parametrize(
    ("env", "name", "program", "arguments"),
    [
        (OTHELLO, "gtp:", "gtp-rhino", "--book=0 --mid=1 --end=1 --win=1"),
        ("breakthrough", "uci:UCI_Variant=breakthrough ", "fairy-stockfish", ""),
    ],
)
def test_programs_of_the_field_play_whole_games(cli, tmp_path, env, name, program, arguments):
    player, file = f"{name}{installed(program)} {arguments}", tmp_path / "games.jsonl.gz"
    cli("match", env, player, "random", "--games=4", "--workers=1", "--simulations=500", "--save", file)
    games = read_replays(file)
    assert sum(game.returns[game.players.index(player)] for game in games) > 0
    assert any("pass" in game.moves for game in games) == (env == OTHELLO)


@pytest.mark.parametrize(
    ("option", "advice"),
    [("UCI_Varient=breakthrough", "'uci_variant'"), ("UCI_Variant=breakthru", "'breakthrough'")],
)
def test_an_option_that_an_engine_would_ignore_is_refused(cli, option, advice):
    player = f"uci:'Skill Level=3' {option} {installed('fairy-stockfish')}"
    assert (
        f"Did you mean {advice}" in cli("match", "tictactoe", player, "random", "--workers=1", status=2).err
    )


def test_a_windows_path_keeps_its_backslashes():
    line = r'C:\engines\rival.exe --book "C:\my books\#1.bin"'
    assert split_command(line, windows=True) == [r"C:\engines\rival.exe", "--book", r"C:\my books\#1.bin"]
    assert split_command(r"./my\ engine #1", windows=False) == ["./my engine", "#1"]


@pytest.mark.parametrize(("settings", "moves", "most_ms"), [("2 0 0", 40, 2000), ("1 3 10", 10, 4000)])
def test_without_time_left_the_engine_counts_its_own_clock_down(
    replies, monkeypatch, settings, moves, most_ms
):
    now, think = [0.0], Thinker.think

    def spend(self, turn, go):
        now[0] += go.move_time_ms / 1000 * (len(turn.histories[0]) % 2 == 0)
        return think(self, turn, Go())

    monkeypatch.setattr(Thinker, "think", spend)
    monkeypatch.setattr("gbdtbots.play.engines.gtp_game.time", SimpleNamespace(perf_counter=lambda: now[0]))
    replies("mnk:m=15,n=15,k=15", f"time_settings {settings}", *["genmove b", "genmove w"] * moves)
    assert most_ms / 2 < 1000 * now[0] < most_ms


def test_a_new_period_begins_when_its_moves_are_made():
    clock = Clock(100, period_ms=1000, period_moves=2)
    clock.count_move(400 - LAG_MS)
    assert (clock.left_ms, clock.moves_left) == (700, 1)
    clock.count_move(600)
    assert (clock.left_ms, clock.moves_left) == (1000, 2)


@pytest.mark.parametrize("start", [["clear_board", "play white a2"], ["play b b1", "play w swap-pieces"]])
def test_white_may_begin_in_hex_and_keeps_its_own_edges(replies, start):
    moves = ["play b a1", "play w b2", "play b b1", "play w a2", "play w c2"]
    *said, refused, _, score, answer = replies("hex:size=3", *start, *moves, "final_score", "genmove b")
    assert set(said) == {"= "} and refused.startswith("? illegal move: 'a2'")
    assert (score, answer) == ("= W+", "= resign")


def test_a_mirrored_game_answers_in_the_referees_cells_and_can_be_undone(replies):
    moves = ["play w a1", "play b b1", "play w b2"]
    assert replies("hex:size=2", *moves, "genmove b", "undo 4", "play b a1")[3:] == ["= a2", "= ", "= "]
    assert set(replies("hex:size=3", "play b a2", "play w swap-pieces", "play w b1", "play b c3")) == {"= "}


def test_gomoku_has_no_column_i_and_hex_has_one(replies):
    moves = [f"play {colour} {column}{row}" for column in "ghj" for row, colour in enumerate("bw", 1)]
    refused, *_, score, board = replies(
        "mnk:m=9,n=2,k=3", "play b i1", *moves[:-1], "final_score", "showboard"
    )
    assert refused.startswith("?") and score == "= B+" and "h j" in " ".join(board.split())
    assert replies("hex", "play b i1") == ["= "]


@pytest.mark.parametrize(
    ("name", "milliseconds", "commands", "given"),
    [
        ("Edax", 2000, ["time_settings 2 2 1"], 2000),
        ("Edax", 50, ["time_settings 0 0 1"], 100),
        ("MoHex", 250, ["param_mohex use_time_management 0", "param_mohex max_time 0.25"], 250),
        ("GNU Go", 250, ["time_settings 0 1 1"], 1000),
    ],
)
def test_each_engine_is_given_its_time_in_the_words_that_it_reads(name, milliseconds, commands, given):
    dialect = find_dialect(load_game("tictactoe"), "gtp")
    assert clock_commands(name, dialect, milliseconds) == (commands, given)


@pytest.mark.parametrize(
    ("limit", "fault"),
    [("--move-time=1500", "only be given 2,000 ms"), ("--simulations=5", "had no --move-time")],
)
def test_a_match_says_when_an_engine_was_not_on_its_clock(cli, tmp_path, limit, fault):
    words = "match", "tictactoe", scripted(tmp_path / "log", "= a1", "= resign"), "random", "--games=1", limit
    result = json.loads(cli(*words, "--opening-plies=0", "--workers=1", "--json").out)
    assert result["equal_clocks"] is False and fault in result["clock_faults"][0]
    assert len(result["move_ms"]) == 2 and min(result["move_ms"]) > 0
    assert "The clocks were not equal" in cli(*words, "--opening-plies=0", "--workers=1").out


def test_a_side_that_takes_much_longer_is_named():
    assert clock_faults("ab", [Stopwatch(10, 1.0), Stopwatch(20, 1.8)]) == []
    assert clock_faults("ab", [Stopwatch(10, 1.0), Stopwatch(5, 2.0)]) == ["b took 4.0 times as long a move"]
