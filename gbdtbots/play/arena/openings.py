"""Random first moves, so that players who never vary still play different games."""

import numpy as np

from gbdtbots.game import OVER, Game, States
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.search.chance import prospects
from gbdtbots.search.evaluator import Evaluator, is_plain_duel
from gbdtbots.settings.pace import pace_of

MAX_EXTRA_PLIES = 8
MAX_OPENINGS = 50_000


def distinct_openings(game: Game, count: int, plies: int, rng: np.random.Generator) -> list[list[int]]:
    """`count` undecided openings that reach different positions, repeated only once all have been used.

    They are `plies` long, or longer if that gives too few, up to a third of the longest game.
    """
    if game.has_chance or game.has_hidden_information or plies == 0:
        return [[] for _ in range(count)]  # chance brings its own variety, and so do mixed strategies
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
    return _random_lines(game, count, most_plies, rng)[0]


def even_openings(
    game: Game, judge: Evaluator, count: int, most_plies: int, draws: int, rng: np.random.Generator
) -> list[list[int]]:
    """Of `draws` random openings for each one wanted, those whose results are most in doubt.

    Repeats and settled positions come last, since a game from either teaches little.
    """
    if draws == 1:
        return random_openings(game, count, most_plies, rng)
    lines, states = _random_lines(game, count * draws, most_plies, rng)
    open_ended = np.isnan(game.solve(states).values)
    leads = np.full(len(lines), 2.0)
    if not is_plain_duel(game):
        values = prospects(game, judge, states[open_ended], pace_of(game).chance_outcomes).values
        leads[open_ended] = np.ptp(values, axis=1)
    elif open_ended.any():
        leads[open_ended] = np.abs(judge.values(states[open_ended]))
    repeated = np.ones(len(lines), bool)
    repeated[list({tuple(line): index for index, line in enumerate(lines)}.values())] = False
    return [lines[index] for index in np.lexsort((leads, repeated, ~open_ended))[:count]]


def _random_lines(
    game: Game, count: int, most_plies: int, rng: np.random.Generator
) -> tuple[list[list[int]], States]:
    """With where each leads, or the end of the game if it stopped short of that."""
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
    return lines, states
