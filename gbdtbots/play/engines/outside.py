"""Outside engines as players: this side is the referee."""

import os
import re
import shlex
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from gbdtbots.errors import GbdtbotsError, IllegalMoveError, ResignedError, UsageError, unknown
from gbdtbots.game import Game
from gbdtbots.notation.lines import read_move
from gbdtbots.play.arena.line import Line
from gbdtbots.play.engines.dialects import COLOURS, PASS, RESIGN, WithoutColumnI, find_dialect
from gbdtbots.play.engines.lines import printable
from gbdtbots.play.engines.move_times import clock_commands
from gbdtbots.play.engines.process import TIMEOUT_VARIABLE, EngineProcess, MisbehaviourError
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Limit, Player, Tables, Turn

UCI = "uci"
TIMEOUT_SECONDS = 30.0
MAX_TIMEOUT_SECONDS = 86_400
LOADING_FACTOR = 4
"""An engine may load or compile when it is told to get ready."""
SLOWEST_NODES_A_SECOND = 1000
OPTION = re.compile(r"([^=/\\\r\n]+)=([^\r\n]*)")


@dataclass(frozen=True)
class EnginePlayer(Player):
    name: str
    protocol: str
    command: tuple[str, ...]
    limit: Limit
    timeout: float
    options: tuple[tuple[str, str], ...] = ()
    """The NAME=VALUE words before the program."""

    @classmethod
    def named(cls, game: Game, name: str, limit: Limit) -> "EnginePlayer":
        """Nothing is started or looked for yet: on a cluster, only the workers need have the program."""
        protocol, _, line = name.partition(":")
        protocol = protocol.lower()
        if protocol != UCI:
            find_dialect(game, protocol)
        try:
            words = split_command(line, windows=os.name == "nt")
        except ValueError as error:
            raise UsageError(f"Cannot read the command of the player {name}: {error}. Mend it.") from None
        options = tuple(
            (found[1], found[2]) for found in takewhile(bool, map(OPTION.fullmatch, words)) if found
        )
        if not (command := tuple(words[len(options) :])):
            raise UsageError(f"The player {name} names no program. Write '{protocol}:./engine ARGUMENTS'.")
        return cls(name, protocol, command, limit, _timeout(), options)

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return (_UciAgent if self.protocol == UCI else _GtpAgent)(game, self)

    @property
    def is_timed(self) -> bool:
        return True

    @property
    def move_seconds(self) -> float:
        """How long a move may take before the engine counts as hung."""
        thinking = (self.limit.move_time_ms or 0) / 1000
        return self.timeout + 2 * thinking + (self.limit.simulations or 0) / SLOWEST_NODES_A_SECOND


def split_command(line: str, *, windows: bool) -> list[str]:
    """By a shell's rules of quoting. On Windows a backslash belongs to a path, and escapes nothing."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if windows else "\\"
    return list(lexer)


def _timeout() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip() or str(TIMEOUT_SECONDS)
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or not 0 < float(text) <= MAX_TIMEOUT_SECONDS:
        raise UsageError(
            f"{TIMEOUT_VARIABLE} is '{text}'. Set it to a number of seconds up to {MAX_TIMEOUT_SECONDS:,}."
        )
    return float(text)


class _EngineAgent(Agent):
    """One process, which is shown each table's game in turn."""

    def __init__(self, game: Game, player: EnginePlayer) -> None:
        self.game, self.player = game, player
        self.clock_fault = "" if player.limit.move_time_ms else "had no --move-time"
        self._own_limit, self._line, self._begun = player.limit, Line(game), False
        try:
            self.process = EngineProcess(player.command)
        except FileNotFoundError as error:
            raise UsageError(
                f"The engine {player.name} cannot start: there is no program '{error}' that may be run. "
                "Check the path and its permissions. Write ./ before a program in this folder, and put "
                "quotes around a path with spaces. On a cluster, every worker needs the program."
            ) from None
        with self._blamed():
            self.greet()
            self._begin()

    @abstractmethod
    def greet(self) -> None: ...

    @abstractmethod
    def new_game(self) -> None: ...

    @abstractmethod
    def request_move(self, moves: list[tuple[int, str]], seat: int) -> tuple[str, str]:
        """The engine's move after these seats' moves, as it wrote it and in the game's notation."""

    def warm_up(self) -> None:
        """The engine got ready when it started."""

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        if (limit := go.one_limit(self._own_limit)) != self.player.limit:
            # GTP sets its clock when a game begins.
            self.player, self._begun = replace(self.player, limit=limit), False
        with self._blamed():
            return Choices(np.array([self._move_after(history) for history in turn.histories], np.int32))

    def leave(self, tables: Tables) -> None:
        self._begun = False

    def close(self) -> None:
        self.process.close()

    def _begin(self) -> None:
        self._line.cut(0)
        self.new_game()
        self._begun = True

    def _move_after(self, history: list[int]) -> int:
        line = self._line
        if not self._begun or history[: len(line.moves)] != line.moves:
            self._begin()
        for move in history[len(line.moves) :]:
            line.push(move)
        written, text = self.request_move(list(zip(line.movers, line.texts, strict=False)), line.mover)
        if written.lower() == RESIGN:
            raise ResignedError(f"The engine {self.player.name} resigns.")
        try:
            line.push(read_move(self.game, line.state, printable(text, 40)))
        except IllegalMoveError as error:
            raise MisbehaviourError(f"played the illegal move '{printable(written, 40)}'. {error}") from None
        return line.moves[-1]

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except ResignedError:
            self._begun = False
            raise
        except BaseException as error:
            self.close()
            if not isinstance(error, MisbehaviourError):
                raise
            lines = [f"The engine {self.player.name} {error}."]
            if last_words := self.process.last_words():
                lines.append(f"Its standard error ends: {last_words}")
            lines.append(f"Moves so far: {' '.join(self._line.texts) or 'none'}")
            lines.append(f"Check that it speaks {self.player.protocol} and plays {self.game.name}.")
            raise GbdtbotsError("\n".join(lines)) from None


