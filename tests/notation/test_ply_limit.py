import json
import shlex

import pytest

STALLING = """
from gbdtbots.game import Rules

class Stalling(Rules):
    max_plies = 8
    compiled = False

    def start(self):
        self.left = LEFT

    def legal_moves(self):
        return [0, 1]

    def play(self, move):
        self.left -= STEP
        if self.left == 0:
            self.win(self.turn)
        self.turn = 1 - self.turn
"""


def written(folder, left, step):
    (path := folder / "stalling.py").write_text(STALLING.replace("LEFT", str(left)).replace("STEP", step))
    return path


@pytest.fixture
def endless(tmp_path):
    return written(tmp_path, 99, "move")


def test_check_counts_the_stopped_games_first_and_shows_one(cli, tmp_path):
    game = written(tmp_path, 5, "move")
    found = json.loads(cli("check", game, "--games=100", "--json").out)
    # Of eight coin flips, fewer than five are heads 163 times in 256.
    assert found["ply_limit_rate"] == pytest.approx(163 / 256, abs=0.13)
    assert len(found["ply_limit_game"]) == 8 and found["ply_limit_game"].count("1") < 5
    text = cli("check", game, "--games=100").out
    assert text.startswith(f"{round(100 * found['ply_limit_rate'])} of 100 games")
    assert " ".join(found["ply_limit_game"]) in text


def test_a_game_that_its_rules_end_on_the_last_ply_was_not_stopped(cli, tmp_path):
    game = written(tmp_path, 8, "1")
    assert json.loads(cli("check", game, "--json").out)["ply_limit_rate"] == 0
    found = json.loads(cli("balance", game, "--player=random", "--games=4", "--workers=1", "--json").out)
    assert (found["ply_limit_rate"], found["ply_limit_game"]) == (0, None)


def test_balance_says_so_first_and_draws_no_conclusion(cli, endless):
    text = cli("balance", endless, "--player=random", "--games=4", "--workers=1").out
    assert text.startswith("4 of 4 games")
    assert "no conclusion, because 100% of the games did not end" in text


def test_train_status_and_the_report_say_so_first(cli, endless, tiny, tmp_path):
    for text in cli("train", endless, "gbdt", 2, *tiny).out, cli("status", endless, "gbdt").out:
        assert text.startswith("16 of 16 games")
    rows = json.loads(cli("status", endless, "gbdt", "--json").out)
    assert [row["ply_limit_rate"] for row in rows] == [None, 1]
    command = shlex.split(text.partition("To step through it: ")[2].splitlines()[0])
    assert len(json.loads(cli(*command[1:], "--json").out)["moves"]) == 8
    cli("report", endless, "gbdt", "--output", page := tmp_path / "report.html")
    assert "<p>16 of 16 games" in page.read_text() and "One of them ended" in page.read_text()


def test_check_finds_a_stall_that_random_play_misses(cli, tmp_path):
    game = written(tmp_path, 1, "move")
    game.write_text(game.read_text().replace("= False", "= True").replace("max_plies = 8", "max_plies = 40"))
    found = json.loads(cli("check", game, "--json").out)
    assert (found["ply_limit_rate"], found["stalls"]["moves"]) == (0, ["0"] * 40)
