import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from support.paths import EXAMPLES

from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.models.strategy import Strategy
from gbdtbots.pipeline.history.exploiter import exploit
from gbdtbots.play.arena.best_response import exploitability, game_tree


class Whimsical:
    """A policy model with an arbitrary score for each row of features."""

    def __init__(self, game):
        self.game, self.weights = game, np.random.default_rng(0).normal(size=len(game.move_columns))

    def scores(self, states, legal):
        return 2 * np.sin(self.weights @ self.game.move_features(states, legal))


@pytest.mark.parametrize("name", ["kuhn_poker", "kuhn_poker(players=3)", "leduc_poker", "matrix_rps"])
def test_exact_exploitability_is_openspiels(name):
    game = load_game(f"openspiel:{name}")
    strategy, table = Strategy(Models(game, policy=Whimsical(game))), policy.TabularPolicy(game._game)
    legal = game.legal_moves(states := as_states(table.states))
    table.action_probability_array[legal.owners(), legal.moves] = strategy.probabilities(states, legal)
    expected = pyspiel.nash_conv(game._game, policy.python_policy_to_pyspiel_policy(table)) / game.seats
    assert game_tree(game).is_exact
    assert exploitability(game_tree(game), strategy) == pytest.approx(expected, abs=1e-5)


def test_a_declared_game_gives_its_seats_the_knowledge_that_openspiel_does():
    game, theirs = load_game(str(EXAMPLES / "leduc.py")), pyspiel.load_game("leduc_poker")
    tree = game_tree(game)
    assert sum(len(plans.views) for plans in tree.plans) == len(policy.TabularPolicy(theirs).states)
    expected = pyspiel.exploitability(theirs, pyspiel.UniformRandomPolicy(theirs))
    assert exploitability(tree, Strategy(Models(game))) == pytest.approx(expected, abs=1e-5)


def test_a_large_game_is_not_walked():
    assert game_tree(load_game(str(EXAMPLES / "oh_hell.py"))) is None


def test_a_trained_exploiter_wins_most_of_what_can_be_won_and_no_more():
    game = load_game(str(EXAMPLES / "leduc.py"))
    bot = Models(game, policy=Whimsical(game))
    exact = exploitability(game_tree(game), Strategy(bot))
    mean, margin = exploit(bot, 6000, 1, np.random.default_rng(0))
    assert 0.6 * exact < mean < exact + margin
