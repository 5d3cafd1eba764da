"""A built-in game and a user's file of the same name keep apart."""

import json

import pytest

import gbdtbots
from gbdtbots.errors import UsageError
from gbdtbots.loading.discovery import load_game
from gbdtbots.loading.templates import game_template
from gbdtbots.store.data_folder import USUAL_DATA

SMALL = {"self_play.games": 8, "search.simulations": 4}


@pytest.fixture(autouse=True)
def own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "quoridor", "tictactoe", "hex", "heaps":
        (tmp_path / f"{name}.py").write_text(game_template(name))


def play_batch(cli, env):
    cli("selfplay", env, "gbdt", "--workers=1", *(f"--set={key}={value}" for key, value in SMALL.items()))


@pytest.mark.parametrize("record_is_lost", [False, True])
@pytest.mark.parametrize(("owner", "other"), [("tictactoe", "tictactoe.py"), ("tictactoe.py", "tictactoe")])
def test_neither_takes_the_others_run_or_replays(cli, data_dir, owner, other, record_is_lost):
    play_batch(cli, owner)
    if record_is_lost:
        (data_dir / "tictactoe_gbdt" / "run.json").unlink()
    assert USUAL_DATA.open_run(load_game(owner), "gbdt").batches() == [1]
    assert USUAL_DATA.species_with_runs(load_game(other)) == []
    with pytest.raises(UsageError, match="holds a run of"):
        gbdtbots.train_bot(other, "gbdt", 2)
    (file,) = data_dir.rglob("replays_*")
    cli("replay", owner, str(file))
    assert "Name its own game" in cli("replay", other, str(file), status=2).err


def test_a_users_quoridor_has_the_settings_of_any_file_and_no_pretrained_bot():
    own, plain, built_in = (
        USUAL_DATA.configure_run(load_game(env), "gbdt").settings
        for env in ("quoridor.py", "heaps.py", "quoridor")
    )
    assert own == plain != built_in
    with pytest.raises(UsageError, match="No pretrained bot"):
        gbdtbots.load_bot("quoridor.py", "pretrained")


def test_a_users_species_file_can_tune_a_users_quoridor(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "gbdt"\n[games.quoridor]\nself_play.games = 77\n')
    assert USUAL_DATA.configure_run(load_game("quoridor.py"), "mine.toml").settings.self_play.games == 77


def test_a_bot_of_one_does_not_play_the_other():
    with pytest.raises(UsageError, match="Name that game"):
        gbdtbots.analyze("tictactoe", gbdtbots.load_bot("tictactoe.py", "gbdt-1"))


@pytest.mark.parametrize(("owner", "other"), [("tictactoe", "tictactoe.py"), ("hex.py", "hex")])
def test_a_run_that_does_not_say_whose_it_is_goes_by_the_games_of_its_time(data_dir, owner, other):
    run = USUAL_DATA.configure_run(load_game(owner), "gbdt", seed=7)
    with run.writing():
        run.save_settings()
    record = json.loads((run.folder / "run.json").read_text())
    del record["built_in"]
    (run.folder / "run.json").write_text(json.dumps(record))
    assert USUAL_DATA.open_run(load_game(owner)).seed == 7
    with pytest.raises(UsageError, match="holds a run of"):
        USUAL_DATA.open_run(load_game(other), "gbdt")
