"""QTP's commands, as an engine answers them."""

import re
from collections.abc import Callable

import numpy as np

from gbdtbots.environments.quoridor.qtp.dialects import COLOURS, STANDARD
from gbdtbots.environments.quoridor.state import SIZE, STOCK
from gbdtbots.game import OVER, Game, States, UsageError

SEATS = {word: seat for seat, colour in enumerate(COLOURS) for word in (colour, colour[0])}


class Responder:
    """Each command takes its words in lower case, and returns the result or raises UsageError."""

    def __init__(self, game: Game, choose: Callable[[States, list[int]], int]) -> None:
        self._game, self._choose = game, choose
        self._states = [game.start(1)]
        self._moves: list[int] = []
        self.commands: dict[str, Callable[[list[str]], str]] = {
            "boardsize": self._boardsize,
            "walls": self._walls,
            "clear_board": self._clear_board,
            "playmove": lambda words: self._play(words, "playmove black E8", wall=False),
            "playwall": lambda words: self._play(words, "playwall white E7 horizontal", wall=True),
            "genmove": self._genmove,
            "undo": self._undo,
            "winner": self._winner,
            "showboard": self._showboard,
        }

    def _boardsize(self, words: list[str]) -> str:
        if _number(words, f"boardsize {SIZE}") != SIZE:
            raise UsageError(f"unacceptable size: this engine plays on {SIZE} by {SIZE} squares")
        return self._clear_board([])

    def _walls(self, words: list[str]) -> str:
        if _number(words, f"walls {STOCK}") != STOCK:
            raise UsageError(f"unacceptable number of walls: this engine plays with {STOCK} each")
        return ""

    def _clear_board(self, words: list[str]) -> str:
        del self._states[1:], self._moves[:]
        return ""

    def _play(self, words: list[str], example: str, *, wall: bool) -> str:
        text = STANDARD.read(" ".join(words[1:]))
        if text is None or text.endswith(("h", "v")) != wall:
            raise _syntax_error(example)
        self._require_turn(words[0], example)
        state = self._states[-1]
        move = int(self._game.find_moves(state, [text])[0])
        if move < 0:
            raise UsageError("illegal move: it lies off the board")
        if move not in self._game.legal_moves(state).moves:
            reason = self._game.why_illegal(state, move)
            respelled = re.sub(r"\b[a-i][1-9][hv]?\b", lambda named: STANDARD.write(named[0]), reason)
            raise UsageError(f"illegal move: {respelled}")
        self._apply(move)
        return ""

    def _genmove(self, words: list[str]) -> str:
        self._require_turn(" ".join(words), "genmove black")
        move = self._choose(self._states[-1], self._moves)
        self._apply(move)
        return STANDARD.write(self._game.move_names[move])

    def _undo(self, words: list[str]) -> str:
        kept = len(self._moves) - _number(words or ["1"], "undo 2")
        if kept < 0:
            raise UsageError(f"cannot undo: the moves so far number {len(self._moves)}")
        del self._states[kept + 1 :], self._moves[kept:]
        return ""

    def _winner(self, words: list[str]) -> str:
        returns = self._game.returns(self._states[-1])[0]
        return f"true {COLOURS[returns.argmax()]}" if returns.any() else "false"

    def _showboard(self, words: list[str]) -> str:
        *rows, files, stocks = self._game.text_board(self._states[-1]).splitlines()
        marks = str.maketrans("".join(self._game.marks), "BW")
        # An empty line would end the reply, so a row of grooves begins with a mark.
        rows = [f"{SIZE + 1 - int(row[0]) if row[:1].isdigit() else ':'}{row[1:]}" for row in reversed(rows)]
        stocks = stocks.replace("first player", COLOURS[0]).replace("second player", COLOURS[1])
        return "\n".join(["", *(row.translate(marks) for row in rows), files.upper(), stocks])

    def _require_turn(self, colour: str, example: str) -> None:
        if colour not in SEATS:
            raise _syntax_error(example)
        state = self._states[-1]
        mover = int(self._game.movers(state)[0])
        if mover == OVER:
            raise UsageError(f"illegal move: the game is {self._game.ending(state) or 'over'}")
        if SEATS[colour] != mover:
            raise UsageError(f"illegal move: {COLOURS[mover]} is to move")

    def _apply(self, move: int) -> None:
        self._states.append(self._game.apply(self._states[-1], np.array([move], np.int32)))
        self._moves.append(move)


def _number(words: list[str], example: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", " ".join(words)):
        raise _syntax_error(example)
    return int(words[0])


def _syntax_error(example: str) -> UsageError:
    return UsageError(f"syntax error: write it like '{example}'")
