import shutil

import pytest

import gbdtbots

SMALL = {
    "self_play.games": 24,
    "self_play.chunk_games": 12,
    "search.simulations": 12,
    "arena.games": 8,
    "arena.threshold": 0,
    "arena.baseline_games": 4,
    "value.trees": 6,
    "policy.trees": 6,
}


@pytest.fixture
def small():
    return dict(SMALL)


@pytest.fixture(scope="session")
def _three_generations(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rated")
    gbdtbots.train_bot("tictactoe", "gbdt", 3, settings=SMALL, workers=1, device="cpu", data_dir=folder)
    return folder


@pytest.fixture
def trained(_three_generations, data_dir):
    """The folder of a measured run of tic-tac-toe, to change at will."""
    shutil.copytree(_three_generations, data_dir)
    return data_dir / "tictactoe_gbdt"


@pytest.fixture
def train(cli):
    return lambda *words: cli("train", "tictactoe", "gbdt", *words, "--workers=1", "--device=cpu")


@pytest.fixture
def played(monkeypatch):
    """The names of the two players of each match from now on."""
    from gbdtbots.play.arena.match import Match

    pairs, play = [], Match.play

    def noting(match, *arguments, **options):
        pairs.append((match.first.name, match.second.name))
        return play(match, *arguments, **options)

    monkeypatch.setattr(Match, "play", noting)
    return pairs
