def check() -> None:
    raise NotImplementedError


def list_all() -> None:
    raise NotImplementedError


def new() -> None:
    raise NotImplementedError
