"""A game as a stored model knew it, and what has changed since."""

from typing import NamedTuple

from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.game import Feature, Game
from gbdtbots.loading.witnesses import changes
from gbdtbots.models.seats import value_columns
from gbdtbots.store.generations import TrainingInfo
from gbdtbots.store.shards import ModelKind


class Fitted(NamedTuple):
    game: Game
    """It has the same states and moves as the game that was given."""
    stale: list[str]
    """The model's features that have since been changed or removed."""


def columns_of(game: Game, kind: ModelKind) -> tuple[Feature, ...]:
    return value_columns(game) if kind == "value" else game.move_columns


def game_features(info: TrainingInfo) -> list[Feature]:
    """Those that the model takes from the game: the booster's own, then its tables'."""
    return [*info.features[info.table_sums :], *info.table_features]


def as_fitted(game: Game, info: TrainingInfo) -> Fitted:
    """The game is read by the model's own description and bins, where those differ from today's."""
    if isinstance(game, AdaptedGame) and (info.description or _unlike(game, info)):
        game = game.read_as(info.description or game.first_guess)
    is_edited = not info.witnesses or info.witnesses.code != game.fingerprint or not game.fingerprint
    if isinstance(game, AdaptedGame) and _unlike(game, info):
        # Without witnesses, only its version says that a feature is still the same.
        versions = {(column.name, column.version) for column in columns_of(game, info.model)}
        known = tuple(
            old for old in game_features(info) if info.witnesses or (old.name, old.version) in versions
        )
        bins = (known, ()) if info.model == "value" else ((), known)
        game, is_edited = game.read_as(game.description, *bins), True
    stale = _unlike(game, info)
    if info.witnesses and is_edited:
        stale += changes(game, info.witnesses, of_moves=info.model == "policy")
    return Fitted(game, list(dict.fromkeys(stale)))


def _unlike(game: Game, info: TrainingInfo) -> list[str]:
    present = {(feature.name, feature.meaning) for feature in columns_of(game, info.model)}
    return [old.name for old in game_features(info) if (old.name, old.meaning) not in present]
