"""The three kernels of a search step: descend, expand, back up."""

import math

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.compiled import lean_kernel, prefetch
from gbdtbots.search.tree import (
    COLLISIONS,
    EDGES_USED,
    LEAVES,
    NODES_USED,
    NONE,
    UNEXPANDED,
    Indices,
    Records,
    Step,
)

VIRTUAL_LOSS = 0.4
"""How much worse than its mean a pending visit counts. A whole loss would push a wide step onto bad moves."""
SCORE_FLOOR = 3.0
"""No score is further below zero than this."""
PREFETCHED_EDGES = 8
VISITS_PER_EXTRA_LEAF = 48
"""A young tree gives few leaves a step: each is chosen blind to the values of the others."""


@lean_kernel
def descend(
    nodes: Records,
    edges: Records,
    step: Step,
    roots: Indices,
    done: Indices,
    budgets: Indices,
    plan: Indices,
    width: int,
    exploration: float,
    reduction: float,
) -> int:
    """Start up to `width` simulations in each tree that has budget left, and count those trees.

    `plan` [trees, simulations] prescribes the root's moves; with no columns, PUCT picks them.
    """
    counts = step.counts
    counts[LEAVES] = counts[UNEXPANDED] = counts[COLLISIONS] = 0
    working = 0
    for turn in range(width):
        walking = 0
        for tree in range(len(roots)):
            root = roots[tree]
            if done[tree] >= budgets[tree] or _is_settled(nodes, root):
                continue
            if turn > nodes[root].visits // VISITS_PER_EXTRA_LEAF:
                continue
            step.walkers[walking].tree, step.walkers[walking].node = tree, root
            walking += 1
        if not walking:
            break
        working = max(working, walking)
        # All trees go down a level together, so that each one's next memory is fetched while the others work.
        while walking:
            for index in range(walking):
                node = nodes[np.uint64(step.walkers[index].node)]
                for ahead in range(0, PREFETCHED_EDGES, 2):
                    prefetch(edges, node.first_edge + ahead)
            arrived, walking = walking, 0
            for index in range(arrived):
                tree, at = step.walkers[index].tree, step.walkers[index].node
                if at != roots[tree]:
                    if nodes[at].busy:
                        # Its pending marks stay for this step, and steer the next descents elsewhere.
                        step.collisions[counts[COLLISIONS]] = at
                        counts[COLLISIONS] += 1
                        done[tree] -= 1
                        continue
                    if not math.isnan(nodes[at].proof):
                        value = nodes[at].proof
                        while at != NONE:
                            at, value = _visit(nodes, edges, at, value)
                        continue
                    if nodes[at].edge_count == 0:
                        nodes[at].busy = True
                        step.unexpanded[counts[UNEXPANDED]] = at
                        counts[UNEXPANDED] += 1
                        continue
                    edge = _select(nodes, edges, at, exploration, reduction)
                else:
                    if not math.isnan(nodes[at].proof):
                        edge = nodes[at].first_edge + nodes[at].tried
                    elif plan.shape[1]:
                        edge = _edge_of(nodes, edges, at, plan[tree, done[tree]])
                    else:
                        edge = _select(nodes, edges, at, exploration, 0.0)
                    done[tree] += 1
                nodes[at].pending += 1
                edges[edge].pending += 1
                if edges[edge].child == NONE:
                    _sprout(nodes, edges, step, at, reduction)
                else:
                    prefetch(nodes, edges[edge].child)
                    step.walkers[walking].tree, step.walkers[walking].node = tree, edges[edge].child
                    walking += 1
    return working


@lean_kernel
def _is_settled(nodes: Records, root: int) -> bool:
    # A won root still tries each move once: by always taking the shortest win, the winner makes progress.
    node = nodes[root]
    return bool(not math.isnan(node.proof) and (node.tried == node.edge_count or node.plies <= 1))


