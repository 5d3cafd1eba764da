"""A generation's two models, ready to score a game's positions and moves."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from gbdtbots.game import Game, MoveLists, States
from gbdtbots.models.forest import Forest, Scores
from gbdtbots.models.inputs import Inputs, StaleModelError
from gbdtbots.models.seats import by_seat, valued_seats
from gbdtbots.store.generations import GenerationFolder, StoredModel
from gbdtbots.store.run import UNTRAINED, Run

ADVANTAGE_OBJECTIVE: Final = "regression"
"""A per-move model with this objective gives how much better than its position's value a move is."""


class Scorer:
    """One stored model, ready to score."""

    def __init__(self, game: Game, model: StoredModel, refit: str = "") -> None:
        self.inputs = Inputs(game, model, refit)
        self.forest = Forest.parse(model.text, self.inputs.columns)
        self.inputs.score_with(self.forest.tests["column"].tolist())

    def scores(self, states: States, moves: MoveLists | None = None, seats: int = 1) -> Scores:
        return self.forest.predict(self.inputs.read(states, moves, seats, whole=False))


def as_values(log_odds: Scores) -> Scores:
    """From the value forest's log-odds of a win to values from -1 to 1."""
    return np.tanh(0.5 * log_odds)


@dataclass(frozen=True)
class Models:
    """Without models it is generation 1: the game's heuristic, and no preference among moves."""

    game: Game
    value: Scorer | None = None
    policy: Scorer | None = None
    identity: str = "untrained"
    """Equal for two bots only if their models are."""
    move_objective: str | None = None
    """What the per-move model was fitted to."""
    repeatable = True

    @classmethod
    def load(cls, game: Game, folder: GenerationFolder) -> Self:
        models = folder.read("value"), folder.read("policy")
        value, policy = (Scorer(game, model, folder.refit) for model in models)
        identity = "-".join(model.info.model_checksum for model in models)
        return cls(game, value, policy, identity, models[1].info.objective)

    @classmethod
    def of(cls, run: Run, generation: int) -> Self:
        return cls(run.game) if generation == UNTRAINED else cls.load(run.game, run.generation(generation))

    def values(self, states: States) -> Scores:
        """[n]: -1 to 1, for the mover."""
        if self.value is None:
            return self.game.heuristic(states).astype(np.float64)
        return as_values(self.value.scores(states))

    def seat_values(self, states: States) -> Scores:
        """[n, seats]: -1 to 1."""
        count = valued_seats(self.game) if self.value else 1
        values = as_values(self.value.scores(states, seats=count)) if self.value else self.values(states)
        return by_seat(self.game, self.game.movers(states), values.reshape(-1, count))

    def move_scores(self, states: States, legal: MoveLists) -> Scores:
        """[total]: a softmax over a state's scores is its prior. For action values, each move's advantage."""
        if self.policy is None:
            return np.zeros(len(legal.moves))
        return self.policy.scores(states, legal)


def first_that_loads(run: Run, generations: Iterable[int]) -> int:
    """Skips those whose features the game no longer has."""
    for generation in generations:
        try:
            Models.of(run, generation)
        except StaleModelError:
            continue
        return generation
    return UNTRAINED
