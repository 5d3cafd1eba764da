import os
import shutil
import signal
from contextlib import suppress

import pytest
from pipeline.runs.run_support import ALONE, RUN, TRAIN, start

from gbdtbots.cli.main import main


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """A run up to generation 3 that nothing disturbed. Read it only."""
    data = tmp_path_factory.mktemp("unbroken")
    with pytest.raises(SystemExit) as finished:
        main([*TRAIN, "3", *ALONE, f"--data-dir={data}"])
    assert not finished.value.code
    return data / RUN


@pytest.fixture
def folder(data_dir):
    return data_dir / RUN


@pytest.fixture
def trained(unbroken, folder):
    """This test's own copy of the unbroken run."""
    return shutil.copytree(unbroken, folder)


@pytest.fixture
def launch():
    """Starts real processes, and ends those that the test leaves."""
    started = []

    def launch(*words, **options):
        started.append(start(*words, **options))
        return started[-1]

    yield launch
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
