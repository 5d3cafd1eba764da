"""Root selection by Gumbel sampling and sequential halving.

After Danihelka et al., "Policy improvement by planning with Gumbel". Below the root, the search stays PUCT.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gbdtbots.search.driver import Search
from gbdtbots.search.tree import Indices, RootMoves

Table = NDArray[np.float64]  # [roots, most moves]

VISIT_OFFSET = 50
VALUE_SCALE = 0.1
MIN_SPREAD = 0.1
"""Values closer than this differ mostly by noise, which should not be magnified."""
TARGET_TOTAL = 1000


def gumbel_search(
    search: Search, budgets: Indices, considered: int, rng: np.random.Generator
) -> tuple[RootMoves, Indices, Indices]:
    """The roots, weighted by the improved policy; the move to play at each; and the simulations run."""
    found = search.result()
    counts = np.diff(found.offsets)
    legal = np.arange(counts.max()) < counts[:, None]
    rows = np.arange(len(counts))[:, None]

    def table(values: NDArray[np.generic], filler: float) -> Table:
        dense = np.full(legal.shape, filler, np.float64)
        dense[legal] = values
        return dense

    moves = table(found.moves, 0).astype(np.int32)
    logits = table(np.log(found.priors + 1e-30), -np.inf)
    noise = rng.gumbel(size=legal.shape)
    order = np.argsort(-(logits + noise), axis=1, kind="stable")
    alive = np.minimum(counts, considered)
    phases = np.maximum(np.ceil(np.log2(alive)), 1).astype(np.int32)
    done = np.zeros(len(counts), np.int32)
    improved = logits
    for phase in range(phases.max()):
        share = np.where(phase < phases, (budgets - done) // np.maximum(phases - phase, 1), 0)
        share = np.minimum(np.where(phase < phases, np.maximum(share, alive), 0), budgets - done)
        turns = np.arange(max(share.max(), 1)) % alive[:, None]
        done += search.run(share.astype(np.int32), np.ascontiguousarray(moves[rows, order[rows, turns]]))
        found = search.result()
        improved = logits + _value_bonus(
            table(found.values, math.nan), table(found.visits, 0), np.exp(logits)
        )
        # A move that is proven worse than another gets no weight.
        improved[table(found.weights, 0) == 0] = -np.inf
        ranks = (improved + noise)[rows, order]
        ranks[np.arange(legal.shape[1]) >= alive[:, None]] -= 1e9
        order = order[rows, np.argsort(-ranks, axis=1, kind="stable")]
        alive = np.maximum((alive + 1) // 2, np.minimum(counts, 2))
    target = np.exp(improved - improved.max(axis=1, keepdims=True))
    target *= TARGET_TOTAL / target.sum(axis=1, keepdims=True)
    return found._replace(weights=target[legal].astype(np.float32)), moves[rows[:, 0], order[:, 0]], done


def _value_bonus(values: Table, visits: Table, priors: Table) -> Table:
    """The paper's σ(completed Q): an unvisited move is worth the prior's mean over the visited ones."""
    seen = priors * (visits > 0)
    usual = np.nansum(seen * values, axis=1, keepdims=True) / (seen.sum(axis=1, keepdims=True) + 1e-30)
    completed = np.where(visits > 0, values, usual)
    # Spread over 0 to 1, so that a lost position ranks its moves as firmly as an even one.
    completed = completed - completed.min(axis=1, keepdims=True)
    completed /= np.maximum(completed.max(axis=1, keepdims=True), MIN_SPREAD)
    bonus: Table = (VISIT_OFFSET + visits.max(axis=1, keepdims=True)) * VALUE_SCALE * completed
    return bonus
