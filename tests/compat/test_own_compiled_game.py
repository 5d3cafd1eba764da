import shutil

from compat.release import GAMES

import gbdtbots


def test_a_users_compiled_game_trains_a_bot_that_knows_the_winning_moves(cli, tiny, tmp_path):
    game = shutil.copy(GAMES / "kayles.py", tmp_path)
    cli("train", game, "gbdt", 3, *tiny, "--set=self_play.games=128", "--set=self_play.chunk_games=128")
    bot = gbdtbots.load_bot(game, "gbdt-3")
    # By the theory of the game, a move wins if it leaves a nim-sum of zero.
    for line in "", "a", "ab", "hi a":
        moves = bot.features(line, model="policy")
        favourite = bot.booster("policy").predict(moves, raw_score=True).argmax()
        assert moves["next_nim_sum"].iloc[favourite] == 0
        assert moves["next_nim_sum"].any()
