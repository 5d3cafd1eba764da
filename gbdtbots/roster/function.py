"""A plain Python function as a player."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbdtbots.errors import IllegalMoveError
from gbdtbots.game import Game
from gbdtbots.loading.given import own_moves, own_position
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.arena.line import Line
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Player, Tables, Turn


@dataclass(frozen=True)
class Situation:
    """What a function that plays is given."""

    moves: list[str]
    legal_moves: list[str]
    position: Any
    """The game's own object for a `Position` or `Rules` game, and otherwise None. Hidden fields read None."""


@dataclass(frozen=True)
class FunctionPlayer(Player):
    name: str
    function: Callable[[Situation], Any]

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return _FunctionAgent(game, self)

    @property
    def one_game_at_a_time(self) -> bool:
        """It may well remember the game that it is in."""
        return True


class _FunctionAgent(Agent):
    def __init__(self, game: Game, player: FunctionPlayer) -> None:
        self.game, self._player = game, player
        self._lines: dict[int, Line] = {}

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        return Choices(np.array(list(map(self._ask, turn.tables.tolist(), turn.histories)), np.int32))

    def leave(self, tables: Tables) -> None:
        for table in tables.tolist():
            self._lines.pop(table, None)

    def _ask(self, table: int, history: list[int]) -> int:
        game, line = self.game, self._lines.setdefault(table, Line(self.game))
        for move in history[len(line.moves) :]:
            line.push(move)
        legal = legal_texts(game, line.state)
        seen = [line.shown_move(ply, line.mover) for ply in range(len(history))]
        position = own_position(game, game.secrets.shown(line.state) if game.secrets else line.state)
        answer = self._player.function(Situation(seen, list(legal), position))
        if isinstance(answer, str) and answer in legal:
            return legal[answer]
        for number, own in own_moves(game, line.state).items():
            if own == (answer.item() if isinstance(answer, np.generic) else answer):
                return number
        try:
            return line.read(str(answer))
        except IllegalMoveError as error:
            after = f"after {' '.join(line.texts)}" if history else "at the start"
            raise IllegalMoveError(f"{self._player.name} returned a bad move {after}: {error}") from None
