import gzip
import json

import pytest

from gbdtbots.loading.discovery import companion_module, load_game


@pytest.fixture
def folder(outside_data):
    return outside_data / "alpha-zero-boosted"


def halves(folder, start):
    return [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(folder.rglob(f"{start}*"))]


def by_id(replays):
    return {replay.id.removeprefix("import-")[:8]: replay for replay in replays}


def test_legal_games_import_and_the_unofficial_jump_is_rejected(cli, stored, folder):
    report = json.loads(cli("import", "quoridor", "gbdt", *folder.glob("quoridor*"), "--json").out)
    (rejected,) = report["rejected"]
    assert "873fe5f6" in rejected["file"]
    assert rejected["move_number"] == 52  # index 51
    assert "jump diagonally" in rejected["reason"]
    cli("import", "connect_four", "gbdt", folder)
    assert {name: (len(replay.moves), replay.returns) for name, replay in by_id(stored()).items()} == {
        "0f1dde50": (18, [-1, 1]),
        "61b27c6c": (17, [1, -1]),
        "831191d9": (42, [0, 0]),
        "7decbdba": (7, [1, -1]),
        "00bb9710": (39, [1, -1]),
        "ebc76432": (47, [1, -1]),
        "e5dfa919": (38, [-1, 1]),
        "0ef65ce2": (51, [1, -1]),
        "682e32a2": (90, None),  # stopped by that program's cap, which is no draw
    }
    for env in ("quoridor", "connect_four"):
        assert json.loads(cli("samples", env, "gbdt", "--workers=1", "--json").out)["built"] == 1


def test_each_move_has_the_search_of_the_seat_that_made_it(cli, stored, folder):
    cli("import", "connect_four", "gbdt", folder)
    replay, files = by_id(stored())["7decbdba"], halves(folder, "7decbdba")
    for ply in range(7):
        actions = files[ply % 2]["positions"][ply]["actions_considered"].values()
        visits = {str(action["id"] + 1): action["visit_count"] for action in actions if action["visit_count"]}
        rewards = sum(action["rewards_total"] for action in actions)
        assert replay.policies[ply] == visits
        assert replay.values[ply] == pytest.approx(rewards / sum(visits.values()), abs=1e-4)
    assert by_id(stored())["00bb9710"].opening == 11


def test_a_game_survives_a_partner_that_was_cut_off(cli, stored, folder, tmp_path):
    first, second = halves(folder, "7decbdba")
    (games := tmp_path / "games").mkdir()
    (games / "a-0.json").write_text(json.dumps(first, indent=1))
    (games / "a-1.json").write_text(json.dumps(second)[:500])
    report = json.loads(cli("import", "connect_four", "gbdt", games, "--json").out)
    assert "cut short" in report["rejected"][0]["reason"]
    (replay,) = stored()
    assert (len(replay.policies[0]), replay.policies[1], replay.opening) == (7, {replay.moves[1]: 1}, 0)


def test_tic_tac_toe_cells_count_from_the_top_left():
    move_text = companion_module(load_game("tictactoe"), "alpha_zero_boosted").move_text
    assert [move_text({}, cell) for cell in (0, 2, 4, 6)] == ["a3", "c3", "b2", "a1"]
