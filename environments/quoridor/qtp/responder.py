"""The commands that QTP adds to GTP, or answers in its own way."""

import re
from collections.abc import Callable

from gbdtbots.environments.quoridor.game import Quoridor
from gbdtbots.game import States, UsageError

COLOURS = ("black", "white")


class Responder:
    """Each command takes its words in lower case, and returns the result or raises UsageError."""

    def __init__(self, game: Quoridor, state: Callable[[], States], play: Callable[[list[str]], str]) -> None:
        self._game, self._state, self._play = game, state, play
        self.commands: dict[str, Callable[[list[str]], str]] = {
            "walls": self._walls,
            "playmove": lambda words: self._play_as(words, "", "playmove black E8"),
            "playwall": lambda words: self._play_as(
                words, " ?(h|v|horizontal|vertical)", "playwall white E7 horizontal"
            ),
            "winner": self._winner,
            "showboard": self._showboard,
        }

    def _walls(self, words: list[str]) -> str:
        _require(words, "[0-9]{1,9}", f"walls {self._game.walls}")
        if int(words[0]) != self._game.walls:
            raise UsageError(f"unacceptable number of walls: this engine plays with {self._game.walls} each")
        return ""

    def _play_as(self, words: list[str], orientation: str, example: str) -> str:
        _require(words, "(b|w|black|white) [a-z][0-9]{1,2}" + orientation, example)
        return self._play(words)

    def _winner(self, words: list[str]) -> str:
        returns = self._game.returns(self._state())[0]
        return f"true {COLOURS[returns.argmax()]}" if returns.any() else "false"

    def _showboard(self, words: list[str]) -> str:
        *rows, files, stocks = self._game.text_board(self._state()).splitlines()
        marks = str.maketrans("".join(self._game.marks), "BW")
        # An empty line would end the reply, so a row of grooves begins with a mark.
        flip = self._game.size + 1
        rows = [f"{flip - int(row[0]) if row[:1].isdigit() else ':'}{row[1:]}" for row in reversed(rows)]
        stocks = stocks.replace("first player", COLOURS[0]).replace("second player", COLOURS[1])
        return "\n".join(["", *(row.translate(marks) for row in rows), files.upper(), stocks])


def _require(words: list[str], pattern: str, example: str) -> None:
    if not re.fullmatch(pattern, " ".join(words)):
        raise UsageError(f"syntax error: write it like '{example}'")
