"""GTP's commands about the game and its clock, as an engine answers them in any dialect."""

import re
from functools import partial

from gbdtbots.errors import ResignedError, UsageError
from gbdtbots.game import OVER
from gbdtbots.game.results import winner_of
from gbdtbots.notation.lines import legal_texts, match_move
from gbdtbots.play.arena.line import Line
from gbdtbots.play.engines.clock import share_of_clock
from gbdtbots.play.engines.dialects import COLOURS, GTP, PASS, RESIGN, Commands, find_dialect
from gbdtbots.play.players.agent import Go
from gbdtbots.play.players.thinker import Thinker

SEATS = {word: seat for seat, colour in enumerate(COLOURS) for word in (colour, colour[0])}
PERIOD_SHARE = 0.9
"""Of an overtime period. The rest is for the reply to reach the referee."""


class GtpGame:
    def __init__(self, thinker: Thinker, protocol: str) -> None:
        self._thinker, self._game, self._line = thinker, thinker.game, Line(thinker.game)
        self._dialect = find_dialect(self._game, protocol)
        self._plays_on = protocol == GTP
        """A referee of GTP need not know the rules, and asks until it hears of passes or a resignation."""
        self._undo_to: list[int] = []
        self._overtime_ms = 0
        self._first_move_time_ms: int | None = None
        self._move_times_ms: dict[int, int] = {}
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
        self._move_times_ms.clear()
        return ""

    def _play(self, words: list[str]) -> str:
        seat, text = _seat(words[:1], "play black a1"), self._dialect.read(" ".join(words[1:]))
        if text is None:
            raise _syntax_error("play black a1")
        before = len(self._line.moves)
        if not (self._plays_on and (text == RESIGN or (text == PASS and self._line.mover == OVER))):
            self._give_turn(seat)
            if (move := match_move(self._game, self._line.state, text)) < 0:
                reason = self._dialect.why_illegal(self._game, self._line.state, text)
                self._line.cut(before)
                raise UsageError(f"illegal move: {reason}")
            self._line.push(move)
        self._undo_to.append(before)
        return ""

    def _genmove(self, words: list[str], *, keep: bool = True) -> str:
        before, reply = len(self._line.moves), ""
        try:
            reply = self._move_for(_seat(words, "genmove black"))
        finally:
            if reply and keep:
                self._undo_to.append(before)
            else:
                self._line.cut(before)
        return reply

    def _move_for(self, seat: int) -> str:
        line = self._line
        if self._plays_on and (returns := line.returns()):
            return RESIGN if winner_of(returns) == 1 - seat else PASS
        self._give_turn(seat)
        go = Go(move_time_ms=self._move_times_ms.get(seat, self._first_move_time_ms))
        try:
            line.push(int(self._thinker.think(line.turn, go).moves[0]))
        except ResignedError:
            return RESIGN
        return self._dialect.write(line.texts[-1])

    def _give_turn(self, seat: int) -> None:
        """Some referees leave out a forced pass, so it is made here."""
        line = self._line
        if line.mover == OVER:
            raise UsageError(f"illegal move: the game is {self._game.ending(line.state) or 'over'}")
        if line.mover != seat and list(legal := legal_texts(self._game, line.state)) == [PASS]:
            line.push(legal[PASS])
            if line.mover != seat:
                line.cut(len(line.moves) - 1)
        if line.mover != seat:
            raise UsageError(f"illegal move: {COLOURS[line.mover]} is to move")

    def _undo(self, words: list[str]) -> str:
        (count,) = _numbers(words or ["1"], 1, "undo 2")
        if count > len(self._undo_to):
            raise UsageError(f"cannot undo: the moves so far number {len(self._undo_to)}")
        for _ in range(count):
            self._line.cut(self._undo_to.pop())
        return ""

    def _showboard(self, words: list[str]) -> str:
        rows = self._game.text_board(self._line.state).splitlines()
        return "\n".join(["", *filter(str.strip, rows)])  # an empty line would end the reply

    def _final_score(self, words: list[str]) -> str:
        if (returns := self._line.returns()) is None:
            raise UsageError("cannot score: the game is not over")
        lead = returns[0] - returns[1]
        margin = "" if sorted(returns) == [-1, 1] else f"{abs(lead):g}"
        return f"{'B' if lead > 0 else 'W'}+{margin}" if lead else "0"

    def _time_settings(self, words: list[str]) -> str:
        main, period, moves = _numbers(words, 3, "time_settings 300 10 1")
        self._overtime_ms = int(1000 * PERIOD_SHARE * period / moves) if moves else 0
        unlimited = not moves and (period or not main)
        self._first_move_time_ms = None if unlimited else max(share_of_clock(1000 * main), self._overtime_ms)
        self._move_times_ms.clear()
        return ""

    def _time_left(self, words: list[str]) -> str:
        example = "time_left black 60 0"
        seat, (seconds, moves) = _seat(words[:1], example), _numbers([*words[1:], "0"][:2], 2, example)
        in_main_time = max(share_of_clock(1000 * seconds), self._overtime_ms)
        in_overtime = int(1000 * PERIOD_SHARE * seconds / max(moves, 1))
        self._move_times_ms[seat] = max(in_overtime if moves else in_main_time, 1)
        return ""


def _seat(words: list[str], example: str) -> int:
    if (seat := SEATS.get(" ".join(words))) is None:
        raise _syntax_error(example)
    return seat


def _numbers(words: list[str], count: int, example: str) -> list[int]:
    if len(words) != count or not all(re.fullmatch(r"[0-9]{1,7}", word) for word in words):
        raise _syntax_error(example)
    return list(map(int, words))


def _syntax_error(example: str) -> UsageError:
    return UsageError(f"syntax error: write it like '{example}'")
