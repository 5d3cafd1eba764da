"""These hold what kernels/cache.py assumes about Numba's private parts."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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


def test_a_kernel_that_needs_more_of_numba_is_loaded_with_it(folder):
    (folder / "scaled.py").write_text(SCALED.replace("number * FACTOR", "len({str(number), 'a'})"))
    assert [call_in_a_new_process(folder) for _ in range(2)] == ["2 compiled", "2 loaded"]


def test_of_two_processes_that_need_a_kernel_one_compiles_it(folder):
    slow = "from numba.extending import overload\ndef factor(): ...\n@overload(factor)\ndef _():\n"
    slow += "    import time; print('typed'); time.sleep(3)\n    return lambda: 2\n"
    (folder / "factor.py").write_text(slow)
    (folder / "scaled.py").write_text(SCALED.replace("* FACTOR", "* factor()").replace("FACTOR", "factor"))
    with ThreadPoolExecutor(2) as threads:
        outputs = list(threads.map(call_in_a_new_process, [folder, folder]))
    assert sorted(output.split()[0] for output in outputs) == ["14", "typed"]


def test_a_cache_that_cannot_be_written_costs_only_time(folder):
    shutil.rmtree(folder / "cache")
    (folder / "cache").write_text("a file in the folder's place")
    assert call_in_a_new_process(folder) == "14 compiled"


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_cut_cache_file_is_compiled_again_and_replaced(folder, share):
    (file,) = (folder / "cache").rglob("scaled_*")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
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
