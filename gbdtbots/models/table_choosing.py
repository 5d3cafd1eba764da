"""Which patterns earn the time that a search spends on looking them up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.groups import Patterns
from gbdtbots.game import Floats
from gbdtbots.models.tables.lookups import Lesson
from gbdtbots.models.tables.plan import Plan
from gbdtbots.models.tables.tables import UNIT

Numbers = NDArray[np.float64]

JUDGED_ROWS = 40_000
ROWS_PER_OUTCOME = 4
"""Positions of one game are alike, so about this many say as much as one that stands alone."""
FACTOR_SPREAD = 0.7
"""How far from 1 the best factor on a table is thought to lie, before any game is seen."""
LEAST_LEARNED = {"cross_entropy": 0.1, "softmax": 0.3, "regression": 0.0, "sharpened": 0.0}
"""In nats. While a model has learned less, a large share of that is still too little to pay for."""


def worthwhile(
    patterns: Patterns, plan: Plan, weights: Floats, lesson: Lesson, held_out: NDArray[np.int64]
) -> Patterns:
    """`weights` were learned without the `held_out` positions.

    Tables overlap, so one is worth only what the others cannot make up for. Each gets a factor, and the loss
    is taken to be quadratic in the factors. The table whose removal then costs least for its look-ups goes,
    for as long as that is less than their price.
    """
    sizes = np.diff(lesson.groups)[held_out]
    held_out, sizes = (each[sizes.cumsum() <= max(JUDGED_ROWS, sizes[0])] for each in (held_out, sizes))
    firsts = sizes.cumsum() - sizes
    rows = np.arange(sizes.sum()) + (lesson.groups[held_out] - firsts).repeat(sizes)
    tables = replace(plan.tables(weights), families=plan.table_numbers + 1)
    digits = np.ascontiguousarray((lesson.digits[rows] + plan.lows).T)
    sums = tables.sums(digits, np.arange(len(digits), dtype=np.int32))[1:].astype(np.float32)
    sums /= UNIT
    slope, curvature, learned = _quadratic(
        sums, lesson.labels[rows], lesson.log_weights[rows], firsts, lesson.by_softmax
    )

    doubt = ROWS_PER_OUTCOME / len(held_out) / FACTOR_SPREAD**2
    inverse = np.linalg.inv(curvature + doubt * np.eye(len(sums)))
    factors, kept = 1 - inverse @ slope, np.ones(len(sums), bool)
    least = LEAST_LEARNED["softmax" if lesson.by_softmax else "cross_entropy"]
    prices = np.bincount(plan.table_numbers) * patterns.price * max(learned, least)
    while kept.sum() > 1:
        # What the prior alone adds to the curvature is no reason to keep a table.
        costs = factors**2 * (1 / np.where(kept, inverse.diagonal(), 1) - doubt) / 2
        costs = np.where(kept, np.where(factors > 0, costs, 0) / prices, np.inf)
        if costs[table := int(costs.argmin())] >= 1:
            break
        column = inverse[table] / inverse[table, table]
        factors, inverse = factors - factors[table] * column, inverse - np.outer(inverse[table], column)
        kept[table] = False
    return _only(patterns, plan.placings_of(kept))


def _quadratic(
    sums: Floats, labels: Floats, log_weights: Floats, firsts: NDArray[np.int64], by_softmax: bool
) -> tuple[Numbers, Numbers, float]:
    """For `sums` [tables, rows]: the mean loss's slope and curvature in their factors, and what they gain."""
    scores = sums.sum(axis=0) + log_weights
    if by_softmax:
        sizes = np.diff(firsts, append=len(scores))

        def log_shares(scores: Floats) -> Floats:
            shares: Floats = scores - np.logaddexp.reduceat(scores, firsts).repeat(sizes)
            return shares

        predicted = np.exp(log_shares(scores))
        gain = labels @ (log_shares(scores) - log_shares(log_weights))
        sums = sums - np.add.reduceat(sums * predicted, firsts, axis=1).repeat(sizes, axis=1)
        spread = predicted
    else:
        predicted = 1 / (1 + np.exp(-scores))
        gain = (np.log(2) - np.logaddexp(0, scores) + labels * scores).sum()
        spread = predicted * (1 - predicted)
    # In whole numbers, sums do not depend on the order in which a library's threads add them up.
    whole = np.rint(sums * np.sqrt(spread) * 4096).astype(np.float64)
    slope = (sums * (predicted - labels)).sum(axis=1, dtype=np.float64)
    return slope / len(firsts), whole @ whole.T / 4096**2 / len(firsts), float(gain) / len(firsts)


def _only(patterns: Patterns, kept: Sequence[tuple[int, frozenset[str]]]) -> Patterns:
    wanted, families = set(kept), []
    for number, family in enumerate(patterns.families, 1):
        shapes = [
            [placing for placing in shape if (number, frozenset(placing)) in wanted]
            for shape in family.shapes
        ]
        if any(shapes):
            families.append(family._replace(shapes=list(filter(None, shapes))))
    return patterns._replace(families=families)
