"""Records as other programs write them."""

import gzip
import json
import struct

import pytest

FIRST, SECOND, DRAWN = [1, -1], [-1, 1], [0, 0]
START = "BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *]"


def summary(stored):
    return [(" ".join(replay.moves), replay.players, replay.returns) for replay in stored()]


@pytest.mark.parametrize("word", ["swap-pieces", "SWAP", "swap-sides"])
def test_nothing_is_mirrored_when_white_moves_again_after_a_swap(bring, stored, word):
    bring(f"(;GM[11]SZ[11];B[a3];W[{word}];W[d7];B[h2];W[resign])", name="a.sgf", env="hex")
    assert summary(stored) == [("a3 d7 h2", ["unknown"] * 2, FIRST)]


def test_after_a_misnamed_swap_of_sides_only_the_moves_name_the_winner(bring, stored):
    start = "(;GM[11]RE[B+];B[a3];W[swap-pieces];W[d7]"
    (rejected,) = bring(f"{start};B[resign])\n{start};B[c1])", name="a.sgf", env="hex")["rejected"]
    assert "either player" in rejected["reason"] and summary(stored)[0][2] == SECOND


@pytest.mark.parametrize("stones", ["AB[e4][d5]AW[d4][e5]", "AW[dd][ee]AB[de][ed]"])
def test_the_usual_start_may_be_set_up(bring, stored, stones):
    text = f"(;GM[2]SZ[8]{stones}PL[B]RE[Void]B[d3];W[c5];)(;GM[2]{stones}AB[a1];B[c4])"
    (rejected,) = bring(text, name="a.sgf", env="othello")["rejected"]
    assert "sets up stones" in rejected["reason"]
    assert summary(stored) == [("d3 c5", ["unknown"] * 2, None)]


@pytest.mark.parametrize(
    ("text", "returns"),
    [
        ("b a1,w b1,b a2,w b2,b a3,w resign,B", [FIRST]),
        ("b a1,w b1,b a2,w b2,b a3,B", [FIRST]),
        ("b a1,w b1,b resign,W", [SECOND]),
        ("b a1,w b1,b resign,B", []),
        ("b a1,w b1,b a2,w b2,b a3,w resign,W", []),
        ("b a1,w b1,B", []),
    ],
)
def test_the_winners_letter_may_follow_the_end(bring, stored, text, returns):
    bring(text, env="hex:size=3", status=0 if returns else 1)
    assert [replay.returns for replay in stored()] == returns


def test_ggf_gives_blacks_lead_as_the_result(bring, stored):
    games = [("8", "-12.00:r", "B[D3/1.5/2.0]W[C5//0.1]"), ("s8", "+0.000", "B[c4]W[e3]")]
    games += [("8", "-127.000", "B[f5]W[f6]"), ("8a", "+2.00", "B[e6]")]
    text = "".join(
        f"1 (;GM[Othello]PB[Ada]PW[Bo]TY[{kind}]RE[{lead}]{START}{moves};)\n" for kind, lead, moves in games
    )
    text += f"(;GM[Othello]{START.replace('-', 'O', 1)}B[f5];)"
    report = bring(text, name="a.ggf", env="othello")
    assert [each["line"] for each in report["rejected"]] == [4, 5]
    players = ["Ada", "Bo"]
    assert summary(stored) == [
        ("d3 c5", players, SECOND),
        ("c4 e3", players, DRAWN),
        ("f5 f6", players, None),
    ]


def test_wthor_gives_games_with_the_names_beside_them(bring, stored, tmp_path):
    (tmp_path / "WTHOR.JOU").write_bytes(bytes(16) + struct.pack("20s20s", b"Ada", "Zoé".encode("latin-1")))
    content = struct.pack("<4xI4xB3x", 3, 8) + struct.pack("<HHHBB60s", 0, 1, 0, 20, 33, bytes([56, 64, 33]))
    content += struct.pack("<HHHBB60s", 0, 0, 9, 32, 0, bytes([34, 53]))
    (rejected,) = bring(gzip.compress(content + b"cut"), name="WTH_1.wtb.gz", env="othello")["rejected"]
    assert (rejected["line"], "cut short" in rejected["reason"]) == (3, True)
    assert summary(stored) == [("f5 d6 c3", ["Zoé", "Ada"], SECOND), ("d3 c5", ["Ada", "unknown"], DRAWN)]
    assert "games of Othello" in bring(content, name="a.wtb", status=1)["rejected"][0]["reason"]


def episode(actions, last_status, rewards, **configuration):
    steps = [[{"action": 0, "status": "ACTIVE"}, {"action": 0, "status": "INACTIVE"}]]
    for ply, action in enumerate(actions):
        agents = [{"action": action, "status": "INACTIVE"}, {"action": 0, "status": "ACTIVE"}]
        if ply == len(actions) - 1:
            agents[0]["status"], agents[1]["status"] = last_status, "DONE"
        steps.append(agents[::-1] if ply % 2 else agents)
    for agent, reward in zip(steps[-1], rewards, strict=True):
        agent["reward"] = reward
    info = {"TeamNames": ["Ada", "Bo"]}
    return json.dumps({"name": "connectx", "configuration": configuration, "info": info, "steps": steps})


def test_kaggle_episodes_count_columns_from_0_and_a_fault_forfeits(bring, stored):
    episodes = [episode([0, 1, 0, 1, 0, 1, 0], "DONE", [1, -1]), episode([3, 0, None], "TIMEOUT", [None, 0])]
    episodes.append(episode([2, 2], "DONE", [0, 0], inarow=5))
    episodes.append(episodes[0].replace('"ACTIVE"', '"waiting"', 1))
    other_rules, damaged = bring("\n".join(episodes), name="a.jsonl")["rejected"]
    assert "four in a row" in other_rules["reason"] and "out of order" in damaged["reason"]
    assert summary(stored) == [("1 2 1 2 1 2 1", ["Ada", "Bo"], FIRST), ("4 1", ["Ada", "Bo"], SECOND)]


def test_gomocup_games_take_their_result_from_the_rules_alone(bring, stored):
    text = "Piskvorky 15x15, 11:11, 1\r\n8,8,0\r\n9,15,31\r\nADA.zip\r\nBO.zip\r\n-1\r\n"
    bring(text, name="a.psq", env="mnk:m=15,n=15,k=5")
    assert summary(stored) == [("h8 i15", ["BO.zip", "ADA.zip"], None)]
    assert "size 15x15" in bring(text, name="a.psq", env="tictactoe", status=1)["rejected"][0]["reason"]


def test_a_board_on_each_line_is_the_position_that_its_moves_reach(cli, tmp_path):
    def analysis(*words):
        return json.loads(cli("analyze", "othello", "gbdt-1", "--simulations=8", "--json", *words).out)

    board = "-" * 19 + "X" + "-" * 7 + "XX" + "-" * 6 + "XO" + "-" * 27
    (tmp_path / "a.obf").write_text(f"% after d3\n{board} O; C3:+0; E3:-2;\n")
    assert {move["move"] for move in analysis("--positions", tmp_path / "a.obf")["moves"]} == {
        "c3",
        "c5",
        "e3",
    }
