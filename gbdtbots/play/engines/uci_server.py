"""The UCI-like protocol, as an engine speaks it. A search runs in a thread, so that lines are still read."""

import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from gbdtbots.errors import UsageError, unknown
from gbdtbots.game import CHANCE, OVER
from gbdtbots.notation.lines import Variation
from gbdtbots.play.engines.lines import ENGINE_NAME, TOO_LONG, Say, failures_told, printable
from gbdtbots.play.engines.uci_go import read_go
from gbdtbots.play.players.agent import Analysis, Go, Turn
from gbdtbots.play.players.thinker import Thinker
from gbdtbots.settings.schema import MAX_THREADS

QUIT_SECONDS = 2
"""How long `quit` waits for the move of a player that cannot be stopped."""
NO_MOVE = "(none)"


class UciServer:
    def __init__(self, thinker: Thinker, say: Say, threads: int = 1) -> None:
        self._threads = threads
        self._thinker, self._game, self._say = thinker, thinker.game, say
        self._texts: list[str] = []
        self._variation = Variation(self._game)
        self._new_game = False
        self._request = Go()
        self._pondering: Go | None = None
        """The search on the opponent's time, until `ponderhit` or `stop`."""
        self._search: threading.Thread | None = None
        self._commands: dict[str, Callable[[list[str]], None]] = {
            "uci": self._uci,
            "isready": self._isready,
            "ucinewgame": self._ucinewgame,
            "position": self._position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponderhit,
            "setoption": self._setoption,
            "debug": lambda words: None,
            "register": lambda words: None,
        }

    def serve(self, lines: Iterable[str | None]) -> None:
        """Until `quit`, or until the lines have ended and the last search is done."""
        try:
            for line in lines:
                if line is None:
                    self._error(TOO_LONG)
                elif words := line.split():
                    if words[0].lower() == "quit":
                        return
                    self._obey(words)
            self._finish_search()
        finally:
            self._stop([])
            if self._search:
                self._search.join(QUIT_SECONDS)

    def _obey(self, words: list[str]) -> None:
        """UCI asks that unknown words before a command be skipped."""
        with failures_told(self._error):
            for place, word in enumerate(words):
                if word.lower() in self._commands:
                    self._commands[word.lower()](words[place + 1 :])
                    return
            raise unknown("command", words[0][:40], [*self._commands, "quit"])

    def _error(self, text: str) -> None:
        self._say(f"info string error {printable(text, 2000)}")

    def _uci(self, words: list[str]) -> None:
        self._say(f"id name {ENGINE_NAME} {printable(self._thinker.player.name)}\nid author gbdtbots")
        self._say(f"option name Threads type spin default {self._threads} min 1 max {MAX_THREADS}")
        self._say("option name Ponder type check default false\nuciok")

    def _setoption(self, words: list[str]) -> None:
        """A GUI sets options such as Hash whether or not they were offered."""
        if found := re.fullmatch(r"name threads\b(?: value)? ?(.*)", " ".join(words).lower()):
            if not re.fullmatch(r"[0-9]{1,6}", found[1]) or not 1 <= int(found[1]) <= MAX_THREADS:
                raise UsageError(f"Threads needs a whole number from 1 to {MAX_THREADS}")
            self._threads = int(found[1])

    def _isready(self, words: list[str]) -> None:
        with failures_told(self._error):
            if not (self._search and self._search.is_alive()):
                self._thinker.warm_up()
        self._say("readyok")

    def _ucinewgame(self, words: list[str]) -> None:
        self._position(["startpos"])
        self._new_game = True

    def _position(self, words: list[str]) -> None:
        if [word.lower() for word in words[:2]] not in (["startpos"], ["startpos", "moves"]):
            raise UsageError("Write: position startpos [moves MOVE...]")
        texts = self._game.split_moves(" ".join(words[2:]))
        continues = texts[: len(self._texts)] == self._texts
        variation = self._variation if continues else Variation(self._game)
        variation.extend(texts[len(variation.moves) :])
        self._texts, self._variation = texts, variation

    def _go(self, words: list[str]) -> None:
        turn = Turn.alone(self._variation.state, self._variation.moves)
        mover = int(self._game.movers(turn.states)[0])
        request = read_go(words, mover, self._error)
        request = replace(request, report=self._report, threads=self._threads)
        self._finish_search()
        if mover == CHANCE:
            self._error("Chance is to move. Add its outcome to the position's moves.")
        if mover in (CHANCE, OVER):
            self._say(f"bestmove {NO_MOVE}")
            return
        if self._new_game:
            self._thinker.forget()
        self._new_game, self._request = False, request
        if "ponder" in map(str.lower, words):
            self._pondering = Go(infinite=True, report=self._report, threads=self._threads)
        self._search = threading.Thread(
            target=self._answer, args=(turn, request, self._pondering), daemon=True
        )
        self._search.start()

    def _ponderhit(self, words: list[str]) -> None:
        if self._pondering:
            self._pondering.stop.set()
        self._pondering = None

    def _stop(self, words: list[str]) -> None:
        self._request.stop.set()
        self._ponderhit([])

    def _finish_search(self) -> None:
        if self._request.infinite or self._pondering:
            self._stop([])  # no stop can be read while this waits
        if self._search:
            self._search.join()

    def _answer(self, turn: Turn, request: Go, pondering: Go | None) -> None:
        best = NO_MOVE
        with suppress(BrokenPipeError):  # the reader has gone, and the input will end too
            try:
                with failures_told(self._error):
                    if pondering:  # the search that follows keeps this one's tree
                        self._thinker.think(turn, pondering)
                        pondering.stop.wait()
                    best = self._game.move_texts(turn.states, self._thinker.think(turn, request).moves)[0]
                    if request.infinite:
                        request.stop.wait()
            finally:
                self._say(f"bestmove {best}")

    def _report(self, analyses: list[Analysis], seconds: float) -> None:
        view, line = analyses[0], analyses[0].principal_variation
        if not any(move.visits for move in view.moves):
            return  # a player without a tree
        self._say(
            f"info depth {len(line)} score cp {round(100 * view.value)} nodes {view.simulations} "
            f"nps {round(view.simulations / seconds)} time {round(1000 * seconds)} pv {' '.join(line)}"
        )
