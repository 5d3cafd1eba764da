"""What the shards of a mixed strategy hold, and the advantages that follow from them."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game, MoveLists, kernel
from gbdtbots.game.played import Positions
from gbdtbots.models.forest import Scores
from gbdtbots.pipeline.samples.labels import (
    Labeller,
    Labels,
    MoveLabels,
    PositionLabels,
    after_opening,
    policy_labels,
    with_policy,
)
from gbdtbots.store.replays import Replay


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
