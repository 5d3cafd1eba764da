import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support.paths import EXAMPLES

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
