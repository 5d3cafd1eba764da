import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.paths import SAMPLE_GAMES

from gbdtbots.pipeline.gate import passes
from gbdtbots.play.arena.scoring import Outcome, summarise


def result_of(returns, seat=0):
    return summarise([Outcome(list(game), seat, number) for number, game in enumerate(returns)])


def test_mean_return_and_placing_worked_out_by_hand():
    result = result_of([(1, 9, 3, 2), (5, 5, 8, 2), (4, 1, 4, 4)], seat=1)
    assert (result.mean_return, result.others_mean_return) == pytest.approx((5, 11 / 3))
    assert result.return_lead == pytest.approx(4 / 3)
    assert result.mean_placing == pytest.approx((1 + 2.5 + 4) / 3)
    assert 1 <= result.mean_placing_low < result.mean_placing < result.mean_placing_high <= 4


def test_the_intervals_of_returns_are_scipys():
    returns = np.random.default_rng(0).normal(size=(12, 3))
    result = result_of(returns.tolist())
    own = stats.ttest_1samp(returns[:, 0], 0).confidence_interval()
    lead = stats.ttest_rel(returns[:, 0], returns[:, 1:].mean(axis=1)).confidence_interval()
    assert (result.mean_return_low, result.mean_return_high) == pytest.approx(own)
    assert (result.return_lead_low, result.return_lead_high) == pytest.approx(lead)


@pytest.mark.parametrize("returns", [[(1, -1)], [(1, -1)] * 5])
def test_games_without_any_spread_claim_no_interval(returns):
    result = result_of(returns)
    assert (result.mean_return_low, result.return_lead_high) == (None, None)


def test_a_repeated_game_narrows_the_interval_only_if_chance_moved_in_it():
    def width(copies, by_chance):
        result = summarise([Outcome([n % 3, 0], 0, n, by_chance) for n in range(30)] * copies)
        return result.return_lead_high - result.return_lead_low

    assert width(4, by_chance=False) == pytest.approx(width(1, by_chance=False))
    assert width(4, by_chance=True) < width(1, by_chance=True) / 2


@given(st.lists(st.sampled_from([-1, 0, 1]), min_size=1), st.sampled_from([0, 0.3, 0.5, 0.52, 0.6, 1]))
def test_where_games_are_won_drawn_or_lost_the_gate_goes_by_the_score(results, threshold):
    result = result_of([(own, -own) for own in results])
    assert passes(result, threshold) == (result.score >= threshold)


def test_the_gate_takes_few_large_wins_over_many_small_ones():
    large_wins = [(9, -9), (-1, 1), (-1, 1)]
    assert passes(result_of(large_wins), 0.52)
    assert not passes(result_of(large_wins, seat=1), 0.52)


def test_the_gate_takes_better_placings_at_an_equal_return():
    assert passes(result_of([(1, -1), (1, -1), (-2, 2)]), 0.52)


def test_a_match_rotates_three_seats(cli):
    relay = SAMPLE_GAMES / "scored_relay.py"  # its seats always score 8, 0 and 6
    words = ("match", relay, "gbdt_q-1", "random", "--games=6", "--workers=1")
    result = json.loads(cli(*words, "--json").out)
    assert (result["mean_return"], result["others_mean_return"]) == pytest.approx((14 / 3, 14 / 3))
    assert result["mean_placing"] == 2
    assert "Mean placing among 3: 2.000 (95%:" in cli(*words).out
