import json
from dataclasses import replace

import pytest
from pipeline.runs.run_support import TRAIN, differences, info, record, results

from gbdtbots.pipeline import budget
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.schedule import Situation, Timing, decide
from gbdtbots.settings.pace import COMPILED, INTERPRETED
from gbdtbots.settings.schema import Settings


def imagined_run(minutes, seconds_a_game, workers, compiled, fixed=None, compiling=0):
    """The rule on a machine whose costs are simple sums. Returns each generation's keys, and the time."""
    species = Settings.from_keys(fixed or {}, "in the test")
    pace = COMPILED if compiled else INTERPRETED
    now = Situation(
        species, fixed or {}, pace, learner_for(species), workers, 60 * minutes, measuring_share=0.1
    )
    generations = []
    while (decision := decide(now)).fits:
        generations.append(keys := species.keys() | decision.settings)
        games = keys["self_play.games"]
        window = min(keys["window.max_games"], now.games_played + games)
        search = keys["search.simulations"] * (0.5 + 2 * keys["self_play.full_search_share"])
        play = seconds_a_game * games * search / 200 / workers
        play += compiling * (len(generations) == 1)
        other = 0.3 + 0.08 * seconds_a_game * games / workers + 2e-6 * window * (keys["value.trees"] + 40)
        now = replace(
            now,
            seconds_left=now.seconds_left - 1.1 * (play + other),
            games_played=now.games_played + games,
            timing=Timing(games, window, Settings.from_keys(keys, "decided"), play, other),
            timing_is_cold=len(generations) == 1,
        )
    return generations, 60 * minutes - now.seconds_left


@pytest.mark.parametrize("minutes", [1, 20, 480])
@pytest.mark.parametrize("workers", [1, 16])
@pytest.mark.parametrize(("seconds_a_game", "compiled"), [(2e-4, True), (0.03, True), (1, False)])
def test_a_run_ends_on_time_and_every_worker_gets_equal_chunks(minutes, workers, seconds_a_game, compiled):
    generations, seconds = imagined_run(minutes, seconds_a_game, workers, compiled)
    assert seconds == pytest.approx(60 * minutes, abs=max(20, 3 * minutes))
    assert len(generations) >= 3
    for keys in generations:
        assert keys["self_play.games"] % (keys["self_play.chunk_games"] * workers) == 0
        assert keys["self_play.chunk_games"] >= 64 or not compiled


def test_a_longer_run_ends_with_larger_batches_searches_forests_and_windows():
    short, long = (imagined_run(minutes, 0.03, 2, True)[0][-2] for minutes in (5, 120))
    for key in ("self_play.games", "search.simulations", "value.trees", "window.max_games"):
        assert long[key] > 1.3 * short[key]


@pytest.mark.parametrize(("minutes", "larger"), [(240, True), (2, False)])
def test_only_a_long_run_ends_with_a_larger_forest_that_learns_from_most_of_its_games(minutes, larger):
    *earlier, last = generations = imagined_run(minutes, 0.1, 1, True)[0]
    played = sum(keys["self_play.games"] for keys in generations)
    assert (last["value.trees"] > 1.5 * earlier[-1]["value.trees"]) == larger
    assert (last["window.max_games"] > 0.75 * played) == larger


def test_full_searches_grow_rarer_once_the_policy_has_enough_of_them():
    shares = [keys["self_play.full_search_share"] for keys in imagined_run(480, 0.03, 2, True)[0]]
    assert shares[0] == 0.25 and shares[-1] < 0.15


def test_time_spent_compiling_does_not_end_the_run():
    assert imagined_run(1, 0.003, 1, True, compiling=40)[1] == pytest.approx(60, abs=3)


def test_values_that_the_user_set_hold_throughout():
    fixed = {"self_play.games": 100, "value.trees": 7, "search.simulations": 9, "arena.threshold": 0.6}
    for keys in imagined_run(1, 0.03, 2, True, fixed)[0]:
        assert fixed.items() <= keys.items()


@pytest.fixture
def three_generations(monkeypatch, folder):
    """The time is up once generation 4 is gated, whatever the machine's speed."""
    left = property(lambda self: -1 if (folder / "history" / "gate_000004.json").exists() else 1000)
    monkeypatch.setattr(budget.TimeBudget, "seconds_left", left)


@pytest.mark.usefixtures("three_generations")
def test_what_was_decided_is_in_the_plan_and_force_repeats_it(cli, folder, tmp_path):
    (species := tmp_path / "gbdt.toml").write_text('extends = "gbdt"\nvalue.trees = 3\n')
    options = ["--workers=1", "--device=cpu", "--set=self_play.games=24", "--set=arena.baseline_games=0"]
    done = cli("train", "tictactoe", species, "--minutes=9", *options, "--json")
    assert json.loads(done.out)["trained"] == [2, 3, 4]
    assert "0:16:40 left" in done.err
    decided, used = record(folder, "plan_000004.json")["settings"], info(folder, 4)["settings"]
    assert decided.items() <= used.items()
    assert decided["policy.trees"] != Settings().policy.trees
    assert (used["value.trees"], used["self_play.games"]) == (3, 24)
    before = results(folder)
    cli("train", "tictactoe", species, 4, "--force", *options)
    assert not differences(results(folder), before)


@pytest.mark.parametrize("flag", ["--force", "--no-self-play", "--overlap", "--head-batch=1"])
def test_options_that_concern_one_generation_need_one(cli, data_dir, flag):
    assert "needs a generation" in cli(*TRAIN, "--minutes=1", flag, status=2).err
    assert "--minutes 10" in cli(*TRAIN, status=2).err
    assert not data_dir.exists()
