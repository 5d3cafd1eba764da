"""Each generation plays the moves that did best when the last one tried them out.

That gets strong soon, and aims at no equilibrium. A generation learns from a window of games, as one that
searches does.
"""

from collections.abc import Sequence
from functools import partial

from gbdtbots.models.bot import Models, Scorer
from gbdtbots.models.strategy import Strategy
from gbdtbots.pipeline.learners.learner import Fitter, PlayGames
from gbdtbots.pipeline.learners.mixed.labels import NEWEST_SHARPNESS, TriedLabels
from gbdtbots.pipeline.learners.mixed.learner import MixedLearner
from gbdtbots.pipeline.learners.mixed.playing import self_play
from gbdtbots.pipeline.learners.mixed.tries import try_moves
from gbdtbots.pipeline.samples.labels import Labeller
from gbdtbots.pipeline.samples.selection import Examples, select_rows
from gbdtbots.pipeline.samples.window import Window
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.run import Run


class NewestLearner(MixedLearner):
    def self_play(self, run: Run, generation: int, record: BatchRecord) -> PlayGames:
        bot, sharpness = Models.of(run, generation), self.settings.mixed.sharpness / NEWEST_SHARPNESS
        tries = partial(try_moves, Strategy(bot), Strategy(bot, sharpness / 2))
        name = run.player_name(generation)
        return partial(self_play, name, Strategy(bot, sharpness), record.epsilon, try_moves=tries)

    def labellers(self, run: Run, batches: Sequence[int], generation: int) -> dict[int, Labeller]:
        return dict.fromkeys(batches, TriedLabels(self.settings.samples, as_recorded=True))

    def fit_moves(self, run: Run, generation: int, window: Window, value: Scorer, fit: Fitter) -> None:
        # Thinning goes by shares of visits, which these labels are not.
        policy = self.settings.policy.model_copy(update={"minor_moves": 0})
        rows = select_rows(window, "policy", self.settings.model_copy(update={"policy": policy}), run.seed)
        fit("policy", Examples("sharpened", *rows))
