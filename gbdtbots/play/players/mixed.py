"""The player of a mixed strategy: it draws each move from the policy model's probabilities."""

from dataclasses import dataclass

import numpy as np

from gbdtbots.game import Game, States
from gbdtbots.models.bot import Models
from gbdtbots.models.strategy import Strategy, drawn_rows
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Analysis, Choices, Go, MoveAnalysis, Player, Turn


@dataclass(frozen=True)
class MixedPlayer(Player):
    name: str
    bot: Models

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return _MixedAgent(self.bot, rng)

    def analyst(self, game: Game, rng: np.random.Generator) -> tuple[Agent, int]:
        return _MixedAgent(self.bot, rng), 1

    @property
    def identity(self) -> str:
        return f"{self.bot.identity} mixed"


class _MixedAgent(Agent):
    """Reads a position only through its features, so it sees nothing that is hidden from the mover."""

    def __init__(self, bot: Models, rng: np.random.Generator) -> None:
        self.game, self.bot, self.rng = bot.game, bot, rng

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        if go.report:
            go.report([self._analysis(state) for state in turn.states[:, None]], 0)
        legal = self.game.legal_moves(turn.states)
        rows = drawn_rows(legal.offsets, Strategy(self.bot).probabilities(turn.states, legal), self.rng)
        return Choices(legal.moves[rows], self.bot.values(turn.states).astype(np.float32))

    def _analysis(self, state: States) -> Analysis:
        """The likeliest move comes first. The models value the position, and no single move."""
        game, legal = self.game, self.game.legal_moves(state)
        shares = Strategy(self.bot).probabilities(state, legal)
        order = np.argsort(-shares, kind="stable")
        texts = game.move_texts(state.repeat(len(order)), legal.moves[order])
        moves = [
            MoveAnalysis(text, 0, share, None, share)
            for text, share in zip(texts, shares[order].tolist(), strict=True)
        ]
        value, mover = float(self.bot.values(state)[0]), game.movers(state)[0]
        rival = -value if game.is_duel else None
        seat_values = [value if seat == mover else rival for seat in range(game.seats)]
        return Analysis(texts[0], value, False, 0, texts[:1], moves, seat_values)
