"""What the tests of runs share: small settings, and ways to compare two runs and to watch real processes."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from support.paths import ROOT

RUN = "tictactoe_gbdt"
TRAIN = ("train", "tictactoe", "gbdt")
PATIENCE = 300
"""Seconds. Enough for a first compilation on a busy machine."""


def sets(**settings):
    """`self_play__games=8` becomes `--set=self_play.games=8`."""
    return [f"--set={key.replace('__', '.')}={value}" for key, value in settings.items()]


SMALL = [
    "--device=cpu",
    *sets(self_play__games=16, self_play__chunk_games=8, search__simulations=16, arena__games=8),
    *sets(arena__baseline_games=0, arena__threshold=0, value__trees=4, policy__trees=4),
    *sets(value__min_leaf_rows=5),
]
ALONE = [*SMALL, "--workers=1"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def results(folder):
    """Every file, leftovers too, without what depends on time: seconds, the yardstick and TensorBoard."""
    return {
        name: _timeless(json.loads(content)) if name.endswith(".json") and "dump" not in name else content
        for name, content in contents(folder).items()
        if "tensorboard" not in name
    }


def _timeless(record):
    if isinstance(record, list):
        return list(map(_timeless, record))
    if not isinstance(record, dict):
        return record
    return {
        key: _timeless(value) for key, value in record.items() if not key.endswith(("seconds", "yardstick"))
    }


def differences(one, other):
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def record(folder, pattern):
    (path,) = folder.rglob(pattern)
    return json.loads(path.read_text())


def info(folder, generation, kind="value"):
    return record(folder, f"{kind}_model_training_info_{generation:06d}.json")


def start(*words, module="gbdtbots", env=None, **options):
    """In a process group of its own, as a shell would start it."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT}
    defaults["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # background jobs ignore it
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, words)],
        env=os.environ | (env or {}),
        text=True,
        start_new_session=True,
        **defaults | options,
    )


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
