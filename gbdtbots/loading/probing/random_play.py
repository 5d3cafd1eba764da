"""Seeded random games."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from gbdtbots.features.grids.board import GridBoard
from gbdtbots.game import OVER, Game, MoveLists, Moves, States
from gbdtbots.game.played import STOP, Positions, Rows, play_out

LONGEST_HABIT_GAME = 300
MOST_DRAWS = 16


def pick(random: Random, choices: Sequence[int]) -> int:
    """Unlike `Random.choice`, this is the same in every version of Python."""
    return choices[int(random.random() * len(choices))]


def random_games(
    game: Game,
    most_games: int,
    enough_plies: int,
    choices: Callable[[States], Sequence[int]] | None = None,
    step: Callable[[States, Moves], States] | None = None,
    longest: int | None = None,
) -> Positions:
    """One game after another, each move drawn from a state's `choices` and made by `step`.

    Packed bots, and models that keep no witnesses, are known by these games, so the draws must never change.
    """
    random, step = Random(0), step or game.apply
    states, moves, lengths, finals = [game.start(0)], list[int](), list[int](), list[States]()
    while len(finals) < most_games and len(moves) < enough_plies:
        state, first = game.start(1), len(moves)
        while game.movers(state)[0] != OVER and len(moves) - first != longest:
            states.append(state)
            moves.append(pick(random, choices(state) if choices else game.legal_moves(state).moves.tolist()))
            state = step(state, np.array(moves[-1:], np.int32))
        lengths.append(len(moves) - first)
        finals.append(state)
    played = np.array(moves, np.int32)
    return Positions.of(game, np.array(lengths), np.concatenate(states), played, np.concatenate(finals))


class Habits:
    """Random players that each favour a line of the board, or a part of the list of moves.

    Uniform play hardly ever fills a row or repeats a move, and so misses the rules that wait for that.
    """

    def __init__(self, game: Game, board: GridBoard | None, count: int, rng: np.random.Generator) -> None:
        self._game, self._rng = game, rng
        self._board = board if board and board.traits.moves_are_cells else None
        shape = count, game.seats + 1  # the last is chance
        self._draws = np.where(rng.random(shape) < 0.3, 1, rng.integers(2, MOST_DRAWS + 1, shape))
        self._places = rng.uniform(-0.2, 1.2, (2, *shape)).clip(0, 1)
        self._slopes = np.array([(1, 0), (0, 1), (1, 1), (1, -1)]).T[:, rng.integers(4, size=shape)]
        shared = rng.random(count) < 0.25
        for habit in self._draws, self._places, self._slopes:
            habit[..., shared, :] = habit[..., shared, :1]

    def choose(self, games: Rows, states: States, legal: MoveLists) -> Moves:
        """The best liked of a few moves that are drawn at random."""
        players, counts = (games, self._game.movers(states)), np.diff(legal.offsets)[:, None]
        drawn = (self._rng.random((len(games), MOST_DRAWS)) * counts).astype(np.int64)
        moves = legal.moves[legal.offsets[:-1, None] + drawn]
        places, slopes = self._places[:, *players, None], self._slopes[:, *players, None]
        if board := self._board:
            lists = MoveLists(np.arange(len(games) + 1, dtype=np.int32) * MOST_DRAWS, moves.ravel())
            cells = board.claimed_ends(states, lists)[1].reshape(moves.shape)
            last = np.array([board.grid.rows - 1, board.grid.columns - 1])[:, None, None]
            distances = np.abs((slopes * (np.divmod(cells, board.grid.columns) - places * last)).sum(axis=0))
        else:
            distances = np.abs(drawn - places[0] * (counts - 1))
        distances[np.arange(MOST_DRAWS) >= self._draws[players][:, None]] = np.inf
        chosen: Moves = moves[np.arange(len(games)), distances.argmin(axis=1)]
        return chosen


def habit_games(game: Game, board: GridBoard | None, count: int, seed: int = 0) -> Positions:
    habits = Habits(game, board, count, np.random.default_rng(seed))

    def choose(ply: int, games: Rows, states: States) -> Moves:
        moves, going = np.full(len(games), STOP, np.int32), game.movers(states) != OVER
        if ply < LONGEST_HABIT_GAME and going.any():
            states = states.compress(going)
            moves[going] = habits.choose(games[going], states, game.legal_moves(states))
        return moves

    return play_out(game, count, choose)
