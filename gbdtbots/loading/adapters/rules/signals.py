"""What compiled rules raise where the interpreter would raise nothing."""

MOST_ROUNDS = 1_000_000
"""Of one loop, in one call. Compiled code cannot be interrupted, so it has to give up by itself."""
MOST_DEPTH = 2000
"""Of a function that calls itself. Past the end of the stack, the process would crash."""


class InterpreterNeededError(Exception):
    """Compiled code cannot be sure of Python's result. The argument is why, or the number of a `Site`."""


class EndlessLoopError(Exception):
    """A loop went round `MOST_ROUNDS` times. The argument is the number of its `Site`."""
