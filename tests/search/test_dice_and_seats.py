"""Games that are no plain duel: chance, one seat or three, and sums other than zero."""

import json
from functools import cache
from itertools import pairwise

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import expectiminimax
from sample_games.wagers import Wagers
from support.paths import SAMPLE_GAMES

from gbdtbots.game import CHANCE
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.samples.labels import value_labels
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.analysis import analyze
from gbdtbots.play.players.random_moves import outcomes_at
from gbdtbots.roster.names import load_player
from gbdtbots.search import memory, reference
from gbdtbots.search.chance import SOME_OUTCOMES, prospects
from gbdtbots.search.driver import Search
from gbdtbots.settings.schema import SampleSettings, SearchSettings
from gbdtbots.store.replays import read_replays
from gbdtbots.workers import Workers

WAGERS = str(SAMPLE_GAMES / "wagers.py")
ORCHARD = str(SAMPLE_GAMES / "orchard.py")
ECHO = str(SAMPLE_GAMES / "echo.py")
SHORT_PIG = "openspiel:pig:winscore=7,horizon=6,diceoutcomes=4"


@cache
def expectimax(position):
    """Each seat's coins, where every mover takes the most for itself."""
    if outcome := position.outcome():
        return np.array(outcome, float)
    moves = position.legal_moves()
    later = [expectimax(position.apply(move)) for move in moves]
    if position.mover() == CHANCE:
        return np.average(later, axis=0, weights=list(map(position.probability, moves)))
    return max(later, key=lambda coins: coins[position.mover()])


def exact_values(texts):
    position = Wagers()
    for text in texts:
        position = position.apply(int(text) if text.isdigit() else text)
    return expectimax(position) / 10 - 1


class Perfect:
    """The exact values of Wagers, which its features and its mover determine."""

    repeatable = True

    def __init__(self, game):
        self.game = game

    def seat_values(self, states):
        offsets = [[column.offset] for column in self.game.position_columns]
        columns = self.game.position_features(states).astype(int) - offsets
        named = dict(zip([column.name for column in self.game.position_columns], columns, strict=True))
        coins = np.transpose([named[f"coins_{later}"] for later in range(3)])
        rows = zip(coins, self.game.movers(states), named["turn"].tolist(), strict=True)
        found = [expectimax(Wagers(tuple(np.roll(own, seat).tolist()), turn)) for own, seat, turn in rows]
        return np.array(found) / 10 - 1


def analysis(game, line, player, simulations):
    (found,) = analyze(game, load_player(game, player, Limit(simulations)), [follow(game, line.split())[0]])
    return found


@pytest.mark.parametrize("player", ["gbdt-1", "rollout"])
@pytest.mark.parametrize("line", ["save save", "one 4 save", "save two 4 4 save"])
def test_each_seats_value_converges_to_expectimax(line, player):
    found = analysis(load_game(WAGERS), line, player, 3000)
    exact = exact_values(line.split())
    mover = load_game(WAGERS).movers(follow(load_game(WAGERS), line.split())[0])[0]
    assert found.seat_values == pytest.approx(exact, abs=0.02)
    assert exact_values([*line.split(), found.best_move])[mover] == pytest.approx(exact[mover], abs=0.012)
    assert found.value == found.seat_values[mover]
    assert not found.proven


def test_the_reference_converges_to_expectimax():
    game, line = load_game(WAGERS), ["one", "4", "save"]
    root = reference.ReferenceSearch(game, Models(game), 1.0, 0.2).run(follow(game, line)[0], 2000)
    best = max(root.children, key=lambda child: child.visits)
    assert best.values == pytest.approx(exact_values(line), abs=0.03)


