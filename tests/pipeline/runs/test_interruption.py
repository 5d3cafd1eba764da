import errno
import os
import random
import shutil
import signal
import stat
from contextlib import contextmanager

import psutil
import pytest
from pipeline.runs.run_support import (
    PATIENCE,
    RUN,
    SMALL,
    TRAIN,
    alive,
    contents,
    differences,
    results,
    sets,
    wait_until,
)

from gbdtbots.errors import GbdtbotsError
from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline import loop, self_play
from gbdtbots.progress import SILENT
from gbdtbots.settings.species import read_overrides
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers


@contextmanager
def watched_writes(monkeypatch, at_each_moment):
    """Calls back before, during and after each file's write, and around each rename and folder sync.

    It hooks the system calls, not the store. The callback gets what would tear the file at that moment.
    """
    rng = random.Random(4)

    def fsync(descriptor):
        if stat.S_ISREG((status := os.fstat(descriptor)).st_mode):
            for size in (0, rng.randrange(status.st_size or 1)):
                at_each_moment((status.st_ino, size))
        at_each_moment(None)

    def around(rename):
        def watched(*paths):
            at_each_moment(None)
            rename(*paths)
            at_each_moment(None)

        return watched

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        patch.setattr(os, "replace", around(os.replace))
        patch.setattr(os, "rename", around(os.rename))
        yield


def torn_file(folder, tear):
    return next(path for path in folder.rglob("*") if path.stat().st_ino == tear[0])


