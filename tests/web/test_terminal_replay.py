import gzip
import json
import re

import pytest
from rich.console import Console

from gbdtbots.cli.terminal.stepping import Stepper
from gbdtbots.errors import UsageError
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.recorded import load_stored_game
from gbdtbots.store.replays import read_replays


@pytest.fixture
def odd(runs):
    return runs / "connect_four_gbdt" / "self_play" / "batch_000002" / "odd.jsonl.gz"


def test_piped_it_prints_every_position_with_its_figures(cli, runs):
    out = cli("replay", "connect_four", "--data-dir", runs).out
    assert re.findall(r"After (\d) of 7 moves", out) == list("01234567")
    assert re.search(r" 1  value \+0.25 for the mover\n +1  75% █{15}\n +4  25% █{5}\n", out)
    assert out.endswith(" wins.\n")
    assert "\x1b" not in out


def test_a_game_is_found_by_its_number_or_its_id(cli, runs):
    files = sorted((runs / "connect_four_gbdt" / "self_play" / "batch_000001").glob("*.jsonl.gz"))
    stored = [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]
    words = ["replay", "connect_four", "gbdt", "--batch=1", "--data-dir", runs, "--json"]
    for which in (40, stored[39]["id"]):
        found = json.loads(cli(*words, "--game", which).out)
        assert [step["move"] for step in found["steps"]] == stored[39]["moves"]
        assert [step["value"] for step in found["steps"]] == stored[39]["values"]
    listed = [json.loads(line) for line in cli(*words, "--list").out.splitlines()]
    assert [game["id"] for game in listed] == [game["id"] for game in stored]


def test_a_file_needs_no_game_named(cli, odd):
    assert cli("replay", odd, "--ply=2").out.count("X O . . . . .") == 1


def test_keys_step_through_the_game(odd, monkeypatch, capsys):
    keys = iter(["\x1b[D", " ", "\x1b[C", "p", "\x1b[B", "n", "\x1b[A", "q"])
    monkeypatch.setattr("typer.getchar", lambda: next(keys))
    Stepper(load_game("connect_four"), read_replays(odd)[0], Console()).browse(0)
    assert re.findall(r"After (\d) of", capsys.readouterr().out) == list("00121770")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["connect_four", "--batch=9"], "Choose from 1 to 2"),
        (["connect_four", "--batch=1", "--game=65"], "from 1 to 64"),
        (["connect_four", "--game=0"], "no game '0'"),
        (["connect_four", "--ply=8"], "has 7 moves"),
        (["tictactoe"], "gbdtbots selfplay tictactoe gbdt"),
        (["missing.jsonl.gz"], "There is no file"),
    ],
)
def test_a_wrong_call_names_the_fix(cli, runs, words, reason):
    assert reason in cli("replay", *words, "--data-dir", runs, status=2).err


def test_a_file_of_another_game_or_kind_is_refused(cli, odd, tmp_path):
    assert "not of tictactoe" in cli("replay", "tictactoe", odd, status=2).err
    unpacked = tmp_path / "odd.jsonl"
    unpacked.write_bytes(gzip.decompress(odd.read_bytes()))
    assert "gzip it again" in cli("replay", unpacked, status=2).err


@pytest.mark.parametrize(
    "name", ["planted.py", "mnk:planted.py", "./planted.py:a=1", "openspiel:efg_game(filename=planted)"]
)
def test_a_stored_name_never_reaches_a_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("planted.py", "mnk:planted.py"):
        (tmp_path / file).write_text("open('ran', 'w').close()")
    with pytest.raises(UsageError, match="not a built-in or installed game"):
        load_stored_game(name)
    assert not (tmp_path / "ran").exists()