@lean_kernel
def _select(nodes: Records, edges: Records, at: int, exploration: float, reduction: float) -> int:
    node = nodes[at]
    scale = np.float32(exploration * math.sqrt(node.visits + node.pending))
    untried = node.first_edge + node.tried
    best = 0
    # Untried moves share one value, so only the likeliest of them needs a look.
    if node.tried < node.edge_count:
        best = _ranked(_first_play_value(nodes, at, reduction) + scale * edges[untried].prior, untried)
    for index in range(node.first_edge, untried):
        edge = edges[np.uint64(index)]
        bonus = scale * edge.prior - np.float32(VIRTUAL_LOSS) * np.float32(edge.pending)
        score = edge.mean + bonus / np.float32(1 + edge.visits + edge.pending)
        best = max(best, _ranked(score, index) * (1 - (edge.proven & (edge.mean <= -1))))
    return best & 0xFFFFFFFF


@lean_kernel
def _ranked(score: np.float32, index: int) -> int:
    """Positive floats order as their bits do. So an integer maximum finds the best, with no branch."""
    return int(np.int64(np.float32(score + np.float32(SCORE_FLOOR)).view(np.int32)) << 32 | index)


@lean_kernel
def _first_play_value(nodes: Records, at: int, reduction: float) -> np.float32:
    node = nodes[at]
    return np.float32(max(node.sign * node.mean - reduction * math.sqrt(node.tried_prior), -2.0))


@lean_kernel
def _edge_of(nodes: Records, edges: Records, at: int, move: int) -> int:
    edge: int = nodes[at].first_edge
    untried: int = edge + nodes[at].tried
    while edges[edge].move != move:
        edge += 1
    if edge > untried:
        _swap_untried(edges, edge, untried)
    return min(edge, untried)


@lean_kernel
def _swap_untried(edges: Records, first: int, second: int) -> None:
    one, other = edges[first], edges[second]
    one.move, other.move = other.move, one.move
    one.prior, other.prior = other.prior, one.prior


@lean_kernel
def line_up_likeliest(nodes: Records, edges: Records, at: int) -> None:
    """Put the likeliest untried edge next in line: a selection sort, done only as far as needed."""
    untried, end = nodes[at].first_edge + nodes[at].tried, nodes[at].first_edge + nodes[at].edge_count
    if untried < end:
        best, best_prior = untried, edges[untried].prior
        for index in range(untried + 1, end):
            prior = edges[np.uint64(index)].prior
            if prior > best_prior:
                best, best_prior = index, prior
        _swap_untried(edges, best, untried)


@lean_kernel
def _sprout(nodes: Records, edges: Records, step: Step, parent: int, reduction: float) -> None:
    """Give the parent's next untried edge a child that awaits its value."""
    edge, child = nodes[parent].first_edge + nodes[parent].tried, step.counts[NODES_USED]
    step.leaf_parents[step.counts[LEAVES]], step.leaf_moves[step.counts[LEAVES]] = parent, edges[edge].move
    step.counts[LEAVES] += 1
    step.counts[NODES_USED] += 1
    edges[edge].child = child
    edges[edge].mean = _first_play_value(nodes, parent, reduction)
    nodes[parent].tried += 1
    nodes[parent].tried_prior += edges[edge].prior
    line_up_likeliest(nodes, edges, parent)
    node = nodes[child]
    node.parent, node.edge, node.proof, node.busy = parent, edge, math.nan, True
    node.edge_count = node.tried = node.visits = node.pending = node.plies = 0
    node.mean = node.tried_prior = 0


