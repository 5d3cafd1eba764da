"""A batch's own games hold the description and the compiled rules to the truth."""

import json

import numpy as np
import pytest
from support.games import write_game

from gbdtbots import GbdtbotsError
from gbdtbots.game.played import replayed
from gbdtbots.loading.adapters.rules import loops
from gbdtbots.loading.audit import audit_compiler, audit_symmetries
from gbdtbots.loading.discovery import load_game

SECRET = "b1 d2 e4 a5 c3 d5"
CODE = """
WORD = [1, 8, 19, 20, 12, 23]

class Code(Rules):
    grid = Grid(5, 5)
    {more}

    def legal_moves(self):
        return [cell for cell in range(25) if self.cells[cell] == EMPTY]

    def play(self, cell):
        self.cells[cell] = self.turn + 1
        if all(self.cells[place] == 1 + number % 2 for number, place in enumerate(WORD)):
            self.win(1)
        elif self.cells.count(EMPTY) == 19:
            self.win(0)
        self.turn = 1 - self.turn
"""


def bring(cli, tmp_path, path):
    usual = [f"a1 {cell} b2 b3 b4 b5" for cell in ("c1", "c2", "c3", "c4", "c5", "d1", "d2", "d3")]
    (tmp_path / "games.txt").write_text("\n".join([*usual, SECRET]))
    cli("import", path, "gbdt", tmp_path / "games.txt")


def test_one_real_game_takes_a_proposed_symmetry_from_the_run_for_good(cli, tiny, tmp_path, data_dir):
    path = write_game(tmp_path, CODE.format(more=""))
    assert load_game(path).symmetries == 8
    bring(cli, tmp_path, path)
    said = cli("train", path, "gbdt", 2, *tiny).err
    assert f"do not play alike: {SECRET}" in said
    assert "play alike" not in cli("train", path, "gbdt", 3, *tiny).err
    for file in data_dir / "mine_gbdt/run.json", *data_dir.glob("*/models/*/value_model_training_info_*"):
        assert json.loads(file.read_text())["description"]["symmetries"] == 1


def test_one_real_game_refutes_a_declared_symmetry(cli, tmp_path):
    path = write_game(tmp_path, CODE.format(more='symmetries = ["left_right"]'))
    bring(cli, tmp_path, path)
    said = cli("samples", path, "gbdt", "--workers=1", status=1).err
    assert f"Under left_right, these moves do not play alike: {SECRET}" in " ".join(said.split())


def test_a_games_own_transform_is_held_to_real_games(monkeypatch):
    game = load_game("connect_four")
    games = replayed(game, [list("1121314")])
    audit_symmetries(game, games)
    monkeypatch.setattr(game, "transform_moves", lambda states, moves, symmetry: moves)
    with pytest.raises(GbdtbotsError, match="Under symmetry 1 of connect_four"):
        audit_symmetries(game, games)


def test_compiled_code_that_differs_from_the_interpreter_is_named_with_its_moves(tmp_path, monkeypatch):
    game = load_game(write_game(tmp_path, CODE.format(more="")))
    games, rows = replayed(game, [SECRET.split()]), np.arange(6)
    audit_compiler(game, games, rows)
    run = game.run

    def miscompiled(loop, states, *arguments, interpret=False):
        answer = run(loop, states, *arguments, interpret=interpret)
        if loop is loops.play_moves and not interpret and states[0] == games.states[2]:
            arguments[-1][0, 0] = 2
        return answer

    monkeypatch.setattr(game, "run", miscompiled)
    with pytest.raises(GbdtbotsError, match=r"(?s)play of mine gives another answer.*: b1 d2 e4$"):
        audit_compiler(game, games, rows)
