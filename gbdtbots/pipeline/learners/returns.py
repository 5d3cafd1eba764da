"""What a species without search predicts: the mover's discounted return, for any number of seats."""

from dataclasses import dataclass

import numpy as np

from gbdtbots.game import Floats, Game, MoveLists
from gbdtbots.game.played import Positions, Rows
from gbdtbots.models.bot import Models
from gbdtbots.pipeline.samples.labels import (
    Labeller,
    Labels,
    MoveLabels,
    PositionLabels,
    after_opening,
    with_policy,
)
from gbdtbots.settings.schema import QSettings
from gbdtbots.store.replays import Replay


@dataclass(frozen=True, kw_only=True)
class ReturnLabels(Labeller):
    q: QSettings

    @property
    def recipe(self) -> object:
        q, target = self.q, self.target and (self.target.identity, self.q.steps)
        return self.settings.symmetries, (q.discount, target, self.as_recorded and q.unplayed_margin)

    def labels(self, game: Game, replays: list[Replay], positions: Positions) -> Labels:
        """A position and the move played in it both get the return that followed.

        Records never try what their players avoid, and trees would guess at it. So in an import the other
        legal moves follow the played one, each worse by a margin. A move that no record shows then scores
        its position's mean return less the margin, and the best move that they do show scores more.
        """
        has_result = np.array([bool(replay.returns) for replay in replays])[positions.games]
        chosen = np.flatnonzero(after_opening(replays, positions) & with_policy(replays) & has_result)
        returns = discounted_returns(game, replays, positions, chosen, self.q, self.target)
        moves = MoveLists(np.arange(len(chosen) + 1, dtype=np.int32), positions.played[chosen])
        labels = returns
        if self.as_recorded and len(chosen):
            legal = game.legal_moves(positions.states.take(chosen))
            owners = legal.owners()
            unplayed = legal.moves != moves.moves[owners]
            order = np.lexsort((unplayed, owners))
            moves = MoveLists(legal.offsets, legal.moves[order])
            labels = returns[owners] - np.float32(self.q.unplayed_margin) * unplayed[order]
        return PositionLabels(chosen, returns), MoveLabels(chosen, moves, labels)


def discounted_returns(
    game: Game,
    replays: list[Replay],
    positions: Positions,
    chosen: Rows,
    settings: QSettings,
    target: Models | None = None,
) -> Floats:
    """[chosen]: -1 to 1 for the mover. The chosen positions are a seat's, in games with a result.

    A step is one of the mover's own moves, so neither chance nor the other seats add to the discount.
    With a `target`, its value of the mover's position `settings.steps` later stands in for the result.
    """
    # Sorted by game and seat, each seat's moves stand side by side in the order of play.
    owners = positions.games * (game.seats + 1) + positions.seats + 1
    order = np.argsort(owners, kind="stable")
    places = np.argsort(order)[chosen]
    moves_left = np.searchsorted(owners[order], owners[chosen], side="right") - 1 - places

    results = np.array([replay.returns or [np.nan] * game.seats for replay in replays], np.float32)
    final = game.scaled(results[positions.games[chosen], positions.seats[chosen]]).clip(-1, 1)
    labels: Floats = (final * settings.discount**moves_left).astype(np.float32)
    if target and (far := moves_left >= settings.steps).any():
        later = positions.states.take(order[places[far] + settings.steps])
        labels[far] = target.values(later) * settings.discount**settings.steps
    return labels
