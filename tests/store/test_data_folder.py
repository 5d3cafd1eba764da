"""Finding a game's runs in the data folder."""

import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.store.data_folder import DataFolder


def begin(data, env, species):
    run = data.configure_run(load_game(env), species)
    with run.writing():
        run.save_settings()
    return run


@pytest.mark.parametrize(
    ("runs", "expected"), [([], "gbdt"), (["gbdt_q"], "gbdt_q"), (["gbdt_q", "gbdt_rve"], "gbdt")]
)
def test_no_species_means_the_only_run_and_else_gbdt(tmp_path, runs, expected):
    data = DataFolder(tmp_path)
    for species in runs:
        begin(data, "tictactoe", species)
    assert data.open_run(load_game("tictactoe")).folder == tmp_path / f"tictactoe_{expected}"


def test_a_run_of_a_game_whose_name_begins_alike_is_not_this_games(tmp_path):
    data = DataFolder(tmp_path)
    begin(data, "hex:size=5", "gbdt_q")
    assert data.species_with_runs(load_game("hex")) == []
    assert data.species_with_runs(load_game("hex:size=5")) == ["gbdt_q"]


def test_a_suggested_command_names_the_folder_unless_it_is_the_usual_one(data_dir):
    assert DataFolder(data_dir).command("list") == "gbdtbots list"
    assert DataFolder("my runs").command("list") == "gbdtbots list --data-dir 'my runs'"
