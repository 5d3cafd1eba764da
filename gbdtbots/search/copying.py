"""Reclaims memory, by copying the branches that are still wanted."""

import numpy as np

from gbdtbots.game.compiled import lean_kernel, prefetch
from gbdtbots.search.octets import LANES
from gbdtbots.search.tree import (
    CANDIDATES,
    FANS,
    LEAF,
    NODES,
    NONE,
    PROVEN,
    UNTRIED,
    Indices,
    Record,
    Trees,
    fan_of,
    lane_of,
)


@lean_kernel
def copy_trees(old: Trees, new: Trees, origins: Indices, roots: int, min_visits: int) -> None:
    """Copy the trees whose roots are `origins[:roots]`, breadth first, spoiling `old`.

    Each new node's old index is left in `origins`. One with under `min_visits` loses what is below it.
    The roots' own slots are in the first fans.
    """
    for at in range(roots):
        new.nodes[at] = old.nodes[origins[at]]
        new.fans[at], lane = fan_of(old, new.nodes[at].slot), lane_of(new.nodes[at].slot)
        new.nodes[at].slot, new.fans[at].node[lane] = LANES * at + lane, at
    new.used[NODES] = new.used[FANS] = roots
    at = 0
    while at < new.used[NODES]:
        node = new.nodes[np.uint64(at)]
        node.twin = at
        above, lane = fan_of(new, node.slot), lane_of(node.slot)
        if above.visits[lane] < min_visits and at >= roots:
            node.fan, node.move_count, node.tried, node.spread = NONE, 0, 0, False
            above.link[lane] = PROVEN if above.link[lane] == PROVEN else LEAF
        if node.move_count:
            _copy_candidates(old, new, node)
        if node.fan != NONE:
            _copy_fans(old, new, node, origins)
            above.link[lane] = PROVEN if above.link[lane] == PROVEN else node.fan
        at += 1


@lean_kernel
def _copy_candidates(old: Trees, new: Trees, node: Record) -> None:
    """A list that was copied leaves its new place behind, inverted, so that twins go on sharing it."""
    source, target = np.uint64(node.candidates), np.uint64(new.used[CANDIDATES])
    if old.candidates[source] >= 0:
        for place in range(np.uint64(node.move_count)):
            new.candidates[target + place] = old.candidates[source + place]
        old.candidates[source] = ~new.used[CANDIDATES]
        new.used[CANDIDATES] += node.move_count
    node.candidates = ~old.candidates[source]


@lean_kernel
def _copy_fans(old: Trees, new: Trees, node: Record, origins: Indices) -> None:
    """With the nodes in them, which join the queue."""
    source, node.fan = node.fan, new.used[FANS]
    while source != NONE:
        index = new.used[FANS]
        new.used[FANS] += 1
        new.fans[np.uint64(index)] = old.fans[np.uint64(source)]
        fan = new.fans[np.uint64(index)]
        source, fan.above = fan.next, node.slot
        fan.next = NONE if source == NONE else index + 1
        for lane in range(LANES):
            if fan.link[lane] > UNTRIED:
                child = np.uint64(new.used[NODES])
                new.used[NODES] += 1
                origins[child], fan.node[lane] = fan.node[lane], child
                new.nodes[child] = old.nodes[np.uint64(origins[child])]
                new.nodes[child].slot = LANES * index + lane
                prefetch(old.fans, max(fan.link[lane], 0))
