import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings, strategies
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.export.standalone import playing
from gbdtbots.export.standalone.plain import steps as plain_steps
from gbdtbots.export.standalone.writing import as_literal
from gbdtbots.features import steps
from gbdtbots.features.batch import Batch
from gbdtbots.features.formulas import Program, Source, constant
from gbdtbots.game import OVER, Feature, MoveLists
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.search.reference import ReferenceSearch
from gbdtbots.store.data_folder import DataFolder

NUMPY_1 = EXAMPLES.parent / "build" / "numpy1"
"""Where `make test` installs NumPy 1.26."""
ONLY_NUMPY = """
import json, sys

class Blocker:
    def find_spec(self, name, path=None, target=None):
        if name[0] != "_" and name.partition(".")[0] not in ("numpy", "bot", *sys.stdlib_module_names):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Blocker())
import bot, numpy
assert numpy.__version__.startswith(sys.argv[1])
print(json.dumps([[bot.value(line), bot.choose(line, simulations=12)] for line in json.load(sys.stdin)]))
"""
HEX = """
from dataclasses import dataclass
from gbdtbots.game import Grid, Position

@dataclass(frozen=True)
class Hex(Position):
    grid = Grid(4, 4, shape="hex")
    cells: tuple[int, ...] = (0,) * 16
    def mover(self): return self.cells.count(0) % 2
    def legal_moves(self): return [cell for cell in range(16) if not self.cells[cell]]
    def apply(self, move): return Hex((*self.cells[:move], self.mover() + 1, *self.cells[move + 1 :]))
    def outcome(self):
        for seat, line in enumerate((self.grid.row, self.grid.column)):
            found = [cell for cell in range(16) if line(cell) == 0 and self.cells[cell] == seat + 1]
            for cell in found:
                found += {n for n in self.grid.neighbours(cell) if self.cells[n] == seat + 1} - set(found)
            if any(line(cell) == 3 for cell in found):
                return (1 - 2 * seat, 2 * seat - 1)
"""
ODD_TEXT = """
'''Ünï \\\\ @ARRAYS@ # @SOURCES@'''
import sizes
from gbdtbots.environments.hex import Hex

class Smaller(Hex):
    def __init__(self, size=sizes.USUAL):
        super().__init__(size)
"""


@pytest.fixture
def games(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, folder := tmp_path / "games")
    (folder / "small_hex.py").write_text(HEX)
    (folder / "random.py").write_text(ODD_TEXT)
    (folder / "sizes.py").write_text("USUAL = 5")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def train(cli, tiny):
    small = "--set=search.simulations=4", "--set=arena.games=2", "--set=features.drop_unused=false"
    return lambda env, species="gbdt": cli("train", env, species, 2, *tiny, *small)


def random_lines(game):
    rng, state, moves = np.random.default_rng(5), game.start(1), []
    while (mover := game.movers(state)[0]) != OVER and len(moves) < 20:
        if mover >= 0 and len(moves) % 3 == 0:
            yield moves.copy()
        move = random_moves(game, state, rng)
        moves += game.move_texts(state, move)
        state = game.apply(state, move)


@pytest.mark.parametrize(
    "env",
    [
        "connect_four_rules.py",
        "othello",
        "small_hex.py",
        "kalah_with_captures.py",
        "kalah.py:seeds=3",
        "random.py:size=4",
    ],
)
def test_with_only_numpy_it_gives_the_products_values_and_moves(cli, train, games, tmp_path, env):
    train(env)
    cli("pack", env, "gbdt-2", "--standalone", "--output", tmp_path / "bot.py")
    game = load_game(env)
    run, lines = DataFolder().open_run(game, "gbdt"), list(random_lines(game))
    models, settings = Models.of(run, 2), run.settings.search
    search = ReferenceSearch(game, models, **settings.model_dump(exclude={"simulations"}))
    shutil.move(games, tmp_path / "gone")
    numpys = {"2.": ""}
    if (NUMPY_1 / "numpy").exists() or (os.environ.get("CI") and sys.version_info < (3, 13)):
        numpys["1.26"] = str(NUMPY_1)
    for version, folder in numpys.items():
        printed = subprocess.check_output(
            [sys.executable, "-c", ONLY_NUMPY, version],
            input=json.dumps(lines),
            cwd=tmp_path,
            text=True,
            env=os.environ | {"PYTHONPATH": folder},
        )
        for line, (value, move) in zip(lines, json.loads(printed), strict=True):
            state = follow(game, line)[0]
            assert value == pytest.approx(models.values(state)[0], abs=1e-9)
            assert [move] == game.move_texts(
                state, np.array([search.best_move(search.run(state, 12))], np.int32)
            )


def test_the_file_shows_its_rules_description_runtime_and_arrays_in_turn(cli, train, games):
    train("kalah.py")
    cli("pack", "kalah.py", "gbdt-2", "--standalone", "--output=bot.py")
    text = Path("bot.py").read_text("utf-8")
    parts = Path("kalah.py").read_text(), "DESCRIPTION = Description(", "class ReferenceSearch", "\nARRAYS = "
    assert sorted(parts, key=text.index) == list(parts)
    assert "import pickle" not in text
    assert "def probe" not in text


