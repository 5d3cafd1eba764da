"""One game as a person follows it: move by move, with a way back, and with its secrets kept."""

import secrets
from collections.abc import Iterable

import numpy as np

from gbdtbots.game import CHANCE, OVER, Game, States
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
        """The moves as a link or a command line holds them: sealed, unless all seats saw them."""
        self._public: list[bool] = []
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
        game, moves = self.game, np.array([move], np.int32)
        token = text = game.move_texts(self.state, moves)[0]
        is_public = not game.has_hidden_information
        if game.secrets:
            is_public = bool(game.secrets.are_public(self.state, moves)[0])
        if not is_public:
            kept = self._is_sealed(read_from)
            token = read_from if kept else _sealed(text, secrets.token_hex(SALT_LENGTH // 2))
        super().push(move)
        self.movers.append(int(self.game.movers(self.state)[0]))
        self.texts.append(text)
        self.tokens.append(token)
        self._public.append(is_public)

    def cut(self, plies: int) -> None:
        super().cut(plies)
        del self.movers[plies + 1 :], self.texts[plies:], self.tokens[plies:], self._public[plies:]

    def roll(self, rng: np.random.Generator) -> int:
        """A fair draw, where chance is to move."""
        return int(random_moves(self.game, self.state, rng)[0])

    # A seat is shown its own view and the public moves, and all else at the end. A game that does not say
    # what it hides draws a position as its mover sees it, so there a seat is shown only its own turns.

    @property
    def keeps_secrets(self) -> bool:
        return self.game.has_hidden_information and self.mover != OVER

    def may_see(self, ply: int, seat: int | None) -> bool:
        """Whether `seat` may see all that the mover of position `ply` does. None holds every seat."""
        mover = self.movers[ply]
        return not self.keeps_secrets or (mover != CHANCE and seat in (None, mover))

    def view(self, ply: int, seat: int | None) -> States | None:
        """Position `ply` as `seat` may be shown it, or None if it may be shown nothing."""
        state = self.states[ply]
        if self.game.secrets and self.keeps_secrets and seat is not None:
            return self.game.secrets.seen_by(state, seat)
        return state if self.game.secrets or self.may_see(ply, seat) else None

    def shown_move(self, ply: int, seat: int | None) -> str:
        return self.texts[ply] if self._public[ply] or self.may_see(ply, seat) else UNSEEN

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
