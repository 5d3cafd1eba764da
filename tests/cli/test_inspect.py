import json
import re
import shutil
from xml.etree import ElementTree

import lightgbm
import pytest

from gbdtbots.models.dumps import Leaf, Split, rules_of
from gbdtbots.notation.lines import follow
from gbdtbots.report.tree_figure import tree_figure
from gbdtbots.roster import names as players


def holds(printed_rule, numbers):
    """Reads a rule as a person would."""
    if printed_rule == "always":
        return True
    return eval(printed_rule.replace("≤", "<=").replace(" = ", " == "), {"__builtins__": {}}, numbers)


def test_the_printed_rules_give_lightgbms_score_from_the_games_own_numbers(cli, run, sticks):
    booster = lightgbm.Booster(model_file=run.generation(3).model_path("value"))
    tested = set()
    for tree in range(booster.num_trees()):
        printed = cli("inspect", sticks, "gbdt-3", "--tree", tree).out
        rules = re.findall(r"^([+-]\d\.\d+) +\S+  (.*)$", printed, re.MULTILINE)
        tested |= set(re.findall("rest|debt|sevenths", printed))
        for heap in range(1, 22):
            numbers = {"rest": heap % 4, "debt": -heap, "sevenths": heap / 7}
            [adds] = [float(adds) for adds, rule in rules if holds(rule, numbers)]
            codes = run.game.position_features(follow(run.game, ["one"] * (21 - heap))[0]).T
            expected = booster.predict(codes, raw_score=True, start_iteration=tree, num_iteration=1)[0]
            assert adds == pytest.approx(expected, abs=1e-4)
    assert len(tested) > 1


def test_a_rule_has_one_condition_for_each_feature():
    low, middle, high = Leaf(-1, 5), Leaf(0, 20), Leaf(1, 10)
    tree = Split("lead", 0.5, 9, 0, 35, low, Split("lead", 2.5, 4, 0, 30, middle, high))
    found = [
        (rule.value, [(test.above, test.at_most) for test in rule.conditions]) for rule in rules_of(tree)
    ]
    assert found == [(0, [(0.5, 2.5)]), (1, [(2.5, None)]), (-1, [(None, 0.5)])]


