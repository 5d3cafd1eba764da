def import_games() -> None:
    raise NotImplementedError


def export() -> None:
    raise NotImplementedError
