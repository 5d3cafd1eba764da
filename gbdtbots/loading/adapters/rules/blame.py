"""Which line of the user's code gave a field a value that a position cannot hold."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from gbdtbots.loading.adapters.faults import MisuseError, source_of


class FieldError(MisuseError):
    """It is found when the move is over, so its traceback has no line of the user's."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def last_change(run: Callable[[], object], position: object, field: str, package: str) -> str:
    """Runs the failing code again, line by line, and returns the place that changed the field last."""
    value = ""
    previous: Any = None
    found: Any = None

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal value, previous, found
        if not f"{frame.f_globals.get('__name__')}.".startswith(f"{package}."):
            return None
        before, value = value, repr(getattr(position, field, None))
        if value != before and event != "call":
            found = previous
        at = frame.f_back if event == "return" and frame.f_back else frame
        previous = at.f_globals, at.f_code.co_filename, at.f_lineno
        return trace

    other = sys.gettrace()
    sys.settrace(trace)
    try:
        with suppress(FieldError):
            run()
    finally:
        sys.settrace(other)
    return place(*found) if found else ""


def place(module: dict[str, Any], file: str, line: int) -> str:
    text = "".join(source_of(module, file).split("\n")[line - 1 : line]).strip()
    return f"  {module.get('__file__', file)}, line {line}\n    {text}"
