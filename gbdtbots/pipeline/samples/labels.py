"""What the models are to predict."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Floats, Game, MoveLists, States, kernel
from gbdtbots.game.played import Positions, Rows, UnplayableError, find_rows
from gbdtbots.models.bot import Models
from gbdtbots.models.seats import valued_seats
from gbdtbots.settings.schema import SampleSettings
from gbdtbots.store.replays import Replay


class PositionLabels(NamedTuple):
    chosen: Rows  # [n]: indices into the positions
    labels: Floats  # [n] for the mover, or [n, count] for it and the seats after it


class MoveLabels(NamedTuple):
    chosen: Rows  # [n]: indices into the positions
    moves: MoveLists
    labels: Floats  # [total]


Labels = tuple[PositionLabels, MoveLabels | None]


def after_opening(replays: list[Replay], positions: Positions) -> NDArray[np.bool_]:
    """[positions]: whether a seat chose the move."""
    openings = np.array([replay.opening for replay in replays])
    chose: NDArray[np.bool_] = (positions.seats >= 0) & (positions.plies >= openings[positions.games])
    return chose


def with_policy(replays: list[Replay]) -> NDArray[np.bool_]:
    """[positions]: whether the move is one to learn from."""
    return np.fromiter(map(bool, chain.from_iterable(replay.policies for replay in replays)), bool)


@dataclass(frozen=True)
class Labeller(ABC):
    """Labels the games of one batch, in a worker."""

    settings: SampleSettings
    target: Models | None = None
    """A model whose values stand in for results."""
    as_recorded: bool = False
    """The games are an import, whose samples must show no more than its records do."""

    @property
    @abstractmethod
    def recipe(self) -> object:
        """All that the labels depend on, beside the replays and the game."""

    @abstractmethod
    def labels(self, game: Game, replays: list[Replay], positions: Positions) -> Labels: ...


class SearchLabels(Labeller):
    """The game's result, mixed with the search's values, and the search's weights on the moves."""

    @property
    def recipe(self) -> object:
        return self.settings.model_dump()

    def labels(self, game: Game, replays: list[Replay], positions: Positions) -> Labels:
        learned = after_opening(replays, positions)
        values = value_labels(game, replays, positions, self.settings)
        chosen = np.flatnonzero(learned & ~np.isnan(values[:, 0]))
        of_positions = PositionLabels(chosen, values[chosen])
        if not len(chosen := np.flatnonzero(learned & with_policy(replays))):
            return of_positions, None
        policies: list[Any] = list(chain.from_iterable(replay.policies for replay in replays))
        legal = game.legal_moves(positions.states.take(chosen))
        shares = policy_labels(game, [policies[row] for row in chosen.tolist()], positions, chosen, legal)
        return of_positions, MoveLabels(chosen, legal, shares)


def value_labels(game: Game, replays: list[Replay], positions: Positions, settings: SampleSettings) -> Floats:
    """[positions, valued seats]: -1 to 1 for the mover and the seats after it, NaN without a result."""
    results = game.scaled(
        np.array([replay.returns or [math.nan] * game.seats for replay in replays], np.float32)
    )
    own = np.array(list(chain.from_iterable(replay.values for replay in replays)), np.float32)
    estimates = _by_seat(game, replays, [replay.seat_values for replay in replays], math.nan)
    luck = _by_seat(game, replays, [replay.luck for replay in replays], 0)
    rows = np.flatnonzero(positions.seats >= 0)
    estimates[rows, positions.seats[rows]] = own[rows]
    if game.is_duel:
        results[:, 1], estimates[rows, 1 - positions.seats[rows]] = -results[:, 0], -own[rows]
    labels = _mix(positions.offsets, estimates, luck, results, settings.td_lambda, settings.outcome_weight)
    seats = (positions.seats[:, None] + np.arange(valued_seats(game))) % game.seats
    return np.take_along_axis(labels, seats, axis=1).clip(-1, 1)


def _by_seat(game: Game, replays: list[Replay], lists: list[Any], missing: float) -> Floats:
    """[positions, seats], from a list that a replay may have, with an entry for some of its moves."""
    table = np.full((sum(len(replay.moves) for replay in replays), game.seats), missing, np.float32)
    start = 0
    for line, (replay, entries) in enumerate(zip(replays, lists, strict=True)):
        if plies := [ply for ply, entry in enumerate(entries or ()) if entry]:
            if odd := [ply for ply in plies if len(entries[ply]) != game.seats]:
                raise UnplayableError(line, odd[0], f"has values for other than {game.seats} seats")
            table[start + np.array(plies)] = [entries[ply] for ply in plies]
        start += len(replay.moves)
    return table


@kernel
def _mix(
    offsets: Rows, estimates: Floats, luck: Floats, results: Floats, decay: float, outcome_weight: float
) -> Floats:
    """[positions, seats]. Work back from each game's end, and take out the luck of each roll on the way.

    Luck averages zero, so a label keeps its mean and loses most of its noise.
    """
    labels = np.empty_like(estimates)
    for game in range(len(results)):
        for seat in range(results.shape[1]):
            outcome = future = np.float64(results[game, seat])
            for row in range(offsets[game + 1] - 1, offsets[game] - 1, -1):
                outcome, future = outcome - luck[row, seat], future - luck[row, seat]
                if not math.isnan(estimates[row, seat]):
                    future = decay * future + (1 - decay) * estimates[row, seat]
                labels[row, seat] = outcome_weight * outcome + (1 - outcome_weight) * future
    return labels


def located(
    game: Game, entries: list[dict[str, float]], states: States, legal: MoveLists
) -> tuple[Rows, list[str], NDArray[np.float64], Rows]:
    """For each move in the states' entries: its state, text and number, and its row in `legal` or -1."""
    owners = np.repeat(np.arange(len(states)), list(map(len, entries)))
    texts = list(chain.from_iterable(entries))
    numbers = np.fromiter(chain.from_iterable(map(dict.values, entries)), np.float64, len(texts))
    return owners, texts, numbers, find_rows(legal, owners, game.find_moves(states.take(owners), texts))


def policy_labels(
    game: Game, policies: list[dict[str, float]], positions: Positions, chosen: Rows, legal: MoveLists
) -> Floats:
    """[legal moves]: each move's share of the weight in its position. `policies` are those of `chosen`."""
    owners, texts, weights, rows = located(game, policies, positions.states.take(chosen), legal)
    totals = np.bincount(owners, weights)[owners]
    if (wrong := (rows < 0) | (weights < 0) | (totals <= 0)).any():
        at = chosen[owners[wrong.argmax()]]
        fault = f"the search's move '{texts[wrong.argmax()]}' is illegal or has no usable weight"
        raise UnplayableError(positions.games[at], positions.plies[at], fault)
    labels = np.zeros(len(legal.moves), np.float32)
    labels[rows] = weights / totals
    return labels
