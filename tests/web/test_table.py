import pytest
from support.games import write_game
from support.paths import EXAMPLES

from gbdtbots import GbdtbotsError
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.line import Line
from gbdtbots.web.buttons import standing_buttons
from gbdtbots.web.table import TableView
from gbdtbots.web.views import position_view


def example(name):
    return load_game(str(EXAMPLES / f"{name}.py"))


def test_what_is_hidden_is_drawn_face_down():
    hidden = {"market": [None, -1, 0, None, None, None], "points": [3, None], "in_deck": [None] * 40}
    panels = TableView(example("gems"), hidden, {}, {}).panels()
    kinds = {
        group["key"]: [item["kind"] for item in group["rows"][0]["items"]]
        for group in (*panels["shared"], *panels["seats"][0], *panels["seats"][1])
    }
    assert kinds == {
        "market": ["back", "slot", "card", "back", "back", "back"],
        "in_deck": ["pile"],
        "points/0": ["number"],
        "points/1": ["hidden"],
    }


def test_buttons_stand_like_beside_like():
    bids = [f"{count}x{face}" for count in range(1, 5) for face in range(1, 7)]
    assert standing_buttons(example("bluff")) == [*bids, "call"]
    assert standing_buttons(example("kalah")) == []


def test_a_grid_shows_its_regions_and_the_one_that_must_be_played_in():
    view = position_view(Line(example("ultimate_tictactoe"), ["d4"]), None, None)
    lines = [shape for shape in view["board"]["shapes"] if shape.kind == "line"]
    assert sum(line.seat is None for line in lines) == 8 * 9
    outline = [line for line in lines if line.seat == 1]
    assert len(outline) == 12 and max(line.x + line.width for line in outline) < 4
    assert view["table"]["shared"][1]["rows"][0]["items"][0]["text"] == "a1\u2013c3"


def test_backgammon_draws_every_checker_and_the_dice():
    board = position_view(Line(example("backgammon"), ["6-1", "13/7"]), None, None)["board"]
    assert sum(shape.kind == "piece" for shape in board["shapes"]) == 30
    assert [shape.text for shape in board["shapes"] if shape.kind == "die"] == ["1"]
    assert board["captions"] == ("161 pips to go", "167 pips to go")


def test_othello_counts_its_discs():
    line = Line(load_game("othello"), ["d3"])
    assert line.game.draw(line.state).captions == ("4 discs", "1 disc")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('"colour": Field(names=["red"])', "'colour' has 1 names, and there are 2"),
        ('"color": Field(names=["red", "blue"])', "no field is called that or is per that"),
        ('"colour": Field(names=2)', "must be a list"),
    ],
)
def test_names_that_do_not_fit_are_refused(tmp_path, entry, message):
    source = f"""
class Purse(Rules):
    compiled = False
    fields = {{"coins": Field(per="colour"), {entry}}}

    def start(self):
        self.coins = [0, 0]

    def legal_moves(self):
        return [0]

    def play(self, move):
        self.win(0)
"""
    with pytest.raises(GbdtbotsError, match=message):
        load_game(write_game(tmp_path, source))
