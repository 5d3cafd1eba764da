import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.paths import EXAMPLES

from gbdtbots.environments.quoridor.qtp import dialects_of
from gbdtbots.errors import GbdtbotsError
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.agent import Limit, Turn
from gbdtbots.roster.names import load_player
from gbdtbots.store.replays import read_replays

DIALECTS = dialects_of(load_game("quoridor"))


@pytest.fixture
def replies(talk):
    def run(*commands):
        output = talk("\n".join(commands), "quoridor", "gbdt-1", "--protocol=qtp", "--simulations=30").out
        assert output.endswith("\n\n")
        return output.split("\n\n")[:-1]

    return run


@pytest.mark.parametrize(
    ("dialect", "move", "written"),
    [
        ("qtp", "e2", "E8"),
        ("qtp", "e3h", "E7 horizontal"),
        ("qtp", "a1v", "A9 vertical"),
        ("qtp+zquoridor", "e2", "e8"),
        ("qtp+zquoridor", "e3h", "e6h"),
        ("qtp+zquoridor", "h8v", "h1v"),
    ],
)
def test_moves_are_spelled_as_other_programs_spell_them(dialect, move, written):
    assert DIALECTS[dialect].write(move) == written


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_every_move_is_read_back(dialect):
    names = list(load_game("quoridor").move_names)
    assert [dialect.read(dialect.write(name).swapcase()) for name in names] == names


def test_name_is_answered_before_anything_heavy_is_imported():
    script = """if True:
        import os, sys
        from gbdtbots.cli.main import main
        def watch(event, arguments):
            if event == "import" and arguments[0] in ("numpy", "numba", "lightgbm"):
                os._exit(7)
        sys.addaudithook(watch)
        assert "numpy" not in sys.modules
        main(["engine", "Quoridor", "gbdt-1", "--protocol", "qtp"])"""
    done = subprocess.run(
        [sys.executable, "-c", script], input="\n# hi\nNAME\n", capture_output=True, text=True
    )
    assert done.stdout.startswith("= gbdtbots "), done.stderr
    assert done.returncode == 7


def test_the_listed_commands_are_known(replies):
    listed, known, not_known, done = replies(
        "list_commands", "known_command undo", "known_command x", "quit", "name"
    )
    expected = "name known_command list_commands boardsize walls clear_board playmove playwall genmove undo"
    assert set(listed.split()) >= {"=", *expected.split(), "winner", "showboard", "quit"}
    assert (known, not_known, done) == ("= true", "= false", "=")


def test_games_between_other_engines_end_with_their_winner(replies, outside_data):
    for row in (outside_data / "quoridor" / "engine_games.tsv").read_text().splitlines()[1:]:
        winner, *moves = row.split()
        commands = [
            f"play{'wall' if move[2:] else 'move'} {'bw'[ply % 2]} {move[0]}{10 - int(move[1])} {move[2:]}"
            for ply, move in enumerate(moves)
        ]
        *played, result, too_late = replies(*commands, "winner", "genmove b")
        assert set(played) == {"="}
        assert result == f"= true {('black', 'white')[int(winner)]}"
        assert too_late == "? illegal move: the game is over"


def test_genmove_plays_its_move_and_undo_takes_moves_back(replies):
    commands = "showboard,genmove black,showboard,genmove white,undo,showboard,undo 1,showboard,undo"
    start, move, after, _, _, undone, _, again, refused = replies(*commands.split(","))
    assert start == again != after == undone
    assert replies(f"play{'wall' if move[4:] else 'move'} b {move[2:]}", "showboard") == ["=", after]
    assert refused.startswith("? cannot undo")


