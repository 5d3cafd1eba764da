"""The kernels against the plain search. A mistake in them would otherwise only make bots weaker."""

import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support.paths import SAMPLE_GAMES

from gbdtbots.game import OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.search import driver, reference
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import SearchSettings

RELAY = str(SAMPLE_GAMES / "relay.py")
WAGERS = str(SAMPLE_GAMES / "wagers.py")
SIMULATIONS = 120
USUAL = SearchSettings()
BOLD = SearchSettings(exploration=2.5, first_play_reduction=0.6, prior_temperature=2, exploration_growth=0.05)


class Arbitrary:
    """Values and priors drawn by a hash of the position, so that no two moves tie."""

    repeatable = True

    def __init__(self, game):
        self.game = game

    def _generators(self, states):
        rows = self.game.position_features(states).T
        return [np.random.default_rng(zlib.crc32(row.tobytes())) for row in rows]

    def values(self, states):
        return np.array([rng.uniform(-0.6, 0.6) for rng in self._generators(states)])

    def seat_values(self, states):
        return np.array([rng.uniform(-0.2, 0.2, self.game.seats) for rng in self._generators(states)])

    def move_scores(self, states, legal):
        counts = zip(self._generators(states), np.diff(legal.offsets), strict=True)
        return np.concatenate([rng.normal(0, 1.5, count) for rng, count in counts])


@cache
def positions(name):
    """From random games: half from anywhere, and half from near the end, where proofs arise."""
    game, rng, found = load_game(name), np.random.default_rng(0), []
    for _ in range(20 if game.max_plies < 25 else 6):
        line = [game.start(1)]
        while game.movers(line[-1])[0] != OVER:
            line.append(game.apply(line[-1], rng.choice(game.legal_moves(line[-1]).moves, 1)))
        line = [state for state in line if game.movers(state)[0] >= 0]
        found += [line[rng.integers(len(line))], line[-rng.integers(1, min(6, len(line)) + 1)]]
    return game, np.concatenate(found)


def plain_roots(name, settings):
    game, states = positions(name)
    search = reference.ReferenceSearch(
        game,
        Arbitrary(game),
        settings.exploration,
        settings.first_play_reduction,
        settings.prior_temperature,
        settings.exploration_growth,
        pace_of(game).chance_outcomes,
    )
    return [search.run(states[at : at + 1], SIMULATIONS) for at in range(len(states))]


def plain_visits(root):
    return {child.move: child.visits for child in root.children}


@cache
def kernel_roots(name, settings):
    """For each position: the visits by move, the best move, its value, and whether that is proven."""
    game, states = positions(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "STEP_LEAVES", 1)
        search = driver.Search(game, Arbitrary(game), settings, 1)
    roots, table = [], np.zeros(1, np.intp)
    for at in range(len(states)):
        search.seek(table, states[at : at + 1])
        search.run(np.array([SIMULATIONS], np.int32))
        found = search.result()
        visits = dict(zip(found.moves.tolist(), found.visits.tolist(), strict=True))
        roots.append((visits, found.moves[found.weights.argmax()], found.root_values[0], found.proven[0]))
    return roots


@pytest.mark.parametrize("settings", [USUAL, BOLD], ids=["usual", "bold"])
@pytest.mark.parametrize(
    "name", ["tictactoe", "connect_four", "quoridor", "mnk:m=5,n=4,k=4", pytest.param(RELAY, id="relay")]
)
def test_the_kernels_visit_prove_and_choose_as_the_reference_does(name, settings):
    kernels = kernel_roots(name, settings)
    for root, (visits, move, value, proven) in zip(plain_roots(name, settings), kernels, strict=True):
        assert visits == plain_visits(root)
        assert (move, proven) == (
            (reference.most_visited if proven else reference.surest)(root).move,
            root.proven,
        )
        best = next(child for child in root.children if child.move == move)
        assert value == pytest.approx(best.values[root.mover], abs=1e-5)
    assert any(proven for *_, proven in kernels)


@pytest.mark.parametrize(
    "name",
    [pytest.param(WAGERS, id="wagers"), "openspiel:pig:winscore=15", "openspiel:catch", "openspiel:2048"],
)
def test_with_chance_and_any_number_of_seats_the_kernels_visit_as_the_reference_does(name):
    kernels = kernel_roots(name, USUAL)
    for root, (visits, move, value, proven) in zip(plain_roots(name, USUAL), kernels, strict=True):
        assert (visits, move, proven) == (plain_visits(root), reference.most_visited(root).move, False)
        best = next(child for child in root.children if child.move == move)
        assert value == pytest.approx(reference.value_of(root, best), abs=1e-5)


@pytest.mark.parametrize(
    "mistake",
    [
        {"exploration": 1.02},
        {"first_play_reduction": 0.22},
        {"first_play_reduction": -0.2},
        {"prior_temperature": 1.02},
    ],
    ids=str,
)
def test_a_wrong_constant_or_sign_changes_the_visits(mistake):
    kernels = kernel_roots("connect_four", SearchSettings(first_play_reduction=0.2))
    wrong = SearchSettings(exploration=1.0, first_play_reduction=0.2).model_copy(update=mistake)
    assert [visits for visits, *_ in kernels] != list(map(plain_visits, plain_roots("connect_four", wrong)))


def test_the_reference_runs_without_the_package():
    source = "import sys; sys.modules['gbdtbots'] = sys.modules['numba'] = None; exec(sys.stdin.read())"
    subprocess.run([sys.executable, "-c", source], input=Path(reference.__file__).read_bytes(), check=True)
