"""What differs between the ways to learn: by a search, by action values, and by a mixed strategy."""

from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models
from gbdtbots.pipeline.learners.action_values import ActionValueLearner
from gbdtbots.pipeline.learners.learner import Learner
from gbdtbots.pipeline.learners.mixed.mean import MeanLearner
from gbdtbots.pipeline.learners.mixed.newest import NewestLearner
from gbdtbots.pipeline.learners.search import SearchLearner
from gbdtbots.settings.schema import Settings


def learner_for(settings: Settings, bot: Models | None = None) -> Learner:
    """The one place that picks. A trained `bot` keeps its own learner, whatever the settings say."""
    fitted_to = bot.move_objective if bot else None
    by_action_values = fitted_to == ADVANTAGE_OBJECTIVE if fitted_to else settings.q.enabled
    if by_action_values:
        return ActionValueLearner(settings)
    if settings.mixed.enabled or (bot and fitted_to and bot.game.has_hidden_information):
        return MeanLearner(settings) if settings.mixed.average else NewestLearner(settings)
    return SearchLearner(settings)
