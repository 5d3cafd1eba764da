import gc
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.batch import Batch
from gbdtbots.features.builder import Part, Scales
from gbdtbots.features.fields import Column
from gbdtbots.features.formulas import Source
from gbdtbots.features.groups import FeatureSet
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

RACE = """\
from gbdtbots.game import Position
class Race(Position):
    def __init__(self, total=0, turn=0): self.total, self.turn = total, turn
    def mover(self): return self.turn
    def legal_moves(self): return [1, 2]
    def apply(self, move): return Race(self.total + move, 1 - self.turn)
    def outcome(self): return None if self.total < 10 else (1, -1) if self.turn else (-1, 1)
    def features(self, seat): return {"to go": 10 - self.total, "share": -self.total / 7}
"""


def write(folder, source):
    (folder / "race.py").write_text(source, "utf-8")
    return str(folder / "race.py")


def test_thresholds_are_in_the_users_units(tmp_path):
    game = load_game(write(tmp_path, RACE))
    to_go, share = game.position_columns
    codes = game.position_features(follow(game, ["2", "1"])[0])[:, 0].tolist()
    assert (game.name, to_go.name, to_go.threshold(codes[0])) == ("race", "to_go", 7)
    assert share.threshold(codes[1] - 1) < -3 / 7 <= share.threshold(codes[1])


def test_whole_numbers_beyond_the_sample_keep_their_own_codes():
    number = Source(lambda batch: batch.states.reshape(-1, 1), np.float64).at(0)
    group = Scales(sample=Batch(np.arange(10.0))).group(Part([Column("x", "", number)]))
    codes = FeatureSet([group]).read(Batch(np.arange(-100.0, 100)))[0]
    assert (np.diff(codes) == 1).all()


def test_only_a_changed_feature_gets_a_new_version(tmp_path):
    old = load_game(write(tmp_path, RACE)).position_columns
    new = load_game(write(tmp_path, RACE.replace("/ 7", "/ 8"))).position_columns
    assert old[0] == new[0]
    assert old[1].version != new[1].version


def test_loading_a_game_leaves_the_garbage_collector_alone(tmp_path, request):
    usual = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*usual))
    gc.set_threshold(700)
    load_game(write(tmp_path, RACE))
    assert gc.get_threshold()[0] == 700


def test_the_features_of_a_move_do_not_see_the_limit_on_plies(tmp_path):
    game = load_game(write(tmp_path, RACE + "    max_plies = 3\n"))
    state = follow(game, ["1", "1"])[0]
    codes = game.move_features(state, game.legal_moves(state))
    column = [column.name for column in game.move_columns].index("after_to_go")
    assert [game.move_columns[column].threshold(code) for code in codes[column].tolist()] == [7, 6]


def test_a_game_is_drawn_at_its_limit(tmp_path):
    game = load_game(write(tmp_path, RACE + "    max_plies = 3\n"))
    state = follow(game, ["1", "1", "1"])[0]
    assert (game.returns(state).tolist(), game.ending(state)) == ([[0, 0]], "drawn at the limit of 3 plies")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("/ 7", "* float('nan')", "'share' is NaN"),
        ("-self.total / 7", "'x'", "gives 'share' as 'x'"),
        ("[1, 2]", "[]", "legal_moves is empty"),
        ("[1, 2]", "{1, 2}", "fixed order"),
        ("return Race(", "Race(", "must return a new position"),
        ("return Race(self.total + move", "self.total += move; return Race(self.total", "apply changed"),
        ("(1, -1) if self.turn else (-1, 1)", "1", "one number for each of 2 seats"),
        ("return self.turn\n", "return self.turn + 1\n", "mover must be a seat"),
        ("def mover", "def who", "Race lacks mover"),
        ("def mover", "dif mover", "race.py, line 4"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(GbdtbotsError, match=message):
        load_game(write(tmp_path, RACE.replace(old, new)))


def test_an_edit_of_an_import_with_equal_time_and_size_is_seen(tmp_path):
    path, games = write(tmp_path, "import steps\n" + RACE.replace("[1, 2]", "steps.ALL")), []
    for step in (2, 3):
        (tmp_path / "steps.py").write_text(f"ALL = [1, {step}]")
        os.utime(tmp_path / "steps.py", (0, 0))
        games.append(load_game(path))
    assert [game.move_texts(game.start(1), np.int32([1])) for game in games] == [["2"], ["3"]]
    assert games[0].fingerprint != games[1].fingerprint


def test_a_worker_without_the_files_plays_and_reports_line_and_moves(tmp_path):
    (tmp_path / "guess.py").write_text("def of(total):\n    return 1 / (total - 3)\n")
    method = "    def heuristic(self, seat): from guess import of; return of(self.total)\n"
    task = pickle.dumps(load_game(write(tmp_path, RACE + method)))
    for file in tmp_path.glob("*.py"):
        file.unlink()
    worker = (
        "import pickle, sys; from gbdtbots.notation.lines import follow\n"
        "game = pickle.load(sys.stdin.buffer)\n"
        "try: game.heuristic(follow(game, ['2', '1'])[0])\n"
        "except Exception as error: pickle.dump(error, sys.stdout.buffer)"
    )
    error = pickle.loads(subprocess.check_output([sys.executable, "-c", worker], input=task))
    assert isinstance(error, GbdtbotsError)
    assert "guess.py, line 2, in of\n    return 1 / (total - 3)\nMoves that led there: 2 1" in str(error)
