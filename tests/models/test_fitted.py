"""After an edit, a model plays on if it still gets what it was fitted on, and is refused by name if not."""

import shutil

import pytest
from support.games import write_game

import gbdtbots
from gbdtbots import GbdtbotsError
from gbdtbots.loading.discovery import load_game

SOURCE = """
class Climb(Rules):
    grid = Grid(4, 4)

    def start(self):
        self.run = 0
        self.points = [0, 0]

    def legal_moves(self):
        return [cell for cell in range(16) if self.cells[cell] == EMPTY]

    def play(self, cell):
        self.cells[cell] = self.turn + 1
        self.run = self.run + 1 if cell < 8 else 0
        self.points[self.turn] += cell < 8
        if self.cells.count(EMPTY) == 6:
            self.win(0 if self.points[0] > self.points[1] else 1)
        self.turn = 1 - self.turn

    def features(self, seat):
        return {"streak": self.run, "share": self.points[seat] / (1.5 + self.points[1 - seat])}
"""
SMALL = {"self_play.games": 256, "search.simulations": 24, "arena.games": 2, "arena.baseline_games": 0}
LINE = "a1 b2 c1"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("climb")
    path = write_game(folder, SOURCE)
    gbdtbots.train_bot(path, "gbdt", 2, settings=SMALL, workers=1, device="cpu", data_dir=folder / "data")
    bot = gbdtbots.load_bot(path, "gbdt-2", data_dir=folder / "data")
    bot.pack(folder / "bot.gbdtbot")
    return folder, bot.features(LINE), bot.features(LINE, model="policy").sort_index()


@pytest.fixture
def edited(fitted, tmp_path, data_dir):
    shutil.copytree(fitted[0] / "data", data_dir)

    def load(old, new, player="gbdt-2"):
        assert old in SOURCE
        return gbdtbots.load_bot(write_game(tmp_path, SOURCE.replace(old, new)), player)

    return load


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("in range(16) if", "in range(15, -1, -1) if"),
        ('{"streak"', '{"first": self.cells[0], "streak"'),
        (
            "    def start",
            '    fields = {"points": Field(per="pair")}\n    symmetries = "none"\n\n    def start',
        ),
    ],
    ids=["moves in another order", "a new feature", "new declarations"],
)
def test_a_harmless_edit_leaves_a_bot_the_features_that_it_was_fitted_on(fitted, edited, old, new):
    for player in "gbdt-2", str(fitted[0] / "bot.gbdtbot"):
        bot = edited(old, new, player)
        assert bot.features(LINE).equals(fitted[1])
        assert bot.features(LINE, model="policy").sort_index().equals(fitted[2])


def test_a_feature_that_changes_only_where_random_play_never_comes_is_refused_by_name(
    fitted, edited, tmp_path
):
    with pytest.raises(GbdtbotsError, match=r"changed or removed: streak\."):
        edited('"streak": self.run', '"streak": min(self.run, 5)')
    before, after = (load_game(str(folder / "mine.py")) for folder in (fitted[0], tmp_path))
    assert before.position_columns == after.position_columns


def test_a_changed_rule_is_refused(edited):
    with pytest.raises(GbdtbotsError, match="under rules that have since been changed"):
        edited("self.points[0] > self.points[1]", "self.points[0] >= self.points[1]")
