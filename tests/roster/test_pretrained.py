import json

import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.roster.names import pretrained_folder

pytestmark = pytest.mark.parametrize("name", ["connect_four", "hex", "othello", "quoridor"])


def test_the_shipped_bot_beats_alphabeta_with_no_run(cli, data_dir, name):
    words = ("--games=16", "--simulations=200", "--workers=1", "--json")
    assert json.loads(cli("match", name, "pretrained", "alphabeta", *words).out)["score"] >= 0.8
    assert not data_dir.exists()


def test_the_shipped_bot_is_small(name):
    folder = pretrained_folder(load_game(name))
    assert 0 < sum(path.stat().st_size for path in folder.iterdir()) < 10_000_000
