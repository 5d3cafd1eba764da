"""What records of Hex take for granted."""

import re
from string import ascii_lowercase

COLOURS = ("black", "white")
AS_IN_OPENSPIEL = True


def mirrored(move: str) -> str:
    """Across the long diagonal, which exchanges the two players' edges. Any other word stays as it is."""
    cell = re.fullmatch(r"([a-z])([1-9]|1\d|2[0-6])", move.lower())
    return f"{ascii_lowercase[int(cell[2]) - 1]}{ascii_lowercase.index(cell[1]) + 1}" if cell else move
