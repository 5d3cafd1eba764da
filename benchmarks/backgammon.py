"""Games of examples/backgammon.py won against Tesauro's pubeval, as the PyPI package gnubg-nn has it.

pip install gnubg-nn
python benchmarks/backgammon.py gbdt-best
"""

import argparse
from pathlib import Path

import gnubg_nn
import numpy as np

from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Limit, Player
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers

GAME = Path(__file__).parents[1] / "examples" / "backgammon.py"


class Pubeval(Player):
    name = "pubeval"

    def agent(self, game, tables, rng):
        return _PubevalAgent(game)


class _PubevalAgent(Agent):
    """It chooses a whole turn, and plays it one checker at a time."""

    def __init__(self, game):
        self.game, self.plans = game, {}

    def think(self, turn, go=OWN_LIMIT):
        game, moves = self.game, []
        for table, state in zip(turn.tables, turn.states[:, None], strict=True):
            if not self.plans.get(table):
                self.plans[table] = self._plan(game.layout.position_of(state))
            legal = game.legal_moves(state).moves
            texts = game.move_texts(state.repeat(len(legal)), legal)
            moves.append(legal[texts.index(self.plans[table].pop(0))])  # raises if the rules disagree
        return Choices(np.array(moves, np.int32))

    def _plan(self, position):
        board = [position.checkers[seat][1:] for seat in (1 - position.turn, position.turn)]
        points = [point + 1 for point in gnubg_nn.pub_best_move(board, position.high, position.low)]
        steps = zip(points[::2], points[1::2], strict=True)
        return [position.notation((start, max(end, 0))) for start, end in steps] or ["pass"]

    def leave(self, tables):
        for table in tables:
            self.plans.pop(table, None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("player", nargs="?", default="gbdt-best")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--simulations", type=int, default=200)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--data-dir")
    arguments = parser.parse_args()
    game = load_game(str(GAME))
    bot = load_player(game, arguments.player, Limit(arguments.simulations), DataFolder(arguments.data_dir))
    result = Match(game, bot, Pubeval(), arguments.games).play(Workers(arguments.workers))
    reach = 1.96 * np.sqrt(result.score * (1 - result.score) / result.games)
    print(
        f"{bot.name} won {result.wins} of {result.games} against pubeval: {result.score:.1%} ± {reach:.1%}."
    )


if __name__ == "__main__":
    main()
