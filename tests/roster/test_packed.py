import json
import re
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.paths import EXAMPLES

from gbdtbots import GbdtbotsError
from gbdtbots.loading.discovery import load_game
from gbdtbots.roster.packed import unpack
from gbdtbots.store.manifests import checksum

KALAH = (EXAMPLES / "kalah.py").read_text()


@pytest.fixture
def packed(cli, tmp_path):
    cli("pack", "connect_four", "pretrained", "--output", path := tmp_path / "friend.gbdtbot")
    return path


@pytest.fixture
def small_bot(cli, tiny, tmp_path, data_dir):
    """Of Kalah, without its run."""
    (rules := tmp_path / "sowing.py").write_text(KALAH)
    cli("train", rules, "gbdt", 2, *tiny, "--set=search.simulations=4", "--set=arena.games=2")
    cli("pack", rules, "gbdt-2", "--output", path := tmp_path / "small.gbdtbot")
    shutil.rmtree(data_dir)
    return rules, path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)


def test_a_packed_bot_searches_as_its_original_does(cli, packed):
    def analysis(player):
        return cli("analyze", "connect_four", player, "--moves=4 4 3", "--explain", "--json").out

    assert analysis(packed) == analysis("pretrained")
    assert "trees" in cli("inspect", "connect_four", packed).out


def test_a_packed_bot_keeps_its_level_unless_another_is_named(cli, packed):
    def simulations(player):
        return json.loads(cli("analyze", "connect_four", player, "--json").out)["simulations"]

    cli("pack", "connect_four", "pretrained@3", "--output", packed)
    assert [simulations(packed), simulations(f"{packed}@5")] == [
        simulations(f"pretrained@{n}") for n in (3, 5)
    ]


def test_a_bot_goes_by_what_the_rules_do_and_by_its_features(cli, small_bot):
    rules, path = small_bot
    (copy := rules.with_name("renamed.py")).write_text(f"# A friend's copy\n{KALAH}")
    cli("analyze", copy, path, "--simulations=4")
    rules.write_text(KALAH.replace("(1, -1) if lead > 0", "(1, -1) if lead >= -4"))
    assert "made for other rules of sowing" in cli("analyze", rules, path, status=2).err
    rules.write_text(KALAH.replace('"my_store": mine', '"my_store": theirs'))
    assert "trained on features that this version" in cli("analyze", rules, path, status=2).err
    assert "plays 'sowing', whose rules" in cli("analyze", "tictactoe", path, status=2).err

    whole = path.read_bytes()

    @settings(suppress_health_check=list(HealthCheck), max_examples=200)
    @given(st.integers(0, len(whole) - 1), st.integers(1, 255))
    def a_changed_byte_is_refused_or_harmless(place, flip):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
        try:
            assert unpack(game, str(path)).generation.folder.models == original
        except GbdtbotsError as error:
            assert path.name in str(error)

    game = load_game(str(copy))
    original = unpack(game, str(path)).generation.folder.models
    a_changed_byte_is_refused_or_harmless()


@pytest.mark.parametrize("damage", [lambda whole: whole[:-100], lambda whole: b"", lambda whole: b"hello"])
def test_a_cut_or_foreign_file_gets_one_message(cli, packed, damage):
    packed.write_bytes(damage(packed.read_bytes()))
    (line,) = cli("analyze", "connect_four", packed, status=1).err.splitlines()
    assert "is not a packed bot, or it was cut" in line


def test_trees_that_point_outside_themselves_are_refused(cli, packed):
    def change(members):
        text = re.sub(rb"left_child=\S+", b"left_child=-9999", members["value_model.txt"], count=1)
        info = json.loads(members["value_info.json"]) | {"model_checksum": checksum(text)}
        return members | {"value_model.txt": text, "value_info.json": json.dumps(info)}

    rewrite(packed, change)
    assert "cut or altered" in cli("analyze", "connect_four", packed, status=1).err


def test_a_file_that_unpacks_past_the_limit_is_refused(cli, packed, monkeypatch):
    monkeypatch.setattr("gbdtbots.roster.packed.MOST_BYTES", 8 << 20)
    rewrite(packed, lambda members: members | {"value_model.txt": bytes(9 << 20)})
    assert "would unpack to over 8 MB" in cli("analyze", "connect_four", packed, status=1).err


def test_a_newer_format_asks_for_an_upgrade(cli, packed):
    rewrite(packed, lambda members: members | {"bot.json": '{"version": 99}'})
    assert "Upgrade gbdtbots" in cli("analyze", "connect_four", packed, status=1).err


def test_pack_replaces_nothing_but_a_bot(cli, tmp_path):
    (notes := tmp_path / "notes.gbdtbot").write_text("mine")
    assert "left as it is" in cli("pack", "connect_four", "pretrained", "--output", notes, status=2).err
    assert notes.read_text() == "mine"
    assert (
        "ends in .gbdtbot" in cli("pack", "connect_four", "pretrained", "--output=a.jsonl.gz", status=2).err
    )
    assert "untrained" in cli("pack", "connect_four", "gbdt-1", "--output=a.gbdtbot", status=2).err


def test_a_bot_that_cannot_be_packed_again_is_replaced_only_by_force(cli, tiny, small_bot):
    rules, path = small_bot
    before = path.read_bytes()
    assert "--force" in cli("pack", "connect_four", "pretrained", "--output", path, status=2).err
    cli("train", rules, "gbdt", 2, *tiny, "--set=search.simulations=4", "--set=arena.games=2", "--seed=5")
    assert "--force" in cli("pack", rules, "gbdt-2", "--output", path, status=2).err
    assert path.read_bytes() == before
    cli("pack", rules, "gbdt-2", "--output", path, "--force")
    cli("pack", rules, "gbdt-2@3", "--output", path)
