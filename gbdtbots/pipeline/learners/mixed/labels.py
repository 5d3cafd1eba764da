"""What the shards of a mixed strategy hold, and the advantages that follow from them."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game, MoveLists, kernel
from gbdtbots.game.played import Positions, UnplayableError
from gbdtbots.models.forest import Scores
from gbdtbots.pipeline.samples.labels import (
    Labeller,
    Labels,
    MoveLabels,
    PositionLabels,
    after_opening,
    located,
    policy_labels,
    with_policy,
)
from gbdtbots.store.replays import Replay

NEWEST_SHARPNESS = 100
"""A bot that is no mean has scores of this many times a move's advantage, in units of the returns' spread.
So it mixes only moves that are about as good as each other."""
TAKEN_ON_TRUST = 10
"""In a game without tries, such as an imported one, the moves that were played score this much more."""


class StrategyLabels(Labeller):
    """A position gets its mover's result, and a move its probability. The played move comes first."""

    @property
    def recipe(self) -> object:
        return "strategy"

    def labels(self, game: Game, replays: list[Replay], positions: Positions) -> Labels:
        results = np.array([replay.returns or [np.nan] * game.seats for replay in replays], np.float32)
        has_result = ~np.isnan(results[positions.games, 0])
        chosen = np.flatnonzero(after_opening(replays, positions) & with_policy(replays) & has_result)
        returns = game.scaled(results[positions.games[chosen], positions.seats[chosen]]).clip(-1, 1)
        if not len(chosen):
            return PositionLabels(chosen, returns), None
        policies: list[Any] = list(chain.from_iterable(replay.policies for replay in replays))
        legal = game.legal_moves(positions.states.take(chosen))
        shares = policy_labels(game, [policies[row] for row in chosen.tolist()], positions, chosen, legal)
        owners = legal.owners()
        order = np.argsort(2 * owners + (legal.moves != positions.played[chosen][owners]), kind="stable")
        moves = MoveLists(legal.offsets, legal.moves[order])
        return PositionLabels(chosen, returns), MoveLabels(chosen, moves, shares[order])


class TriedLabels(StrategyLabels):
    """A move that was tried gets its result, less the mean of its position's tries."""

    @property
    def recipe(self) -> object:
        return "tries"

    def labels(self, game: Game, replays: list[Replay], positions: Positions) -> Labels:
        of_positions, of_moves = super().labels(game, replays, positions)
        if not any(any(replay.tries or ()) for replay in replays):
            return of_positions, of_moves and of_moves._replace(labels=TAKEN_ON_TRUST * of_moves.labels)
        listed = [tries for replay in replays for tries in replay.tries or [None] * len(replay.moves)]
        chosen = np.flatnonzero(np.fromiter(map(bool, listed), bool) & (positions.seats >= 0))
        tried: list[Any] = [listed[row] for row in chosen.tolist()]
        legal = game.legal_moves(states := positions.states.take(chosen))
        owners, texts, results, rows = located(game, tried, states, legal)
        if (illegal := rows < 0).any():
            row, text = chosen[owners[illegal.argmax()]], texts[illegal.argmax()]
            raise UnplayableError(positions.games[row], positions.plies[row], f"the try '{text}' is illegal")
        sizes = np.bincount(owners)
        gaps = (results - (np.bincount(owners, results) / sizes)[owners]) / (results.std() or 1)
        lists = MoveLists(np.append(0, sizes).cumsum(dtype=np.int32), legal.moves[rows])
        return of_positions, MoveLabels(chosen, lists, (NEWEST_SHARPNESS * gaps).astype(np.float32))


@kernel
def advantages_of(
    games: NDArray[np.int64], seats: NDArray[np.int64], results: Scores, values: Scores, decays: Scores
) -> Scores:
    """For each decision, its TD(λ) return over the same seat's later decisions, less its value.

    The decisions stand game after game, in the order of play. Each has a λ, for what follows it.
    """
    advantages = np.empty(len(games))
    later_game, later_return = np.full(seats.max() + 1, -1), np.zeros(seats.max() + 1)
    for row in range(len(games) - 1, -1, -1):
        seat, decay = seats[row], decays[row]
        followed = later_return[seat] if later_game[seat] == games[row] else results[row]
        advantages[row] = followed - values[row]
        later_game[seat], later_return[seat] = games[row], decay * followed + (1 - decay) * values[row]
    return advantages
