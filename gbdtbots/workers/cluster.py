"""The workers of a Dask cluster."""

import platform
import re
import time
import traceback
from concurrent.futures import Future
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from gbdtbots.errors import GbdtbotsError, UsageError, how_to_install
from gbdtbots.version import __version__
from gbdtbots.workers.pool import Pool, run_packed

CONNECT_SECONDS = 5
"""For the scheduler to answer, and again for its first worker to appear."""
NO_WORKER_SECONDS = 120
"""How long work waits after the last worker has gone."""
RESULT_BUDGET = 1 << 30
"""Bytes of results that may be on their way to this process."""
FIRST_WAVE = 64
"""Tasks that go out before the size of their results is known."""

_SAME_INSTALL = "Install the same gbdtbots, with its extra 'cluster', on every machine, and restart Dask."


@cache
def installation() -> str:
    """Equal on two machines only if they run the same code."""
    packages = ("gbdtbots", "gbdtbots.environments", "gbdtbots.species")
    files = {file for name in packages for file in Path(import_module(name).__path__[0]).rglob("*.py")}
    code = xxhash.xxh3_64_hexdigest("\0".join(sorted(file.read_text("utf-8") for file in files)).encode())
    python = ".".join(platform.python_version_tuple()[:2])
    return f"gbdtbots {__version__} (code {code[:8]}, Python {python}, NumPy {np.__version__})"


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        if not re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\da-f:.]+\]):\d{1,5}", address, re.IGNORECASE):
            raise UsageError(
                f"Cannot read --cluster {address}. Write tcp://HOST:PORT, as `dask scheduler` prints it."
            )
        try:
            import distributed
        except ModuleNotFoundError:
            raise UsageError(f"--cluster needs Dask. {how_to_install('cluster')}") from None
        self._address = address
        try:
            self._client = distributed.Client(address.lower(), timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError, ValueError) as error:
            raise GbdtbotsError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Start one with `dask scheduler`, "
                "or check the address and the firewall."
            ) from None
        try:
            self._admit_workers()
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    def _admit_workers(self) -> None:
        self._threads, self._counted, self._last_worker = 0, 0.0, time.monotonic()
        while not self._count_threads():
            if time.monotonic() - self._last_worker > CONNECT_SECONDS:
                raise self._no_workers()
            time.sleep(0.2)
        for worker, answer in self._client.run(installation, on_error="return").items():
            if isinstance(answer, Exception):
                raise GbdtbotsError(f"The worker {worker} cannot run gbdtbots ({answer}). {_SAME_INSTALL}")
            _require_same(f"The worker {worker}", answer, installation())

    def _count_threads(self) -> int:
        try:
            self._threads = sum(self._client.nthreads().values()) if self._client.status == "running" else -1
        except (OSError, AttributeError, RuntimeError):  # the last two if the client closes meanwhile
            self._threads = -1
        if self._threads < 0:
            raise self._lost()
        self._counted = time.monotonic()
        if self._threads:
            self._last_worker = self._counted
        return self._threads

    @property
    def slots(self) -> int:
        return max(self._count_threads(), 1)

    def room(self, result_bytes: int | None) -> int:
        if time.monotonic() - self._counted > 1:  # workers may join at any time
            self._count_threads()
        affordable = FIRST_WAVE if result_bytes is None else RESULT_BUDGET // (result_bytes + 1)
        return max(1, min(self._threads + 1 + self._threads // 4, affordable))

    def submit(self, task: bytes) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(partial(_run_if_same, installation(), task))
        except Exception:
            self._count_threads()  # which reports a lost scheduler
            raise
        return future

    def result(self, future: Future[Any]) -> bytes:
        if future.cancelled():
            raise self._lost()
        if error := future.exception():  # Dask's own verdict; what a task raises comes as its result
            raise GbdtbotsError(
                f"The cluster gave up on a task: {type(error).__name__}. If workers died, give them more "
                f"memory or lower self_play.chunk_games. Otherwise: {_SAME_INSTALL} Finished work is kept."
            )
        if isinstance(outcome := future.result(), BaseException):
            raise outcome
        return bytes(outcome)

    def check(self) -> None:
        if not self._count_threads() and time.monotonic() - self._last_worker > NO_WORKER_SECONDS:
            raise self._no_workers()

    def close(self) -> None:
        self._client.close()

    def _no_workers(self) -> GbdtbotsError:
        return GbdtbotsError(
            f"The Dask scheduler at {self._address} has no workers. Start some with "
            f"`dask worker {self._address} --nworkers CORES --nthreads 1`, and run the command again."
        )

    def _lost(self) -> GbdtbotsError:
        return GbdtbotsError(
            f"Lost the Dask scheduler at {self._address}. Start it again and rerun the command; "
            "finished work is kept."
        )


def _run_if_same(wanted: str, task: bytes) -> bytes | BaseException:
    try:
        _require_same(f"A worker on {platform.node()}", installation(), wanted)  # it may have joined late
        return run_packed(task)
    except BaseException as error:
        error.add_note(traceback.format_exc())  # a traceback does not travel
        return error


def _require_same(worker: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise GbdtbotsError(f"{worker} runs {theirs}, but this is {ours}. {_SAME_INSTALL}")
