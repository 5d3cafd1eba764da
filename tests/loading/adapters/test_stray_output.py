"""A game that prints or exits, and a process that is short of memory or has an old encoding."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gbdtbots.store import atomic

GAME = """\
import sys
from dataclasses import dataclass
from gbdtbots.game import Position
print("loading")

@dataclass(frozen=True)
class Pile(Position):
    left: int = 7
    turn: int = 0
    def mover(self): return self.turn
    def legal_moves(self): return [1, 2][: self.left]
    def apply(self, move): return Pile(self.left - move, 1 - self.turn)
    def outcome(self): return None if self.left else (2 * self.turn - 1, 1 - 2 * self.turn)
    def features(self, seat): return {"left": self.left}
    def heuristic(self, seat):
        STRAY
        return 0
"""


@pytest.fixture
def game(tmp_path):
    def write(stray):
        (tmp_path / "pile.py").write_text(GAME.replace("STRAY", stray))
        return tmp_path / "pile.py"

    return write


def in_a_process(*words, text="", before=None, **variables):
    command = [sys.executable, "-m", "gbdtbots", *map(str, words)]
    env = os.environ | variables
    return subprocess.run(command, input=text.encode(), capture_output=True, env=env, preexec_fn=before)


def test_what_a_game_prints_goes_to_standard_error(cli, game):
    finished = cli("analyze", game("sys.stdout.write('thinking')"), "gbdt-1", "--json")
    assert json.loads(finished.out)["best_move"] == "1"
    assert ("loading" in finished.err, "thinking" in finished.err) == (True, True)


def test_what_a_game_prints_in_a_worker_goes_to_standard_error(game):
    done = in_a_process(
        "match", game("print('thinking')"), "gbdt-1", "random", "--games=2", "--workers=2", "--json"
    )
    assert json.loads(done.stdout)["games"] == 2
    assert b"thinking" in done.stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_a_game_that_exits_is_a_failure_with_its_line(cli, game, workers):
    file = game("sys.exit()")
    said = cli("train", file, "gbdt", 2, f"--workers={workers}", "--device=cpu", status=1).err
    assert f"sys.exit().\n  {file}, line 16, in heuristic" in said


@pytest.mark.parametrize(("stray", "cause"), [("sys.exit(3)", "sys.exit(3)"), ("1 / 0", "ZeroDivisionError")])
def test_an_engine_outlives_its_games_faults(cli, game, monkeypatch, stray, cause):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"go\n")))
    error, best = cli("engine", game(stray), "gbdt-1").out.splitlines()
    assert (cause in error, best) == (True, "bestmove (none)")


@pytest.mark.parametrize(
    ("sound", "faulty", "cause"),
    [
        ("[1, 2][: self.left]", "random.sample([1, 2][: self.left], min(self.left, 2))", "in a fixed order"),
        ('{"left": self.left}', '{"left": self.left, "luck": random.random()}', "features gave 'luck' as"),
    ],
)
def test_a_game_that_answers_at_random_is_told_so(cli, game, sound, faulty, cause):
    file = game("pass")
    file.write_text("import random\n" + file.read_text().replace(sound, faulty))
    assert cause in cli("train", file, "gbdt", 2, "--workers=1", status=1).err


def test_a_compile_error_names_the_users_own_file(cli, game):
    file = game("return guess(self.left)")
    file.write_text(
        file.read_text() + "import numba\n@numba.njit\ndef guess(left):\n    return left.missing\n"
    )
    said = cli("analyze", file, "gbdt-1", status=1).err
    assert (f'File "{file}", line 21' in said, "_gbdtbots_game_" in said) == (True, False)


def test_a_search_without_memory_gets_one_message(cli, monkeypatch):
    monkeypatch.setattr("gbdtbots.search.memory._aligned", lambda length, item: bytearray(1 << 62))
    assert cli("analyze", "tictactoe", "gbdt-1", status=1).err.startswith("Error: Out of memory. Lower")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"genmove b\nname\n")))
    failed, name, _ = cli("engine", "tictactoe", "gbdt-1", "--protocol=gtp").out.split("\n\n")
    assert (failed.startswith("? Out of memory"), name) == (True, "= gbdtbots")


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space as Linux does")
def test_an_engine_plays_within_the_usual_referees_memory():
    import resource

    done = in_a_process(
        *["engine", "quoridor", "pretrained", "--protocol=qtp", "--move-time=300"],
        text="clear_board\ngenmove black\n",
        before=lambda: resource.setrlimit(resource.RLIMIT_AS, (950 << 20, 950 << 20)),
    )
    assert done.stdout.split() == [b"=", b"=", b"E8"], done.stderr


def test_a_pipe_gets_utf8_whatever_the_code_page():
    done = in_a_process("inspect", "connect_four", "pretrained", PYTHONIOENCODING="cp1252")
    assert (done.returncode, "█" in done.stdout.decode()) == (0, True)


def test_a_rename_waits_for_a_reader_where_readers_block_it(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(atomic, "RENAME_PAUSES", (0, 0))
    monkeypatch.setattr(Path, "replace", as_on_windows)
    atomic.write_file(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"
