import io
import os
import subprocess
import sys

import pytest
from support.paths import ROOT

from gbdtbots import progress
from gbdtbots.kernels import turns


def test_after_compile_neither_training_nor_playing_compiles(cli, tiny, data_dir):
    """The cache is the shared one, so a new process is asked whether it had to compile."""
    assert "tictactoe is ready" in cli("compile", "tictactoe").out
    assert not data_dir.exists()
    script = """if True:
        import os, sys
        from gbdtbots.cli.main import main
        from gbdtbots.progress import COMPILING
        with COMPILING.told_to(lambda text: (os.write(2, text.encode()), os._exit(7)), after=0):
            for words in (sys.argv[1:], ["analyze", "tictactoe", "gbdt-2"]):
                try:
                    main(words)
                except SystemExit as stop:
                    assert not stop.code"""
    train = ["train", "tictactoe", "gbdt", "2", *tiny]
    done = subprocess.run([sys.executable, "-c", script, *train], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("env", ["examples/pig.py:seats=3,goal=8", "openspiel:kuhn_poker"])
def test_compile_serves_games_that_some_baselines_cannot_play(cli, env):
    path = ROOT / env if env.startswith("examples") else env
    assert "is ready" in cli("compile", path).out


@pytest.mark.parametrize("part", ["features", "search"])
def test_a_helper_gets_through_its_part(part):
    subprocess.run([sys.executable, "-m", "gbdtbots.cli.head_start", "tictactoe", part], check=True)


def test_compile_refuses_a_cache_that_cannot_be_written(cli, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    assert "Set NUMBA_CACHE_DIR" in cli("compile", "tictactoe", status=1).err


def test_a_wait_is_told_after_two_seconds_and_then_every_five(monkeypatch):
    compiling, told, now = progress.Compiling(), [], 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    with compiling.told_to(lambda text: told.append(now)):
        for now in (0, 1, *range(100, 109)):  # noqa: B007 (it is the clock)
            compiling.tick("descend")
    assert told == [102, 107]
    assert "descend (8s)" in compiling.text
    now = 200
    assert compiling.text == ""


def test_what_another_process_compiles_counts_as_a_wait(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with turns.turn_to_compile("descend", tmp_path / "kernels" / "descend"):
        monkeypatch.setattr(turns, "COMPILING", progress.Compiling())
        turns.tick_for([os.getpid()])
        assert "descend" in turns.COMPILING.text
    monkeypatch.setattr(turns, "COMPILING", progress.Compiling())
    turns.tick_for([os.getpid()])
    assert turns.COMPILING.text == ""


def test_an_engine_tells_its_gui_of_the_wait(cli, monkeypatch):
    def long_compile(thinker):
        for second in range(4):
            monkeypatch.setattr(progress.time, "monotonic", lambda second=second: 1e9 + second)
            progress.Compiling.tick(progress.COMPILING, "descend")

    monkeypatch.setattr(progress.COMPILING, "_last", 0)
    monkeypatch.setattr("gbdtbots.play.players.thinker.Thinker.warm_up", long_compile)
    monkeypatch.setattr("gbdtbots.cli.head_start.BESIDE_PLAY", ())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"isready\n")))
    finished = cli("engine", "tictactoe", "random")
    assert finished.out == "info string Compiling once for this machine: descend (2s)\nreadyok\n"
    assert "Compiling" in finished.err
