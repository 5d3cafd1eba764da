import csv
import io
import json
import math
import shutil

import pytest
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.cli.commands.status import print_history
from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline.history import tensorboard
from gbdtbots.pipeline.history.measurements import read_measurements
from gbdtbots.pipeline.history.opponents import games_against as planned_games
from gbdtbots.pipeline.history.rows import history_rows
from gbdtbots.pipeline.history.yardstick import terms_for
from gbdtbots.play.arena.match import Match
from gbdtbots.store.data_folder import DataFolder

BASELINES = "random", "rollout", "alphabeta"


def opened():
    return DataFolder().open_run(load_game("tictactoe"), "gbdt")


def games_against(row, baseline):
    return sum(row[f"{baseline}_{figure}"] for figure in ("wins", "draws", "losses"))


def stamps(folder):
    return {
        path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file() and path.name != ".lock"
    }


def test_every_generation_meets_every_baseline(trained):
    rows = history_rows(opened())
    assert [[games_against(row, name) for name in BASELINES] for row in rows] == [[4, 4, 4]] * 3
    assert (rows[0]["elo_low"], rows[0]["elo"], rows[0]["elo_high"]) == (0, 0, 0)
    assert all(row["elo_low"] < row["elo"] < row["elo_high"] for row in rows[1:])


def test_a_measured_run_plays_and_writes_nothing_more(trained, train, played):
    before = stamps(trained)
    train(3)
    assert played == []
    assert stamps(trained) == before


def test_a_refit_is_measured_again_and_so_are_the_games_against_it(trained, train, played):
    train(2, "--force", "--set=value.trees=2")
    refit = [("gbdt-2", name) for name in ("gbdt-1", "gbdt-1", *BASELINES, "rollout")]
    assert played[: len(refit)] == refit
    assert {first for first, _ in played[len(refit) :]} == {"gbdt-3"}
    assert played.count(("gbdt-3", "gbdt-2")) == 2  # the gate and the rating games
    assert not {("gbdt-3", name) for name in BASELINES} & set(played)


def test_an_interrupted_measurement_resumes_to_the_same_results(trained, train, cli, played, monkeypatch):
    expected = {name: each.result for name, each in read_measurements(opened(), 3).baselines.items()}
    (trained / "history" / "baselines_000003.json").write_text("{ cut")
    play = Match.play

    def interrupted(match, *arguments):
        if match.second.name == "rollout":
            raise KeyboardInterrupt
        return play(match, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Match, "play", interrupted)
        cli("train", "tictactoe", "gbdt", 3, "--workers=1", status=130)
    train(3)
    assert played[-4:] == [("gbdt-3", name) for name in (*BASELINES, "rollout")]
    assert {name: each.result for name, each in read_measurements(opened(), 3).baselines.items()} == expected


def test_the_baselines_strength_ignores_the_runs_settings(trained, train):
    train(4, "--set=search.simulations=3", "--set=arena.simulations=5", "--set=search.exploration=9")
    old, new = (
        {n: each.opponent for n, each in read_measurements(opened(), g).baselines.items()} for g in (3, 4)
    )
    assert len(old) == 3
    assert new == old


def test_a_baseline_that_joins_the_list_is_played_alone(train, played):
    train(1, "--set=arena.baselines=random")
    train(1, "--set=arena.baselines=random,alphabeta")
    assert played == [("gbdt-1", "random"), ("gbdt-1", "alphabeta")]


def test_without_baselines_and_rating_games_elo_follows_the_gates(cli, tiny, played):
    rows = json.loads(
        cli("train", "tictactoe", "gbdt", 2, *tiny, "--set=arena.rating_games=0", "--json").out
    )["generations"]
    assert played == [("gbdt-2", "gbdt-1")]
    assert rows[1]["random_wins"] is None
    games = opened().gate(2).result.distinct_games
    points = rows[1]["gate_score"] * games
    assert rows[1]["elo"] == pytest.approx(
        400 * math.log10((points + 0.5) / (games - points + 0.5)), abs=0.01
    )


def test_only_random_measures_a_game_of_chance(small):
    gbdtbots.train_bot(EXAMPLES / "bluff.py", "gbdt_q", 2, settings=small, workers=1, device="cpu")
    table = gbdtbots.history(EXAMPLES / "bluff.py")
    assert games_against(table, "random").tolist() == [4, 4]
    assert table[["rollout_wins", "alphabeta_wins"]].isna().all(axis=None)


def test_a_generation_that_no_longer_loads_does_not_stop_training(trained, train):
    (trained / "history" / "baselines_000002.json").unlink()
    (trained / "models" / "generation_000002" / "value_model_000002.txt").write_text("cut")
    assert "Generation 2 no longer loads" in train(3).err


def with_default_games():
    return DataFolder().configure_run(
        load_game("tictactoe"), "gbdt", overrides={"arena.baseline_games": "default"}
    )