@pytest.fixture(autouse=True)
def same_writes_each_time(monkeypatch):
    monkeypatch.setattr(self_play, "CLOCK_SECONDS", float("inf"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # no power is cut here


def restore(folder, files):
    """Touches only what differs, since one moment's files are nearly those of the last."""
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_file() and path.read_bytes() != files.get(path.relative_to(folder).as_posix()):
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    for name, content in files.items():
        if not (path := folder / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def small_run(*options):
    """Without the command line, whose parsing would take most of these tests' time."""
    overrides = read_overrides(option.removeprefix("--set=") for option in (*SMALL[1:], *options))
    return DataFolder().configure_run(load_game("tictactoe"), "gbdt", overrides=overrides)


def train(run, generation, force=False):
    loop.train(run, loop.TrainRequest(generation, force, device="cpu"), Workers(1), SILENT)


def states_after_a_kill(monkeypatch, run, *request):
    """What a kill at each moment would leave: nothing is cleared up, and a file may be torn."""
    states = []

    def look(tear):
        states.append(contents(run.folder))
        if tear:
            name = torn_file(run.folder, tear).relative_to(run.folder).as_posix()
            states[-1][name] = states[-1][name][: tear[1]]

    with watched_writes(monkeypatch, look):
        train(run, *request)
    return states


def resumed(run, generation, states):
    """The results of resuming. Taking the lock clears up, and states that are then equal resume once."""
    seen = []
    for state in states:
        restore(run.folder, state)
        with run.writing():
            cleared = contents(run.folder)
        if cleared not in seen:
            seen.append(cleared)
            restore(run.folder, state)
            replays = {path: path.stat().st_mtime_ns for path in run.folder.rglob("replays_*.gz")}
            train(run, generation)
            assert replays == {path: path.stat().st_mtime_ns for path in replays}
            yield results(run.folder)


def test_a_kill_before_during_or_after_any_write_resumes_to_the_unbroken_result(monkeypatch):
    run = small_run(*sets(arena__baseline_games=2, arena__baselines="random"))
    states = states_after_a_kill(monkeypatch, run, 3)
    unbroken = results(run.folder)
    assert len(states) > 3 * len(unbroken)
    for result in resumed(run, 3, states):
        assert not differences(result, unbroken)


def test_a_kill_at_any_moment_of_a_refit_leaves_the_old_or_the_new_generation(monkeypatch):
    def models(files):
        return [files[name] for name in sorted(files) if name.startswith(("models", "history"))]

    train(run := small_run(*sets(self_play__chunk_games=16)), 2)
    old = models(results(run.folder))
    run = small_run(*sets(samples__symmetries=3, self_play__chunk_games=16))
    states = states_after_a_kill(monkeypatch, run, 2, True)
    new = models(results(run.folder))
    assert {(old, new).index(models(result)) for result in resumed(run, 2, states)} == {0, 1}


def test_a_full_disk_at_any_write_gets_a_message_and_resumes_to_the_unbroken_result(monkeypatch):
    run = small_run(*sets(self_play__games=8, value__trees=1, policy__trees=1, arena__games=2))
    moments = len(states_after_a_kill(monkeypatch, run, 2))
    unbroken, states = results(run.folder), []
    for fatal in range(moments):
        shutil.rmtree(run.folder.parent)
        count = iter(range(moments))

        def fail(tear, count=count, fatal=fatal):
            if next(count, fatal) >= fatal:
                if tear:
                    os.truncate(torn_file(run.folder, tear), tear[1])
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with watched_writes(monkeypatch, fail), pytest.raises(GbdtbotsError, match="No space left on device"):
            train(run, 2)
        states.append(contents(run.folder))
    for result in resumed(run, 2, states):
        assert not differences(result, unbroken)


LONGER = (*TRAIN, 3, *SMALL, *sets(self_play__games=96, self_play__chunk_games=8))


def begun(process, folder, pattern):
    wait_until(lambda: list(folder.glob(pattern)) or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return psutil.Process(process.pid).children(recursive=True)


@pytest.mark.parametrize(
    ("stop", "status", "overlap"),
    [(signal.SIGKILL, -9, ["--overlap"]), (signal.SIGINT, 130, []), (signal.SIGTERM, 143, ["--overlap"])],
    ids=["kill", "ctrl-c", "terminate"],
)
def test_a_real_signal_ends_the_workers_and_the_same_command_carries_on(
    cli, launch, folder, tmp_path, stop, status, overlap
):
    process = launch(*LONGER, *overlap, "--workers=2")
    children = begun(process, folder, f"self_play/batch_00000{1 + len(overlap)}/replays*")
    assert len(children) >= 2
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal signals the whole group
    assert process.wait(PATIENCE) == status
    wait_until(lambda: not any(map(alive, children)), seconds=10)
    said = process.communicate()[1]
    assert "Traceback" not in said
    assert stop == signal.SIGKILL or "the same command carries on" in said

    played = {path: path.stat().st_mtime_ns for path in folder.rglob("replays_*.gz")}
    cli(*LONGER, *overlap, "--workers=1")
    assert played == {path: path.stat().st_mtime_ns for path in played}
    cli(*LONGER, *overlap, "--workers=1", "--data-dir", tmp_path / "whole")
    assert not differences(results(folder), results(tmp_path / "whole" / RUN))


def test_a_live_run_refuses_a_writer_serves_readers_and_outlasts_a_killed_worker(
    cli, launch, folder, tmp_path
):
    process = launch(*LONGER, "--workers=2")
    children = begun(process, folder, "self_play/batch_000002/replays*")
    process.send_signal(signal.SIGSTOP)  # so that it is still live, and mid-batch, however slow this test is
    for writer in (LONGER, ("selfplay", "tictactoe", "gbdt"), ("samples", "tictactoe", "gbdt")):
        assert "Another gbdtbots command is writing" in cli(*writer, "--workers=1", status=1).err
    assert "2*" in cli("status", "tictactoe", "gbdt").out
    cli("inspect", "tictactoe", "gbdt-2")
    cli("match", "tictactoe", "gbdt-best", "gbdt-1", "--games=2", "--workers=1")
    next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
    process.send_signal(signal.SIGCONT)
    said = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 0, said
    cli(*LONGER, "--workers=1", "--data-dir", tmp_path / "whole")
    assert not differences(results(folder), results(tmp_path / "whole" / RUN))
