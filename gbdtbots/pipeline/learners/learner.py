"""All that the pipeline asks of a way to learn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gbdtbots.game import Game
from gbdtbots.models.bot import Models, Scorer
from gbdtbots.pipeline.samples.labels import Labeller
from gbdtbots.pipeline.samples.selection import Examples, select_rows
from gbdtbots.pipeline.samples.window import Window
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.settings.schema import Settings
from gbdtbots.store.generations import ModelName
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay
from gbdtbots.store.run import Run

PlayGames = Callable[[list[str], np.random.Generator], list[Replay]]
"""Plays a game for each id, in a worker."""
Fitter = Callable[[ModelName, Examples], Scorer]
"""Fits one of a generation's models."""


@dataclass(frozen=True)
class Learner(ABC):
    settings: Settings
    searches: ClassVar[bool]
    """Whether its players think in simulations, guided by the value model."""
    mixes: ClassVar[bool] = False
    """Whether its players draw their moves by lot. It then needs no gate."""
    averages: ClassVar[bool] = False
    """Whether its bot is the mean of all generations. It then needs many, and carries its own rows along."""
    lesson_without_result: ClassVar[str]
    """What an imported game that has no result teaches."""

    def require_playable(self, game: Game, who: str) -> None:  # noqa: B027
        """Refuse a game that this learner cannot play."""

    def plan_batch(self, run: Run, batch: int, record: BatchRecord) -> None:  # noqa: B027
        """Add to a new batch's record what else decides its games."""

    def timed_settings(self) -> dict[str, Any]:
        """Its own settings that `train --minutes` changes, since that makes many small generations."""
        return {}

    @abstractmethod
    def player(self, name: str, bot: Models, limit: Limit) -> Player: ...

    @abstractmethod
    def self_play(self, run: Run, generation: int, record: BatchRecord) -> PlayGames: ...

    @abstractmethod
    def labellers(self, run: Run, batches: Sequence[int], generation: int) -> dict[int, Labeller]:
        """Each batch's, for the fit of `generation`."""

    def batches_read(self, run: Run, window: Window) -> list[int]:
        """Those whose shards a fit needs."""
        return window.batches

    def value_examples(self, window: Window, seed: int) -> Examples:
        return Examples("cross_entropy", *select_rows(window, "value", self.settings, seed))

    @abstractmethod
    def fit_moves(self, run: Run, generation: int, window: Window, value: Scorer, fit: Fitter) -> None:
        """Have the policy model fitted, and any other of moves. `value` is the same generation's."""
