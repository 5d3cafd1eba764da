"""What a position is worth before the dice fall. Models know only positions in which a seat is to move."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, OVER, Floats, Game, Seats, States, kernel
from gbdtbots.search.evaluator import Evaluator
from gbdtbots.search.tree import GOLDEN_RATIO, Indices

PLAYOUT, SOME_OUTCOMES, ALL_OUTCOMES = range(3)
"""What an estimate is based on."""


class Prospects(NamedTuple):
    values: Floats  # [n, seats]: -1 to 1
    bases: NDArray[np.int8]  # [n]


class _Branches(NamedTuple):
    """The positions that an expectation is taken over."""

    owners: NDArray[np.int64]  # the state that each was reached from
    shares: NDArray[np.float64]  # its weight in that state's mean
    budgets: NDArray[np.int64]  # the most positions that it may branch into
    phases: NDArray[np.float64]  # 0 to 1: where a sample of its outcomes starts


def prospects(
    game: Game,
    evaluator: Evaluator,
    states: States,
    most: int,
    phases: NDArray[np.float64] | float = GOLDEN_RATIO,
) -> Prospects:
    """Each seat's value of any states. Where chance moves, it is the mean over at most `most` outcomes.

    More outcomes are sampled at even steps of probability. With equal `phases`, the moves of a position meet
    the same dice, so that they compare fairly. With random ones, the mean has no bias.
    """
    count = len(states)
    values: NDArray[Any]
    exact, movers = np.ones(count, bool), game.movers(states)
    if game.has_chance and evaluator.repeatable and (movers == CHANCE).any():
        start = _Branches(np.arange(count), np.ones(count), np.full(count, most), np.full(count, phases))
        ends, end_movers, owners, shares = _unfold(game, states, movers, start, exact)
        found = _settled_values(game, evaluator, ends, end_movers)
        values = np.column_stack([np.bincount(owners, shares * own, count) for own in found.T])
    else:
        values = _settled_values(game, evaluator, states, movers)
    bases = np.where(exact, ALL_OUTCOMES, SOME_OUTCOMES) if evaluator.repeatable else np.full(count, PLAYOUT)
    return Prospects(values.astype(np.float32), bases.astype(np.int8))


def _settled_values(game: Game, evaluator: Evaluator, states: States, movers: Seats) -> NDArray[np.float64]:
    over = movers == OVER
    if len(states) and not over.any():
        return evaluator.seat_values(states)
    values = np.empty((len(states), game.seats))
    values[over] = game.scaled(game.returns(states.compress(over)))
    if not over.all():
        values[~over] = evaluator.seat_values(states.compress(~over))
    return values


def _unfold(
    game: Game, states: States, movers: Seats, branches: _Branches, exact: NDArray[np.bool_]
) -> list[NDArray[Any]]:
    """Let chance move until it is done. Gives the states that it ends in, their movers, owners and shares."""
    ends = []
    while (rolling := movers == CHANCE).any():
        if not rolling.all():
            ends.append([column.compress(~rolling) for column in (states, movers, *branches[:2])])
            states, branches = states.compress(rolling), _Branches(*(column[rolling] for column in branches))
        outcomes = game.legal_moves(states)
        weights = game.chance_weights(states, outcomes)
        parents, rows, branches = _branch(branches, outcomes.offsets, weights, exact)
        states = game.apply(states.take(parents), outcomes.moves[rows])
        movers = game.movers(states)
    last = [states, movers, *branches[:2]]
    return [np.concatenate(parts) for parts in zip(*ends, last, strict=True)] if ends else last


@kernel
def _branch(
    old: _Branches, offsets: Indices, weights: Floats, exact: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int64], _Branches]:
    """The outcomes to go on with: each one's state, its row among all outcomes, and its branch."""
    size = 0
    for state, budget in enumerate(old.budgets):
        size += min(budget, offsets[state + 1] - offsets[state])
    parents, rows = np.empty(size, np.int64), np.empty(size, np.int64)
    new = _Branches(np.empty(size, np.int64), np.empty(size), np.empty(size, np.int64), np.empty(size))
    index = 0
    for state, budget in enumerate(old.budgets):
        first, end, total = offsets[state], offsets[state + 1], 0.0
        for row in range(first, end):
            total += weights[row]
        taken, row, passed = min(budget, end - first), first, np.float64(weights[first])
        exact[old.owners[state]] &= taken == end - first
        for turn in range(taken):
            if taken == end - first:
                row, share = first + turn, weights[first + turn] / total
                phase = (old.phases[state] + (turn + 1) * GOLDEN_RATIO) % 1
            else:
                share, place = 1 / taken, (turn + old.phases[state]) / taken * total
                while passed <= place and row < end - 1:
                    row += 1
                    passed += weights[row]
                # Where the place lies within its outcome is independent of which outcome that is.
                phase = (passed - place) / weights[row]
            parents[index], rows[index], new.owners[index] = state, row, old.owners[state]
            new.shares[index], new.budgets[index] = old.shares[state] * share, budget // taken
            new.phases[index] = phase
            index += 1
    return parents, rows, new
