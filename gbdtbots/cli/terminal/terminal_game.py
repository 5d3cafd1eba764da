"""The dialogue of `play`."""

import contextlib
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from gbdtbots.cli.terminal.board_text import board_text, move_text, printable, seat_names, seat_style
from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, OVER, Game
from gbdtbots.game.results import returns_of
from gbdtbots.loading.discovery import is_built_in
from gbdtbots.notation.lines import legal_texts, single_move
from gbdtbots.play.arena.line import UNSEEN, Line, result_text
from gbdtbots.play.engines import names_engine
from gbdtbots.play.players.agent import Agent, Limit, Player
from gbdtbots.play.players.analysis import analyze
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.play.players.levels import LEVELS
from gbdtbots.roster.names import HUMAN, find_generation, split_level, with_level
from gbdtbots.roster.opponents import analysts, opponents
from gbdtbots.roster.packed import names_packed
from gbdtbots.seeds import seeded
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.replays import Replay

COMMANDS = {
    "hint": "ask a bot for its best moves",
    "undo": "take back your last move",
    "moves": "list the legal moves",
    "board": "show the board again",
    "resign": "give up",
    "quit": "stop, with a command to go on later",
    "help": "show this list",
}
ALIASES = {"?": "help", "u": "undo", "q": "quit", "exit": "quit"}
HINTS_SHOWN = 3


class Seat(NamedTuple):
    name: str
    agent: Agent | None
    """None for a human."""


class Figures(NamedTuple):
    value: float | None = None
    policy: dict[str, float] | None = None
    simulations: int = 0


@dataclass
class Adviser:
    """Hints come from the opponent if that is a bot, and else from the best bot at hand."""

    game: Game
    seated: list[str]
    limit: Limit
    data: DataFolder

    @cached_property
    def player(self) -> Player:
        bots = analysts(opponents(self.game, self.data))
        at_full_strength = (split_level(name)[0] for name in self.seated)
        best = bots[0] if bots else f"{self.data.default_species(self.game)}-best"
        name = next((name for name in at_full_strength if name in bots or names_packed(name)), best)
        return find_generation(self.game, name, self.data).player(self.game, self.limit)


def level_hint(seated: list[str]) -> str:
    """What a person who sits down against these players should know about levels."""
    bots = [name for name in seated if name not in (HUMAN, *BASELINES) and not names_engine(name)]
    if not bots:
        return ""
    name, level = split_level(bots[0])
    if level:
        return f"{bots[0]} plays at level {level} of {max(LEVELS)}: {LEVELS[level].title}."
    easiest, hardest = (f"{with_level(name, n)} ({LEVELS[n].title})" for n in (min(LEVELS), max(LEVELS)))
    return f"To choose how well it plays, name a level, from {easiest} to {hardest}."


def read_line(prompt: str, shown: Console) -> str | None:
    """None at the end of input."""
    try:
        if sys.stdin.isatty() and not shown.stderr:
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401 (gives `input` its line editing and history)
            return input(prompt).strip()
        shown.print(prompt, end="")
        typed = input().strip()
    except EOFError:
        shown.print()
        return None
    except KeyboardInterrupt:
        shown.print()
        raise
    except UnicodeError:
        raise UsageError("The input is not UTF-8 text. Give one move a line.") from None
    if not sys.stdin.isatty():
        shown.print(printable(typed[:80]))  # as a terminal would have echoed it
    return typed.removeprefix("\ufeff")


