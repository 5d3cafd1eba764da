"""Self-play favours the moves that have done best so far. That circles, and the mean of the circle converges.

So each generation has three models: the value, the advantages that the next batch is played by, and a policy
that is fitted to the mean of all strategies so far. People meet only the policy.
"""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models, Scorer
from gbdtbots.models.strategy import Strategy, softmax
from gbdtbots.models.training_set import Objective
from gbdtbots.pipeline.learners.learner import Fitter, PlayGames
from gbdtbots.pipeline.learners.mixed.labels import NEWEST_SHARPNESS, StrategyLabels
from gbdtbots.pipeline.learners.mixed.learner import MixedLearner
from gbdtbots.pipeline.learners.mixed.memory import recall, take_in
from gbdtbots.pipeline.learners.mixed.playing import self_play
from gbdtbots.pipeline.learners.mixed.pools import Pool
from gbdtbots.pipeline.learners.mixed.samples import ADVANTAGE_ROWS_PER_OTHER, value_pools
from gbdtbots.pipeline.samples.labels import Labeller
from gbdtbots.pipeline.samples.selection import Examples, TooFewRowsError
from gbdtbots.pipeline.samples.window import Window
from gbdtbots.seeds import seeded
from gbdtbots.store.generations import ModelName
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.run import UNTRAINED, Run

Found = TypeVar("Found")

FIRST_SHARPNESS = 2


class MeanLearner(MixedLearner):
    averages = True

    def self_play(self, run: Run, generation: int, record: BatchRecord) -> PlayGames:
        advantages, folder, sharpness = None, run.generation(generation), self._sharpness(generation)
        if generation != UNTRAINED:
            is_mean = folder.info("policy").objective == "softmax"
            advantages = Scorer(run.game, folder.read("advantage" if is_mean else "policy"), folder.refit)
            sharpness /= 1 if is_mean else NEWEST_SHARPNESS
        strategy = Strategy(Models(run.game, policy=advantages), sharpness)
        return partial(self_play, run.player_name(generation), strategy, record.epsilon)

    def _sharpness(self, generation: int) -> float:
        mixed = self.settings.mixed
        return min(FIRST_SHARPNESS + mixed.sharpness_step * (generation - 2), mixed.sharpness)

    def labellers(self, run: Run, batches: Sequence[int], generation: int) -> dict[int, Labeller]:
        return dict.fromkeys(batches, StrategyLabels(self.settings.samples, as_recorded=True))

    def batches_read(self, run: Run, window: Window) -> list[int]:
        return sorted({*window.batches, *recall(run, window.head).lacking})

    def value_examples(self, window: Window, seed: int) -> Examples:
        training, validation = map(_required, value_pools(window, self.settings, seed))
        return training.examples("cross_entropy", validation, self.settings.value)

    def fit_moves(self, run: Run, generation: int, window: Window, value: Scorer, fit: Fitter) -> None:
        everything, newest, held_out = map(_required, take_in(run, window.head, generation, value))
        most, rng = self.settings.mixed.max_rows, seeded(run.seed, "newest", generation)

        def fit_all_trees(name: ModelName, pool: Pool, objective: Objective, validation: Pool) -> Scorer:
            """The held-out games are the newest, so the loss on them says little about a mean of all."""
            examples = pool.examples(objective, validation, self.settings.policy)
            return fit(name, examples._replace(stops_early=False))

        # The newest batch counts twice, as a guess at the next one. That damps the circling.
        expected = everything.advantages.joined(newest.advantages, most, rng)
        advantages = fit_all_trees("advantage", expected, ADVANTAGE_OBJECTIVE, held_out.advantages)
        # The strategy that is about to be played joins the mean, or else generation 2 would play at random.
        views = newest.strategies
        scores = advantages.forest.predict(advantages.inputs.from_shard(views.codes))
        coming = views._replace(labels=softmax(views.offsets, self._sharpness(generation) * scores))
        newer = (generation / (generation - 1)) ** self.settings.mixed.recency
        mean = everything.strategies.joined(coming.times(newer), most // ADVANTAGE_ROWS_PER_OTHER, rng)
        fit_all_trees("policy", mean, "softmax", held_out.strategies)


def _required(pool: Found | None) -> Found:
    if pool is None:
        raise TooFewRowsError(
            "Too few positions to fit and validate the models: the newest games need a result and a move to "
            "learn from. Add games."
        )
    return pool
