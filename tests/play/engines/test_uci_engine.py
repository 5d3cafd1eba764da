import io
import sys
import time
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.paths import EXAMPLES

from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.engines.uci_go import read_go
from gbdtbots.play.players import searching
from gbdtbots.play.players.agent import Go, Limit, Turn
from gbdtbots.play.players.thinker import Thinker
from gbdtbots.roster.names import load_player

WIN_IN_COLUMN_1 = "position startpos moves 1 2 1 2 1 3"


def figure(info, key):
    words = info.split()
    return int(words[words.index(key) + 1])


def best_moves(output):
    return [line.split()[1] for line in output.splitlines() if line.startswith("bestmove")]


def test_the_handshake_names_the_engine(talk):
    lines = talk("uci\nisready\nucinewgame\nquit\nisready\n", "tictactoe", "gbdt-1").out.splitlines()
    assert lines[0].startswith("id name gbdtbots")
    assert lines[-2:] == ["uciok", "readyok"]


@pytest.mark.parametrize("player", ["gbdt-1", "rollout", "alphabeta"])
@pytest.mark.parametrize("go", ["go", "go nodes 200", "go movetime 60000", "go wtime 900000 btime 0"])
def test_input_that_ends_after_go_still_gets_the_winning_move(talk, player, go):
    assert best_moves(talk(f"{WIN_IN_COLUMN_1}\n{go}", "connect_four", player).out) == ["1"]


@pytest.mark.parametrize(
    ("go", "options", "nodes"),
    [("go nodes 300", [], 300), ("go", ["--simulations=77"], 77), ("go movetime 600000 nodes 50", [], 50)],
)
def test_info_tells_the_simulations_and_a_line_that_can_be_played(talk, go, options, nodes):
    *_, info, best = talk(f"{go}\n", "connect_four", "gbdt-1", *options).out.splitlines()
    line = info.partition(" pv ")[2].split()
    assert figure(info, "nodes") == nodes
    assert best == f"bestmove {line[0]}"
    assert len(follow(load_game("connect_four"), line)[1]) == figure(info, "depth")


def test_a_search_ends_at_its_move_time(talk, monkeypatch):
    milliseconds = count()  # a clock that ticks when it is read, so that the machine's load cannot matter
    monkeypatch.setattr(time, "perf_counter", lambda: next(milliseconds) / 1000)
    for go, options in [
        ("go movetime 200", []),
        ("go", ["--move-time=200"]),
        ("go nodes 9999999 movetime 200", []),
    ]:
        info = talk(f"{go}\n", "connect_four", "gbdt-1", *options).out.splitlines()[-2]
        assert 180 <= figure(info, "time") <= 220


@pytest.mark.parametrize(
    ("player", "go"),
    [("gbdt-1", "infinite"), ("gbdt-1", "nodes 99999999"), ("alphabeta", "movetime 9999999")],
)
def test_isready_stop_and_quit_work_during_a_search(converse, player, go):
    engine = converse("connect_four", player)
    assert "bestmove" not in " ".join(engine.until("readyok", f"go {go}", "isready"))
    assert engine.until("bestmove", "stop")[-1].split()[1] in "1234567"
    engine.until("bestmove", f"go {go}", "quit")


def test_an_infinite_search_reports_as_it_goes_and_holds_even_a_certain_move(converse):
    engine = converse("connect_four", "gbdt-1")
    first, second = engine.until("info", "go infinite")[-1], engine.until("info")[-1]
    assert figure(first, "nodes") < figure(second, "nodes")
    engine.until("bestmove", "stop")
    assert figure(engine.until("info", WIN_IN_COLUMN_1, "go infinite")[-1], "cp") == 100
    time.sleep(0.2)
    assert engine.until("readyok", "isready") == ["readyok"]
    assert engine.until("bestmove", "stop") == ["bestmove 1"]


def test_every_go_gets_one_move_in_order(talk):
    script = f"stop\ngo infinite\n{WIN_IN_COLUMN_1}\ngo nodes 99\n{WIN_IN_COLUMN_1} 1\ngo\n"
    script += "ucinewgame\ngo infinite\n"
    first, win, over, last = best_moves(talk(script, "connect_four", "gbdt-1").out)
    assert (win, over) == ("1", "(none)")
    assert {first, last} <= set("1234567")


