"""GTP's commands about the game and its clock, as an engine answers them in any dialect."""

import math
import re
import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gbdtbots.errors import ResignedError, UsageError
from gbdtbots.game import OVER
from gbdtbots.game.results import winner_of
from gbdtbots.loading.customs import customs_of
from gbdtbots.notation.lines import legal_texts, match_move
from gbdtbots.notation.words import SWAPS
from gbdtbots.play.arena.line import Line
from gbdtbots.play.engines.clock import Clock
from gbdtbots.play.engines.dialects import CELL, COLOURS, GTP, PASS, RESIGN, Commands, find_dialect
from gbdtbots.play.players.agent import Go
from gbdtbots.play.players.thinker import Thinker

COLOUR_NUMBERS = {word: number for number, colour in enumerate(COLOURS) for word in (colour, colour[0])}
SWAP_SIDES = "swap-sides"


class _View(NamedTuple):
    """How the referee's board relates to the game that is played here."""

    is_mirrored: bool = False
    """Where White has begun, it is the first seat on the mirrored board."""
    may_mirror: bool = False
    """After `swap-pieces`, by which some referees mean a swap of sides. The next colour shows which."""


class GtpGame:
    def __init__(self, thinker: Thinker, protocol: str) -> None:
        self._thinker, self._game, self._line = thinker, thinker.game, Line(thinker.game)
        self._dialect = find_dialect(self._game, protocol)
        self._plays_on = protocol == GTP
        """A referee of GTP need not know the rules, and asks until it hears of passes or a resignation."""
        self._mirror = customs_of(self._game).mirrored
        self._view = _View()
        self._undo_to: list[tuple[int, _View]] = []
        self._full_clock: Clock | None = None
        self._clocks: dict[int, Clock] = {}
        """By colour."""
        self.commands: Commands = {
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "komi": lambda words: "",
            "play": self._play,
            "genmove": self._genmove,
            "reg_genmove": partial(self._genmove, keep=False),
            "undo": self._undo,
            "showboard": self._showboard,
            "final_score": self._final_score,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
            "hexgui-analyze_commands": lambda words: "string/Show board/showboard",
            **self._dialect.commands(self._game, lambda: self._line.state, self._play),
        }

    def _boardsize(self, words: list[str]) -> str:
        columns, rows = _numbers(words * 2 if len(words) == 1 else words, 2, "boardsize 9")
        if (size := self._dialect.size) and size != (columns, rows):
            raise UsageError(
                f"unacceptable size: this engine was started for {self._game.name}, on {size[0]} by {size[1]}"
            )
        return self._clear_board([])

    def _clear_board(self, words: list[str]) -> str:
        self._line.cut(0)
        self._undo_to.clear()
        self._view = _View()
        self._wind_clocks()
        return ""

    def _play(self, words: list[str]) -> str:
        colour, text = _colour(words[:1], "play black a1"), self._dialect.read(" ".join(words[1:]))
        if text is None:
            raise _syntax_error("play black a1")
        before = self._now
        if self._mirror and text in SWAPS and len(self._line.moves) == 1:
            self._view = self._view._replace(may_mirror=text != SWAP_SIDES)
        elif not (self._plays_on and (text == RESIGN or (text == PASS and self._line.mover == OVER))):
            try:
                self._give_turn(colour)
                if (move := match_move(self._game, self._line.state, text := self._seen(text))) < 0:
                    reason = self._dialect.why_illegal(self._game, self._line.state, text)
                    raise UsageError(f"illegal move: {CELL.sub(lambda cell: self._seen(cell[0]), reason)}")
            except UsageError:
                self._go_back(*before)
                raise
            self._line.push(move)
        self._undo_to.append(before)
        return ""

    def _genmove(self, words: list[str], *, keep: bool = True) -> str:
        colour, before, reply = _colour(words, "genmove black"), self._now, ""
        clock, started = self._clocks.get(colour), time.perf_counter()
        try:
            reply = self._move_for(colour, Go(move_time_ms=clock.move_time_ms() if clock else None))
        finally:
            if reply and keep:
                self._undo_to.append(before)
            else:
                self._go_back(*before)
        if clock and keep:
            clock.count_move(math.ceil(1000 * (time.perf_counter() - started)))
        return reply

    def _move_for(self, colour: int, go: Go) -> str:
        line = self._line
        if self._plays_on and (returns := line.returns()):
            return RESIGN if winner_of(returns) == 1 - self._seat(colour) else PASS
        self._give_turn(colour)
        try:
            line.push(int(self._thinker.think(line.turn, go).moves[0]))
        except ResignedError:
            return RESIGN
        return self._dialect.write(self._seen(line.texts[-1]))

    @property
    def _now(self) -> tuple[int, _View]:
        return len(self._line.moves), self._view

    def _go_back(self, plies: int, view: _View) -> None:
        self._line.cut(plies)
        self._view = view

    def _seat(self, colour: int) -> int:
        """Or a seat's colour."""
        return colour ^ self._view.is_mirrored

    def _seen(self, move: str) -> str:
        """The referee's move as it is played here, or the other way round."""
        return self._mirror(move) if self._mirror and self._view.is_mirrored else move

    def _give_turn(self, colour: int) -> None:
        """Some referees leave out a forced pass, so it is made here."""
        line = self._line
        if line.mover == OVER:
            raise UsageError(f"illegal move: the game is {self._game.ending(line.state) or 'over'}")
        may_mirror = self._view.may_mirror or bool(self._mirror and not line.moves)
        self._view = _View(self._view.is_mirrored ^ (may_mirror and line.mover != self._seat(colour)))
        seat = self._seat(colour)
        if line.mover != seat and list(legal := legal_texts(self._game, line.state)) == [PASS]:
            line.push(legal[PASS])
            if line.mover != seat:
                line.cut(len(line.moves) - 1)
        if line.mover != seat:
            raise UsageError(f"illegal move: {COLOURS[self._seat(line.mover)]} is to move")

    def _undo(self, words: list[str]) -> str:
        (count,) = _numbers(words or ["1"], 1, "undo 2")
        if count > len(self._undo_to):
            raise UsageError(f"cannot undo: the moves so far number {len(self._undo_to)}")
        for _ in range(count):
            self._go_back(*self._undo_to.pop())
        return ""

    def _showboard(self, words: list[str]) -> str:
        rows = self._game.text_board(self._line.state).splitlines()
        if self._view.is_mirrored:
            rows.append(f"White began, so this board is mirrored and {self._game.marks[0]} is White.")
        return "\n".join(["", *filter(str.strip, rows)])  # an empty line would end the reply

    def _final_score(self, words: list[str]) -> str:
        if (returns := self._line.returns()) is None:
            raise UsageError("cannot score: the game is not over")
        lead = returns[self._seat(0)] - returns[self._seat(1)]
        margin = "" if sorted(returns) == [-1, 1] else f"{abs(lead):g}"
        return f"{'B' if lead > 0 else 'W'}+{margin}" if lead else "0"

    def _time_settings(self, words: list[str]) -> str:
        main, period, moves = _numbers(words, 3, "time_settings 300 10 1")
        unlimited = not moves and (period or not main)
        self._full_clock = None if unlimited else Clock(1000 * main, 1000 * period, moves)
        self._wind_clocks()
        return ""

    def _wind_clocks(self) -> None:
        full = self._full_clock
        self._clocks = {colour: replace(full) for colour in range(len(COLOURS))} if full else {}

    def _time_left(self, words: list[str]) -> str:
        example = "time_left black 60 0"
        colour, (seconds, moves) = _colour(words[:1], example), _numbers([*words[1:], "0"][:2], 2, example)
        full = self._full_clock or Clock(0, 1000 * seconds, moves)
        self._clocks[colour] = replace(full, left_ms=1000 * seconds, moves_left=moves)
        return ""


def _colour(words: list[str], example: str) -> int:
    if (colour := COLOUR_NUMBERS.get(" ".join(words))) is None:
        raise _syntax_error(example)
    return colour


def _numbers(words: list[str], count: int, example: str) -> list[int]:
    if len(words) != count or not all(re.fullmatch(r"[0-9]{1,7}", word) for word in words):
        raise _syntax_error(example)
    return list(map(int, words))


def _syntax_error(example: str) -> UsageError:
    return UsageError(f"syntax error: write it like '{example}'")
