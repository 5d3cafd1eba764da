import csv
import json
from functools import cache

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import alpha_beta_search
from support.paths import SAMPLE_GAMES

from gbdtbots.game import OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.players.agent import Limit, Turn
from gbdtbots.play.players.analysis import analyze
from gbdtbots.roster.names import load_player
from gbdtbots.search import driver, memory
from gbdtbots.search.driver import Search
from gbdtbots.search.gumbel import gumbel_search
from gbdtbots.settings.schema import SearchSettings

RELAY = str(SAMPLE_GAMES / "relay.py")


def analyses(game, lines, simulations):
    player = load_player(game, "gbdt-1", Limit(simulations))
    return list(analyze(game, player, [follow(game, game.split_moves(line))[0] for line in lines]))


def rooted(game, line, tables=1, evaluator=None):
    search = Search(game, evaluator or Models(game), SearchSettings(), tables)
    search.seek(np.arange(tables), follow(game, line.split())[0].repeat(tables))
    return search


def test_proofs_agree_with_the_solved_endgames(outside_data):
    rows = list(csv.DictReader((outside_data / "connect_four/end_easy.tsv").open(), delimiter="\t"))
    found = analyses(load_game("connect_four"), [row["moves"] for row in rows], 2000)
    proven = [(row, analysis) for row, analysis in zip(rows, found, strict=True) if analysis.proven]
    assert len(proven) > 900
    for row, analysis in proven:
        assert analysis.value == int(row["result"])
        assert analysis.best_move in row["best_columns"]


def test_proofs_agree_with_openspiels_minimax_at_tictactoe():
    game, theirs, rng = load_game("tictactoe"), pyspiel.load_game("tic_tac_toe"), np.random.default_rng(0)
    for _ in range(25):
        state, cells = theirs.new_initial_state(), rng.permutation(9)[: rng.integers(2, 5)].tolist()
        for cell in cells:
            state.apply_action(cell)
        (found,) = analyses(game, [" ".join(f"{'abc'[cell % 3]}{cell // 3 + 1}" for cell in cells)], 1000)
        value, mover = alpha_beta_search(theirs, state)[0], state.current_player()
        assert found.value == (value if found.proven else pytest.approx(0, abs=0.3))
        assert found.proven or value == 0
        state.apply_action("abc".index(found.best_move[0]) + 3 * (int(found.best_move[1]) - 1))
        assert alpha_beta_search(theirs, state, maximizing_player_id=mover)[0] == value


@cache
def relay_value(total):
    """For the mover, by plain recursion."""
    if total == 11:
        return 1
    later = (total + step for step in (1, 2, 3) if total + step <= 11)
    return max(relay_value(next_total) * (1 if next_total in (3, 6, 8, 11) else -1) for next_total in later)


@pytest.mark.parametrize("total", range(11))
def test_signs_are_right_when_a_player_moves_twice_running(total):
    (found,) = analyses(load_game(RELAY), ["1 " * total], 5000)
    assert found.proven
    assert found.value == relay_value(total)
    after = total + int(found.best_move)
    assert relay_value(after) * (1 if after in (3, 6, 8, 11) else -1) == relay_value(total)


def test_estimates_keep_their_sign_when_a_player_moves_twice_running():
    game = load_game(RELAY)

    class Optimist(Models):
        def values(self, states):
            return np.full(len(states), 0.5)

    search = rooted(game, "", evaluator=Optimist(game))
    search.run(np.array([3], np.int32), plan=np.array([game.legal_moves(game.start(1)).moves]))
    found = search.result()
    texts = game.move_texts(game.start(3), found.moves)
    assert dict(zip(texts, found.values.tolist(), strict=True)) == {"1": -0.5, "2": -0.5, "3": 0.5}


@pytest.mark.parametrize("tables", [1, 7, 300])
def test_every_simulation_is_one_visit(tables):
    search = rooted(load_game("quoridor"), "e2 e8", tables)
    assert search.run(np.full(tables, 150, np.int32)).tolist() == [150] * tables
    found = search.result()
    assert np.add.reduceat(found.visits, found.offsets[:-1]).tolist() == [150] * tables
    np.testing.assert_allclose(np.add.reduceat(found.priors, found.offsets[:-1]), 1, atol=1e-4)


def test_the_tree_is_kept_between_moves_and_only_new_simulations_count():
    game = load_game("connect_four")
    agent = load_player(game, "gbdt-1", Limit(400)).agent(game, 1, np.random.default_rng(0))
    table = np.zeros(1, np.intp)
    first = agent.think(Turn(table, game.start(1), [[]]))
    second = agent.think(Turn(table, game.apply(game.start(1), first.moves), [first.moves.tolist()]))
    assert second.simulations.tolist() == [400]
    assert sum(second.policies[0].values()) > 400


def test_a_long_search_stays_within_its_memory(monkeypatch):
    monkeypatch.setattr(memory, "MAX_BYTES", 2 << 20)
    search, fullness = rooted(load_game("quoridor"), "e2 e8"), []
    search.run(np.array([60_000], np.int32), stop=lambda done: fullness.append(search._memory.fullness()))
    assert 1 < max(fullness) < 1.3
    assert search.result().visits.sum() == 60_000


def test_a_won_game_is_brought_to_its_end():
    game, rng = load_game("quoridor"), np.random.default_rng(0)
    players = [load_player(game, name, Limit(100)) for name in ("gbdt-1", "random")]
    for replay in play_games(game, players, [Table(str(n), [0, 1]) for n in range(16)], rng):
        assert replay.returns == [1, -1]
        assert game.movers(follow(game, replay.moves)[0])[0] == OVER