@pytest.mark.parametrize("actions", [[], [0, 3], [0, 2, 1]])
def test_values_converge_to_openspiels_expectiminimax(actions):
    game = load_game(SHORT_PIG)
    theirs = pyspiel.load_game("pig(winscore=7,horizon=6,diceoutcomes=4)").new_initial_state()
    state = game.start(1)
    for action in actions:
        theirs.apply_action(action)
        state = game.apply(state, np.array([action], np.int32))
    (found,) = analyze(game, load_player(game, "gbdt-1", Limit(15_000)), [state])
    value = expectiminimax(theirs, 100, None, theirs.current_player())[0]
    assert value != 0
    assert found.value == pytest.approx(value, abs=0.01)


def test_a_sample_of_outcomes_has_no_bias_and_all_of_them_are_exact():
    game = load_game(WAGERS)
    state, exact = follow(game, ["two"])[0], exact_values(["two"])
    assert prospects(game, Perfect(game), state, 16).values[0] == pytest.approx(exact, abs=1e-6)
    sampled = prospects(game, Perfect(game), state.repeat(1000), 3, (np.arange(1000) + 0.5) / 1000)
    assert set(sampled.bases) == {SOME_OUTCOMES}
    assert sampled.values.std(axis=0).max() > 0.01
    assert sampled.values.mean(axis=0) == pytest.approx(exact, abs=0.001)


def test_pruning_keeps_every_seats_values(monkeypatch):
    game, line = load_game(WAGERS), ["one", "4", "save"]
    search, prunings = Search(game, Models(game), SearchSettings(), 1), []
    prune = search._memory.prune
    monkeypatch.setattr(search._memory, "prune", lambda roots: prunings.append(prune(roots)))
    monkeypatch.setattr(memory, "MAX_OBJECT_STATES", 200)
    search.seek(np.arange(1), follow(game, line)[0])
    search.run(np.array([3000], np.int32))
    assert prunings
    assert search.result().seat_values[0] == pytest.approx(exact_values(line), abs=0.05)


def test_labels_hold_no_luck():
    """With exact values, only a player's mistakes may set a label apart from its position's value."""
    game = load_game(WAGERS)
    tables = [Table(str(number), [0, 0, 0]) for number in range(30)]
    player = load_player(game, "random", Limit())
    replays = play_games(game, [player], tables, np.random.default_rng(0), judge=Perfect(game))
    labels = iter(value_labels(game, replays, walk(game, replays), SampleSettings(outcome_weight=1)))
    assert any(replay.luck for replay in replays)
    for replay in replays:
        values = [exact_values(replay.moves[:ply]) for ply in range(len(replay.moves) + 1)]
        changes = [after - before for before, after in pairwise(values)]
        for ply, (seat, label) in enumerate(zip(replay.seats, labels, strict=False)):
            mistakes = sum(
                changes[later] for later in range(ply, len(changes)) if replay.seats[later] != CHANCE
            )
            if seat != CHANCE:
                assert label == pytest.approx(np.roll(values[ply] + mistakes, -seat), abs=1e-3)


def test_outcomes_are_as_frequent_as_they_are_likely():
    game = load_game(WAGERS)
    states = follow(game, ["one"])[0].repeat(210)
    faces = game.move_texts(states, outcomes_at(game, states, (np.arange(210) + 0.5) / 210))
    assert [faces.count(face) for face in "1234"] == [110, 50, 20, 30]


@pytest.mark.parametrize("name", ["openspiel:pig:winscore=30", "openspiel:pig:winscore=30,players=3"])
def test_the_games_of_a_round_share_their_dice_and_rotate_the_seats(name):
    game, replays = load_game(name), []
    first, second = (load_player(game, player, Limit(2)) for player in ("gbdt-1", "random"))
    Match(game, first, second, 2 * game.seats).play(Workers(1), on_games=replays.extend)
    rolls = [
        tuple(move for move, seat in zip(replay.moves, replay.seats, strict=True) if seat == CHANCE)[:6]
        for replay in replays
    ]
    assert rolls == [rolls[0]] * game.seats + [rolls[-1]] * game.seats
    assert rolls[0] != rolls[-1]
    assert [replay.players.index("gbdt-1") for replay in replays] == [*range(game.seats)] * 2


