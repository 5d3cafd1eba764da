"""An exception in a user's game, retold as the place in their code and the moves that led there."""

import linecache
import os
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game.protocol import Game
from gbdtbots.kernels.turns import cache_folder

FRAMES_SHOWN = 4


class GameError(GbdtbotsError):
    """The game's own code failed, or broke a rule of the interface."""


class MisuseError(Exception):
    """A game's method gave an answer that cannot be used. The message says which, and the fix."""


def source_of(module: Mapping[str, Any], file: str) -> str:
    """From a module's globals. Its loader has the text that really ran, which the disk may not."""
    loader: Any = module.get("__loader__")
    if module.get("__name__") != "__main__" and hasattr(loader, "get_source"):
        return loader.get_source(module["__name__"]) or ""
    return "".join(linecache.getlines(file))


def explain(error: Exception, file: str, package: str, moves: Sequence[str] | None = None) -> GameError:
    """`package` holds the user's modules, and `file` is blamed where none of them raised the error."""
    places = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if f"{module}.".startswith(f"{package}.") and frame.f_code.co_filename != "<string>":
            source = source_of(frame.f_globals, frame.f_code.co_filename)
            text = "".join(source.split("\n")[line - 1 : line]).strip()
            own_file = frame.f_globals.get("__file__", frame.f_code.co_filename)
            places.append(f"  {own_file}, line {line}, in {frame.f_code.co_name}\n    {text}")
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        where = f", line {error.lineno}\n    {(error.text or '').strip()}" if error.lineno else ""
        places.append(f"  {error.filename or file}{where}")
        cause = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, MisuseError):
        cause = str(error)
    # Numba names the copy that it compiled, by its whole path or from the working folder.
    copies = cache_folder() / package
    with suppress(ValueError):  # on another drive
        for spelling in (str(copies), os.path.relpath(copies)):
            cause = re.sub(rf"(?<![\w./\\]){re.escape(spelling)}", lambda _: str(Path(file).parent), cause)
    lines = [f"The game's code failed. {cause}", *(places[-FRAMES_SHOWN:] or [f"  {file}"])]
    if moves is not None:
        lines.append(f"Moves that led there: {' '.join(moves) or '(none: the starting position)'}")
    return GameError("\n".join(lines))


def guard(game: Game, file: str, package: str) -> None:
    """Explain the exceptions of a user's batched game. Its states do not record their moves."""

    def guarded(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                return method(*arguments, **keywords)
            except GbdtbotsError:
                raise
            except Exception as error:
                raise explain(error, file, package) from error

        return call

    for name, member in vars(Game).items():
        if callable(member) and not name.startswith("_"):
            setattr(game, name, guarded(getattr(game, name)))
