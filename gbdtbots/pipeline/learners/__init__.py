"""What differs between a species that searches and one that learns action values."""

from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models
from gbdtbots.pipeline.learners.action_values import ActionValueLearner
from gbdtbots.pipeline.learners.learner import Learner
from gbdtbots.pipeline.learners.search import SearchLearner
from gbdtbots.settings.schema import Settings


def learner_for(settings: Settings, bot: Models | None = None) -> Learner:
    """The one place that picks. A trained `bot` keeps its own learner, whatever the settings say."""
    fitted_to = bot.move_objective if bot else None
    by_action_values = fitted_to == ADVANTAGE_OBJECTIVE if fitted_to else settings.q.enabled
    return ActionValueLearner(settings) if by_action_values else SearchLearner(settings)
