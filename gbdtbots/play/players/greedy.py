"""The player without a search: it scores each legal move, and plays the best."""

from dataclasses import dataclass

import numpy as np

from gbdtbots.game import Game, MoveLists, Moves, States
from gbdtbots.models.bot import Models
from gbdtbots.models.forest import Scores
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Analysis, Choices, Go, MoveAnalysis, Player, Turn
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.search.roots import best_in_each


@dataclass(frozen=True)
class GreedyPlayer(Player):
    name: str
    bot: Models
    epsilon: float | None = None
    """Given in self-play alone: the share of its moves that are random."""

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> "GreedyAgent":
        if self.epsilon is None:
            return GreedyAgent(self.bot, rng)
        return EpsilonGreedyAgent(self.bot, rng, self.epsilon)

    def analyst(self, game: Game, rng: np.random.Generator) -> tuple[Agent, int]:
        return GreedyAgent(self.bot, rng), 1

    @property
    def identity(self) -> str | None:
        return f"{self.bot.identity} greedy" if self.epsilon is None else None


class GreedyAgent(Agent):
    """Reads a position only through its features, so it sees nothing that is hidden from the mover."""

    def __init__(self, bot: Models, rng: np.random.Generator) -> None:
        self.game, self.bot, self.rng = bot.game, bot, rng

    def scores(self, states: States) -> tuple[MoveLists, Scores]:
        """Every legal move with its action value for the mover, which may stray beyond -1 and 1."""
        legal = self.game.legal_moves(states)
        return legal, self.bot.values(states)[legal.owners()] + self.bot.move_scores(states, legal)

    def best(self, states: States) -> Moves:
        if self.bot.policy is None:
            return random_moves(self.game, states, self.rng)  # the untrained generation prefers no move
        legal = self.game.legal_moves(states)
        moves: Moves = legal.moves[best_in_each(legal.offsets, self.bot.move_scores(states, legal))]
        return moves

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        if go.report:
            go.report([self._analysis(state) for state in turn.states[:, None]], 0)
        return Choices(self.best(turn.states), self.bot.values(turn.states).astype(np.float32))

    def _analysis(self, state: States) -> Analysis:
        """No move is visited, and the best has all the prior, since it is always played."""
        legal, values = self.scores(state)
        order = np.argsort(-values, kind="stable")
        texts = self.game.move_texts(state.repeat(len(order)), legal.moves[order])
        ranked = values[order].clip(-1, 1).tolist()
        moves = [
            MoveAnalysis(text, 0, float(text == texts[0]), value, float(text == texts[0]))
            for text, value in zip(texts, ranked, strict=True)
        ]
        rival = -ranked[0] if self.game.is_duel else None
        mover = self.game.movers(state)[0]
        seat_values = [ranked[0] if seat == mover else rival for seat in range(self.game.seats)]
        return Analysis(texts[0], ranked[0], False, 0, texts[:1], moves, seat_values)


class EpsilonGreedyAgent(GreedyAgent):
    """Tries a random move now and then, and marks every move as one to learn from."""

    def __init__(self, bot: Models, rng: np.random.Generator, epsilon: float) -> None:
        super().__init__(bot, rng)
        self.epsilon = epsilon

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        moves = np.empty(len(turn.states), np.int32)
        exploring = self.rng.random(len(moves)) < self.epsilon
        if exploring.any():
            moves[exploring] = random_moves(self.game, turn.states[exploring], self.rng)
        if not exploring.all():
            moves[~exploring] = self.best(turn.states[~exploring])
        return Choices(moves, policies=[{text: 1} for text in self.game.move_texts(turn.states, moves)])
