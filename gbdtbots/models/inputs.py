"""What a stored model is given to score: the game's features, found by name, and the sums of its tables."""

from collections.abc import Collection, Sequence
from functools import cached_property
from zipfile import BadZipFile

import msgspec
import numpy as np

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.batch import Batch
from gbdtbots.features.groups import ColumnReader, FeatureSet, GroupedGame
from gbdtbots.game import Codes, Game, MoveLists, States
from gbdtbots.loading.witnesses import THE_RULES
from gbdtbots.models.fitted import as_fitted, columns_of, game_features
from gbdtbots.models.seats import for_seats, valued_seats
from gbdtbots.models.tables.tables import Tables
from gbdtbots.store.generations import StoredModel, TrainingInfo
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.shards import ModelKind
from gbdtbots.suggestions import command_line


class StaleModelError(GbdtbotsError):
    """The model was fitted on features that the game no longer has."""


def features_of(game: Game, kind: ModelKind) -> FeatureSet | None:
    if not isinstance(game, GroupedGame):
        return None
    return game.of_positions if kind == "value" else game.of_moves


def stale_features(game: Game, info: TrainingInfo) -> list[str]:
    return as_fitted(game, info).stale


class Inputs:
    """Only the features that the model reads are computed."""

    def __init__(self, game: Game, model: StoredModel, refit: str = "") -> None:
        self.info = info = model.info
        game, stale = as_fitted(game, info)
        self.game = game
        if stale:
            env = game.source or game.name
            refit = refit or command_line("train", env, info.species, str(info.generation), "--force")
            why = (
                "under rules that have since been changed"
                if THE_RULES in stale
                else f"on features that have since been changed or removed: {_some(stale)}"
            )
            raise StaleModelError(
                f"{info.species}-{info.generation} was fitted {why}. "
                f"Restore them, or refit from the replays: {refit}"
            )
        places = {feature.name: place for place, feature in enumerate(columns_of(game, info.model))}
        self._width, self._names = len(places), {feature.name for feature in game_features(info)}
        self._scored = self._names
        self.columns = [
            *range(self._width, self._width + info.table_sums),
            *(places[feature.name] for feature in info.features[info.table_sums :]),
        ]
        """Where each of the booster's features is among those that `read` gives."""
        self.table_columns = np.array([places[feature.name] for feature in info.table_features], np.int32)
        self.tables = _tables(model) if info.table_sums else None

    def score_with(self, tested: Collection[int]) -> None:
        """Say which of the columns that `read` gives are tested by a tree."""
        columns = columns_of(self.game, self.info.model)
        self._scored = {columns[at].name for at in (*tested, *self.table_columns) if at < len(columns)}

    @cached_property
    def _reader(self) -> ColumnReader | None:
        features = features_of(self.game, self.info.model)
        return ColumnReader(features, self._names) if features else None

    @cached_property
    def _scoring_reader(self) -> ColumnReader | None:
        features = features_of(self.game, self.info.model)
        return ColumnReader(features, self._scored) if features else None

    def __getstate__(self) -> dict[str, object]:
        """A worker builds its own reader, and the witnesses have been heard."""
        kept = {name: value for name, value in vars(self).items() if not name.endswith("_reader")}
        return kept | {"info": msgspec.structs.replace(self.info, witnesses=None)}

    def read(
        self, states: States, moves: MoveLists | None = None, seats: int = 1, whole: bool = True
    ) -> Codes:
        """[the game's columns + sums, rows]: for the policy's `moves`, or for `seats` of each position.

        Unless they are wanted `whole`, columns that no tree tests are left unset.
        """
        game, spare = self.game, self.info.table_sums
        by_seat = moves is None and valued_seats(game) > 1
        if reader := self._reader if whole else self._scoring_reader:
            codes = reader(Batch(states, moves), 0 if by_seat else spare)
        else:
            codes = game.position_features(states) if moves is None else game.move_features(states, moves)
        return self.from_shard(for_seats(game, codes, seats).T) if by_seat else self._with_sums(codes)

    def rows(self, states: States, moves: MoveLists | None = None) -> Codes:
        """[rows, features], as the booster takes them."""
        return self.read(states, moves)[self.columns].T

    def from_shard(self, features: Codes) -> Codes:
        """As `read`, for a shard's [rows, the game's columns]."""
        codes = np.empty((self._width + self.info.table_sums, len(features)), np.uint8)
        codes[: self._width] = features.T
        return self._with_sums(codes)

    def _with_sums(self, codes: Codes) -> Codes:
        if self.tables:
            self.tables.fill(codes, self.table_columns, codes[self._width :])
        return codes


def _tables(model: StoredModel) -> Tables:
    info = model.info
    try:
        tables = Tables.decode(model.tables, len(info.table_features))
        if tables.sum_count != info.table_sums:
            raise ValueError("they are another model's")
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        raise DamagedFileError(
            f"The {info.model} tables of {info.species}-{info.generation} cannot be used: {error}."
        ) from None
    return tables


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
