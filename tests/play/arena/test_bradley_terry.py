import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from gbdtbots.play.arena.ratings import Pairing, Ratings, fit_ratings
from gbdtbots.store.records import MatchResult


def result(wins, draws, losses, distinct=None):
    games = wins + draws + losses
    return MatchResult(
        games=games, wins=wins, draws=draws, losses=losses, score=(wins + draws / 2) / games,
        elo=0, elo_low=0, elo_high=0, distinct_games=distinct or games,
    )  # fmt: skip


def simulate(elos, pairs, games, drawishness, rng):
    """Results whose expected score is Elo's. Equal players draw `drawishness` of their games."""
    pairings = []
    for first, second in pairs:
        score = 1 / (1 + 10 ** ((elos[second] - elos[first]) / 400))
        draw = drawishness * 2 * min(score, 1 - score)
        counts = rng.multinomial(games, [score - draw / 2, draw, 1 - score - draw / 2])
        pairings.append(Pairing(first, second, result(*counts.tolist())))
    return pairings


def test_known_strengths_are_recovered_from_many_games():
    elos = np.array([-500, -200, -30, 0, 130, 600])
    pairings = simulate(elos, combinations(range(6), 2), 50_000, 0.3, np.random.default_rng(0))
    ratings = fit_ratings(pairings)
    assert [ratings[player].elo for player in range(6)] == pytest.approx(elos, abs=6)


@pytest.mark.parametrize(
    ("spread", "games", "drawishness"),
    [(60, 40, 0), (60, 40, 0.6), (250, 20, 0.2), (400, 40, 0), (100, 6, 0.1)],
)
def test_round_robin_intervals_cover_the_truth_95_times_in_100(spread, games, drawishness):
    rng, covered = np.random.default_rng(1), []
    for _ in range(300):
        elos = rng.normal(0, spread, 6)
        ratings = fit_ratings(simulate(elos, combinations(range(6), 2), games, drawishness, rng))
        covered += [
            ratings[n].elo_low <= elo <= ratings[n].elo_high for n, elo in enumerate(elos - elos.mean())
        ]
    print("coverage", np.mean(covered))
    assert 0.93 <= np.mean(covered) <= 0.98


def test_intervals_cover_the_truth_along_a_chain_of_gates_with_baselines():
    rng, covered = np.random.default_rng(2), []
    elos = [0, 350, 550, 680, 740, 770, 790, 800, -700, -150, 200]
    for _ in range(400):
        gates = simulate(elos, [(n + 1, n) for n in range(7)], 128, 0.1, rng)
        baselines = simulate(elos, [(n, other) for n in range(8) for other in (8, 9, 10)], 16, 0.1, rng)
        ratings = fit_ratings(gates + baselines, anchor=0)
        covered += [ratings[n].elo_low <= elos[n] <= ratings[n].elo_high for n in range(1, 8)]
    print("coverage", np.mean(covered))
    assert 0.925 <= np.mean(covered) <= 0.975


def test_the_fit_is_the_maximum_that_a_general_optimiser_finds():
    tallies = {(0, 1): (9, 0, 0), (0, 2): (3, 2, 5), (1, 2): (1, 1, 8), (2, 3): (0, 0, 4)}
    design = np.array([np.eye(4)[first] - np.eye(4)[second] for first, second in tallies])[:, 1:]
    wins, draws, losses = np.array(list(tallies.values())).T

    def penalised_loss(strengths):
        p = 1 / (1 + np.exp(-design @ strengths))
        information = design.T @ np.diag((wins + draws + losses) * p * (1 - p)) @ design
        likelihood = (wins + draws / 2) @ np.log(p) + (losses + draws / 2) @ np.log(1 - p)
        return -likelihood - np.linalg.slogdet(information)[1] / 2

    expected = minimize(penalised_loss, np.zeros(3)).x * 400 / math.log(10)
    ratings = fit_ratings([Pairing(*pair, result(*tally)) for pair, tally in tallies.items()], anchor=0)
    assert [ratings[player].elo for player in (1, 2, 3)] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("games", [1, 20, 10_000_000])
def test_an_unbeaten_player_is_rated_as_if_one_more_game_were_drawn(games):
    rating = fit_ratings([Pairing("strong", "weak", result(games, 0, 0))], anchor="weak")["strong"]
    assert rating.elo == pytest.approx(400 * math.log10((games + 0.5) / 0.5), abs=0.1)
    assert -math.inf < rating.elo_low < rating.elo < rating.elo_high < math.inf


def test_a_long_ladder_of_clean_sweeps_stays_finite_and_in_order():
    ratings = fit_ratings(Pairing(a, b, result(0, 0, 100)) for a, b in combinations(range(40), 2))
    assert np.isfinite(list(ratings.values())).all()
    assert (np.diff([ratings[player].elo for player in range(40)]) > 0).all()


def test_repeated_games_narrow_no_interval_unless_chance_moved():
    once, repeated = ([Pairing("a", "b", result(6 * n, 1 * n, 3 * n, distinct=10))] for n in (1, 100))
    assert fit_ratings(repeated)["a"] == pytest.approx(fit_ratings(once)["a"])
    wide, narrow = (fit_ratings(repeated, chance=chance)["a"] for chance in (False, True))
    assert narrow.elo_high - narrow.elo_low < (wide.elo_high - wide.elo_low) / 8


def test_a_player_with_no_link_to_the_anchor_has_no_rating():
    pairings = [Pairing(2, 1, result(5, 0, 3)), Pairing(4, 3, result(5, 0, 3))]
    assert set(fit_ratings(pairings, anchor=1)) == {1, 2}
    assert fit_ratings(pairings, anchor=9) == {9: (0, 0, 0)}


TALLY = st.tuples(*[st.sampled_from([0, 0, 1, 3, 50, 100_000])] * 3).filter(any)


@given(st.lists(TALLY, min_size=6, max_size=6))
def test_ratings_are_finite_and_depend_on_neither_order_nor_side(tallies):
    pairs = list(zip(combinations("abcd", 2), tallies, strict=True))
    forwards = fit_ratings(Pairing(a, b, result(*tally)) for (a, b), tally in pairs)
    backwards = fit_ratings(Pairing(b, a, result(*tally[::-1])) for (a, b), tally in reversed(pairs))
    assert np.isfinite(list(forwards.values())).all()
    assert sum(rating.elo for rating in forwards.values()) == pytest.approx(0, abs=1e-6)
    for name, rating in forwards.items():
        assert backwards[name] == pytest.approx(rating, abs=0.1)


def test_the_gap_between_two_players_is_as_sure_as_their_own_games_make_it():
    pairings = [Pairing(2, 1, result(20, 0, 0)), Pairing(3, 2, result(240, 0, 160))]
    ratings = Ratings(pairings, 1, chance=False)
    gap, whole = ratings.gap(3, 2), ratings.of_all()[3]
    # 60% is 70 Elo, and the standard error of the log-odds is 1 / sqrt(400 * 0.6 * 0.4).
    assert gap == pytest.approx((70.4, 70.4 - 34.8, 70.4 + 34.8), abs=0.5)
    assert whole.elo_high - whole.elo > 300
    assert ratings.gap(3, 9) is None
