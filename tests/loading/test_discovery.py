import pickle

import pytest

from gbdtbots.errors import UsageError
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import game_descriptions, load_game
from gbdtbots.loading.templates import game_template


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_the_template_is_a_working_game(tmp_path, encoding, newline):
    (tmp_path / "heaps.py").write_text(game_template("heaps"), encoding, newline=newline)
    report = check_game(load_game(str(tmp_path / "heaps.py")), games=5)
    assert (report.game, report.problems, report.warnings) == ("heaps", (), ())


def test_an_installed_package_adds_a_game(tmp_path, monkeypatch):
    (tmp_path / "heap_rules.py").write_text(game_template("heaps"))
    (info := tmp_path / "heaps-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: heaps\nVersion: 1\nSummary: Take stones.\n")
    (info / "entry_points.txt").write_text("[gbdtbots.games]\nheaps = heap_rules:Heaps\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert game_descriptions()["heaps"] == "Take stones."
    assert pickle.loads(pickle.dumps(load_game("Heaps"))).name == "heaps"


def test_a_file_may_create_a_game_from_parameters(tmp_path):
    create = "def create(limit=9):\n    return type('Short', (Heaps,), {'max_plies': limit})\n"
    (tmp_path / "heaps.py").write_text(game_template("heaps") + create)
    game = load_game(f"{tmp_path}/heaps.py:limit=4")
    assert (game.name, game.max_plies) == ("heaps:limit=4", 4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("qouridor", "Did you mean 'quoridor'"),
        ("missing.py", "no game file"),
        ("empty.py", "defines no game"),
    ],
)
def test_a_wrong_name_is_explained(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.py").touch()
    with pytest.raises(UsageError, match=message):
        load_game(name)