class _UciAgent(_EngineAgent):
    OFFER = re.compile(r"option name (.+?) type (.*)")

    def greet(self) -> None:
        with self.process.exchange("uci", seconds=self.player.timeout) as lines:
            greeting = takewhile(lambda line: line.split()[:1] != ["uciok"], lines)
            offered = {found[1].lower(): found[2] for found in map(self.OFFER.match, greeting) if found}
        # An engine ignores what it does not know, and would play with other settings than were asked.
        for name, value in self.player.options:
            if name.lower() not in offered:
                raise unknown(f"option of {self.player.command[0]}", name, map(printable, offered))
            choices = offered[name.lower()].lower().split(" var ")[1:]
            if choices and value.lower() not in choices:
                raise unknown(f"value of {name}", value, map(printable, choices))
            setting = f"setoption name {name} value {value}".removesuffix(" value ")
            self._await("readyok", setting, "isready", seconds=LOADING_FACTOR * self.player.timeout)

    def new_game(self) -> None:
        self._await("readyok", "ucinewgame", "isready", seconds=LOADING_FACTOR * self.player.timeout)

    def request_move(self, moves: list[tuple[int, str]], seat: int) -> tuple[str, str]:
        position = " ".join(["position startpos", *["moves"] * bool(moves), *(text for _, text in moves)])
        with self.process.exchange(position, "isready", seconds=self.player.timeout) as lines:
            while (line := next(lines)) != "readyok":
                if line.startswith("info string error"):
                    raise MisbehaviourError(f"refused the position, with '{printable(line)}'")
        limit = self.player.limit
        go = f"go movetime {limit.move_time_ms}" if limit.move_time_ms else "go"
        go += f" nodes {limit.simulations}" if limit.simulations else ""
        move = "".join(self._await("bestmove", go, seconds=self.player.move_seconds)[:1])
        return move, move

    def _await(self, keyword: str, *commands: str, seconds: float) -> list[str]:
        """The words after `keyword`, from the first line that begins with it."""
        with self.process.exchange(*commands, seconds=seconds) as lines:
            return next(words[1:] for words in map(str.split, lines) if words[:1] == [keyword])


class _GtpAgent(_EngineAgent):
    REPLY = re.compile(r"([=?])(?![-=?])\s*(.*)")
    """A banner such as ===== is no reply."""

    def greet(self) -> None:
        self._dialect = find_dialect(self.game, self.player.protocol)
        self._name = self._call("name", self.player.timeout, optional=True) or ""

    def new_game(self) -> None:
        self._told = 0
        commands = ["clear_board", *self._dialect.rules, *map(" ".join, self.player.options)]
        if self._dialect.size:
            columns, rows = self._dialect.size
            commands.insert(0, f"boardsize {columns}" + f" {rows}" * (rows != columns))
        for command in commands:
            self._call(command, LOADING_FACTOR * self.player.timeout)
        if move_time := self.player.limit.move_time_ms:
            self.clock_fault = self._set_clock(move_time)

    def _set_clock(self, move_time_ms: int) -> str:
        """Returns how the engine's time then differs from that, if it does."""
        commands, given_ms = clock_commands(self._name, self._dialect, move_time_ms)
        for command in commands:
            if self._call(command, self.player.timeout, optional=True) is None:
                return f"refused '{command}'"
        if not commands:
            return "cannot be told a time"
        return "" if given_ms == move_time_ms else f"could only be given {given_ms:,} ms a move"

    def request_move(self, moves: list[tuple[int, str]], seat: int) -> tuple[str, str]:
        for mover, move in moves[self._told :]:
            # Some engines make a forced pass by themselves, and refuse to be told of it.
            self._call(self._dialect.tell(COLOURS[mover], move), self.player.timeout, optional=move == PASS)
        written = self._call(f"genmove {COLOURS[seat]}", self.player.move_seconds) or ""
        self._told = len(moves) + 1
        if (read := self._dialect.read(written)) is None and isinstance(self._dialect, WithoutColumnI):
            raise MisbehaviourError(f"played '{printable(written, 40)}', but GTP's columns skip the letter I")
        return written, read or written

    def _call(self, command: str, seconds: float, *, optional: bool = False) -> str | None:
        """None if an `optional` command was refused."""
        with self.process.exchange(command, seconds=seconds) as lines:
            sign, result = next(filter(None, map(self.REPLY.match, lines))).groups()
        if sign == "?" and not optional:
            raise MisbehaviourError(f"refused '{command}', with '? {printable(result)}'")
        return result if sign == "=" else None
