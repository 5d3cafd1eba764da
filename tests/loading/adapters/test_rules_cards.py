"""The table that `Cards` takes is the one that the rules read. The interpreter is the judge."""

import runpy

import numpy as np
import pytest

from gbdtbots import GbdtbotsError
from gbdtbots.kernels.dispatcher import Kernel
from gbdtbots.loading.adapters.rules.game import RulesGame

GAME = """
from dataclasses import dataclass
from typing import NamedTuple

from gbdtbots.game import Rules

class Card(NamedTuple):
    name: str
    wild: bool
    cost: tuple
    points: int

class Trader(NamedTuple):
    change: tuple

class Step(NamedTuple):
    down: int
    right: int

@dataclass
class Noble:
    needs: list
    title: str | None
    share: float

CARDS = [Card(f"card{n}", n % 2 == 0, (n, 2, n * n), 7 - n) for n in range(20)]
TRADERS = [Trader((1, -2, 3)), Trader((4, 5, -6))]
NOBLES = [[Noble([1, 2], None, 0.5), Noble([3, 4], "duke", 1)], [Noble([5, 6], "", 2), Noble([7, 8], "", 3)]]
GOALS = [{"name": "a", "needs": (9, 8), "is hard": True}, {"name": "b", "needs": (7, 6), "is hard": False}]
TWINS = [Trader((1, 1)), Trader((1, 1))]
STEPS = [Step(0, 1), Step(1, 0)]

def price(card):
    return sum(card.cost)

class Market(Rules):
    def start(self):
        self.gems, self.noted = [1, 2, 3], [0] * 8

    def legal_moves(self):
        return range(4)

    def play(self, c):
        noted = self.noted
BODY
        self.tie()
"""
READS = """
        card = CARDS[c]
        noted[0] = CARDS[c].points + CARDS[-c].cost[c % 3] + card.wild + price(card) + len(CARDS)
        for g, n in enumerate(TRADERS[c % 2].change, start=1):
            noted[1] += g * n
        noted[2] = sum(need * have for need, have in zip(card.cost, self.gems, strict=True))
        _, _, cost, points = card
        noted[3] = points * max(cost) + sum(each.points for each in CARDS if each.wild)
        noble = NOBLES[c // 2][c % 2]
        noted[4] = int(noble.needs[1] * noble.share)
        noted[5] = GOALS[c % 2]["needs"][1] + 10 * GOALS[c // 2]["is hard"]
        step = (2, 2)
        if c:
            step = STEPS[c % 2]
        noted[6] = step[0] + 3 * step[1]
"""


def write(tmp_path, body):
    (path := tmp_path / "market.py").write_text(GAME.replace("BODY", body))
    return str(path)


def rules_of(tmp_path, body):
    return RulesGame(runpy.run_path(write(tmp_path, body))["Market"](), "market")


def play_each(game, **options):
    return game.apply(game.start(4), np.array([game.layout.encode((c,)) for c in range(4)]), **options)


def test_rows_with_named_attributes_are_read_in_compiled_code(tmp_path, capsys):
    game = rules_of(tmp_path, READS)
    assert np.array_equal(played := play_each(game), play_each(game, interpret=True))
    assert game.fields(played)["noted"][3].tolist() == [55, -4, 34, 16, 24, 6, 1, 0]
    assert "interpreter" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("noted[0] = CARDS[c].name == 'card1'", "a number in every row"),
        ("noted[0] = 1 if CARDS[c].name else 2", "a number in every row"),
        ("noted[0] = NOBLES[0][c % 2].title is None", "a number in every row"),
        ("noted[0] = len(list(zip(self.gems, noted, strict=True)))", "longer than"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(tmp_path, line, told):
    with pytest.raises(GbdtbotsError, match=told) as fault:
        play_each(rules_of(tmp_path, f"        {line}"))
    assert line in str(fault.value)


def test_equal_rows_are_not_the_same_row(tmp_path):
    game = rules_of(tmp_path, "        noted[0] = TWINS[0] is TWINS[c % 2] and TWINS[0].change[0]")
    assert game.fields(play_each(game))["noted"][:, 0].tolist() == [1, 0, 1, 0]


def test_a_crash_of_the_compiler_names_its_line_and_is_not_repeated(tmp_path, monkeypatch):
    game = rules_of(tmp_path, line := "        noted[0] = len(list(enumerate(iterable=self.gems)))")
    for _ in range(2):
        with pytest.raises(GbdtbotsError, match="Cannot compile") as fault:
            play_each(game)
        assert line.strip() in str(fault.value)
        monkeypatch.setattr(Kernel, "compile", lambda *_: pytest.fail("It was compiled again."))
