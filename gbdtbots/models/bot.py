"""A generation's two models, ready to score a game's positions and moves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Feature, Game, MoveLists, States
from gbdtbots.models.forest import Forest, Scores
from gbdtbots.store.generations import GenerationFolder, StoredModel
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import ModelKind

ADVANTAGE_OBJECTIVE: Final = "regression"
"""A per-move model with this objective gives how much better than its position's value a move is."""


class StaleModelError(GbdtbotsError):
    """The model was fitted on features that the game no longer has."""


def columns_of(game: Game, kind: ModelKind) -> tuple[Feature, ...]:
    return game.position_columns if kind == "value" else game.move_columns


def find_columns(game: Game, model: StoredModel) -> list[int]:
    """Where the game now keeps each of the model's features."""
    info = model.info
    present = columns_of(game, info.model)
    places = {(feature.name, feature.meaning): place for place, feature in enumerate(present)}
    if stale := [old.name for old in info.features if (old.name, old.meaning) not in places]:
        raise StaleModelError(
            f"{info.species}-{info.generation} was fitted on features that have since been changed or "
            f"removed: {_some(stale)}. Restore them, or refit from the replays: "
            f"gbdtbots train {game.source or game.name} {info.species} {info.generation} --force"
        )
    return [places[old.name, old.meaning] for old in info.features]


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def as_values(log_odds: Scores) -> Scores:
    """From the value forest's log-odds of a win to values from -1 to 1."""
    return np.tanh(0.5 * log_odds)


@dataclass(frozen=True)
class Models:
    """Without models it is generation 1: the game's heuristic, and no preference among moves."""

    game: Game
    value: Forest | None = None
    policy: Forest | None = None
    identity: str = "untrained"
    """Equal for two bots only if their models are."""
    move_objective: str | None = None
    """What the per-move model was fitted to."""
    repeatable = True

    @classmethod
    def load(cls, game: Game, folder: GenerationFolder) -> Self:
        models = folder.read("value"), folder.read("policy")
        value, policy = (Forest.parse(model.text, find_columns(game, model)) for model in models)
        identity = "-".join(model.info.model_checksum for model in models)
        return cls(game, value, policy, identity, models[1].info.objective)

    @classmethod
    def of(cls, run: Run, generation: int) -> Self:
        return cls(run.game) if generation == UNTRAINED else cls.load(run.game, run.generation(generation))

    def values(self, states: States) -> Scores:
        """[n]: -1 to 1, for the mover."""
        if self.value is None:
            return self.game.heuristic(states).astype(np.float64)
        return as_values(self.value.predict(self.game.position_features(states)))

    def move_scores(self, states: States, legal: MoveLists) -> Scores:
        """[total]: a softmax over a state's scores is its prior. For action values, each move's advantage."""
        if self.policy is None:
            return np.zeros(len(legal.moves))
        return self.policy.predict(self.game.move_features(states, legal))


def first_that_loads(run: Run, generations: Iterable[int]) -> int:
    """Skips those whose features the game no longer has."""
    for generation in generations:
        try:
            Models.of(run, generation)
        except StaleModelError:
            continue
        return generation
    return UNTRAINED
