import json

import pytest

from gbdtbots.errors import GbdtbotsError
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.match_log import kept_games
from gbdtbots.play.players.agent import Limit
from gbdtbots.progress import Progress
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.replays import encode_replays, read_replays
from gbdtbots.workers import Workers

MATCH = ["match", "tictactoe", "random", "random", "--workers=1"]


def random_match(games):
    game = load_game("tictactoe")
    player = load_player(game, "random", Limit())
    return Match(game, player, player, games)


def test_saved_games_are_in_order_and_give_the_printed_result(cli, tmp_path):
    file = tmp_path / "new folder" / "games.jsonl.gz"
    result = json.loads(cli(*MATCH, "--games=70", "--json", "--save", file).out)
    games = read_replays(file)
    assert [game.id for game in games] == [f"0-{number}" for number in range(70)]
    assert sum(game.returns[number % 2] > 0 for number, game in enumerate(games)) == result["wins"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("old.jsonl.gz", "never overwritten"),
        ("new.txt", "ends in .jsonl.gz"),
        ("old.jsonl.gz/a.jsonl.gz", "Cannot write"),
    ],
)
def test_a_file_that_cannot_be_saved_is_refused_before_the_first_game(cli, tmp_path, name, cause):
    (tmp_path / "old.jsonl.gz").write_text("precious")
    finished = cli(*MATCH, "--games=9999999", "--save", tmp_path / name, status=2)
    assert cause in finished.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_file_that_appears_during_the_match_is_not_replaced(tmp_path, data_dir):
    match = random_match(4)
    for number in range(2):
        file = tmp_path / f"{number}.jsonl.gz"
        with kept_games(match, file, DataFolder()) as keep:
            match.play(Workers(1), on_games=keep)
            file.write_text("precious")
        assert file.read_text() == "precious"
    assert [len(read_replays(path)) for path in (data_dir / "matches").iterdir()] == [4, 4]


def test_the_fault_and_the_score_are_told_even_if_nothing_can_be_written(tmp_path, data_dir):
    data_dir.write_text("in the way")
    match = random_match(4)
    with (
        pytest.raises(GbdtbotsError, match=r"(?s)the fault.*After 4 of 4 games.*could not be saved"),
        kept_games(match, tmp_path / "games.jsonl.gz", DataFolder()) as keep,
    ):
        match.play(Workers(1), on_games=keep)
        (tmp_path / "games.jsonl.gz").mkdir()
        raise GbdtbotsError("the fault")


DAMAGE = {
    "empty": lambda first, second: b"",
    "cut off": lambda first, second: first.read_bytes()[:-20],
    "a game short": lambda first, second: encode_replays(read_replays(first)[1:]),
    "another chunk": lambda first, second: second.read_bytes(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_stored_chunk_is_set_aside_and_played_again(tmp_path, damage):
    match, progress, notes = random_match(64), Progress(), []
    progress.note = notes.append
    result = match.play(Workers(1), store=tmp_path)
    first, second = sorted(tmp_path.glob("*/*"))
    sound, damaged, written = first.read_bytes(), DAMAGE[damage](first, second), second.stat().st_ino
    first.write_bytes(damaged)
    assert match.play(Workers(1), progress, store=tmp_path) == result
    assert (first.read_bytes(), second.stat().st_ino) == (sound, written)
    assert [path.read_bytes() for path in tmp_path.glob("*/*.damaged")] == [damaged]
    assert [str(first) in note for note in notes] == [True]
