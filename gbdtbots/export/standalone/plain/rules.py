"""For the adapter of `Rules`: nothing is compiled, so its loops run in the interpreter."""

NumbaError = UnsupportedBytecodeError = ()


def CompiledLoops(*arguments: object) -> None:  # noqa: N802
    return None
