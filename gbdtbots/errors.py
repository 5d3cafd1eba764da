"""Failures that a user can mend. The command line prints their message and no traceback."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches

OUT_OF_MEMORY = (
    "Out of memory. Lower --simulations, --move-time or --workers, or in training self_play.chunk_games. "
    "If `ulimit -v` sets a limit, raise it. Finished work is kept."
)


class GbdtbotsError(Exception):
    """The work cannot go on. The message names the cause and the fix."""

    exit_status = 1


class UsageError(GbdtbotsError):
    """The call itself was wrong."""

    exit_status = 2


class IllegalMoveError(UsageError):
    """A move that cannot be read, or that the rules forbid."""


class ResignedError(GbdtbotsError):
    """An outside engine gave up its game. A match counts that as its loss."""


class Terminated(SystemExit):
    """By SIGTERM. It unwinds like Ctrl-C, so that workers and engines are stopped."""


def interruption_behind(error: BaseException | None) -> BaseException | None:
    """The Ctrl-C or SIGTERM that caused it. One that arrives in a kernel comes out as a SystemError."""
    while error and not isinstance(error, KeyboardInterrupt | Terminated):
        error = error.__cause__
    return error


def advice_on(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "Free some space, or write to another disk."
    if isinstance(error, PermissionError):
        return "Check its permissions, or choose another place."
    return "Check the path."


def how_to_install(extra: str) -> str:
    """The advice for a missing extra. It names a path, because the project is not on PyPI."""
    return f"In the folder of gbdtbots' source, run: pip install -e '.[{extra}]'"


def unknown(kind: str, name: str, known: Iterable[str], advice: str = "") -> UsageError:
    """The error for a name that is not among `known`, with the nearest one when it looks like a typo."""
    choices = sorted(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    fix = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
    return UsageError(f"Unknown {kind} '{name}'. {fix} {advice}".strip())
