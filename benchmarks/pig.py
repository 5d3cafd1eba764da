"""A bot's score at two-seat Pig against the exact optimum, which value iteration finds.

    python benchmarks/pig.py examples/pig.py gbdt-best
    python benchmarks/pig.py openspiel:pig gbdt-best

Dice make the plain score noisy. So it is also worked out from the bot's moves alone: each costs it the
chance of winning that it gives away, and without any it would score 50%.
"""

import argparse
import re
from dataclasses import dataclass
from functools import cache

import numba
import numpy as np

from gbdtbots.game import CHANCE
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Limit, Player
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers

GOAL = 100


@numba.njit
def _iterate():
    rolling, holding = np.ones((GOAL, GOAL, GOAL + 6)), np.ones((GOAL, GOAL, GOAL + 6))
    best = np.ones((GOAL, GOAL, GOAL + 6))
    # Scores never fall, so only positions with the same sum of scores depend on each other.
    for both in range(2 * GOAL - 2, -1, -1):
        change = 1.0
        while change > 1e-12:
            change = 0.0
            for own in range(max(0, both - GOAL + 1), min(both, GOAL - 1) + 1):
                other = both - own
                for pot in range(GOAL - own - 1, -1, -1):
                    roll = (1 - best[other, own, 0] + best[own, other, pot + 2 : pot + 7].sum()) / 6
                    hold = 1 - best[other, own + pot, 0]
                    change = max(change, abs(max(roll, hold) - best[own, other, pot]))
                    rolling[own, other, pot], holding[own, other, pot] = roll, hold
                    best[own, other, pot] = max(roll, hold)
    return rolling, holding


@cache
def chances():
    """The mover's chance of winning if it rolls, and if it holds, by [own score, other score, pot]."""
    return _iterate()


@dataclass
class Situation:
    own: int = 0
    other: int = 0
    pot: int = 0

    def follow(self, text):
        """A move in either game's notation: `roll`, a face such as `4` or `Roll_4`, or `hold` or `stop`."""
        face = int(found[0]) if (found := re.search(r"\d", text)) else None
        if face and face > 1:
            self.pot += face
        elif text != "roll":
            self.own, self.other, self.pot = self.other, self.own + (0 if face else self.pot), 0

    def options(self):
        if self.own + self.pot >= GOAL:
            return 0.0, 1.0  # OpenSpiel's winner has yet to stop
        return tuple(table[self.own, self.other, self.pot] for table in chances())


class Optimum(Player):
    name = "optimum"

    def agent(self, game, tables, rng):
        return _OptimumAgent(game, tables)


class _OptimumAgent(Agent):
    def __init__(self, game, tables):
        self.game, self.seen = game, [(game.start(1), 0, Situation()) for _ in range(tables)]

    def think(self, turn, go=OWN_LIMIT):
        game, moves = self.game, []
        for table, history in zip(turn.tables, turn.histories, strict=True):
            state, known, situation = self.seen[table]
            for move in np.array(history[known:], np.int32)[:, None]:
                situation.follow(game.move_texts(state, move)[0])
                state = game.apply(state, move)
            self.seen[table] = state, len(history), situation
            roll, hold = situation.options()
            legal = game.legal_moves(state).moves
            texts = game.move_texts(state.repeat(len(legal)), legal)
            moves.append(legal[[text == "roll" for text in texts].index(roll > hold)])
        return Choices(np.array(moves, np.int32))


def given_away(replay):
    situation, lost = Situation(), 0.0
    for text, seat in zip(replay.moves, replay.seats, strict=True):
        if seat != CHANCE and situation.own + situation.pot < GOAL:
            options = situation.options()
            lost += max(options) - options[text != "roll"]
        situation.follow(text)
    return lost


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("env")
    parser.add_argument("player", nargs="?", default="gbdt-best")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--simulations", type=int, default=200)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--data-dir")
    arguments = parser.parse_args()
    game, replays = load_game(arguments.env), []
    print(f"With best play the first seat wins {max(Situation().options()):.4f}.")
    bot = load_player(game, arguments.player, Limit(arguments.simulations), DataFolder(arguments.data_dir))
    match = Match(game, bot, Optimum(), arguments.games)
    result = match.play(Workers(arguments.workers), on_games=replays.extend)
    scores, root = 0.5 - np.array(list(map(given_away, replays))), np.sqrt(len(replays))
    print(f"{bot.name} scored {result.score:.1%} ± {0.98 / root:.1%} in {result.games} games.")
    print(f"Without the dice's luck: {scores.mean():.2%} ± {1.96 * scores.std() / root:.2%}.")


if __name__ == "__main__":
    main()
