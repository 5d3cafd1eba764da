def engine() -> None:
    raise NotImplementedError
