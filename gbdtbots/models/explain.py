"""Why a model gave one position or move its score, from LightGBM's `pred_contrib` (TreeSHAP)."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import lightgbm
import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.features.adapted import board_of
from gbdtbots.features.locating import cells_of_columns
from gbdtbots.game import Codes, Game, MoveLists, States
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE
from gbdtbots.models.fitted import columns_of
from gbdtbots.models.inputs import Inputs
from gbdtbots.models.places import Pattern, Place, locate
from gbdtbots.models.units import value_text
from gbdtbots.store.generations import GenerationFolder, StoredModel


@dataclass(frozen=True)
class Part:
    feature: str
    description: str
    value: str
    """In the game's own units. A binned feature gives the range of its bin."""
    contribution: float


@dataclass(frozen=True)
class Explanation:
    """`base` and the parts' contributions add up to `output`."""

    output: float
    """The raw score. For a position, the log-odds of the mover's win: its value is tanh(output / 2)."""
    base: float
    """The mean score of the rows that the model was fitted on."""
    parts: list[Part]
    """Every feature that moved the score, the largest effect first."""
    places: list[Place] = field(default_factory=list)
    """On a grid: the contributions of the patterns and the cells, shared out among the cells."""
    patterns: list[Pattern] = field(default_factory=list)
    """The single patterns with the most weight."""


class Attribution:
    """One model, which takes rows in the model's own order of columns."""

    def __init__(self, model: StoredModel) -> None:
        self.features, self.objective = model.info.features, model.info.objective
        self._booster = lightgbm.Booster(model_str=model.text)

    def scores(self, rows: Codes) -> NDArray[np.float64]:
        """[rows], for rows [rows, features]."""
        return np.asarray(self._booster.predict(rows.astype(np.float32), raw_score=True, num_threads=1))

    def contributions(self, rows: Codes) -> NDArray[np.float64]:
        """[rows, features + 1]: the last column is the base."""
        return np.asarray(self._booster.predict(rows.astype(np.float32), pred_contrib=True, num_threads=1))

    def explain(self, row: Codes) -> Explanation:
        *contributions, base = self.contributions(row[None])[0].tolist()
        parts = [
            Part(feature.name, feature.description, value_text(feature, code), contribution)
            for feature, code, contribution in zip(self.features, row.tolist(), contributions, strict=True)
            if contribution
        ]
        parts.sort(key=lambda part: -abs(part.contribution))
        return Explanation(float(self.scores(row[None])[0]), base, parts)


class Explainer:
    """A generation's two models. Each is loaded when it is first asked."""

    def __init__(self, game: Game, folder: GenerationFolder) -> None:
        self._game = game
        self._folder = folder

    def value(self, state: States) -> Explanation:
        """The value model's score of a position, for its mover."""
        self._require_mover(state)
        return self._explain(*self._value_model, state)

    def move(self, state: States, move: int) -> Explanation:
        """The policy model's score of a legal move: its logit, or its advantage where `by_advantage`."""
        self._require_mover(state)
        # The compiled features trust that a move is legal.
        if move not in self._game.legal_moves(state).moves:
            raise UsageError(f"Move number {move} is not legal here, so it has no score. Name a legal move.")
        return self._explain(*self._move_model, state, move)

    def _explain(
        self, model: Attribution, inputs: Inputs, state: States, move: int | None = None
    ) -> Explanation:
        codes = inputs.read(state, None if move is None else MoveLists.of([[move]]))[:, 0]
        found = model.explain(codes[inputs.columns])
        # A stored model has the descriptions of its day.
        today = {column.name: column.description for column in columns_of(self._game, inputs.info.model)}
        parts = [replace(part, description=today.get(part.feature, part.description)) for part in found.parts]
        if (board := board_of(self._game)) is None:
            return replace(found, parts=parts)
        shares = {feature.name: 0.0 for feature in model.features} | {
            part.feature: part.contribution for part in parts
        }
        cells = cells_of_columns(inputs.game, state, move)
        return Explanation(found.output, found.base, parts, *locate(inputs, codes, shares, board.grid, cells))

    @property
    def by_advantage(self) -> bool:
        """Whether a move's score is how much better than its position's value it is."""
        return self._move_model[0].objective == ADVANTAGE_OBJECTIVE

    def _require_mover(self, state: States) -> None:
        if self._game.movers(state)[0] < 0:
            raise UsageError("No player is to move here, so the models have no score. Go back one move.")

    @cached_property
    def _value_model(self) -> tuple[Attribution, Inputs]:
        return self._load(self._folder.read("value"))

    @cached_property
    def _move_model(self) -> tuple[Attribution, Inputs]:
        return self._load(self._folder.read("policy"))

    def _load(self, model: StoredModel) -> tuple[Attribution, Inputs]:
        return Attribution(model), Inputs(self._game, model, self._folder.refit)
