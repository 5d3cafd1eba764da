import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from gbdtbots.cli.main import main
from gbdtbots.progress import COMPILING

pytest_plugins = ["support.rated_run", "support.sticks_runs"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """No test touches the checkout's own data folder."""
    monkeypatch.setenv("GBDTBOTS_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(autouse=True)
def quiet_compiler(monkeypatch):
    """Or a test's output would depend on what the cache of kernels holds."""
    monkeypatch.setattr(COMPILING, "tick", lambda kernel: None)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, which spares a second of imports."""

    def run(*words, status=0):
        capsys.readouterr()
        code = 0
        try:
            main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code or 0
        finished = Finished(code, *capsys.readouterr())
        assert code == status, finished.err
        return finished

    return run


@pytest.fixture
def tiny():
    """Options of `train` for a generation that takes a fraction of a second."""
    sets = ["self_play.games=16", "self_play.chunk_games=8", "search.simulations=16", "arena.games=8"]
    sets += ["arena.baseline_games=0", "arena.threshold=0", "value.trees=8", "policy.trees=8"]
    return ["--workers=1", "--device=cpu", *(f"--set={entry}" for entry in sets)]


@pytest.fixture(scope="session")
def outside_data():
    """Test data that others made. CI names it, so that there a missing folder fails instead of skipping."""
    if named := os.environ.get("GBDTBOTS_TEST_DATA"):
        return Path(named)
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("set GBDTBOTS_TEST_DATA to the folder of outside test data")
    return folder