@settings(derandomize=True, database=None)
@given(strategies.text("'\"\\\n\r\0\x0c\té a"))
@example("a'''\\\n")
def test_any_source_stays_text(text):
    assert ast.literal_eval(as_literal(text)) == text


@pytest.mark.parametrize("seconds", [[0.001], [0.009], [0.02, 0.005, 0.005], [0.03]])
def test_the_search_stops_before_its_time_is_up_and_not_long_before(monkeypatch, seconds):
    spent = []
    monkeypatch.setattr(playing, "time", type("Clock", (), {"perf_counter": lambda: sum(spent)}))
    is_late = playing._clock(0.1)
    while not (spent and is_late()):
        spent.append(seconds[len(spent) % len(seconds)])
    assert 0.09 - 1.5 * max(seconds) < sum(spent) < 0.1


def test_plain_steps_give_the_kernels_codes(monkeypatch):
    rng = np.random.default_rng(0)
    words, floats = rng.integers(-3, 9, (3, 5)), rng.normal(0, 200, (6, 2))
    floats[0] = np.inf, -np.inf
    whole, real = Source(lambda _: words, np.int64), Source(lambda _: floats, np.float64, by_move=True)
    a, b = whole.at(0), whole.at(1, whole.at(2))
    formulas = [constant(2), a + b, a * b - a, a.at_least(b), b.at_most(1), a.equals(b), a.is_below(b)]
    formulas += [b.look_up([4, 1, 7]), real.at(0) - real.at(0), real.at(1) + a, whole.at(9)]
    scales = Feature("whole", offset=20), Feature("few", bins=(0.0,)), Feature("more", bins=(-1, 1, 4.5))
    columns = [(formula, scale) for formula in formulas for scale in scales]
    program = Program([(row, *column) for row, column in enumerate(columns)])
    assert set(program._steps["operation"]) == set(steps.Operation) - {steps.Operation.NUMBER}
    batch = Batch(words, MoveLists.of([[0], [0, 1, 2], [0, 1]]))
    compiled, plain = np.zeros((2, len(columns), 6), np.uint8)
    program.write_codes(batch, compiled)
    monkeypatch.setattr(steps, "evaluate", plain_steps.evaluate)
    program.write_codes(batch, plain)
    assert (plain == compiled).all()


def test_it_serves_connectx_and_positions_and_levels(cli, train, games):
    train("connect_four_rules.py")
    cli("pack", "connect_four_rules.py", "gbdt-2@7", "--standalone", "--output=four.py")
    exec(Path("four.py").read_text() + Path("connectx_agent.py").read_text(), names := {})
    board = [0] * 21 + [1, 0, 0, 0, 0, 0, 0] + [1, 0, 0, 0, 0, 0, 2] * 2
    assert names["agent"](type("Observation", (), {"board": board, "mark": 1}), None) == 0
    assert names["choose"](names["GameClass"](), move_time_ms=1) in range(7)
    assert names["legal_moves"]("1 1 1 1 1 1") == list("234567")
    with pytest.raises(names["UsageError"], match="Move 2"):
        names["choose"]("1 9")


def test_a_bot_without_a_search_plays_the_same_moves(cli, train, games):
    train("bluff.py", "gbdt_q")
    cli("pack", "bluff.py", "gbdt_q-2", "--standalone", "--output=bot.py")
    exec(Path("bot.py").read_text(), names := {})
    bot = gbdtbots.load_bot("bluff.py", "gbdt_q-2")
    for line in ("roll12 roll34", "roll66 roll11", "roll12 roll22 3x2"):
        assert names["choose"](line) == bot.choose(line)


def test_a_packed_bot_keeps_its_tables(cli, train, games):
    train("small_hex.py")
    cli("pack", "small_hex.py", "gbdt-2", "--output=bot.gbdtbot")
    packed, stored = (gbdtbots.load_bot("small_hex.py", name) for name in ("bot.gbdtbot", "gbdt-2"))
    assert "patterns" in packed.features("a1")
    assert packed.features("a1").equals(stored.features(board="X.../..../..../...."))


def test_what_cannot_stand_alone_is_refused_with_the_reason(cli, train, games):
    def refusal(env, player, output="bot.py"):
        return cli("pack", env, player, "--standalone", "--output", output, status=2).err

    assert "not written as a Rules or Position" in refusal("connect_four", "pretrained")
    train("small_hex.py")
    assert "left as it is" in refusal("small_hex.py", "gbdt-2", "small_hex.py")
    Path("small_hex.py").write_text("import rich\n" + HEX)
    assert "imports rich, and a standalone bot has only NumPy" in refusal("small_hex.py", "gbdt-2")
    assert not Path("bot.py").exists()


def test_code_that_the_user_added_is_replaced_only_by_force(cli, train, games):
    train("small_hex.py")
    words = ("pack", "small_hex.py", "gbdt-2", "--standalone", "--output=bot.py")
    cli(*words)
    cli(*words)
    written = Path("bot.py").read_text()
    for edited in written + "def agent(): ...\n", written.replace("import numpy\n", "import numpy, os\n", 1):
        Path("bot.py").write_text(edited)
        assert "--force" in cli(*words, status=2).err
        assert Path("bot.py").read_text() == edited
    cli(*words, "--force")
    assert "numpy, os" not in Path("bot.py").read_text()
