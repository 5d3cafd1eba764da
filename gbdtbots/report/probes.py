"""Put a generation's models to recorded positions: is its value right, and what does each feature do?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Feature, Game, MoveLists, Moves, States
from gbdtbots.models.dumps import importances
from gbdtbots.models.explain import Attribution
from gbdtbots.models.inputs import Inputs
from gbdtbots.models.places import CONTEXT
from gbdtbots.models.units import typical_value
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.replays import Replay
from gbdtbots.store.shards import ModelKind

CALIBRATION_BINS = 10
FEWEST_GAMES_IN_BIN = 3
LEADING_FEATURES = 6
MOST_ROWS, FEWEST_ROWS = 1_500, 100
LEAF_VISITS = 4_000_000
"""TreeSHAP visits every leaf for every row, so a larger model gets fewer rows."""
MOST_POINTS = 20
FEWEST_ROWS_IN_POINT = 3

Numbers = NDArray[np.float64]


class Probe(NamedTuple):
    """Positions in which a seat was to move."""

    states: States
    played: Moves
    games: NDArray[np.int64]
    results: Numbers
    """-1 to 1 for the mover, NaN in a game with no result."""


class Calibration(NamedTuple):
    """One entry for each range of predicted values."""

    predicted: Numbers
    observed: Numbers
    margin: Numbers
    """Half the width of a 95% interval for `observed`."""


class Effect(NamedTuple):
    """What a feature adds to the score, at each of its values or groups of neighbouring values."""

    feature: Feature
    share: float
    values: Numbers
    mean: Numbers
    low: Numbers
    high: Numbers


def probe_of(game: Game, replays: list[Replay]) -> Probe:
    """Raises UnplayableError if the rules have changed."""
    room = pace_of(game).report_positions
    fitting = int((np.cumsum([len(replay.moves) for replay in replays]) <= room).sum())
    replays = replays[: max(fitting, 1)]
    positions = walk(game, replays)
    rows = np.flatnonzero(positions.seats >= 0)
    returns = np.array([replay.returns or [np.nan] * game.seats for replay in replays], np.float32)
    results = game.scaled(returns[positions.games[rows], positions.seats[rows]])
    return Probe(
        positions.states.take(rows), positions.played[rows], positions.games[rows], results.astype(float)
    )


def calibration(predicted: Numbers, probe: Probe) -> Calibration | None:
    """None where too few games have a result."""
    bins = np.digitize(predicted, np.linspace(-1, 1, CALIBRATION_BINS + 1)[1:-1])
    points = []
    for number in range(CALIBRATION_BINS):
        inside = (bins == number) & ~np.isnan(probe.results)
        games, owners = np.unique(probe.games[inside], return_inverse=True)
        if len(games) < FEWEST_GAMES_IN_BIN:
            continue
        observed = probe.results[inside].mean()
        # A game's positions share its result, so errors are added up by game.
        errors = np.bincount(owners, probe.results[inside] - observed)
        deviation = np.sqrt((errors**2).sum() * len(games) / (len(games) - 1)) / inside.sum()
        points.append((predicted[inside].mean(), observed, 1.96 * deviation))
    return Calibration(*np.array(points).T) if points else None


def effects(game: Game, folder: GenerationFolder, kind: ModelKind, probe: Probe) -> list[Effect]:
    """Of the features with the most gain, other than the tables' sums, which only ever push upwards.

    Raises StaleModelError if the game no longer has the model's.
    """
    model = folder.read(kind)
    inputs = Inputs(game, model)
    silent = CONTEXT | {feature.name for feature in model.info.features[: model.info.table_sums]}
    leading = [used for used in importances(model.info) if used.feature not in silent][:LEADING_FEATURES]
    if not leading or not len(probe.states):
        return []
    leaves = sum(model.info.importance_splits.values()) + model.info.trees
    wanted = min(max(LEAF_VISITS // leaves, FEWEST_ROWS), MOST_ROWS)
    rng = np.random.default_rng(0)
    chosen = rng.permutation(len(probe.states))[:wanted]
    states = probe.states.take(chosen)
    if kind == "value":
        rows = inputs.rows(states)
    else:
        # Random moves alone would seldom hold a good one, and played moves alone seldom a bad one.
        moves = np.where(np.arange(len(chosen)) % 2, random_moves(game, states, rng), probe.played[chosen])
        rows = inputs.rows(states, MoveLists.of(moves[:, None].tolist()))
    contributions = Attribution(model).contributions(rows)
    places = {feature.name: place for place, feature in enumerate(model.info.features)}
    return [
        _effect(model.info.features[place], used.share, rows[:, place], contributions[:, place])
        for used in leading
        for place in [places[used.feature]]
    ]


def _effect(feature: Feature, share: float, codes: NDArray[np.uint8], contributions: Numbers) -> Effect:
    values = np.array([typical_value(feature, code) for code in codes.tolist()])
    groups = codes.astype(np.intp)
    if len(np.unique(codes)) > MOST_POINTS:
        groups = np.searchsorted(np.quantile(codes, np.linspace(0, 1, MOST_POINTS + 1)[1:-1]), codes)
    found, sizes = np.unique(groups, return_counts=True)
    found = found[sizes >= min(FEWEST_ROWS_IN_POINT, sizes.max())]
    points = [
        (values[inside].mean(), contributions[inside].mean(), *np.quantile(contributions[inside], [0.1, 0.9]))
        for inside in (groups == group for group in found)
    ]
    return Effect(feature, share, *np.array(points).T)
