"""A bot against OpenSpiel's MCTSBot, which plays one random rollout a leaf.

    python benchmarks/mcts_bot.py hex:size=7 gbdt-best "hex(board_size=7)" --theirs 20000

The two games must write their moves alike. Each opening of two random moves is played from both sides.
"""

import argparse
import json
from dataclasses import dataclass

import numpy as np
import pyspiel

from gbdtbots.game import Game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import read_move
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Limit, Player
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers

EXPLORATION = 2.0
"""As in OpenSpiel's own example."""


@dataclass(frozen=True)
class MctsPlayer(Player):
    rules: str
    simulations: int
    name: str = "MCTSBot"

    def agent(self, game, tables, rng):
        return MctsAgent(game, self, int(rng.integers(2**31)))


class MctsAgent(Agent):
    def __init__(self, game: Game, player: MctsPlayer, seed: int):
        self.game, self.rules = game, pyspiel.load_game(player.rules)
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        self.bot = pyspiel.MCTSBot(
            self.rules, rollouts, EXPLORATION, player.simulations, 1000, True, seed, False
        )

    def think(self, turn, go=OWN_LIMIT):
        return Choices(np.array([self.move_after(history) for history in turn.histories], np.int32))

    def move_after(self, history):
        ours, theirs = self.game.start(1), self.rules.new_initial_state()
        for move in np.array(history, np.int32)[:, None]:
            theirs.apply_action(theirs.string_to_action(self.game.move_texts(ours, move)[0]))
            ours = self.game.apply(ours, move)
        return read_move(self.game, ours, theirs.action_to_string(self.bot.step(theirs)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment")
    parser.add_argument("player")
    parser.add_argument("rules", help="OpenSpiel's name for the same game")
    parser.add_argument("--ours", type=int, default=2000, help="simulations")
    parser.add_argument("--theirs", type=int, default=2000, help="simulations")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--data-dir")
    given = parser.parse_args()
    game = load_game(given.environment)
    bot = load_player(game, given.player, Limit(given.ours), DataFolder(given.data_dir))
    result = Match(game, bot, MctsPlayer(given.rules, given.theirs), given.games).play(Workers(given.workers))
    print(json.dumps({name: getattr(result, name) for name in ("wins", "draws", "losses", "score")}))


if __name__ == "__main__":
    main()
