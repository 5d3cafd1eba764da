"""A player against OpenSpiel's MCTSBot, which plays one random rollout a leaf.

    python benchmarks/mcts_bot.py hex:size=7 gbdt-best "hex(board_size=7)" --theirs 20000
    python benchmarks/mcts_bot.py examples/ultimate_tictactoe.py rollout ultimate_tic_tac_toe --move-time 20

The two games must write their moves alike, but for Connect Four and Ultimate tic-tac-toe. Each opening of
two random moves is played from both sides. With `--move-time`, the games follow each other on one core.
That time is processor time. MCTSBot knows only the wall clock, so on a busy machine it gets more of that.
"""

import argparse
import json
import time
from dataclasses import dataclass, field

import numpy as np
import pyspiel

from gbdtbots.game import Game
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.timing import Thinking, TimedPlayer
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Limit, Player
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers

EXPLORATION = 2.0
"""As in OpenSpiel's own example."""
MEMORY_MB = 1000
ENDLESS = 10**9
MEMORY = 0.9


@dataclass
class Pacer:
    """Turns processor time into time on the wall clock, by how the two have compared of late."""

    working: float = 1e-3
    passed: float = 1e-3
    owed: float = 0.0
    """Processor time that searches have not had, of those that ran until they were stopped."""

    def wall_seconds(self, wanted: float) -> float:
        return (wanted + min(max(self.owed, -wanted / 2), wanted / 2)) * self.passed / self.working

    def note(self, wanted: float, worked: float, took: float, was_stopped: bool) -> None:
        self.working, self.passed = MEMORY * self.working + worked, MEMORY * self.passed + took
        if was_stopped:
            self.owed += wanted - worked


@dataclass(frozen=True)
class MctsPlayer(Player):
    rules: str
    simulations: int = ENDLESS
    move_seconds: float = 0
    pacer: Pacer = field(default_factory=Pacer)
    thinking: Thinking = field(default_factory=Thinking)
    name: str = "MCTSBot"

    def agent(self, game, tables, rng):
        return MctsAgent(game, self, rng)


class MctsAgent(Agent):
    def __init__(self, game: Game, player: MctsPlayer, rng: np.random.Generator):
        self.game, self.player, self.rng = game, player, rng
        self.rules = pyspiel.load_game(player.rules)

    def think(self, turn, go=OWN_LIMIT):
        return Choices(np.array([self.move_after(history) for history in turn.histories], np.int32))

    def move_after(self, history):
        ours, theirs = self.game.start(1), self.rules.new_initial_state()
        for move in history:
            for action in self.actions(ours, theirs, move):
                theirs.apply_action(action)
            ours = self.game.apply(ours, np.array([move], np.int32))
        moves = {
            self.actions(ours, theirs, move): move for move in self.game.legal_moves(ours).moves.tolist()
        }
        return moves[self.search(theirs, len(next(iter(moves))))]

    def search(self, state, decisions):
        """The actions of one move, which share its time."""
        player, actions = self.player, []
        player.thinking.moves += 1
        if decisions > 1 and len(state.legal_actions()) == 1:
            actions, decisions = state.legal_actions(), decisions - 1
            state.apply_action(actions[0])
        for _ in range(decisions):
            actions.append(self.step(state, player.move_seconds / decisions))
            state.apply_action(actions[-1])
        return tuple(actions)

    def step(self, state, wanted):
        player, seed = self.player, int(self.rng.integers(2**31))
        allowed = player.pacer.wall_seconds(wanted) if wanted else -1
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(
            self.rules, rollouts, EXPLORATION, player.simulations, MEMORY_MB, True, seed, False,
            max_wall_clock_time=allowed,
        )  # fmt: skip
        started, began = time.thread_time(), time.perf_counter()
        action = bot.step(state)
        worked, took = time.thread_time() - started, time.perf_counter() - began
        player.thinking.seconds += worked
        player.pacer.note(wanted, worked, took, took >= allowed)
        return action

    def actions(self, ours, theirs, move):
        """OpenSpiel's actions for one of our moves."""
        name, text = (
            self.rules.get_type().short_name,
            self.game.move_texts(ours, np.array([move], np.int32))[0],
        )
        if name == "connect_four":
            return (int(text) - 1,)
        if name == "ultimate_tic_tac_toe":
            # Boards and squares are numbered by rows. Choosing a free board is an action of its own.
            across, down = ord(text[0]) - ord("a"), int(text[1:]) - 1
            board, square = 3 * (down // 3) + across // 3, 3 * (down % 3) + across % 3
            chooses = theirs.action_to_string(theirs.legal_actions()[0]).startswith("Choose")
            return (board, square) if chooses else (square,)
        return (theirs.string_to_action(text),)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment")
    parser.add_argument("player")
    parser.add_argument("rules", help="OpenSpiel's name for the same game")
    parser.add_argument("--ours", type=int, default=2000, help="simulations")
    parser.add_argument("--theirs", type=int, default=2000, help="simulations")
    parser.add_argument("--move-time", type=int, help="milliseconds for each side, in place of simulations")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--data-dir")
    given = parser.parse_args()
    game, timed = load_game(given.environment), given.move_time
    limit = Limit(move_time_ms=timed) if timed else Limit(given.ours)
    bot = load_player(game, given.player, limit, DataFolder(given.data_dir))
    peer, ours = MctsPlayer(given.rules, given.theirs), Thinking()
    if timed:
        peer = MctsPlayer(given.rules, move_seconds=timed / 1000)
        bot = TimedPlayer(bot.name, bot, ours, timed / 1000)
    result = Match(game, bot, peer, given.games, given.seed).play(Workers(1 if timed else given.workers))
    figures = {name: getattr(result, name) for name in ("wins", "draws", "losses", "score")}
    if timed:
        for side, thinking in ("our", ours), ("their", peer.thinking):
            figures[f"{side}_ms_a_move"] = round(1000 * thinking.move_seconds, 2)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
