"""These hold what kernels/cache.py assumes about Numba's private parts."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from gbdtbots.kernels.compiling import kernel, lean_kernel

SCALED = """\
from factor import FACTOR
from gbdtbots.kernels.compiling import kernel

@kernel
def scaled(number):
    return number * FACTOR
"""
CALL = "from scaled import scaled; print(scaled(7), 'loaded' if scaled.stats.cache_hits else 'compiled')"


def call_in_a_new_process(folder):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache")}
    return subprocess.check_output([sys.executable, "-B", "-c", CALL], cwd=folder, env=env, text=True).strip()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "scaled.py").write_text(SCALED)
    (folder / "factor.py").write_text("FACTOR = 2")
    assert call_in_a_new_process(folder) == "14 compiled"
    return folder


@pytest.fixture
def folder(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "copy")


def test_a_second_process_loads_a_kernel_from_disk(folder):
    assert call_in_a_new_process(folder) == "14 loaded"


def test_an_edit_to_another_file_of_the_folder_compiles_again(folder):
    (folder / "factor.py").write_text("FACTOR = 3")
    assert call_in_a_new_process(folder) == "21 compiled"


def test_a_cut_cache_file_is_compiled_again_and_replaced(folder):
    (file,) = (folder / "cache").rglob("scaled_*")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert call_in_a_new_process(folder) == "14 compiled"
    assert call_in_a_new_process(folder) == "14 loaded"


@pytest.mark.parametrize(("compiled", "counts"), [(kernel, True), (lean_kernel, False)])
def test_only_a_lean_kernel_counts_no_references(compiled, counts, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))  # code that was loaded cannot be inspected

    @compiled
    def sum_of_longer(first, second):
        longer = first if len(first) > len(second) else second
        total = 0.0
        for number in longer:
            total += number
        return total

    assert sum_of_longer(np.ones(2), np.ones(3)) == 3
    (code,) = sum_of_longer.inspect_llvm().values()
    assert ("NRT_decref" in code or "NRT_MemInfo_call_dtor" in code) == counts
