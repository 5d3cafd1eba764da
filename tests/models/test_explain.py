import lightgbm
import numpy as np
import pytest

from gbdtbots.errors import UsageError
from gbdtbots.game import Feature
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.models.explain import Explainer
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.models.units import typical_value, value_text
from gbdtbots.notation.lines import follow
from gbdtbots.roster.names import find_generation
from gbdtbots.store.data_folder import DataFolder


def test_parts_add_up_to_what_the_search_is_given(sticks_data):
    game = load_game("tictactoe")
    folder = DataFolder(sticks_data).open_run(game, "gbdt").generation(3)
    explainer, bot = Explainer(game, folder), Models.load(game, folder)
    line = ["b2", "a1", "c3", "a3", "a2", "c2"]
    for length in range(len(line) + 1):
        state = follow(game, line[:length])[0]
        legal = game.legal_moves(state)
        explanations = [explainer.value(state), *(explainer.move(state, move) for move in legal.moves)]
        expected = [2 * np.arctanh(bot.values(state)[0]), *bot.move_scores(state, legal)]
        for explanation, score in zip(explanations, expected, strict=True):
            effects = [part.contribution for part in explanation.parts]
            assert explanation.output == pytest.approx(score, abs=1e-9)
            assert explanation.base + sum(effects) == pytest.approx(score, abs=1e-9)
            assert effects and effects == sorted(effects, key=abs, reverse=True)


def test_the_feature_that_decides_the_game_leads_the_explanation(run):
    explainer = Explainer(run.game, run.generation(3))
    lost, won = (explainer.value(follow(run.game, ["one"] * taken)[0]).parts[0] for taken in (13, 14))
    assert (lost.feature, lost.value, won.feature, won.value) == ("rest", "0", "rest", "3")
    assert lost.contribution < 0 < won.contribution


def test_contributions_are_lightgbms_own(run):
    folder, state = run.generation(3), follow(run.game, ["=two"])[0]
    booster = lightgbm.Booster(model_file=folder.model_path("value"))
    *expected, base = booster.predict(run.game.position_features(state).T, pred_contrib=True)[0]
    explanation = Explainer(run.game, folder).value(state)
    assert explanation.base == base
    assert {part.feature: part.contribution for part in explanation.parts} == {
        name: effect for name, effect in zip(booster.feature_name(), expected, strict=True) if effect
    }


def test_a_new_feature_in_front_changes_no_explanation(run, changed_sticks):
    game = load_game(changed_sticks('{"rest"', '{"added": self.turn, "rest"'))
    assert game.position_columns != run.game.position_columns
    before, after = (Explainer(each, run.generation(3)) for each in (run.game, game))
    assert after.value(game.start(1)) == before.value(run.game.start(1))
    assert after.move(game.start(1), 1) == before.move(run.game.start(1), 1)


def test_a_changed_feature_is_refused_by_name(run, changed_sticks):
    game = load_game(changed_sticks("self.heap % 4", "self.heap % 5"))
    with pytest.raises(StaleModelError, match="rest"):
        Explainer(game, run.generation(3)).value(game.start(1))


def test_a_finished_game_and_an_illegal_move_have_no_score(sticks_data):
    game = load_game("tictactoe")
    explainer = Explainer(game, DataFolder(sticks_data).open_run(game, "gbdt").generation(2))
    state, moves = follow(game, ["b2"])
    with pytest.raises(UsageError, match="not legal"):
        explainer.move(state, moves[0])
    with pytest.raises(UsageError, match="No player is to move"):
        explainer.value(follow(game, ["a1", "b1", "a2", "b2", "a3"])[0])


@pytest.mark.parametrize(
    ("feature", "code", "text", "number"),
    [
        (Feature("lead", offset=20), 17, "-3", -3),
        (Feature("share", bins=(0.25, 0.75)), 0, "≤ 0.25", 0.25),
        (Feature("share", bins=(0.25, 0.75)), 1, "0.25 to 0.75", 0.5),
        (Feature("share", bins=(0.25, 0.75)), 2, "> 0.75", 0.75),
        (Feature("cash", bins=(1234567.5, 1234568.5)), 1, "1234567.5 to 1234568.5", 1234568),
    ],
)
def test_a_code_reads_in_the_games_units(feature, code, text, number):
    assert (value_text(feature, code), typical_value(feature, code)) == (text, number)


def test_reasons_add_up_and_give_the_tables_total_to_the_cells():
    game = load_game("connect_four")
    explainer = Explainer(game, find_generation(game, "pretrained", DataFolder()).folder)
    state = follow(game, list("4453"))[0]
    assert any(part.feature.startswith("patterns") for part in explainer.value(state).parts)
    found = explainer.reasons(state, ["Blue", "Orange"])
    assert found.output == explainer.value(state).output
    for shown in found, found.leading(3):
        assert shown.base + sum(each.contribution for each in shown.reasons) + shown.rest == pytest.approx(
            found.output
        )
    assert not [each for each in found.reasons if "pattern" in each.text or each.feature == "seat"]
    on_cells = sum(each.contribution for each in found.reasons if each.cells)
    assert len(found.tints) == 42 and sum(tint.contribution for tint in found.tints) == pytest.approx(
        on_cells
    )
