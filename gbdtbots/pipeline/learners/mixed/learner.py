"""What the learners of a mixed strategy share. Neither searches, and their bots draw each move by lot."""

from gbdtbots.models.bot import Models
from gbdtbots.pipeline.learners.learner import Learner
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.mixed import MixedPlayer
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.run import Run


class MixedLearner(Learner):
    searches = False
    mixes = True
    lesson_without_result = "nothing to a species without search"

    def plan_batch(self, run: Run, batch: int, record: BatchRecord) -> None:
        record.epsilon = self.settings.mixed.exploration

    def player(self, name: str, bot: Models, limit: Limit) -> Player:
        return MixedPlayer(name, bot)
