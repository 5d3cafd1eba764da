import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from gbdtbots.store.replays import read_replays

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fake engine starts a daemon")


@pytest.fixture
def match(cli):
    def run(player, *options, status=0):
        return cli(
            "match",
            "tictactoe",
            player,
            "random",
            "--opening-plies=0",
            "--workers=1",
            *options,
            status=status,
        )

    return run


def kept(message):
    return read_replays(Path(re.search(r"kept in (.*\.jsonl\.gz)", message)[1]))


@pytest.mark.parametrize("behaviour", ["plays", "chatters", "stays"])
def test_an_engine_plays_both_seats_and_leaves_no_process(match, fake, tmp_path, behaviour):
    player = fake.player(behaviour)
    match(player, "--games=2", "--save", tmp_path / "games.jsonl.gz")
    first, second = read_replays(tmp_path / "games.jsonl.gz")
    assert (first.players, second.players) == ([player, "random"], ["random", player])
    assert first.moves[0] == "a1"
    assert second.moves[1] == ("b1" if second.moves[0] == "a1" else "a1")
    assert (len(fake.lines("pids")), fake.alive()) == (6, [])


@pytest.mark.parametrize(
    ("options", "go"), [([], "go"), (["--move-time=7"], "go movetime 7"), (["--simulations=9"], "go nodes 9")]
)
def test_the_limit_is_passed_on(match, fake, options, go):
    match(fake.player("plays"), "--games=1", *options)
    assert {line for line in fake.lines("heard") if line.startswith("go")} == {go}
    assert fake.lines("heard")[-1] == "quit"


@pytest.mark.parametrize(
    ("behaviour", "fault"),
    [
        ("dies", "exited with status 1 before it answered 'go'.\nIts standard error ends: out of cheese"),
        ("crashes", "was killed by SIGKILL"),
        ("floods", "wrote 100,000 lines without answering 'go'"),
        ("rambles", "wrote a line of over 100,000 characters"),
        ("cheats", "played the illegal move 'a1'"),
        ("babbles", "played the illegal move '[31mz9'"),
        ("gives_up", "played the illegal move '(none)'"),
    ],
)
def test_a_faulty_engine_is_named_and_the_finished_games_are_kept(match, fake, data_dir, behaviour, fault):
    player = fake.player(behaviour, good_games=2)
    message = match(player, "--games=6", status=1).err
    assert f"The engine {player} {fault}" in message
    assert re.search(r"Moves so far: a1 [abc][123]\n", message)
    results = [game.returns[game.players.index(player)] for game in kept(message)]
    score = f"{results.count(1)} wins, {results.count(0)} draws and {results.count(-1)} losses"
    assert f"After 2 of 6 games, {player} has {score}" in message
    assert len(results) == 2
    assert f"kept in {data_dir}" in message
    assert fake.alive() == []


def test_an_engine_that_hangs_is_given_up(match, fake, monkeypatch):
    monkeypatch.setattr("gbdtbots.play.engines.outside.EnginePlayer.move_seconds", 3)
    assert "did not answer 'go' within 3 seconds" in match(fake.player("hangs"), status=1).err
    assert (len(fake.lines("hanging")), fake.alive()) == (1, [])


def test_an_engine_that_refuses_a_position_is_not_asked_to_move(match, fake):
    assert (
        "refused the position, with 'info string error no such" in match(fake.player("objects"), status=1).err
    )
    assert "go" not in fake.lines("heard")


def test_the_timeout_can_be_set(match, monkeypatch):
    monkeypatch.setenv("GBDTBOTS_ENGINE_TIMEOUT", "0.01")
    assert "did not answer 'uci' within 0.01 seconds" in match("uci:sleep 600", status=1).err
    monkeypatch.setenv("GBDTBOTS_ENGINE_TIMEOUT", "soon")
    assert "number of seconds" in match("uci:sleep 600", status=2).err


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("uci:", "names no program"),
        ("uci:'engine", "No closing quotation"),
        ("uci:./no-such-engine", "no program './no-such-engine'"),
        (f"uci:'{__file__}'", "its permissions"),
        ("qtp+zquridor:engine", "Did you mean 'qtp+zquoridor'"),
    ],
)
def test_a_wrong_engine_name_gets_its_cause(cli, player, cause):
    assert cause in cli("match", "quoridor", player, "random", "--workers=1", status=2).err


def test_a_file_that_is_no_program_cannot_start(match, tmp_path):
    (tmp_path / "engine").write_text("not a program")
    (tmp_path / "engine").chmod(0o755)
    assert re.search(r"(?s)could not start.*Exec format error", match(f"uci:{tmp_path}/engine", status=1).err)


def test_no_shell_reads_the_command(match, tmp_path):
    message = match(f"uci:echo $HOME; touch {tmp_path}/made", status=1).err
    assert "it last wrote '$HOME; touch" in message
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("workers", "victim", "number"),
    [(1, "parent", signal.SIGTERM), (1, "group", signal.SIGKILL), (2, "parent", signal.SIGKILL)],
)
def test_no_process_outlives_a_killed_match(fake, eventually, workers, victim, number):
    good_games = int(workers == 1)
    words = ["match", "tictactoe", fake.player("hangs", good_games), "random", f"--workers={workers}"]
    words += ["--opening-plies=0", f"--games={1 + good_games}"]
    with psutil.Popen(
        [sys.executable, "-m", "gbdtbots", *words], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as parent:
        eventually(lambda: fake.lines("hanging"))
        assert len(fake.alive()) == 3
        (os.killpg if victim == "group" else os.kill)(parent.pid, number)
        eventually(lambda: not fake.alive())
        if number == signal.SIGTERM:
            assert len(kept(parent.stderr.read())) == 1


def test_no_process_outlives_a_killed_worker(cli, fake, eventually):
    def kill_the_worker():
        eventually(lambda: fake.lines("hanging"))
        (fake.folder / "starts").unlink()  # so that the game is played well at the second try
        engine = psutil.Process(int(fake.lines("hanging")[0]))
        engine.parent().parent().kill()

    (fake.folder / "starts").write_text("\n")
    with ThreadPoolExecutor(1) as thread:
        killed = thread.submit(kill_the_worker)
        options = ["--games=1", "--opening-plies=0", "--workers=2", "--json"]
        result = cli("match", "tictactoe", fake.player("hangs", 1), "random", *options)
        killed.result()
    assert json.loads(result.out)["games"] == 1
    eventually(lambda: not fake.alive())


def test_engines_run_on_a_cluster_and_their_faults_come_back(cli, fake, eventually):
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **settings) as cluster:
        options = ["--games=2", "--opening-plies=0", f"--cluster={cluster.scheduler_address}"]
        message = cli("match", "tictactoe", fake.player("dies", 1), "random", *options, status=1).err
    assert "out of cheese" in message
    assert len(kept(message)) == 1
    eventually(lambda: not fake.alive())
