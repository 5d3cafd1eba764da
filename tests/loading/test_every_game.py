import pytest

from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import game_names, load_game


@pytest.mark.parametrize("name", [*game_names(), "mnk:m=5,n=4,k=3"])
def test_a_built_in_game_keeps_every_invariant(name):
    report = check_game(load_game(name), games=8)
    assert report.ok, "\n".join(map(str, report.problems))
