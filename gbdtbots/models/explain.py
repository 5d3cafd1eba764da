"""Why a model gave one position or move its score, from LightGBM's `pred_contrib` (TreeSHAP)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import lightgbm
import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.features.adapted import board_of
from gbdtbots.features.grids.features import SOURCE, TARGET
from gbdtbots.features.locating import cells_of_columns
from gbdtbots.game import Codes, Game, MoveLists, States
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE
from gbdtbots.models.fitted import columns_of
from gbdtbots.models.inputs import Inputs
from gbdtbots.models.places import CONTEXT, Pattern, Place, places_of, shared_out, strongest_patterns
from gbdtbots.models.reasons import Column, Reasons, Teller
from gbdtbots.models.units import value_text
from gbdtbots.store.generations import GenerationFolder, StoredModel

LANDING = ("lands_in_row", "lands_in_column", "rows_from_edge", "columns_from_edge")
_OUTCOME = re.compile(r"after_|change_|result$|moves_again$")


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
        return self._explanation(state, None)

    def move(self, state: States, move: int) -> Explanation:
        """The policy model's score of a legal move: its logit, or its advantage where `by_advantage`."""
        return self._explanation(state, move)

    def reasons(self, state: States, names: Sequence[str], move: int | None = None) -> Reasons:
        """The score of a position or of a move, in a player's words and with the seats' `names`."""
        inputs, codes, found = self._scored(state, move)
        cells = _cells(inputs, state, move)
        teller = Teller(inputs.game, state, names, cells)
        shares = shared_out(inputs, codes, _contributions(found), teller.cell_columns())
        silent = CONTEXT if move is None else CONTEXT | _alike_for_all_moves(inputs, state)
        columns = (
            Column(feature.name, feature.description, value_text(feature, code), shares[feature.name])
            for feature, code in zip(columns_of(inputs.game, inputs.info.model), codes.tolist(), strict=False)
            if feature.name in shares
        )
        return teller.tell(found.output, found.base, columns, silent)

    def _explanation(self, state: States, move: int | None) -> Explanation:
        inputs, codes, found = self._scored(state, move)
        # A stored model has the descriptions of its day.
        today = {column.name: column.description for column in columns_of(self._game, inputs.info.model)}
        parts = [replace(part, description=today.get(part.feature, part.description)) for part in found.parts]
        if (board := board_of(self._game)) is None:
            return replace(found, parts=parts)
        cells = _cells(inputs, state, move)
        places = places_of(shared_out(inputs, codes, _contributions(found), cells), board.grid, cells)
        patterns = strongest_patterns(inputs, codes, board.grid, cells)
        return Explanation(found.output, found.base, parts, places, patterns)

    def _scored(self, state: States, move: int | None) -> tuple[Inputs, Codes, Explanation]:
        self._require_mover(state)
        # The compiled features trust that a move is legal.
        if move is not None and move not in self._game.legal_moves(state).moves:
            raise UsageError(f"Move number {move} is not legal here, so it has no score. Name a legal move.")
        model, inputs = self._value_model if move is None else self._move_model
        codes = inputs.read(state, None if move is None else MoveLists.of([[move]]))[:, 0]
        return inputs, codes, model.explain(codes[inputs.columns])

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


def _contributions(explanation: Explanation) -> dict[str, float]:
    return {part.feature: part.contribution for part in explanation.parts}


def _alike_for_all_moves(inputs: Inputs, state: States) -> set[str]:
    """What every legal move would lead to is no reason for one of them."""
    codes = inputs.read(state, inputs.game.legal_moves(state))
    return {
        column.name
        for column, row in zip(inputs.game.move_columns, codes, strict=False)
        if _OUTCOME.match(column.name) and row.min() == row.max()
    }


def _cells(inputs: Inputs, state: States, move: int | None) -> dict[str, int]:
    """Where each column was read. A move's own cell also stands for its row, and the edges around it."""
    cells = cells_of_columns(inputs.game, state, move)
    if "spot" not in cells:
        return cells
    names = (column.name for column in inputs.game.move_columns)
    beyond = [name for name in names if re.fullmatch(rf"({TARGET}|{SOURCE})[ud]\d_[lr]\d", name)]
    return dict.fromkeys((*LANDING, *beyond), cells["spot"]) | cells
