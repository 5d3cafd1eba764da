"""A game's `print` and `sys.exit`, which are told from the program's own by the code that calls them."""

import sys
import traceback
from types import FrameType
from typing import Any, TextIO

from gbdtbots.errors import GbdtbotsError, Terminated

GAME_CALLERS = "gbdtbots.loading."
"""Every call into a user's game passes through this package, which neither prints nor exits by itself."""


def _calls_games(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(GAME_CALLERS)


class ResultsOnly:
    """Stands for standard output, and sends what a game writes there to standard error."""

    def __init__(self, results: TextIO) -> None:
        self._results = results

    def write(self, text: str) -> int:
        return self._stream().write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream(), name)

    def _stream(self) -> TextIO:
        frame = sys._getframe(1).f_back
        while frame and not _calls_games(frame):
            frame = frame.f_back
        return sys.stderr if frame else self._results


def refuse_exit(stop: SystemExit) -> None:
    """Raises an error if it was a game that exited."""
    frames = list(traceback.walk_tb(stop.__traceback__))
    if not isinstance(stop, Terminated) and any(_calls_games(frame) for frame, _ in frames):
        frame, line = next(place for place in reversed(frames) if "__file__" in place[0].f_globals)
        code = "" if stop.code is None else repr(stop.code)
        raise GbdtbotsError(
            f"The game's code tried to end the program, with sys.exit({code:.200}).\n"
            f"  {frame.f_globals['__file__']}, line {line}, in {frame.f_code.co_name}\n"
            'Remove that call, or move it under `if __name__ == "__main__":`.'
        ) from None