def test_the_board_is_shown_with_black_at_the_top(replies):
    rows = replies("PlayMove BLACK e8", "playwall white E7 Horizontal", "showboard")[-1].splitlines()[1:]
    assert rows[2].split() == [*"8....B...."]
    assert (rows[4][0], rows[5].index("-") + 1) == ("7", rows[-2].index("E"))
    assert rows[16].split() == [*"1....W...."]


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("fly", "? unknown command"),
        ("boardsize 5", "? unacceptable size"),
        ("walls 7", "? unacceptable number"),
        ("walls ten", "? syntax error"),
        ("playmove", "? syntax error"),
        ("playmove red E2", "? syntax error"),
        ("playwall white E2", "? syntax error"),
        ("playmove white E2 h", "? syntax error"),
        ("genmove", "? syntax error"),
        ("undo -1", "? syntax error"),
        ("playmove black E8", "? illegal move: white is to move"),
        ("playmove white E4", "? illegal move: the pawn on E1 moves"),
        ("playwall white F7 h", "? illegal move: it overlaps the wall E7 horizontal"),
        ("playwall white A1 h", "? illegal move: it lies off the board"),
        ("playmove white A99", "? illegal move: it lies off the board"),
        pytest.param("x" * 300_000, "? syntax error: the line is over", id="long"),
    ],
)
def test_a_bad_command_gets_its_reason_and_changes_nothing(replies, command, reply):
    _, before, refusal, after = replies("playwall b e7 h", "showboard", command, "showboard")
    assert refusal.startswith(reply)
    assert before == after


def test_other_games_are_refused_before_any_reply(talk, cli):
    for finished in (
        talk("name\n", "connect_four", "random", "--protocol=qtp", status=2),
        talk("name\n", EXAMPLES / "kalah.py", "random", "--protocol=qtp", status=2),
        cli("match", "connect_four", "random", "qtp:engine", status=2),
    ):
        assert (finished.out, "QTP has no notation" in finished.err) == ("", True)


def scripted(log, dialect, answers, positions):
    """The moves that a referee reads from these answers."""
    game, script = load_game("quoridor"), Path(__file__).with_name("scripted_qtp.py")
    command = shlex.join(map(str, [sys.executable, "-S", script, log, *answers]))
    agent = load_player(game, f"{dialect}:{command}", Limit(move_time_ms=50)).agent(game, 1, None)
    try:
        followed = (follow(game, position.split()) for position in positions)
        turns = (Turn(np.zeros(1, np.intp), state, [history]) for state, history in followed)
        return [game.move_names[agent.think(turn).moves[0]] for turn in turns]
    finally:
        agent.close()


@pytest.mark.parametrize(
    ("dialect", "answers", "clock", "wall"),
    [
        ("qtp", ["= a9 V", "=E2", "= E8"], [], "E7 horizontal"),
        ("QTP+zquoridor", ["= a8v", "= e2", "= e8"], ["level 40 50"], "e6h"),
    ],
)
def test_the_referee_tells_only_the_moves_that_an_engine_lacks(tmp_path, dialect, answers, clock, wall):
    assert scripted(tmp_path / "log", dialect, answers, ["e3h", "e3h a1v e2", ""]) == ["a1v", "e8", "e2"]
    new_game = ["boardsize 9", "clear_board", "walls 10", *clock]
    first_game = [f"playwall black {wall}", "genmove white", "playmove black e8", "genmove white"]
    expected = ["name", *new_game, *first_game, *new_game, "genmove black", "quit"]
    assert (tmp_path / "log").read_text().lower().splitlines() == [line.lower() for line in expected]


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("= E5", "illegal move 'E5'"),
        ("? no", "refused 'genmove white'"),
    ],
)
def test_a_wrong_answer_to_genmove_names_the_engine_and_the_moves(tmp_path, answer, fault):
    with pytest.raises(GbdtbotsError, match=rf"(?s)qtp:.*scripted_qtp.*{fault}.*Moves so far: e3h\n"):
        scripted(tmp_path / "log", "qtp", [answer], ["e3h"])


@pytest.mark.parametrize("protocol", ["uci", "qtp"])
def test_our_engine_plays_the_same_game_from_outside(cli, tmp_path, protocol):
    words = [sys.executable, "-m", "gbdtbots", "engine", "quoridor", "gbdt-1", "--simulations=40"]
    outside, games = f"{protocol}:{shlex.join(words)} --protocol={protocol}", []
    for number, player in enumerate(["gbdt-1", outside]):
        file = tmp_path / f"{number}.jsonl.gz"
        options = ["--games=1", "--simulations=40", "--workers=1", "--json", f"--save={file}"]
        assert json.loads(cli("match", "quoridor", player, "gbdt-1", *options).out)["games"] == 1
        games.append(read_replays(file)[0].moves)
    assert games[0] == games[1]
