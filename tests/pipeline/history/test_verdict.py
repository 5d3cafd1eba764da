import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline.history.verdict import verdict_name
from gbdtbots.store.data_folder import DataFolder


def rows(scores, games=40, skill=0.5, window=1000):
    common = {"progress_games": games, "value_skill": skill, "window_games": window}
    return [common | {"generation": n, "progress_score": score} for n, score in enumerate(scores, 2)]


@pytest.mark.parametrize(
    ("species", "history", "expected"),
    [
        ("gbdt", rows([0.9]), "improving"),
        ("gbdt", rows([0.75], games=4), None),
        ("gbdt", rows([0.9, 0.8, 0.6, 0.65, 0.6]), "improving"),
        ("gbdt", rows([0.9, 0.8, 0.5, 0.55, 0.45]), "levelled_off"),
        ("gbdt", rows([0.5], skill=0.02), "not_learning"),
        ("gbdt", rows([0.69], skill=0.02), "improving"),
        ("gbdt", rows([0.69], games=8, skill=0.02), None),
        ("gbdt", [rows([0.5], skill=0.02)[0] | {"gate_score": 0.71}], None),
        ("gbdt", rows([0.5, 0.5], skill=0.02, window=40), None),
        ("gbdt", rows([0.5, 0.5, 0.5], skill=0.02, window=40), "not_learning"),
        ("gbdt", rows([1, 0.75, 0.5], skill=0.02), "not_learning"),
        ("gbdt", rows([0.8, 0.7, 0.6], skill=0.02), "improving"),
        ("gbdt_q", rows([0.9], skill=0.02), "improving"),
        ("gbdt_q", rows([0.5], skill=0.02), None),
        ("gbdt_q", rows([0.5, 0.5, 0.5], skill=0.02), "not_learning"),
        ("gbdt", rows([0.58, 0.58, 0.58], games=20), None),
    ],
)
def test_the_verdict_follows_the_evidence_and_waits_for_enough(species, history, expected):
    assert verdict_name(DataFolder().configure_run(load_game("tictactoe"), species), history) == expected


@pytest.mark.parametrize(("games", "expected"), [(50, None), (2000, "levelled_off")])
def test_in_a_game_of_luck_it_takes_many_games_to_level_off(games, expected):
    run = DataFolder().configure_run(load_game("openspiel:pig"), "gbdt")
    assert verdict_name(run, rows([0.5, 0.5, 0.5], games=games)) == expected
