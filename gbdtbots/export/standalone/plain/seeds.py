"""For `seeds`: here it only gives features their versions, which were compared when the bot was packed."""


def derive_seed(*parts: object) -> int:
    return 0
