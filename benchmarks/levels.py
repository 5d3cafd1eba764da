"""Each level of a bot against the one below, and a scripted beginner against level 1."""

import argparse
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from gbdtbots.game import OVER, Game, States
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Limit, Player, Turn
from gbdtbots.play.players.levels import LEVELS
from gbdtbots.roster.names import load_player, with_level
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers


class Beginner(Player, Agent):
    """Wins in one, blocks a win in one, and otherwise moves at random. For games where a block is the move
    that the other seat would win by, as in Connect Four."""

    name = "beginner"

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        self.game, self.rng = game, rng
        return self

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        return Choices(np.array([self._move(state) for state in turn.states[:, None]], np.int32))

    def _move(self, state: States) -> int:
        moves, children, wins = self._options(state)
        if wins.any():
            return moves[wins][0]
        threats = set()
        for move, child in zip(moves, children[:, None], strict=True):
            if self.game.movers(child)[0] != OVER:
                replies, _, losses = self._options(child)
                threats.update(set(replies[losses]) - {move})
        return self.rng.choice(sorted(threats) or moves)

    def _options(self, state: States) -> tuple[np.ndarray, States, np.ndarray]:
        moves = self.game.legal_moves(state).moves
        children = self.game.apply(state.repeat(len(moves)), moves)
        return moves, children, self.game.returns(children)[:, self.game.movers(state)[0]] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env")
    parser.add_argument("--player", default="pretrained")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--levels", type=int, nargs="*", default=list(LEVELS))
    parser.add_argument("--beginner", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--data-dir", type=Path)
    arguments = parser.parse_args()
    game = load_game(arguments.env)

    def at(level: int) -> Player:
        return load_player(game, with_level(arguments.player, level), Limit(), DataFolder(arguments.data_dir))

    pairs = [(at(upper), at(lower), 2) for lower, upper in pairwise(arguments.levels)]
    with closing(Workers(arguments.workers)) as pool:
        for first, second, opening in [(Beginner(), at(1), 0)] * arguments.beginner + pairs:
            result = Match(game, first, second, arguments.games, arguments.seed, opening).play(pool)
            print(
                f"{first.name:>14} against {second.name:14} {result.score:5.1%} "
                f"({result.wins} wins, {result.draws} draws, {result.losses} losses)",
                flush=True,
            )


if __name__ == "__main__":
    main()
