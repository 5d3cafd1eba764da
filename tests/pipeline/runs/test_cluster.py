"""On a real scheduler and real worker processes, all bound to 127.0.0.1."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import closing
from functools import partial

import distributed
import pytest
from pipeline.runs.run_support import ROOT, RUN, SMALL, TRAIN, differences, results, sets, start, wait_until

from gbdtbots.errors import GbdtbotsError
from gbdtbots.pipeline import self_play
from gbdtbots.workers import Workers, cluster

LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


class Cluster:
    def __init__(self, folder, retries=3):
        self.folder, self.retries, self.processes = folder, retries, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={file}")
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, *words, code=ROOT):
        env = {"PYTHONPATH": str(code), "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": str(self.retries)}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(start(*words, *LOOPBACK, module="dask", env=env, cwd=self.folder, **quiet))
        return self.processes[-1]

    def add_worker(self, threads=1, code=ROOT):
        others = len(self.client.nthreads())
        worker = self._start("worker", self.address, "--no-nanny", f"--nthreads={threads}", code=code)
        wait_until(lambda: len(self.client.nthreads()) > others)
        return worker

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as running:
        running.add_worker(threads=2)
        yield running


@pytest.fixture
def dask(scheduler):
    """With one worker of two threads. Those that a test adds are removed after it."""
    yield scheduler
    for extra in scheduler.processes[2:]:
        extra.kill()
    wait_until(lambda: len(scheduler.client.nthreads()) == 1)


def test_a_cluster_that_loses_a_worker_mid_batch_gives_the_local_results(
    cli, dask, folder, tmp_path, monkeypatch
):
    doomed = dask.add_worker()
    write = self_play.write_file
    monkeypatch.setattr(self_play, "write_file", lambda *arguments: (doomed.kill(), write(*arguments)))
    command = (*TRAIN, 3, *SMALL, *sets(self_play__games=48, self_play__chunk_games=4), "--overlap")
    cli(*command, "--cluster", dask.address)
    assert len(dask.client.nthreads()) == 1
    cli(*command, "--workers=1", "--data-dir", tmp_path / "local")
    assert not differences(results(folder), results(tmp_path / "local" / RUN))

    match = ("match", "tictactoe", "gbdt-3", "gbdt-1", "--games=40", "--json")
    assert cli(*match, "--cluster", dask.address).out == cli(*match, "--workers=1").out


def test_a_game_file_travels_to_workers_that_cannot_read_it(cli, dask, data_dir, tmp_path, monkeypatch):
    from gbdtbots.loading.discovery import load_game

    mine = tmp_path / "mine"
    shutil.copytree(ROOT / "examples", mine)
    game = load_game(str(mine / "kalah_with_captures.py"))
    shutil.rmtree(mine)
    monkeypatch.setattr("gbdtbots.loading.discovery.load_game", lambda source: game)
    small = sets(self_play__games=4, self_play__chunk_games=2, search__simulations=4)
    for where in (("--cluster", dask.address), ("--workers=1", "--data-dir", tmp_path / "local")):
        cli("selfplay", game.source, "gbdt", *small, *where)
        assert "built: 2" in cli("samples", game.source, "gbdt", *where).out
    assert not differences(results(data_dir), results(tmp_path / "local"))


def test_a_worker_with_another_version_is_refused_even_if_it_joins_late(cli, dask, data_dir, tmp_path):
    for package in ("gbdtbots", "environments", "species"):
        shutil.copytree(ROOT / package, tmp_path / package)
    with (tmp_path / "gbdtbots/version.py").open("a") as file:
        file.write('__version__ = "0.0.1"\n')
    with closing(Workers(1, dask.address)) as early:
        dask.add_worker(code=tmp_path)
        said = cli(*TRAIN, 2, "--cluster", dask.address, status=1).err
        assert "The worker tcp://127.0.0.1:" in said
        assert "runs gbdtbots 0.0.1" in said
        assert not data_dir.exists()
        with pytest.raises(GbdtbotsError, match=r"runs gbdtbots 0\.0\.1"):
            list(early.run(range(100), lambda key: partial(time.sleep, 1)))


def test_a_worker_without_the_package_is_named(cli, dask, tmp_path):
    (tmp_path / "gbdtbots.py").write_text("raise ModuleNotFoundError('no gbdtbots here')")
    dask.add_worker(code=tmp_path)
    assert "cannot run gbdtbots" in cli(*TRAIN, 2, "--cluster", dask.address, status=1).err


def test_an_unreachable_scheduler_is_refused(cli, data_dir, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        said = cli("selfplay", "tictactoe", "gbdt", "--cluster", address, status=1).err
    assert f"Cannot reach a Dask scheduler at {address}" in said
    assert not data_dir.exists()


def test_a_tasks_own_error_arrives_with_the_place_that_raised_it(dask):
    def divide():
        return 1 / 0

    with closing(Workers(1, dask.address)) as workers, pytest.raises(ZeroDivisionError, match="in divide"):
        list(workers.run([1], lambda key: divide))


def test_large_results_are_fetched_a_few_at_a_time(dask, monkeypatch):
    monkeypatch.setattr(cluster, "RESULT_BUDGET", 2_500_000)
    monkeypatch.setattr(cluster, "FIRST_WAVE", 1)
    built = []
    with closing(Workers(1, dask.address)) as workers:
        large = workers.run(range(12), lambda key: built.append(key) or partial(bytes, 1_000_000))
        assert max(len(built) - taken for taken, _ in enumerate(large)) == 2


def test_nothing_hangs_on_a_cluster_that_falls_apart(cli, data_dir, tmp_path, monkeypatch):
    with closing(Cluster(tmp_path, retries=0)) as own:
        assert "has no workers" in cli(*TRAIN, 2, "--cluster", own.address, status=1).err
        assert not data_dir.exists()
        own.add_worker()
        own.client.close()
        with closing(Workers(1, own.address)) as workers:
            with pytest.raises(GbdtbotsError, match="gave up on a task: KilledWorker"):
                list(workers.run([1], lambda key: partial(os._exit, 9)))
            with monkeypatch.context() as patch, pytest.raises(GbdtbotsError, match="has no workers"):
                patch.setattr(cluster, "NO_WORKER_SECONDS", 0)
                list(workers.run([1], lambda key: int))
            with pytest.raises(GbdtbotsError, match="Lost the Dask scheduler"):
                list(workers.run([1], lambda key: own.scheduler.kill() or int))
