"""What stops a command gives one message or none, and never a traceback."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from gbdtbots.errors import GbdtbotsError
from gbdtbots.loading.discovery import load_game


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
@pytest.mark.parametrize("place", ["kernel", "import", "finaliser"])
def test_a_signal_ends_a_command_quietly_wherever_it_arrives(cli, monkeypatch, number, status, place):
    class Finalised:
        def __del__(self):
            signal.raise_signal(number)

    def work(arguments):
        if place == "finaliser":
            Finalised()
            for _ in range(3000):
                time.sleep(0.01)
        try:
            signal.raise_signal(number)
        except BaseException as stop:
            raise (SystemError() if place == "kernel" else ImportError()) from (
                stop if place == "kernel" else None
            )

    monkeypatch.setattr("gbdtbots.cli.app.run", work)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert cli("list", status=status).err == ""
    finally:
        signal.signal(signal.SIGINT, usual)


def test_ctrl_c_during_the_first_imports_prints_nothing():
    program = """if True:
        import runpy, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(lambda event, what: what[:1] == ("typer",) and signal.raise_signal(2))
        runpy.run_module("gbdtbots", run_name="__main__")"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (130, "")


def test_more_minutes_than_a_clock_holds_are_refused(cli):
    assert "--minutes" in cli("train", "tictactoe", "gbdt", "--minutes=1e13", status=2).err


def test_check_refuses_a_limit_that_train_refuses(cli, changed_sticks):
    env = changed_sticks("\n    def features(", "\n    max_plies = 70_000\n\n    def features(")
    for words in ("check", env), ("train", env, "gbdt", 2):
        assert "at most 65,535" in cli(*words, status=2).err


def test_a_failure_inside_openspiel_gives_one_message():
    pytest.importorskip("pyspiel")
    game, centre = load_game("openspiel:tic_tac_toe"), np.array([4], np.int32)
    with pytest.raises(GbdtbotsError, match="OpenSpiel fails on it"):
        game.apply(game.apply(game.start(1), centre), centre)