class TerminalGame:
    def __init__(self, line: Line, seats: list[Seat], adviser: Adviser, seed: int, shown: Console) -> None:
        self._line, self._seats, self._adviser, self._seed, self._shown = line, seats, adviser, seed, shown
        self._game = line.game
        self._names = seat_names(line.game, [seat.name for seat in seats])
        self._humans = [place for place, seat in enumerate(seats) if seat.agent is None]
        self._opening = len(line.moves)
        self._figures = [Figures()] * len(line.moves)
        self._at_keyboard: int | None = None
        self._resigned: int | None = None

    @property
    def is_over(self) -> bool:
        return self._line.mover == OVER or self._resigned is not None

    def say(self, text: str | Text = "") -> None:
        self._shown.print(text, soft_wrap=True)

    def play(self) -> None:
        """Until the game ends or a human leaves it."""
        line = self._line
        if self._humans:
            self.say(f"Type a move, or one of: {', '.join(COMMANDS)}.")
        while not self.is_over:
            if line.mover == CHANCE:
                # Seeded by the ply, so that undo does not roll the dice anew.
                self._push(line.roll(seeded(self._seed, "chance", len(line.moves))))
            elif agent := self._seats[line.mover].agent:
                self._bot_turn(agent)
            elif not self._human_turn():
                return
        if line.mover == OVER:
            self._show_board()
            if self._game.has_hidden_information:
                self.say(f"All moves: {' '.join(line.texts)}")
        replay = self.replay()
        self.say(Text(result_text(self._game, replay.returns, self._names, replay.ending), "bold"))

    def replay(self) -> Replay:
        game, line = self._game, self._line
        returns, ending = line.returns(), game.ending(line.state) if line.mover == OVER else ""
        if self._resigned is not None:
            ending = f"{self._names[self._resigned]} resigned"
            if game.is_duel:
                returns = returns_of(game, 1 - self._resigned)
        return Replay(
            id=f"play-{self._seed}",
            game=game.name,
            built_in=is_built_in(game),
            players=[seat.name for seat in self._seats],
            opening=min(self._opening, len(line.moves)),
            returns=returns,
            ending=ending,
            simulations=sum(figures.simulations for figures in self._figures),
            moves=line.texts,
            seats=line.movers[:-1],
            values=[figures.value for figures in self._figures],
            policies=[figures.policy for figures in self._figures],
        )

    def _show_board(self) -> None:
        self.say()
        self.say(board_text(self._line, len(self._line.moves)))
        self.say()

    def _push(self, move: int, figures: Figures | None = None) -> None:
        line, ply, figures = self._line, len(self._line.moves), figures or Figures()
        line.push(move)
        self._figures.append(figures)
        seat = line.movers[ply]
        if seat in self._humans:
            return
        if self._humans and line.shown_move(ply, self._humans[0]) == UNSEEN:
            self.say(move_text(ply, seat, self._names, "has moved"))
            return
        said = move_text(ply, seat, self._names, line.texts[ply])
        if figures.value is not None and not (self._humans and line.keeps_secrets):  # it would tell its hand
            effort = f", {figures.simulations:,} simulations" if figures.simulations else ""
            said.append(f"  (value {figures.value:+.2f} for itself{effort})", "dim")
        self.say(said)

    def _bot_turn(self, agent: Agent) -> None:
        if not self._humans:
            self._show_board()
        with self._shown.status(Text(f"{self._names[self._line.mover]} is thinking")):
            choices = agent.think(self._line.turn)
        figures = Figures(
            None if choices.values is None else round(float(choices.values[0]), 4),
            choices.policies[0] if choices.policies else None,
            0 if choices.simulations is None else int(choices.simulations[0]),
        )
        self._push(int(choices.moves[0]), figures)

    def _human_turn(self) -> bool:
        """False if the human leaves."""
        line = self._line
        if not self._hand_over():
            return False
        self._show_board()
        while (typed := read_line(f"{self._names[line.mover]} to move> ", self._shown)) is not None:
            # A move of the game outranks a command of the same name, unless that follows a slash.
            is_move = typed.lower() in map(str.lower, legal_texts(self._game, line.state))
            word = "" if is_move else typed.lower().removeprefix("/")
            try:
                match ALIASES.get(word, word):
                    case "quit":
                        return False
                    case "resign":
                        self._resigned = line.mover
                        return True
                    case "undo":
                        self._undo()
                        return True
                    case "hint":
                        self._hint()
                    case "moves":
                        self._shown.print(" ".join(legal_texts(self._game, line.state)))
                    case "board":
                        self._show_board()
                    case "help":
                        self.say("\n".join(f"  {name:<7} {does}" for name, does in COMMANDS.items()))
                    case _ if typed:
                        self._push(line.read(single_move(self._game, line.state, typed)))
                        return True
            except UsageError as error:
                self.say(Text(printable(str(error)), "red"))
        return False

    def _hand_over(self) -> bool:
        """Keep one human's secrets from the next. False at the end of input."""
        mover, previous = self._line.mover, self._at_keyboard
        self._at_keyboard = mover
        if not self._line.keeps_secrets or previous in (None, mover) or not sys.stdin.isatty():
            return True
        self._shown.clear()
        self.say(Text.assemble("Pass the keyboard to ", (self._names[mover], seat_style(mover)), "."))
        return read_line("Press Enter when ready. ", self._shown) is not None

    def _undo(self) -> None:
        line = self._line
        plies = [ply for ply, seat in enumerate(line.movers[:-1]) if seat in self._humans]
        if not plies:
            raise UsageError("You have made no move to take back.")
        self.say(f"Took back {line.shown_move(plies[-1], line.mover)}.")
        line.cut(plies[-1])
        del self._figures[plies[-1] :]
        self._opening = min(self._opening, plies[-1])

    def _hint(self) -> None:
        with self._shown.status("Thinking"):
            player = self._adviser.player
            found = next(analyze(self._game, player, [self._line.state]))
        proven = ", proven" if found.proven else ""
        self.say(f"Hint from {player.name}: {found.best_move} (value {found.value:+.2f} for you{proven})")
        if found.moves[0].probability < 1:
            mix = ", ".join(f"{move.move} {move.probability:.0%}" for move in found.moves[:HINTS_SHOWN])
            self.say(f"  It plays: {mix}")
        if len(found.principal_variation) > 1:
            self.say(f"  Expected play: {' '.join(found.principal_variation[:10])}")
        if others := [move for move in found.moves[1:HINTS_SHOWN] if move.value is not None]:
            self.say(f"  Next best: {', '.join(f'{move.move} ({move.value:+.2f})' for move in others)}")
