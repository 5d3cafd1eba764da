"""Without a search: the models learn what return each move leads to, and the best move is played."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from gbdtbots.game.played import Rows
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models, Scorer, as_values, first_that_loads
from gbdtbots.models.training_set import ShardRows, TrainingSet
from gbdtbots.pipeline.learners.learner import Fitter, Learner, PlayGames
from gbdtbots.pipeline.learners.returns import ReturnLabels
from gbdtbots.pipeline.learners.sparring import Sparring, earlier_champions
from gbdtbots.pipeline.samples.labels import Labeller
from gbdtbots.pipeline.samples.selection import Examples, Flags, Part, select_parts, thin_moves
from gbdtbots.pipeline.samples.window import Slice, Window
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.greedy import GreedyPlayer
from gbdtbots.seeds import seeded
from gbdtbots.settings.schema import Settings
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.run import UNTRAINED, Run


class ActionValueLearner(Learner):
    searches = False
    lesson_without_result = "nothing to a species without search"

    def plan_batch(self, run: Run, batch: int, record: BatchRecord) -> None:
        assert record.generation is not None
        q = self.settings.q
        played = sum(run.batch(other).generation is not None for other in run.batches() if other < batch)
        record.epsilon = q.final_epsilon + 0.5 ** (played / q.epsilon_half_life) * (
            q.epsilon - q.final_epsilon
        )
        record.earlier_champions = earlier_champions(run, record.generation)

    def timed_settings(self) -> dict[str, Any]:
        return {"q.epsilon_half_life": 3 * self.settings.q.epsilon_half_life}

    def player(self, name: str, bot: Models, limit: Limit) -> Player:
        return GreedyPlayer(name, bot)

    def self_play(self, run: Run, generation: int, record: BatchRecord) -> PlayGames:
        sparring = Sparring.of(run, generation, record, self.settings.q)
        return partial(sparring.play, self.settings.self_play.random_opening_plies)

    def labellers(self, run: Run, batches: Sequence[int], generation: int) -> dict[int, Labeller]:
        """The target is the newest trained generation before. Without any, returns run to the game's end."""
        samples, q = self.settings.samples, self.settings.q
        earlier = (other for other in reversed(run.generations()) if other < generation)
        newest = first_that_loads(run, earlier) if q.returns == "n_step" else UNTRAINED
        target = None if newest == UNTRAINED else Models.of(run, newest)
        return {
            batch: ReturnLabels(samples, target, run.batch(batch).generation is None, q=q)
            for batch in batches
        }

    def fit_moves(self, run: Run, generation: int, window: Window, value: Scorer, fit: Fitter) -> None:
        take = partial(_take_advantages, self.settings, run.seed, value)
        training, validation = map(_weighted, select_parts(window, "policy", self.settings, run.seed, take))
        fit("policy", Examples(ADVANTAGE_OBJECTIVE, training, validation))


def _take_advantages(
    settings: Settings, seed: int, baseline: Scorer, piece: Slice, starts: Rows, wanted: Flags
) -> Part:
    """Most of a return is settled before the move is made, and would drown the little that the move adds.

    A position's first row is the move played, and any others are the unplayed moves of an import.
    """
    samples = piece.shard.read("policy")
    played = np.zeros(len(samples.labels), np.float32)
    played[starts[:-1]] = 1
    played.setflags(write=False)  # as a shard's labels are, so that one compiled kernel serves both
    draws = seeded(seed, piece.batch, piece.shard.tag, "moves").random(len(wanted))
    rows, sizes, _ = thin_moves(starts, wanted, played, draws, settings.policy.minor_moves)
    # The value samples hold the same positions, in the same order.
    positions = np.asarray(piece.shard.read("value").features)[wanted]
    values = as_values(baseline.forest.predict(baseline.inputs.from_shard(positions)))
    advantages = np.asarray(samples.labels)[rows] - values.repeat(sizes).astype(np.float32)
    unplayed = (settings.q.unplayed_weight / np.maximum(sizes - 1, 1)).repeat(sizes)
    with np.errstate(divide="ignore"):
        log_weights = np.log(np.where(played[rows], 1, unplayed), dtype=np.float32)
    features = ShardRows(piece.shard.path("policy", "features"), rows, samples.features.shape[1])
    return Part(features, advantages, sizes, log_weights)


def _weighted(parts: list[Part]) -> TrainingSet:
    rows, labels, _, log_weights = zip(*parts, strict=True)
    return TrainingSet(list(rows), np.concatenate(labels), weights=np.exp(np.concatenate(log_weights)))
