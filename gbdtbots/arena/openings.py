"""Random first moves, so that players who never vary still play different games."""

import numpy as np

from gbdtbots.arena.games import random_moves
from gbdtbots.game import OVER, Game

MAX_EXTRA_PLIES = 8
MAX_OPENINGS = 50_000


def distinct_openings(game: Game, count: int, plies: int, rng: np.random.Generator) -> list[list[int]]:
    """`count` undecided openings that reach different positions, repeated only once all have been used.

    They are `plies` long, or longer if that gives too few, up to a third of the longest game.
    """
    if game.has_chance or plies == 0:
        return [[] for _ in range(count)]  # chance brings its own variety
    wanted = min(count, MAX_OPENINGS)
    states = game.start(1)
    lines: list[list[int]] = [[]]
    for depth in range(min(plies + MAX_EXTRA_PLIES, max(1, game.max_plies // 3))):
        if depth >= plies and len(lines) >= wanted:
            break
        legal = game.legal_moves(states)
        owners, shuffled = legal.owners(), rng.permutation(len(legal.moves))
        found: dict[str, int] = {}
        for rows in np.array_split(shuffled, -(-len(shuffled) // wanted)):
            children = game.apply(states[owners[rows]], legal.moves[rows])
            for child in np.flatnonzero(np.isnan(game.solve(children).values)):
                found.setdefault(game.text_board(children[child : child + 1]), rows[child])
            if len(found) >= wanted:
                break
        if not found:
            break
        rows = np.array(list(found.values()))
        states = game.apply(states[owners[rows]], legal.moves[rows])
        lines = [[*lines[owners[row]], int(legal.moves[row])] for row in rows]
    return [lines[index % len(lines)] for index in range(count)]


def random_openings(game: Game, count: int, most_plies: int, rng: np.random.Generator) -> list[list[int]]:
    """Each has up to `most_plies` moves, and stops short of ending the game."""
    lengths = rng.integers(min(most_plies, game.max_plies) + 1, size=count)
    states = game.start(count)
    lines: list[list[int]] = [[] for _ in range(count)]
    for ply in range(lengths.max()):
        if not len(at := np.flatnonzero(lengths > ply)):
            break
        moves = random_moves(game, states[at], rng)
        states[at] = game.apply(states[at], moves)
        for table, move, mover in zip(at, moves.tolist(), game.movers(states[at]), strict=True):
            if mover == OVER:
                lengths[table] = 0
            else:
                lines[table].append(move)
    return lines