def test_gumbel_halving_spends_its_budget_on_the_moves_that_it_sampled():
    search = rooted(load_game("quoridor"), "e2 e8", 8)
    found, moves, done = gumbel_search(search, np.full(8, 64, np.int32), 8, np.random.default_rng(0))
    assert done.tolist() == [64] * 8
    for table, move in enumerate(moves):
        rows = slice(found.offsets[table], found.offsets[table + 1])
        assert np.count_nonzero(found.visits[rows]) == 8
        assert found.visits[rows][found.moves[rows] == move] >= np.sort(found.visits[rows])[-2] > 64 / 8
        assert found.weights[rows].sum() == pytest.approx(1000, rel=1e-3)


def test_gumbel_takes_a_win_and_blocks_a_loss():
    game = load_game("connect_four")
    for line, column in ("1 2 1 2 1 2", "1"), ("1 2 1 2 1", "1"):
        search = rooted(game, line, 16)
        moves = gumbel_search(search, np.full(16, 32, np.int32), 16, np.random.default_rng(0))[1]
        assert {game.move_names[move] for move in moves} == {column}


def lines_lost(game, player):
    """Against every possible line of play, from both seats."""
    lost = 0
    for seat in (0, 1):
        states = game.start(1)
        while len(states):
            if game.movers(states)[0] == seat:
                best = [found.best_move for found in analyze(game, player, states[:, None])]
                states = game.apply(states, game.find_moves(states, best))
            else:
                legal = game.legal_moves(states)
                states = game.apply(states[legal.owners()], legal.moves)
            over = game.movers(states) == OVER
            lost += (game.returns(states[over])[:, seat] < 0).sum()
            states = states[~over]
    return lost


def test_a_trained_tictactoe_bot_loses_to_no_line_of_play(cli):
    cli("train", "tictactoe", "gbdt", 3, "--workers=1", "--device=cpu", "--set=arena.baseline_games=0")
    game = load_game("tictactoe")
    assert lines_lost(game, load_player(game, "gbdt-best", Limit())) == 0
    # With a search this small it is the models that play.
    assert lines_lost(game, load_player(game, "gbdt-best", Limit(8))) == 0
    assert lines_lost(game, load_player(game, "gbdt-1", Limit(8))) > 0


@pytest.mark.parametrize(("first", "second"), [("gbdt-1", "random"), ("gbdt-1", "gbdt-1")])
def test_a_sweep_and_a_run_of_draws_give_strict_json(cli, first, second):
    env = "connect_four" if second == "random" else "tictactoe"
    words = ("--games=10", "--opening-plies=0", "--simulations=2000", "--workers=1", "--json")
    result = json.loads(cli("match", env, first, second, *words).out, parse_constant=pytest.fail)
    assert result["wins" if second == "random" else "draws"] == 10
    assert result["elo_low"] <= result["elo"] <= result["elo_high"]


def test_repeated_games_do_not_narrow_the_interval(cli):
    words = ("match", "connect_four", "gbdt-1", "gbdt-1", "--opening-plies=0", "--workers=1", "--json")
    few, many = (json.loads(cli(*words, "--simulations=1", f"--games={games}").out) for games in (2, 40))
    assert many["distinct_games"] == few["distinct_games"] == 1
    assert (many["elo_low"], many["elo_high"]) == (few["elo_low"], few["elo_high"])


def test_a_search_on_a_clock_takes_far_fewer_steps():
    steps = {}
    for on_clock in False, True:
        steps[on_clock] = totals = []
        rooted(load_game("quoridor"), "e2 e8").run(
            np.array([3000], np.int32), stop=totals.append, on_clock=on_clock
        )
        assert totals[-1] == 3000
    assert len(steps[True]) < 0.6 * len(steps[False])


def visits_after(simulations, **options):
    game = load_game("quoridor")
    search = rooted(game, "e2 e8", evaluator=load_player(game, "pretrained", Limit()).bot)
    search.run(np.array([100_000], np.int32), stop=lambda done: done >= simulations, **options)
    return search.result().visits.tolist()


def test_staggered_descents_choose_as_they_would_one_by_one(monkeypatch):
    monkeypatch.setattr(driver, "VISITS_PER_LEAF_IN_HASTE", driver.VISITS_PER_LEAF)
    assert visits_after(5000, on_clock=True) == visits_after(5000)


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_share_out_the_simulations_and_their_visits_add_up(threads):
    game = load_game("quoridor")
    position = follow(game, ["e2", "e8"])[0]
    alone, together = (
        next(iter(analyze(game, load_player(game, "pretrained", Limit(count, threads=used)), [position])))
        for count, used in ((1000, 1), (1000 * threads, threads))
    )
    visits = {move.move: move.visits for move in together.moves}
    assert together.simulations == sum(visits.values()) == 1000 * threads
    assert all(visits[move.move] >= move.visits for move in alone.moves)
    assert any(visits[move.move] != threads * move.visits for move in alone.moves)


def test_proofs_on_threads_agree_with_the_solved_endgames(outside_data):
    rows = list(csv.DictReader((outside_data / "connect_four/end_easy.tsv").open(), delimiter="\t"))[:200]
    game = load_game("connect_four")
    positions = [follow(game, game.split_moves(row["moves"]))[0] for row in rows]
    found = analyze(game, load_player(game, "gbdt-1", Limit(6000, threads=3)), positions)
    proven = [(row, analysis) for row, analysis in zip(rows, found, strict=True) if analysis.proven]
    assert len(proven) > 170
    for row, analysis in proven:
        assert (analysis.value, analysis.best_move in row["best_columns"]) == (int(row["result"]), True)
