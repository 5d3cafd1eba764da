"""The m,n,k game: on m columns and n rows, the first to get k or more in a line wins.

Take turns to put a stone on any empty cell. A line may run along a row, a column or a diagonal. A full board
is a draw.
"""

from gbdtbots.environments.mnk.game import Mnk
from gbdtbots.game import Game, UsageError

LONGEST_SIDE = 19


def create(m: int = 9, n: int = 9, k: int = 5) -> Game:
    for name, size, what in (("m", m, "columns"), ("n", n, "rows")):
        if not 1 <= size <= LONGEST_SIDE:
            raise UsageError(f"mnk cannot have {size} {what}. Choose {name} from 1 to {LONGEST_SIDE}.")
    if not 1 <= k <= max(m, n):
        raise UsageError(f"No line of k={k} fits a board of {m} by {n}. Choose k from 1 to {max(m, n)}.")
    return Mnk(f"mnk:m={m},n={n},k={k}", columns=m, rows=n, length=k)