@lean_kernel
def expand(
    nodes: Records,
    edges: Records,
    step: Step,
    parents: Indices,
    offsets: Indices,
    moves: Indices,
    scores: NDArray[np.float64],
) -> None:
    """Give each parent its edges. A descent that waits there goes on to the likeliest move."""
    counts = step.counts
    for index, at in enumerate(parents):
        first, count = counts[EDGES_USED], offsets[index + 1] - offsets[index]
        counts[EDGES_USED] += count
        nodes[at].first_edge, nodes[at].edge_count = first, count
        start, highest, total = offsets[index], -math.inf, np.float32(0)
        for place in range(count):
            highest = max(highest, scores[np.uint64(start + place)])
        for place in range(count):
            edge, row = edges[np.uint64(first + place)], np.uint64(start + place)
            edge.move, edge.child, edge.proven = moves[row], NONE, False
            edge.visits = edge.pending = 0
            edge.prior = np.exp(np.float32(scores[row] - highest))
            total += edge.prior
        share = np.float32(1) / total
        for place in range(count):
            edges[np.uint64(first + place)].prior *= share
        line_up_likeliest(nodes, edges, at)
        if nodes[at].busy:
            nodes[at].busy = False
            nodes[at].pending += 1
            edges[first].pending += 1
            _sprout(nodes, edges, step, at, 0.0)


@lean_kernel
def back_up(
    nodes: Records,
    edges: Records,
    step: Step,
    movers: NDArray[np.int8],
    proofs: NDArray[np.float32],
    plies: NDArray[np.int16],
    values: NDArray[np.float64],
) -> None:
    """Finish the step. `values` has one entry, for the mover, for each leaf without a proof."""
    for at in step.collisions[: step.counts[COLLISIONS]]:
        while nodes[at].parent != NONE:
            edges[nodes[at].edge].pending -= 1
            at = nodes[at].parent
            nodes[at].pending -= 1
    walkers, walking, valued = step.walkers, len(movers), 0
    for leaf in range(walking):
        at = step.counts[NODES_USED] - walking + leaf
        node = nodes[at]
        node.busy, node.sign = False, 1 if movers[leaf] == 0 else -1
        walkers[leaf].node = at
        if math.isnan(proofs[leaf]):
            walkers[leaf].value = node.sign * values[valued]
            valued += 1
        else:
            node.proof, node.plies = proofs[leaf], plies[leaf]
            _prove_ancestors(nodes, edges, at)
    while walking:
        arrived, walking = walking, 0
        for index in range(arrived):
            at, value = _visit(nodes, edges, walkers[index].node, walkers[index].value)
            walkers[walking].node, walkers[walking].value = at, value
            walking += at != NONE


@lean_kernel
def _visit(nodes: Records, edges: Records, at: int, value: np.float32) -> tuple[int, np.float32]:
    """Add one visit worth `value` for seat 0. Returns the parent, and the value to pass on to it."""
    node = nodes[np.uint64(at)]
    value = value if math.isnan(node.proof) else node.proof
    node.visits += 1
    node.mean += (value - node.mean) / np.float32(node.visits)
    if node.parent != NONE:
        edge, parent = edges[np.uint64(node.edge)], nodes[np.uint64(node.parent)]
        edge.visits += 1
        edge.pending -= 1
        parent.pending -= 1
        edge.mean = np.float32(parent.sign) * (node.proof if edge.proven else node.mean)
        prefetch(edges, parent.edge)
        prefetch(nodes, parent.parent)
    return node.parent, value


@lean_kernel
def _prove_ancestors(nodes: Records, edges: Records, at: int) -> None:
    """A node is proven by one move that wins, or once all its moves are proven."""
    while nodes[at].parent != NONE:
        edge, node = edges[nodes[at].edge], nodes[nodes[at].parent]
        edge.proven, edge.mean = True, node.sign * nodes[at].proof
        complete, best, plies = node.tried == node.edge_count, -math.inf, 0
        for index in range(node.first_edge, node.first_edge + node.tried):
            if not edges[index].proven:
                complete = False
                continue
            value, length = edges[index].mean, nodes[edges[index].child].plies
            # Win soon, lose late.
            if value > best or (value == best and (length < plies) == (value > 0)):
                best, plies = value, length
        if not (complete or best >= 1):
            return
        node.proof, node.plies = node.sign * best, plies + 1
        at = nodes[at].parent
