"""Processes take turns at a kernel, so that one compiles it and the others load it."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from gbdtbots.progress import COMPILING

PATIENCE_SECONDS = 120
"""After this long the other process counts as stuck, as it is after Ctrl-Z."""
TICK_SECONDS = 0.5
_in_turn = threading.Event()


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("gbdtbots"))


@contextmanager
def turn_to_compile(name: str, file: Path | None) -> Iterator[None]:
    """The caller holds Numba's lock. A process never waits for a file while it holds another."""
    if _in_turn.is_set():
        yield
        return
    from filelock import FileLock  # slow to import, and a run with a full cache does not come here

    with ExitStack() as stack:
        _in_turn.set()
        stack.callback(_in_turn.clear)
        stack.enter_context(_ticking(name))
        with suppress(OSError, NotImplementedError):  # a folder that cannot be written, or has no locks
            if file:
                file.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(file.with_name(f".{file.name}.lock"), PATIENCE_SECONDS))
            stack.callback(_remove, _sign(os.getpid()))
            _sign(os.getpid()).write_text(name, "utf-8")
        yield


def tick_for(pids: Iterable[int]) -> None:
    """Count what these other processes compile as a wait of this one."""
    for pid in pids:
        with suppress(OSError):
            COMPILING.tick(_sign(pid).read_text("utf-8"))


def _sign(pid: int) -> Path:
    return cache_folder() / "kernels" / f".compiling_{pid}"


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@contextmanager
def _ticking(name: str) -> Iterator[None]:
    done = threading.Event()

    def tick() -> None:
        with suppress(OSError):  # nobody reads the listener's stream any more
            COMPILING.tick(name)
            while not done.wait(TICK_SECONDS):
                COMPILING.tick(name)

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
