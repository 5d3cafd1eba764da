import json

import numpy as np
import pytest

from gbdtbots.errors import GbdtbotsError
from gbdtbots.loading.discovery import load_game, rules_text
from gbdtbots.loading.signature import rules_signature
from gbdtbots.loading.templates import extension_template
from gbdtbots.notation.lines import follow
from gbdtbots.settings.species import load_species
from gbdtbots.store.replays import read_replays

SMALL = "--workers=1", "--set=self_play.games=64", "--set=arena.games=4", "--set=arena.baseline_games=0"
QUORIDOR = "from gbdtbots.environments.quoridor import Quoridor\n\nclass Mine(Quoridor):\n"


def extended(folder, source):
    (folder / "mine.py").write_text(source)
    return load_game(str(folder / "mine.py"))


def value_of(game, line, name):
    place = [column.name for column in game.position_columns].index(name)
    code = game.position_features(follow(game, line.split())[0])[place, 0]
    return int(code) - game.position_columns[place].offset


@pytest.mark.parametrize(
    ("env", "line", "name", "expected"),
    [
        ("quoridor", "e2 e8 e3 a1h c2h a8h", "walls_behind", 2),
        ("quoridor:size=5,walls=2", "c2 c4 a4h", "walls_behind", 1),
        ("connect_four", "1 1 2 3 4", "discs_on_top", 2),
        ("mnk:m=4,n=5,k=3", "a1 b1 d5 c1", "rows_with_a_stone", 2),
        ("tictactoe", "a1 c3 b2 c1 a3", "corners_held", 2),
        ("hex:size=5", "a1 e5 b1 e3", "touching_stones", 1),
        ("othello", "", "corners_on_offer", 0),
        ("breakthrough", "a2a3 a7a6 a1a2 a6a5", "home_guards", 7),
    ],
)
def test_the_written_file_is_the_same_game_with_one_more_feature(tmp_path, env, line, name, expected):
    game, base = extended(tmp_path, extension_template("mine", env)), load_game(env)
    assert value_of(game, line, name) == expected
    assert {*base.position_columns} < {*game.position_columns}
    assert (rules_signature(game), rules_text(game)) == (rules_signature(base), rules_text(base))
    assert load_species("gbdt").settings(game) == load_species("gbdt").settings(base)


def test_a_feature_may_use_built_in_features_constants_and_methods(tmp_path):
    game = extended(
        tmp_path,
        QUORIDOR + "    WORTH = 3\n"
        "    def reserve(self, seat): return self.WORTH * self.walls_left[seat]\n"
        "    def features(self, seat): return {'mine': self.lead + self.reserve(seat)}\n",
    )
    assert value_of(game, "e2 a1h e3", "mine") == -2 + 3 * 9
    state = follow(game, ["e2", "a1h", "e3"])[0]
    assert np.array_equal(game.position_features(state)[:-1], load_game("quoridor").position_features(state))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def features(self, seat): return {'x': self.pawn_row[seat]}", r"(?s)pawn_row.*mine.py, line 4"),
        ("def features(self, seat): return {'lead': 1}", "has a feature called lead"),
        ("def position_features(self, states): return super().position_features(states)", "never reads"),
    ],
)
def test_a_mistake_is_named(tmp_path, body, message):
    with pytest.raises(GbdtbotsError, match=message):
        extended(tmp_path, f"{QUORIDOR}    {body}\n")


def test_only_a_built_in_game_can_be_extended(cli, tmp_path):
    cli("new", tmp_path / "own")
    assert (
        "takes a built-in game" in cli("new", tmp_path / "b", "--extends", tmp_path / "own.py", status=2).err
    )
    assert not (tmp_path / "b.py").exists()


def test_an_extension_learns_from_the_built_in_games_run_and_meets_its_bot(cli, tmp_path, data_dir):
    mine, bot, run = tmp_path / "mine.py", tmp_path / "old.gbdtbot", data_dir / "tictactoe_gbdt"
    cli("train", "tictactoe", "gbdt", 2, *SMALL)
    cli("pack", "tictactoe", "gbdt-2", "-o", bot)
    cli("new", mine, "--extends", "tictactoe")
    cli("import", mine, "gbdt", run)
    cli("train", mine, "gbdt", 2, "--no-self-play", *SMALL)
    assert (
        json.loads(cli("match", mine, "gbdt-2", bot, "--games=2", "--workers=1", "--json").out)["games"] == 2
    )

    own, imported = (
        {
            " ".join(each.moves): each
            for file in folder.rglob("replays_*")
            for each in read_replays(file)[::-1]
        }
        for folder in (run, data_dir / "mine_gbdt")
    )
    assert own.keys() == imported.keys()
    assert all(
        (own[key].values, own[key].policies) == (new.values, new.policies) for key, new in imported.items()
    )
    assert "corners_held" in next(data_dir.glob("mine_gbdt/models/*/value_model_0*.txt")).read_text()
    assert cli("import", "tictactoe", "gbdt_pcr", data_dir / "mine_gbdt").out.startswith("Imported")
    assert "game of tictactoe, not of" in cli("import", "mnk:m=4,n=3,k=3", "gbdt", run, status=1).out
