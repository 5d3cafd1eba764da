"""How the command line sets up its process: streams and memory."""

import atexit
import ctypes
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

from gbdtbots.loading.adapters.collector import YOUNG_OBJECTS
from gbdtbots.loading.adapters.strays import ResultsOnly
from gbdtbots.progress import COMPILING

IMPORTED_OBJECTS = 600_000
M_ARENA_MAX = -8


@contextmanager
def own_process() -> Iterator[None]:
    atexit.register(gc.freeze)  # collecting Numba's objects on the way out takes half a second
    _spare_address_space()
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="replace")
        else:  # on Windows a pipe would get a code page, which has no bars or arrows
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    with (
        _collecting_seldom(),
        redirect_stdout(ResultsOnly(sys.stdout)),
        COMPILING.told_to(lambda text: print(text, file=sys.stderr, flush=True)),
    ):
        yield


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """What the imports make lives for ever, so the first collection waits until they are done."""

    def settle(phase: str, details: object) -> None:
        gc.set_threshold(YOUNG_OBJECTS)

    gc.set_threshold(IMPORTED_OBJECTS)
    gc.callbacks.append(settle)
    try:
        yield
    finally:
        gc.callbacks.remove(settle)


def _spare_address_space() -> None:
    """A referee limits it. OpenBLAS reserves some for every CPU as it loads, and glibc for every thread."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            with suppress(AttributeError):  # another C library
                ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
