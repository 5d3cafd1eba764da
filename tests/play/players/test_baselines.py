import json
from functools import cache

import numpy as np
import pytest
from support.paths import EXAMPLES

from gbdtbots.game import OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.agent import Limit, Turn
from gbdtbots.play.players.alphabeta import POSITIONS_PER_SIMULATION, AlphaBeta
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.play.players.rollout import Playouts
from gbdtbots.roster.names import load_player

KALAH_WITH_HEURISTIC = """

class Guessing(Kalah):
    def heuristic(self, seat):
        return (self.sides[seat][STORE] - self.sides[1 - seat][STORE]) / 49


def create():
    return Guessing
"""


def positions(game, count, plies, rng):
    states = game.start(count)
    for _ in range(plies):
        states = game.apply(states, random_moves(game, states, rng))
        states = states[np.isnan(game.solve(states).values)]
    assert len(states)
    return states


def minimax(game, state, depth):
    """For seat 0, with no pruning."""
    if not np.isnan(known := game.solve(state).values[0]):
        return known
    sign = 1 if game.movers(state)[0] == 0 else -1
    if depth == 0:
        return sign * game.heuristic(state)[0]
    moves = game.legal_moves(state).moves
    children = game.apply(state.repeat(len(moves)), moves)
    return sign * max(sign * minimax(game, children[n : n + 1], depth - 1) for n in range(len(moves)))


def choice(game, player, moves, limit, seed=0):
    state, history = follow(game, moves.split())
    agent = load_player(game, player, limit).agent(game, 1, np.random.default_rng(seed))
    chosen = agent.think(Turn(np.zeros(1, np.intp), state, [history]))
    return game.move_texts(state, chosen.moves)[0], chosen


@pytest.mark.parametrize(
    ("name", "plies", "depth"),
    [("connect_four", 9, 4), ("kalah", 7, 4), ("kalah", 30, 4), ("mnk:m=4,n=4,k=4", 3, 3)],
)
def test_alphabeta_finds_the_value_of_plain_minimax_and_a_move_that_has_it(name, plies, depth, tmp_path):
    if name == "kalah":  # a move may earn another, so turns do not alternate
        (path := tmp_path / "guessing.py").write_text(
            (EXAMPLES / "kalah.py").read_text() + KALAH_WITH_HEURISTIC
        )
        name = str(path)
    game, rng = load_game(name), np.random.default_rng(0)
    states = positions(game, 8, plies, rng)
    values, moves = AlphaBeta(game, states, rng).deepen(depth)
    for n, sign in enumerate(1 - 2 * game.movers(states)):
        state = states[n : n + 1]
        assert values[n] == pytest.approx(sign * minimax(game, state, depth), abs=2e-3)
        after = game.apply(state, moves[n : n + 1])
        assert values[n] == pytest.approx(sign * minimax(game, after, depth - 1), abs=2e-3)


def test_alphabeta_agrees_with_openspiel_on_who_wins_tic_tac_toe():
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    game, rng = load_game("openspiel:tic_tac_toe"), np.random.default_rng(0)
    states = positions(game, 20, 3, rng)
    expected = [alpha_beta_search(pyspiel.load_game("tic_tac_toe"), state)[0] for state in states]
    assert len(set(expected)) > 1
    assert AlphaBeta(game, states, rng).deepen(9)[0].tolist() == expected


def test_alphabeta_prunes_most_of_the_tree():
    game, rng = load_game("connect_four"), np.random.default_rng(0)
    search = AlphaBeta(game, game.start(1), rng)
    search.deepen(6)
    assert search.seen[0] < 7**6 / 5


def test_alphabeta_looks_at_about_as_many_positions_as_it_may():
    game, rng = load_game("quoridor"), np.random.default_rng(0)
    seen = []
    for allowed in (POSITIONS_PER_SIMULATION, 4000, 100_000):
        search = AlphaBeta(game, game.start(1), rng, allowed)
        search.deepen(64)
        seen.append(search.seen[0])
    assert seen[0] == 131  # the first ply is always whole
    assert 131 < seen[1] < 8000 < seen[2] < 200_000


def test_alphabeta_out_of_positions_plays_by_a_whole_shallower_search():
    game, rng = load_game("connect_four"), np.random.default_rng(0)
    states = positions(game, 12, 6, rng)
    by_depth = np.array([AlphaBeta(game, states, rng).deepen(depth)[0] for depth in range(1, 7)])
    search = AlphaBeta(game, states, rng, 300)
    values, _ = search.deepen(6)
    assert (by_depth[:4] == values).any(axis=0).all()
    assert (by_depth[-1] != values).any()


def test_alphabeta_out_of_time_plays_the_move_of_its_last_whole_depth():
    game = load_game("connect_four")
    states, looks = positions(game, 4, 6, np.random.default_rng(1)), iter(range(10**9))
    values, _ = AlphaBeta(game, states, np.random.default_rng(0), time_is_up=lambda: next(looks) > 12).deepen(
        64
    )
    by_depth = [AlphaBeta(game, states, np.random.default_rng(0)).deepen(d)[0].tolist() for d in range(1, 6)]
    assert values.tolist() in by_depth