def alter(path, change):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


@pytest.mark.parametrize(("seconds", "games"), [(1e-4, 16), (1e3, 0)])
def test_a_baseline_plays_a_whole_match_or_none_by_what_its_last_one_took(trained, seconds, games):
    thinking = [{"moves": 16, "seconds": seconds}] * 2
    alter(
        trained / "history" / "baselines_000002.json",
        lambda record: record["baselines"]["alphabeta"]["result"].update(thinking=thinking),
    )
    assert planned_games(opened(), "alphabeta", 3) == 4  # chosen
    assert planned_games(with_default_games(), "alphabeta", 3) == games


def test_csv_and_json_hold_the_same_table(trained, cli):
    rows = json.loads(cli("status", "tictactoe", "gbdt", "--json").out)
    table = list(csv.DictReader(io.StringIO(cli("status", "tictactoe", "gbdt", "--csv").out)))
    assert [row["generation"] for row in rows] == [1, 2, 3]
    assert table == [{key: "" if cell is None else str(cell) for key, cell in row.items()} for row in rows]


@pytest.mark.parametrize("name", ["=1+1", "+sum(1,2)", "-2+3", "@now", '=a,"b"'])
def test_a_name_like_a_formula_stays_text_in_the_csv(cli, tmp_path, name):
    shutil.copy(EXAMPLES / "kalah.py", path := tmp_path / f"{name}.py")
    (row,) = csv.DictReader(io.StringIO(cli("status", path, "gbdt", "--csv").out))
    assert row["environment"] == f"'{name}"


def test_a_long_runs_table_fits_80_columns(trained, capsys):
    rows = history_rows(opened())
    rows[-1] |= {key: 40_000.0 for key in rows[-1] if key.endswith("_seconds")}
    rows[-1] |= {key: 333 for key in rows[-1] if key.endswith(("_wins", "_draws", "_losses"))}
    rows[-1] |= {"generation": 1000, "gate_opponent": 999, "gate_score": 1.0, "elo": -1234}
    rows[-1] |= {"gain_opponent": 999, "gain_elo": -1234, "gain_elo_high": -1000}
    rows[-1] |= {"games": 999_000, "value_samples": 99e6, "policy_samples": 999e6}
    print_history(rows)
    assert max(map(len, capsys.readouterr().out.splitlines())) <= 80


def test_status_reads_a_run_that_is_being_written(trained, cli):
    run = opened()
    (trained / "history" / "gate_000003.json").unlink()
    (trained / "history" / "baselines_000003.json").unlink()
    with run.writing():
        before = stamps(trained)
        assert ["3", "pending"] in [
            line.split() for line in cli("status", "tictactoe", "gbdt").out.splitlines()
        ]
        rows = json.loads(cli("status", "tictactoe", "gbdt", "--json").out)
    assert [(row["champion"], row["elo"] is None) for row in rows] == [
        (False, False),
        (True, False),
        (False, True),
    ]
    assert stamps(trained) == before


def test_status_of_no_run_says_how_to_begin_and_writes_nothing(cli, data_dir):
    assert "gbdtbots train tictactoe gbdt 6" in cli("status", "tictactoe", "gbdt").out
    assert "not both" in cli("status", "tictactoe", "gbdt", "--csv", "--json", status=2).err
    assert not data_dir.exists()


def reader(folder):
    module = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    return module.EventAccumulator(str(folder / "tensorboard"), purge_orphaned_data=False).Reload()


def test_tensorboards_reader_finds_the_scalars(trained):
    events, rows = reader(trained), history_rows(opened())
    for tag, column in {
        "loss/value": "value_loss",
        "loss/policy": "policy_loss",
        "elo/rating": "elo",
        "against_rollout/wins": "rollout_wins",
        "self_play/game_length": "mean_game_length",
        "self_play/draw_rate": "draw_rate",
        "speed/simulations_per_second": "simulations_per_second",
    }.items():
        expected = {row["generation"]: row[column] for row in rows if row[column] is not None}
        assert len(expected) >= 2
        assert {event.step: event.value for event in events.Scalars(tag)} == pytest.approx(expected)


def test_a_resumed_or_forced_run_repeats_no_step(trained, train):
    train(4)
    train(2, "--force", "--set=value.trees=1")
    events = reader(trained)
    assert [event.step for event in events.Scalars("elo/rating")] == [1, 2, 3, 4]
    losses = [row["value_loss"] for row in history_rows(opened())[1:]]
    assert [event.value for event in events.Scalars("loss/value")] == pytest.approx(losses)


def test_a_tensorboard_that_is_already_running_repeats_no_step(trained, train):
    module = pytest.importorskip("tensorboard.backend.event_processing.plugin_event_accumulator")
    running = module.EventAccumulator(
        str(trained / "tensorboard"), tensor_size_guidance={"scalars": 0}
    ).Reload()
    train(4)
    assert [event.step for event in running.Reload().Tensors("elo/rating")] == [1, 2, 3, 4]


