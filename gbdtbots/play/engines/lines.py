"""The lines that a protocol is made of."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from gbdtbots.errors import OUT_OF_MEMORY, GbdtbotsError
from gbdtbots.loading.adapters.strays import refuse_exit
from gbdtbots.version import __version__

ENGINE_NAME = f"gbdtbots {__version__}"
MAX_LINE = 100_000
TOO_LONG = f"the line is over {MAX_LINE:,} characters"

Say = Callable[[str], None]
"""Sends some text and a line end at once. Any thread may call it."""


def read_lines(stream: IO[str]) -> Iterator[str | None]:
    """None stands for a line that is too long. It comes at once, and the rest of that line is dropped."""
    while line := stream.readline(MAX_LINE + 1):
        if len(line.removesuffix("\n")) <= MAX_LINE:
            yield line.strip()
            continue
        yield None
        while line and not line.endswith("\n"):
            line = stream.readline(MAX_LINE)


@contextmanager
def failures_told(tell: Callable[[str], None]) -> Iterator[None]:
    """An engine answers a command that failed, and goes on."""
    try:
        try:
            yield
        except SystemExit as stop:
            refuse_exit(stop)
            raise
    except GbdtbotsError as error:
        tell(printable(str(error), 2000))
    except MemoryError:
        tell(OUT_OF_MEMORY)


def printable(text: str, most: int = 400) -> str:
    """Another program's text, fit for one line of a message."""
    shown = " ".join("".join(sign if sign.isprintable() else " " for sign in text[: most + 1]).split())
    return f"{shown}..." if len(text) > most else shown
