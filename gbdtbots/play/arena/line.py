"""One game as a person follows it: move by move, with a way back, and with its secrets kept."""

import secrets
from collections.abc import Iterable

import numpy as np

from gbdtbots.game import CHANCE, OVER, Game
from gbdtbots.game.results import winners
from gbdtbots.notation.lines import Variation, legal_texts
from gbdtbots.play.players.agent import Turn
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.seeds import derive_seed

SEAL = "~"
SALT_LENGTH = 4
UNSEEN = "?"
"""Stands for a move that the viewer may not know."""


def _sealed(text: str, salt: str) -> str:
    """A name for a move that gives nothing away to the eye. It guards against spoilers, not cheats."""
    return f"{SEAL}{salt}{derive_seed(salt, text) >> 24:010x}"


class Line(Variation):
    def __init__(self, game: Game, texts: Iterable[str] = ()) -> None:
        super().__init__(game)
        self.movers: list[int] = [int(game.movers(self.state)[0])]
        self.texts: list[str] = []
        self.tokens: list[str] = []
        """The moves as a link or a command line holds them: sealed, where the game hides anything."""
        self.extend(texts)

    @property
    def turn(self) -> Turn:
        return Turn.alone(self.state, self.moves)

    @property
    def mover(self) -> int:
        return self.movers[-1]

    def read(self, text: str) -> int:
        """The legal move that a text or a token names."""
        if self._is_sealed(text):
            salt = text[len(SEAL) :][:SALT_LENGTH]
            for name, move in legal_texts(self.game, self.state).items():
                if _sealed(name, salt) == text:
                    return move
        return super().read(text)

    def _is_sealed(self, text: str) -> bool:
        return self.game.has_hidden_information and text.startswith(SEAL)

    def push(self, move: int, read_from: str = "") -> None:
        token = text = self.game.move_texts(self.state, np.array([move], np.int32))[0]
        if self.game.has_hidden_information:
            kept = self._is_sealed(read_from)
            token = read_from if kept else _sealed(text, secrets.token_hex(SALT_LENGTH // 2))
        super().push(move)
        self.movers.append(int(self.game.movers(self.state)[0]))
        self.texts.append(text)
        self.tokens.append(token)

    def cut(self, plies: int) -> None:
        super().cut(plies)
        del self.movers[plies + 1 :], self.texts[plies:], self.tokens[plies:]

    def roll(self, rng: np.random.Generator) -> int:
        """A fair draw, where chance is to move."""
        return int(random_moves(self.game, self.state, rng)[0])

    # A game draws a position as its mover sees it, and does not say which of its moves are public. So in a
    # game that hides anything, a seat is shown its own turns and its own moves, and all else at the end.

    @property
    def keeps_secrets(self) -> bool:
        return self.game.has_hidden_information and self.mover != OVER

    def may_see(self, ply: int, seat: int | None) -> bool:
        """Whether `seat` may see position `ply` and the move made in it. None holds every seat."""
        mover = self.movers[ply]
        return not self.keeps_secrets or (mover != CHANCE and seat in (None, mover))

    def shown_move(self, ply: int, seat: int | None) -> str:
        return self.texts[ply] if self.may_see(ply, seat) else UNSEEN

    def returns(self) -> list[float] | None:
        return self.game.returns(self.state)[0].tolist() if self.mover == OVER else None


def result_text(game: Game, returns: list[float] | None, names: list[str], ending: str = "") -> str:
    """A sentence such as `X wins.`, with the scores wherever they say more than who won."""
    if returns is None:
        verdict = "No result"
    elif best := winners(returns[: game.seats]):
        verdict = f"{' and '.join(names[seat] for seat in best)} win{'s' * (len(best) == 1)}"
    else:
        verdict = "Draw" if game.seats > 1 else "Game over"
    if returns and (game.seats != 2 or sorted(returns) not in ([-1, 1], [0, 0])):
        verdict += f", scoring {' : '.join(f'{result:g}' for result in returns)}"
    return f"{verdict} ({ending})." if ending else f"{verdict}."