def test_alphabeta_varies_among_equal_moves():
    game = load_game("tictactoe")
    assert len({choice(game, "alphabeta", "b2", Limit(), seed)[0] for seed in range(12)}) > 1


@pytest.mark.parametrize("player", ["rollout", "alphabeta"])
@pytest.mark.parametrize("limit", [Limit(), Limit(simulations=300), Limit(move_time_ms=300)])
def test_a_baseline_takes_a_win_and_blocks_a_loss(player, limit):
    game = load_game("tictactoe")
    assert choice(game, player, "a1 b1 a2 b2", limit)[0] == "a3"
    assert choice(game, player, "a1 b2 a2", limit)[0] == "a3"


def test_rollout_runs_the_simulations_that_it_is_given():
    assert choice(load_game("connect_four"), "rollout", "", Limit(37))[1].simulations.tolist() == [37]


def test_playouts_average_to_the_exact_result_of_random_play():
    game = load_game("tictactoe")
    # Between random players, the first wins 737 games in 1,260 and the second 363.
    values = Playouts(game, np.random.default_rng(0)).values(game.start(40_000))
    assert values.mean() == pytest.approx((737 - 363) / 1260, abs=0.015)


@pytest.mark.parametrize("name", ["connect_four", "mnk:m=4,n=4,k=3", "hex:size=3"])
def test_whole_playouts_score_as_games_that_are_played_ply_by_ply(name):
    game, rng = load_game(name), np.random.default_rng(0)
    states = game.apply(game.start(8000), game.legal_moves(game.start(1)).moves[:1].repeat(8000))
    before = states.copy()
    whole = game.playouts(states, rng)
    assert (states == before).all()
    assert whole.mean(0) == pytest.approx(Playouts(game, rng)._side_by_side(states).mean(0), abs=0.05)


LOADED_DIE = """
from gbdtbots.game import CHANCE, Rules

class LoadedDie(Rules):
    seats = 3
    compiled = COMPILED

    def start(self):
        self.asked = 0

    def legal_moves(self):
        self.asked += 1
        return [0, 1, 2]

    def probability(self, move):
        return 1 + 2 * move

    def play(self, move):
        if self.turn != CHANCE:
            self.turn = CHANCE
        else:
            self.win(0 if self.asked else move)
"""


def test_a_playout_rolls_dice_by_their_weights_and_alike_in_the_interpreter(tmp_path):
    results = []
    for compiled in True, False:
        (path := tmp_path / f"die_{compiled}.py").write_text(LOADED_DIE.replace("COMPILED", str(compiled)))
        game = load_game(str(path))
        results.append(game.playouts(game.start(2000), np.random.default_rng(0)))
    assert (results[0] == results[1]).all()
    assert (results[0] == 1).mean(0) == pytest.approx([1 / 9, 3 / 9, 5 / 9], abs=0.035)


def test_a_quoridor_playout_without_walls_is_won_by_the_shorter_path():
    game = load_game("quoridor")
    states = game.start(2)
    states["stocks"] = 0
    states[1:] = game.apply(states[1:], game.find_moves(states[1:], ["d1"]))
    assert game.playouts(states, np.random.default_rng(0)).tolist() == [[1, -1], [-1, 1]]


def test_playouts_are_valued_for_the_mover_where_turns_do_not_alternate():
    game, rng = load_game(str(EXAMPLES / "kalah.py")), np.random.default_rng(3)

    @cache
    def exact(position):
        if (outcome := position.outcome()) is not None:
            return outcome[0]
        return np.mean([exact(position.apply(move)) for move in position.legal_moves()])

    late = []
    while len(late) < 6:
        state = game.start(1)
        while game.movers(state)[0] != OVER and sum(sum(side[:6]) for side in state[0].position.sides) > 6:
            state = game.apply(state, random_moves(game, state, rng))
        late += [state] * int(game.movers(state)[0] != OVER)
    assert {int(game.movers(state)[0]) for state in late} == {0, 1}
    for state in late:
        expected = exact(state[0].position) * (1 - 2 * game.movers(state)[0])
        assert Playouts(game, rng).values(state.repeat(400)).mean() == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("player", ["rollout", "alphabeta"])
def test_a_searching_baseline_beats_random(cli, player):
    out = cli("match", "connect_four", player, "random", "--games=12", "--workers=1", "--json").out
    assert json.loads(out)["wins"] >= 11


@pytest.mark.parametrize("player", ["rollout", "alphabeta"])
def test_a_searching_baseline_refuses_hidden_information(cli, player):
    err = cli("match", EXAMPLES / "bluff.py", player, "random", status=2).err
    assert f"{player} searches" in err
    assert "has hidden information" in err


def test_alphabeta_refuses_a_game_of_chance_and_names_a_player_for_it(cli):
    err = cli("match", "openspiel:pig", "alphabeta", "random", status=2).err
    assert "has chance moves. Use rollout" in err