def test_without_the_extra_no_events_are_written(train, data_dir, monkeypatch):
    monkeypatch.setattr(tensorboard, "find_spec", lambda name: None)
    train(1, "--set=arena.baselines=random")
    assert (data_dir / "tictactoe_gbdt" / "history" / "baselines_000001.json").exists()
    assert not (data_dir / "tictactoe_gbdt" / "tensorboard").exists()


def test_no_gate_has_a_say_in_the_ratings(trained):
    before = [row["elo"] for row in history_rows(opened())]
    gate = json.loads((path := trained / "history" / "gate_000003.json").read_text())
    gate["result"] |= {"wins": 8, "draws": 0, "losses": 0, "score": 1}
    path.write_text(json.dumps(gate))
    assert [row["elo"] for row in history_rows(opened())] == before


def with_last_yardstick(trained, score, bot_seconds, rollout_seconds, playouts=10**9):
    thinking = [{"moves": 16, "seconds": bot_seconds}, {"moves": 16, "seconds": rollout_seconds}]
    thinking[1]["simulations"] = playouts
    alter(
        trained / "history" / "baselines_000002.json",
        lambda record: record["yardstick"]["result"].update(score=score, thinking=thinking),
    )
    alter(trained / "history" / "gate_000003.json", lambda record: record.update(seconds=500))
    return terms_for(with_default_games(), 3)


@pytest.mark.parametrize(("score", "odds"), [(0.9, 64), (0.5, 16), (0.1, 4)])
def test_the_yardstick_gets_longer_odds_as_the_bot_outgrows_it(trained, score, odds):
    terms = with_last_yardstick(trained, score, 1, 15)
    assert terms.rollout_seconds / terms.bot_seconds == pytest.approx(odds)
    assert terms.games * 4 * (terms.bot_seconds + terms.rollout_seconds) < 0.05 * 500


def test_on_a_busy_machine_the_yardstick_takes_less_processor_time(trained):
    idle = with_last_yardstick(trained, 0.5, 1, 15)
    alter(
        trained / "history" / "baselines_000002.json",
        lambda record: record["yardstick"]["result"]["thinking"][1].update(wall_seconds=64),
    )
    busy = terms_for(with_default_games(), 3)
    assert busy.games * busy.rollout_seconds == pytest.approx(idle.games * idle.rollout_seconds / 4, rel=0.2)


def test_the_yardstick_waits_while_the_run_cannot_afford_a_few_playouts_a_move(trained):
    assert with_last_yardstick(trained, 0.5, 100, 100, playouts=16) is None


def test_the_yardsticks_odds_are_the_times_that_were_measured(trained):
    bot, rollout = read_measurements(opened(), 2).yardstick.result.thinking
    row = history_rows(opened())[1]
    assert min(bot.seconds, rollout.seconds, bot.simulations, rollout.simulations) > 0
    assert row["yardstick_odds"] == pytest.approx(rollout.move_seconds / bot.move_seconds, abs=0.01)
    assert row["yardstick_move_ms"] == pytest.approx(1000 * bot.seconds / bot.moves, abs=0.001)


def test_odds_that_were_only_estimated_are_kept_but_not_quoted(trained, cli):
    assert "against rollout" in " ".join(cli("status", "tictactoe", "gbdt").out.split()).replace(
        "to rollout", "against rollout"
    )
    for path in (trained / "history").glob("baselines_00000[23].json"):
        alter(path, lambda record: record["yardstick"]["result"].pop("thinking"))
    assert "rollout" not in cli("status", "tictactoe", "gbdt").out
    assert history_rows(opened())[2]["yardstick_games"] == 4


def test_a_defeat_on_equal_time_opens_the_verdict(trained, cli):
    def lose(record):
        record["yardstick"]["odds"], record["yardstick"]["result"]["score"] = 1.1, 0.25

    alter(trained / "history" / "baselines_000003.json", lose)
    verdict = cli("status", "tictactoe", "gbdt").out.partition("Verdict: ")[2].splitlines()
    assert verdict[0].startswith("weaker than rollout")
    assert verdict[1].strip().startswith("On equal time the bot loses to rollout")


def test_the_gain_over_a_trained_generation_has_an_interval_of_its_own(trained, cli):
    first, second, third = history_rows(opened())
    assert (first["gain_elo"], second["gain_elo"], third["gain_opponent"]) == (None, None, 2)
    assert third["gain_elo"] == pytest.approx(third["elo"] - second["elo"])
    table = cli("status", "tictactoe", "gbdt").out
    assert table.count("±") == 1
    assert "alphabeta" not in table  # four games say nothing