def test_importances_and_sizes_are_lightgbms(cli, run, sticks):
    models = json.loads(cli("inspect", sticks, "gbdt-best", "--json").out)["models"]
    assert list(models) == ["value", "policy"]
    for kind, model in models.items():
        booster = lightgbm.Booster(model_file=run.generation(3).model_path(kind))
        gains = dict(zip(booster.feature_name(), booster.feature_importance("gain"), strict=True))
        shares = {name: gain / sum(gains.values()) for name, gain in gains.items() if gain}
        assert {used["feature"]: used["share"] for used in model["importances"]} == pytest.approx(shares)
        assert model["unused_features"] == [name for name in gains if name not in shares]
        nodes = booster.trees_to_dataframe().groupby("tree_index")
        assert model["leaves"] == ((nodes.size() + 1) // 2).tolist()
        assert model["depths"] == (nodes["node_depth"].max() - 1).tolist()
    assert models["value"]["importances"][0]["feature"] == "rest"


def test_the_overview_shows_losses_sizes_and_unused_features(cli, run, sticks):
    out = cli("inspect", sticks, "gbdt-3", "--model", "VALUE", "--top", 1).out
    info = run.generation(3).info("value")
    assert re.search(rf"training +█\S*▁? +{info.training_loss[0]:.4f} → ", out)
    assert f"{min(info.validation_loss):.4f}" in out
    assert f"{info.trees} trees" in out and "Policy" not in out
    assert re.search(r"Unused, \d of \d features: .*constant", out)
    assert len(re.findall(r"%  █", out)) == 1


def test_unused_lists_every_unused_feature(cli, runs):
    model = json.loads(cli("inspect", "tictactoe", "gbdt-2", "--json").out)["models"]["value"]
    assert "more (--unused)" in cli("inspect", "tictactoe", "gbdt-2").out
    assert set(model["unused_features"]) <= set(
        re.findall(r"\w+", cli("inspect", "tictactoe", "gbdt-2", "--unused").out)
    )


def test_a_comparison_gives_each_features_change_of_share(cli, runs):
    new, old = (
        {used["feature"]: used["share"] for used in json.loads(out)["models"]["value"]["importances"]}
        for out in (cli("inspect", "tictactoe", name, "--json").out for name in ("gbdt-3", "gbdt-2"))
    )
    words = "inspect", "tictactoe", "gbdt-3", "--compare", "gbdt-2"
    shifts = json.loads(cli(*words, "--json").out)["compared"]["shifts"]["value"]
    expected = {name: new.get(name, 0) - old.get(name, 0) for name in new | old}
    assert {shift["feature"]: shift["change"] for shift in shifts} == expected
    most = max(expected, key=lambda name: abs(expected[name]))
    assert shifts[0]["feature"] == most
    assert re.search(rf"{most} +{new.get(most, 0):.1%} +{old.get(most, 0):.1%}", cli(*words).out)


def test_both_drawings_hold_every_split_and_leaf(cli, run, sticks, tmp_path):
    leaves = json.loads(cli("inspect", sticks, "gbdt-3", "--json").out)["models"]["policy"]["leaves"][1]
    words = "inspect", sticks, "gbdt-3", "--model", "policy", "--tree", 1
    drawn = cli(*words, "--draw").out
    cli(*words, "--svg", tmp_path / "tree.svg")
    texts = [node.text for node in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")]
    questions = re.findall(r"(\w+ ≤ \S+)\?", drawn)
    assert len(questions) == leaves - 1 > 1
    assert [text for text in texts if "≤" in text] == questions
    assert sum(text.endswith("rows") for text in texts) == leaves
    assert cli(*words, "--depth", 1).out.count("?") == 1


def test_a_tree_without_a_split_is_one_rule_and_one_box():
    assert [rule.conditions for rule in rules_of(Leaf(0.25, 0))] == [[]]
    assert "+0.250" in tree_figure(Leaf(0.25, 0), "Stump")


def test_a_pretrained_bot_without_dumps_reads_as_with_them(cli, run, sticks, monkeypatch, tmp_path):
    shipped = shutil.copytree(
        run.generation(3).path, tmp_path / "shipped", ignore=shutil.ignore_patterns("*dump*")
    )
    monkeypatch.setattr(players, "pretrained_folder", lambda game: shipped)
    monkeypatch.setattr(players, "is_built_in", lambda game: True)
    for options in [], ["--tree", 2]:
        ours, theirs = (
            json.loads(cli("inspect", sticks, name, "--json", *options).out)
            for name in ("gbdt-3", "pretrained")
        )
        assert ours | {"player": "pretrained"} == theirs


@pytest.mark.parametrize("content", ["{", '{"feature_names": [], "tree_info": []}'])
def test_a_damaged_dump_is_named_with_its_fix(cli, run, sticks, content):
    run.generation(3).dump_path("value").write_text(content)
    assert re.search(
        "value_model_lightgbm_dump_000003.json .* Delete it", cli("inspect", sticks, "gbdt-3", status=1).err
    )


def test_a_model_with_stale_features_can_still_be_read(cli, run, changed_sticks):
    out = cli("inspect", changed_sticks("self.heap % 4", "self.heap % 5"), "gbdt-3").out
    assert "changed or removed: rest" in out


def test_the_untrained_generation_needs_no_run(cli, data_dir):
    assert "untrained" in cli("inspect", "tictactoe", "gbdt-1").out
    assert json.loads(cli("inspect", "tictactoe", "gbdt-1", "--json").out)["models"] == {}
    assert not data_dir.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random"], "random has no models"),
        (["gbdt-9"], "There is no gbdt-9"),
        (["gbdt-1", "--tree", "0"], "untrained"),
        (["gbdt-2", "--compare", "gbdt-1"], "untrained"),
        (["gbdt-2", "--tree", "99"], "a number from 0 to"),
        (["gbdt-2", "--tree", "-1"], "a number from 0 to"),
        (["gbdt-2", "--compare", "gbdt-3", "--draw"], "Leave out"),
        (["gbdt-2", "--svg", "replays_0001of0001.jsonl.gz"], "never overwritten"),
    ],
)
def test_a_wrong_call_gets_one_message(cli, runs, words, message):
    finished = cli("inspect", "tictactoe", *words, status=2)
    assert message in finished.err and not finished.out
