"""What makes the search fast must change none of its results."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbdtbots.kernels.float_vectors import highest, vector, where_zero
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.openings import random_openings
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.searching import BotPlayer
from gbdtbots.roster.names import load_player
from gbdtbots.search import driver, memory
from gbdtbots.search.driver import Search
from gbdtbots.settings.schema import SearchSettings


def games_by(bot):
    rng = np.random.default_rng(0)
    tables = [Table(str(n), [0, 0], line) for n, line in enumerate(random_openings(bot.game, 6, 6, rng))]
    return play_games(bot.game, [BotPlayer("bot", bot, SearchSettings(), Limit(150))], tables, rng)


def pretrained(name):
    return load_player(load_game(name), "pretrained", Limit()).bot


@pytest.mark.parametrize("name", ["connect_four", "quoridor"])
def test_the_cache_spares_evaluations_and_changes_no_game(name, monkeypatch):
    bot, rows, values = pretrained(name), [], Models.values
    monkeypatch.setattr(
        Models, "values", lambda self, states: rows.append(len(states)) or values(self, states)
    )
    cached, with_cache = games_by(bot), sum(rows)
    monkeypatch.setattr(driver, "TreeMemory", lambda dtype, _, seats: memory.TreeMemory(dtype, False, seats))
    rows.clear()
    assert games_by(bot) == cached
    assert with_cache < 0.9 * sum(rows)


@pytest.mark.parametrize("name", ["connect_four", "quoridor"])
def test_when_dead_branches_are_dropped_changes_no_game(name, monkeypatch):
    bot, games = pretrained(name), []
    for untidy in False, True:
        monkeypatch.setattr(memory.TreeMemory, "is_untidy", lambda self, untidy=untidy: untidy)
        games.append(games_by(bot))
    assert games[0] == games[1]


def test_a_win_is_found_behind_many_likelier_moves():
    """Below the root, moves get their slots one by one and eight to a block."""
    game = load_game("mnk:m=5,n=5,k=4")

    class Misleading(Models):
        def move_scores(self, states, legal):
            return -0.05 * legal.moves

    search = Search(game, Misleading(game), SearchSettings(), 1)
    search.seek(np.arange(1), follow(game, ["b5", "a1", "c5", "e2"])[0])
    search.run(np.array([20_000], np.int32))
    found = search.result()
    assert found.proven[0]
    assert game.move_names[found.moves[found.weights.argmax()]] == "d5"


@numba.njit
def best_lane(numbers, counts):
    return ~highest(1 + vector(numbers) / (2 + vector(counts)) + where_zero(vector(counts), 0.5)) & 7


@given(*[st.lists(st.integers(0, 9), min_size=8, max_size=8)] * 2)
def test_eight_scores_at_once_pick_what_numpy_picks(numbers, counts):
    numbers, counts = np.float32(numbers), np.int16(counts)
    scores = 1 + numbers / (2 + counts) + 0.5 * (counts == 0)
    assert best_lane(numbers, counts) == np.argmax(scores.round(5))
