import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from support.paths import ROOT

from gbdtbots.loading import discovery, templates
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.store.shards import shards_of

ROW = """\
import worth
from gbdtbots.game import Position
class Row(Position):
    '''Take one coin or two neighbours from a row. The last coin wins.'''
    symmetries = 2
    def __init__(self, coins=(1,) * 8, turn=0): self.coins, self.turn = coins, turn
    def mover(self): return self.turn
    def legal_moves(self):
        return [(a, b) for a in range(8) for b in (a, a + 1) if b < 8 and self.coins[a] and self.coins[b]]
    def apply(self, move):
        return Row(tuple(coin * (at not in move) for at, coin in enumerate(self.coins)), 1 - self.turn)
    def outcome(self): return None if any(self.coins) else (1, -1) if self.turn else (-1, 1)
    def features(self, seat): return {"worth": worth.of(self.coins), "left_end": self.coins[0]}
    def transform(self, symmetry): return Row(self.coins[::-1], self.turn)
    def transform_move(self, move, symmetry): return 7 - move[1], 7 - move[0]
"""


@pytest.fixture
def row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("worth.py").write_text("def of(coins):\n    return -sum(coins) / 3\n")
    Path("row.py").write_text(ROW)
    return Path("row.py")


def test_a_new_game_passes_the_check_and_is_never_overwritten(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "gbdtbots check heaps.py" in cli("new", "heaps").out
    assert "Speed" in cli("check", "heaps.py", "--games=3").out.splitlines()[-1]
    Path("heaps.py").write_text("mine")
    assert "exists" in cli("new", "heaps.py", status=2).err
    assert Path("heaps.py").read_text() == "mine"


def test_check_gives_the_moves_to_a_broken_symmetry(cli, row):
    assert json.loads(cli("check", row, "--games=3", "--json").out)["ok"]
    row.write_text(ROW.replace("return 7 - move[1], 7 - move[0]", "return move"))
    assert "Moves that led there" in cli("check", row, "--games=3", status=1).out
    (problem,) = json.loads(cli("check", row, "--games=3", "--json", status=1).out)["problems"]
    assert problem["invariant"] == "symmetries"


def test_list_shows_games_species_and_pretrained_bots(cli, tmp_path, monkeypatch):
    (bot := tmp_path / "pretrained" / "quoridor").mkdir(parents=True)
    (bot / "value_model_000012.txt").touch()
    (tmp_path / "mine.toml").write_text('description = "My recipe."')
    monkeypatch.setattr("gbdtbots.settings.species.species_folder", lambda: tmp_path)
    listed = json.loads(cli("list", "--json").out)
    assert "connect_four" in listed["games"]
    assert (listed["species"], listed["pretrained"]) == ({"mine": "My recipe."}, ["quoridor"])
    assert re.search(r"quoridor +Generation 12", cli("list").out)


def test_a_file_game_works_in_every_command(cli, row, tiny):
    cli("train", row, "gbdt", 2, *tiny)
    for words in (
        ["status", row, "gbdt"],
        ["inspect", row, "gbdt-2"],
        ["analyze", row, "gbdt-2", "--moves=3-4"],
        ["match", row, "gbdt-best", "rollout", "--games=2", "--workers=1"],
        ["tournament", row, "gbdt-2", "alphabeta", "random", "--games=2", "--workers=1"],
        ["play", row, "gbdt-2", "random"],
        ["selfplay", row, "gbdt", "--workers=1"],
        ["replay", row],
        ["export", row, "gbdt", "--output=games.csv"],
        ["import", row, "gbdt_pcr", "games.csv"],
    ):
        assert cli(*words).out


def test_samples_hold_both_images_of_a_symmetric_game(cli, row, tiny, data_dir):
    cli("train", row, "gbdt", 2, *tiny)
    samples = shards_of(data_dir / "row_gbdt/self_play/batch_000001")[0].read("value")
    plain, mirrored = (samples.features[samples.meta["symmetry"] == image] for image in (0, 1))
    assert plain[:, 0].tolist() == mirrored[:, 0].tolist()
    assert plain[:, 1].tolist() != mirrored[:, 1].tolist()


def test_an_edit_leaves_nothing_stale(cli, row, tiny):
    cli("train", row, "gbdt", 2, *tiny)
    Path("worth.py").write_text("def of(coins):\n    return sum(coins) % 3\n")
    assert re.search("worth.*--force", cli("analyze", row, "gbdt-2", status=1).err)
    assert json.loads(cli("samples", row, "gbdt", "--workers=1", "--json").out)["built"] == 2
    cli("train", row, "gbdt", 2, "--force", *tiny)
    cli("analyze", row, "gbdt-2")
    row.write_text(ROW.replace("(a, a + 1)", "(a,)"))
    assert "cannot be replayed" in cli("samples", row, "gbdt", "--workers=1", status=1).err


def test_an_exception_in_a_worker_shows_the_users_line_and_the_moves(row, tiny):
    Path("guess.py").write_text(
        "import multiprocessing\n"
        "def of(coins):\n"
        "    in_worker = multiprocessing.current_process().name != 'MainProcess'\n"
        "    return sum(coins) / (sum(coins) != 3 or not in_worker)\n"
    )
    row.write_text(ROW + "    def heuristic(self, seat): import guess; return guess.of(self.coins) / 8\n")
    words = [sys.executable, "-m", "gbdtbots", "train", row, "gbdt", "2", *tiny, "--workers=2"]
    finished = subprocess.run(words, capture_output=True, text=True, timeout=900, check=False)
    assert finished.returncode == 1
    assert "Traceback" not in finished.stderr
    assert re.search(r"ZeroDivisionError.*row\.py, line 16.*guess\.py, line 4", finished.stderr, re.DOTALL)
    moves = re.search("Moves that led there: (.*)", finished.stderr)[1].split()
    assert sum(follow(load_game("row.py"), moves)[0][0].position.coins) == 3


def test_a_plain_class_in_an_environments_folder_is_a_game(cli, tiny, tmp_path, monkeypatch):
    (folder := tmp_path / "games" / "piles").mkdir(parents=True)
    (folder / "__init__.py").write_text(templates.game_template("piles"))
    package = import_module(discovery.ENVIRONMENTS)
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder.parent)])
    assert json.loads(cli("list", "--json").out)["games"]["piles"].startswith("Take one to three")
    assert json.loads(cli("train", "piles", "gbdt", 2, "--json", *tiny).out)["trained"] == [2]


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "gbdtbots.loading.adapters.openspiel.game", raising=False)
    assert "pip install -e '.[openspiel]'" in cli("check", "openspiel:othello", status=2).err


def test_a_game_that_the_species_cannot_play_is_refused_before_any_write(cli, data_dir, tmp_path):
    (tmp_path / "a.txt").write_text("roll12")
    bluff = ROOT / "examples" / "bluff.py"
    (searching := tmp_path / "plain.toml").write_text("search.simulations = 8")
    assert "has hidden information" in cli("train", bluff, searching, 2, status=2).err
    assert "has hidden information" in cli("import", bluff, searching, tmp_path / "a.txt", status=2).err
    assert not data_dir.exists()
