"""How QTP spells moves, and what a referee says to an engine. A `move` here is in modern notation."""

import re
from collections.abc import Callable

from gbdtbots.environments.quoridor.game import Quoridor
from gbdtbots.environments.quoridor.qtp.responder import Responder
from gbdtbots.game import Game, States

ORIENTATIONS = {"h": "horizontal", "v": "vertical"}
ZQUORIDOR_DEPTH = 40
"""Its own default, which leaves the limit to the clock."""


class Standard:
    """Rows count from the other side, so the square that names a wall is the upper left of its four."""

    wall_shift = 1
    """A wall's row here and its row in modern notation add up to the board's size and this."""

    def __init__(self, game: Quoridor) -> None:
        self._game, self.size, self.rules = game, (game.size, game.size), (f"walls {game.walls}",)

    def write(self, move: str) -> str:
        file, row, kind = move[0], int(move[1]), move[2:]
        return f"{file.upper()}{self._other_row(row, kind)} {ORIENTATIONS.get(kind, '')}".rstrip()

    def read(self, text: str) -> str | None:
        """None for text that does not have the shape of a move. The move may lie off the board."""
        found = re.fullmatch(r"([a-z])([0-9]{1,2})\s*(h|v|horizontal|vertical|)", text.strip().lower())
        return found and f"{found[1]}{self._other_row(int(found[2]), found[3])}{found[3][:1]}"

    def tell(self, colour: str, move: str) -> str:
        return f"{'playwall' if move[2:] else 'playmove'} {colour} {self.write(move)}"

    def set_clock(self, move_time_ms: int) -> str | None:
        return None

    def why_illegal(self, game: Game, state: States, move: str) -> str:
        if (number := int(game.find_moves(state, [move])[0])) < 0:
            return "it lies off the board"
        return re.sub(
            r"\b[a-i][1-9][hv]?\b", lambda named: self.write(named[0]), game.why_illegal(state, number)
        )

    def commands(
        self, game: Game, state: Callable[[], States], play: Callable[[list[str]], str]
    ) -> dict[str, Callable[[list[str]], str]]:
        return Responder(self._game, state, play).commands

    def _other_row(self, row: int, kind: str) -> int:
        return self._game.size + (self.wall_shift if kind else 1) - row


class Zquoridor(Standard):
    """A wall is one word, named by its lower row."""

    wall_shift = 0

    def write(self, move: str) -> str:
        return f"{move[0]}{self._other_row(int(move[1]), move[2:])}{move[2:]}"

    def set_clock(self, move_time_ms: int) -> str:
        return f"level {ZQUORIDOR_DEPTH} {move_time_ms}"


def dialects_of(game: Quoridor) -> dict[str, Standard]:
    return {"qtp": Standard(game), "qtp+zquoridor": Zquoridor(game)}