def test_gbdt_learns_every_seats_value(cli, tiny):
    sizes = ["self_play.games=200", "self_play.chunk_games=100", "value.trees=60", "value.min_leaf_rows=3"]
    cli("train", WAGERS, "gbdt", 3, *tiny, *(f"--set={size}" for size in sizes))
    game = load_game(WAGERS)
    lines = [[], ["rob"], ["save", "save"], ["rob", "save", "rob"]]
    states = np.concatenate([follow(game, line)[0] for line in lines])
    exact = np.array(list(map(exact_values, lines)))
    errors = load_player(game, "gbdt-3", Limit()).bot.seat_values(states) - exact
    assert np.abs(errors).mean() < 0.4 * np.abs(exact - exact.mean()).mean()


@pytest.mark.parametrize("seats, frost", [(1, 1), (2, 0), (3, 0), (4, 1)])
def test_a_grid_game_learns_tables_with_any_seats_and_chance(cli, tiny, data_dir, seats, frost):
    name = f"{ORCHARD}:seats={seats},frost={frost}"
    sizes = ["self_play.games=1500", "self_play.chunk_games=500", "value.trees=24"]
    cli("train", name, "gbdt", 2, *tiny, *(f"--set={size}" for size in sizes))
    game = load_game(name)
    players = [load_player(game, "random", Limit())]
    replays = play_games(
        game, players, [Table(str(n), [0] * seats) for n in range(60)], np.random.default_rng(0)
    )
    late = [replay.moves[: np.flatnonzero(np.array(replay.seats) != CHANCE)[-1]] for replay in replays]
    states = np.concatenate([follow(game, moves)[0] for moves in late])
    values = load_player(game, "gbdt-2", Limit()).bot.seat_values(states)
    assert list(data_dir.rglob("value_tables_*.npz"))
    for seat in range(seats):
        assert np.corrcoef(values[:, seat], [replay.returns[seat] for replay in replays])[0, 1] > 0.5


def test_the_first_model_expects_the_returns_that_were_played(cli, tiny, data_dir):
    """They lie far below the middle of the range, which is all that the untrained generation can guess."""
    cli("train", WAGERS, "gbdt", 2, *tiny, "--set=value.trees=60", "--set=value.patience=60")
    game = load_game(WAGERS)
    replays = [replay for path in data_dir.glob("*/self_play/*/*.gz") for replay in read_replays(path)]
    played = game.scaled(np.array([replay.returns for replay in replays])).mean()
    assert played < -0.3
    expected = load_player(game, "gbdt-2", Limit()).bot.seat_values(game.start(1)).mean()
    assert expected == pytest.approx(played, abs=0.08)


def test_gbdt_plays_a_game_of_one_seat(cli, tiny):
    cli("train", ECHO, "gbdt", 2, *tiny)
    result = json.loads(cli("match", ECHO, "gbdt-best", "random", "--games=20", "--workers=1", "--json").out)
    assert result["mean_return"] == 10 > result["others_mean_return"]


def test_a_solitaires_first_model_learns_when_the_end_is_near(cli, data_dir):
    """From 2048's final scores alone, these few games teach nothing about a full board."""
    sizes = ["self_play.games=24", "search.simulations=8", "arena.games=2", "arena.simulations=2"]
    sizes += ["arena.baseline_games=0", "arena.rating_games=0"]
    cli("train", "openspiel:2048", "gbdt", 2, "--workers=1", *(f"--set={size}" for size in sizes))
    game, rng = load_game("openspiel:2048"), np.random.default_rng(0)
    bot = load_player(game, "gbdt-2", Limit()).bot
    players = [load_player(game, "random", Limit())]
    drops = []
    for replay in play_games(game, players, [Table(str(n), [0]) for n in range(20)], rng):
        plies = [ply for ply, seat in enumerate(replay.seats) if seat == 0]
        states = [follow(game, replay.moves[:ply])[0] for ply in (plies[len(plies) // 3], plies[-1])]
        drops.append(-np.diff(bot.values(np.concatenate(states)))[0])
    assert np.mean(drops) > 0.025