def test_the_tree_is_kept_while_the_game_goes_on():
    game, views = load_game("connect_four"), []
    thinker = Thinker(game, load_player(game, "gbdt-1", Limit()), 0)

    def visits(moves, nodes):
        thinker.think(
            Turn.alone(*follow(game, moves)), Go(nodes, report=lambda found, _: views.extend(found))
        )
        return sum(move.visits for move in views[-1].moves)

    assert visits([], 3000) == 3000
    line = views[-1].principal_variation[:2]
    assert visits(line, 10) > 50
    assert visits(line[:1], 10) == 10
    thinker.forget()
    assert visits(line[:1], 10) == 10


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"fly", "Unknown command 'fly'"),
        (b"\xff\x00\x1b", "Unknown command"),
        (b"position", "position startpos"),
        (b"position fen 8/8", "position startpos"),
        (b"position startpos moves 1 2 1 2 1 3 9", "Move 7: '9'"),
        (b"position startpos moves 1 2 1 2 1 3 1 1", "after the end"),
        (b"go " * 200_000, "over 100,000 characters"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_bad_line_gets_one_error_and_changes_nothing(talk, line, cause):
    error, _, best = talk(
        b"%s\n%s\ngo\n" % (WIN_IN_COLUMN_1.encode(), line), "connect_four", "gbdt-1"
    ).out.splitlines()
    assert error.startswith("info string error ")
    assert cause in error
    assert best == "bestmove 1"


@pytest.mark.parametrize(
    ("go", "complaint"),
    [
        ("go depth 3", ""),
        ("go ponder wtime 1000 btime 1000", ""),
        ("go wtime -40 btime -5 winc 0", ""),
        ("go movetime -5", ""),
        ("go nodes " + "9" * 5000, ""),
        ("joho go nodes 50", ""),
        ("setoption name Hash value 64\ndebug on\nponderhit\ngo", ""),
        ("go nodes", "go ignores 'nodes'"),
        ("go fast nodes 50", "go ignores 'fast'"),
        ("go mate 2", "go ignores 'mate 2'"),
    ],
    ids=lambda value: value[:24],
)
def test_whatever_a_gui_sends_with_go_it_gets_a_move(talk, go, complaint):
    output = talk(f"{WIN_IN_COLUMN_1}\n{go}\n", "connect_four", "gbdt-1").out
    assert best_moves(output) == ["1"]
    assert complaint in output
    assert ("error" in output) == bool(complaint)


@pytest.mark.parametrize(
    ("script", "options", "threads"),
    [
        ("go nodes 9", [], 1),
        ("go", ["--move-time=9"], 1),
        ("go nodes 9", ["--threads=2"], 2),
        ("setoption name Threads value 3\nsetoption name Threads value 0\ngo nodes 9", ["--threads=2"], 3),
    ],
)
def test_a_search_gets_the_threads_that_were_asked_for(talk, monkeypatch, script, options, threads):
    used, run = [], searching.run_side_by_side
    monkeypatch.setattr(
        searching,
        "run_side_by_side",
        lambda searches, *rest, **named: used.append(len(searches)) or run(searches, *rest, **named),
    )
    talk(f"{script}\n", "tictactoe", "gbdt-1", *options)
    assert used[-1] == threads


def test_pondering_holds_its_move_and_then_keeps_to_the_limit(converse):
    engine = converse("connect_four", "gbdt-1")
    assert figure(engine.until("info", "go ponder nodes 50")[-1], "nodes") > 50
    assert figure(engine.until("bestmove", "ponderhit")[-2], "nodes") == 50
    engine.until("info", "go ponder nodes 99999999")
    engine.until("bestmove", "stop")


def test_a_script_as_windows_saves_it_reads_the_same(talk):
    script = "\ufeff  POSITION\tStartPos MOVES 1. A1 a2, 2. B1 b2 \r\n\r\nGo Nodes 50\r\n"
    assert best_moves(talk(script, "tictactoe", "gbdt-1").out) == ["c1"]


WORDS = (
    "uci isready ucinewgame position startpos moves go nodes movetime infinite stop a1 b2 c3 0 7 é \n \n \n"
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS.split(" "))))
def test_no_input_keeps_the_engine_from_answering(talk, words):
    finished = talk(" ".join(words) + "\nposition startpos moves a1 a2 b1 b2\ngo\n", "tictactoe", "gbdt-1")
    assert finished.out.endswith("bestmove c1\n")
    assert finished.err == ""


def test_a_clock_gives_the_mover_a_share_and_never_more_than_half():
    assert read_go(["wtime", "25000", "btime", "50000", "binc", "100"], 0).move_time_ms == 1000
    assert read_go(["wtime", "25000", "btime", "50000", "binc", "100"], 1).move_time_ms == 2100
    assert read_go(["wtime", "100", "winc", "5000", "movestogo", "1"], 0).move_time_ms == 50


def test_an_outside_engine_is_passed_the_limit_of_each_go(talk, fake):
    talk("go nodes 7\ngo movetime 9\ngo\n", "tictactoe", fake.player("plays"), "--simulations=5")
    asked = [line for line in fake.lines("heard") if line.startswith("go")]
    assert asked == ["go nodes 7", "go movetime 9", "go nodes 5"]


def test_the_engine_does_not_move_for_chance(talk):
    error, best = talk("go\n", EXAMPLES / "bluff.py", "random").out.splitlines()
    assert error.startswith("info string error Chance is to move")
    assert best == "bestmove (none)"


def test_the_seed_fixes_a_random_player(talk):
    def moves(seed):
        return talk("go\n" * 12, "connect_four", "random", f"--seed={seed}").out

    assert moves(1) == moves(1) != moves(2)


def test_a_wrong_player_is_refused_before_any_reply(talk):
    finished = talk("uci\n", "tictactoe", "gbdt-9", status=2)
    assert (finished.out, "gbdt-9" in finished.err) == ("", True)


def test_replies_are_utf8_whatever_the_locale(talk, monkeypatch):
    output = io.BytesIO()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream := io.TextIOWrapper(output, encoding="ascii"))
        talk("zoë\n", "tictactoe", "random")
        assert "Unknown command 'zoë'" in stream.buffer.getvalue().decode()
