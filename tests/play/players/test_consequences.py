from support.paths import EXAMPLES

from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.analysis import analyze
from gbdtbots.play.players.consequences import consequences
from gbdtbots.roster.names import load_player


def told(env, moves, bot="gbdt-1"):
    game = load_game(env)
    player, state = load_player(game, bot, Limit(2000)), follow(game, moves.split())[0]
    found = consequences(game, player, state, next(analyze(game, player, [state])), ["X", "O"])
    for each in found:
        follow(game, [*moves.split(), *each.line])
    return {each.text: each.line for each in found}


def test_a_block_says_what_it_prevents_and_what_it_threatens():
    sentences = told("tictactoe", "a1 b2 a2")  # a3 blocks the column, and lines up with b2 and c1
    assert sentences["It prevents X's a3, which would win."][1] == "a3"
    assert sentences["It threatens c1, which would win."][::2] == ["a3", "c1"]


def test_a_win_needs_no_other_reason():
    assert told("tictactoe", "a1 b1 a2 b2") == {"It wins the game.": ["a3"]}


def test_a_quiet_move_threatens_nothing():
    assert not [text for text in told("connect_four", "", "pretrained") if text.startswith("It ")]


def test_nothing_is_foreseen_in_a_game_with_secrets():
    assert not any(told(str(EXAMPLES / "bluff.py"), "roll12 roll66", "gbdt_q-1").values())
