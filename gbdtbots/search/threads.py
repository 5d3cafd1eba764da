"""A search on several threads: each grows trees of its own, and the results are added up at the roots."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from threading import Event

import numpy as np

from gbdtbots.game import MoveLists
from gbdtbots.search.driver import Search
from gbdtbots.search.tree import Indices, RootMoves

NOISE, NOISE_CONCENTRATION = 0.25, 10.0
"""Without noise in their priors, the further trees would be copies of the first."""


def run_side_by_side(
    searches: Sequence[Search], pool: Executor, budgets: Indices, stop: Callable[[int], bool], on_clock: bool
) -> Indices:
    """As `Search.run`, with the budgets shared out. The first search runs on the caller's thread."""
    stopped, totals = Event(), [0] * len(searches)

    def run(place: int) -> Indices:
        def should_stop(total: int) -> bool:
            totals[place] = total
            if place == 0 and stop(sum(totals)):
                stopped.set()
            return stopped.is_set()

        share = (budgets + len(searches) - 1 - place) // len(searches)
        return searches[place].run(share, stop=should_stop, on_clock=on_clock)

    for seed, search in enumerate(searches[1:]):
        search.add_noise(NOISE, NOISE_CONCENTRATION, np.random.default_rng(seed))
    others = [pool.submit(run, place) for place in range(1, len(searches))]
    try:
        done = run(0)
    except BaseException:
        stopped.set()
        raise
    if others and searches[0].result().proven.all():
        stopped.set()
    return sum((other.result() for other in others), done)


def merged(results: Sequence[RootMoves]) -> RootMoves:
    """The visits of trees with the same roots, added up. What one tree has proven outranks the others."""
    first = results[0]
    if len(results) == 1:
        return first
    owners = MoveLists(first.offsets, first.moves).owners()
    ranks = np.lexsort((first.moves, owners)).argsort()
    rows = [np.lexsort((result.moves, owners))[ranks] for result in results]
    visits, values, weights = (
        np.stack([getattr(result, name)[order] for result, order in zip(results, rows, strict=True)])
        for name in ("visits", "values", "weights")
    )
    proven = np.stack([result.proven for result in results])
    counted = proven | ~proven.any(axis=0)  # [trees, roots]
    # A tree gives no weight to a move that it has proven worse.
    refuted = ((weights == 0) & counted[:, owners]).any(axis=0)
    refuted &= ~np.logical_and.reduceat(refuted, first.offsets[:-1])[owners]
    counted_visits = visits * counted[:, owners]
    with np.errstate(invalid="ignore"):
        means = np.nansum(values * counted_visits, axis=0) / counted_visits.sum(axis=0)
    shares = (counted / counted.sum(axis=0)).astype(np.float32)
    return first._replace(
        visits=visits.sum(axis=0, dtype=np.int32),
        values=means.astype(np.float32),
        weights=(weights * counted[:, owners]).sum(axis=0) * ~refuted,
        root_values=(shares * [result.root_values for result in results]).sum(axis=0),
        proven=proven.max(axis=0),
        seat_values=(shares[:, :, None] * [result.seat_values for result in results]).sum(axis=0),
    )
