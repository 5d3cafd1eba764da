"""Kernels for what happens between searches: new roots, noise, and reading the result."""

import math

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import kernel
from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.search.branching import spread
from gbdtbots.search.tree import (
    LEAF,
    NODES,
    NONE,
    PROVEN,
    UNTRIED,
    Indices,
    RootMoves,
    Trees,
    block_of,
    entry_of,
    first_slot,
    move_in,
    new_block,
    next_slot,
    node_in,
)

CAUTION = 1.0
"""A move's mean value is trusted to within this much, divided by the root of its visits."""
CONTENDING_SHARE = 0.15
"""Of the most visits that a move has. With fewer, a move cannot be chosen for its value."""


@lean_kernel
def plant(trees: Trees, movers: NDArray[np.int8], values: NDArray[np.float64]) -> None:
    """Add a root for each mover, with its value for that mover."""
    for mover, value in zip(movers, values):  # noqa: B905
        at = trees.used[NODES]
        trees.used[NODES] += 1
        node = trees.nodes[at]
        node.slot, node.block, node.transposition, node.proof = new_block(trees, NONE, 1), NONE, at, math.nan
        node.move_count = node.tried = node.plies = 0
        node.spread, node.sign = False, 1 if mover == 0 else -1
        node.estimate = node.sign * value
        block, entry = block_of(trees, node.slot), entry_of(node.slot)
        block.mean[entry], block.visits[entry], block.link[entry], block.node[entry] = (
            node.estimate,
            1,
            LEAF,
            at,
        )


@lean_kernel
def follow(trees: Trees, roots: Indices, offsets: Indices, moves: Indices) -> None:
    """Move each root down its list of moves, or to NONE where the tree ends first."""
    for tree in range(len(roots)):
        for index in range(offsets[tree], offsets[tree + 1]):
            if roots[tree] != NONE:
                roots[tree] = _child(trees, roots[tree], moves[index])
        if roots[tree] != NONE:
            block_of(trees, trees.nodes[roots[tree]].slot).above = NONE


@lean_kernel
def _child(trees: Trees, at: int, move: int) -> int:
    slot = first_slot(trees.nodes[at])
    while slot != NONE and move_in(trees, slot) != move:
        slot = next_slot(trees, slot)
    if slot == NONE:
        return NONE
    block, entry = block_of(trees, slot), entry_of(slot)
    return NONE if block.link[entry] == UNTRIED else node_in(trees, slot)


@lean_kernel
def spread_roots(trees: Trees, roots: Indices) -> None:
    """Noise, a plan and the result each concern all of a root's moves."""
    for root in roots:
        node = trees.nodes[root]
        if node.block == NONE and not math.isnan(node.proof):
            # A proof without moves does not say which one to play.
            block, entry = block_of(trees, node.slot), entry_of(node.slot)
            block.mean[entry], node.proof = node.proof, math.nan
        if not node.spread:
            spread(trees, node)


@lean_kernel
def mix_noise(trees: Trees, roots: Indices, draws: NDArray[np.float64], share: float) -> None:
    """`draws` holds a gamma variate for each move; divided by its root's sum, that is Dirichlet noise."""
    start = 0
    for root in roots:
        node = trees.nodes[root]
        own, total, slot = draws[start : start + node.move_count], 1e-300, first_slot(node)
        for draw in own:
            total += draw
        for draw in own:
            block, entry = block_of(trees, slot), entry_of(slot)
            block.prior[entry] += share * (draw / total - block.prior[entry])
            slot = next_slot(trees, slot)
        start += node.move_count


@lean_kernel
def read_roots(trees: Trees, roots: Indices, out: RootMoves, leaders: Indices) -> None:
    """`leaders` gets the node of each root's best move, or the root itself if that move has no visit."""
    for tree, root in enumerate(roots):
        node = trees.nodes[root]
        proof = node.sign * node.proof
        out.proven[tree] = not math.isnan(proof)
        slot, best = first_slot(node), out.offsets[tree]
        for row in range(out.offsets[tree], out.offsets[tree + 1]):
            block, entry = block_of(trees, slot), entry_of(slot)
            visits, prior, proven = block.visits[entry], block.prior[entry], block.link[entry] == PROVEN
            child = trees.nodes[block.node[entry]] if proven else node
            value = node.sign * (child.proof if proven else block.mean[entry])
            out.moves[row], out.visits[row], out.priors[row] = move_in(trees, slot), visits, prior
            out.values[row] = value if visits else math.nan
            if out.proven[tree]:
                achieves = proven and value == proof and (proof == 0 or child.plies + 1 == node.plies)
                out.weights[row] = visits if achieves else 0
            elif proven and value <= -1:
                out.weights[row] = 0
            else:
                # The prior breaks ties, and decides when every visited move is lost.
                out.weights[row] = visits + 1e-3 * prior + 1e-9
            if out.weights[row] > out.weights[best] or row == best:
                best, leaders[tree] = row, block.node[entry] if visits else root
            slot = next_slot(trees, slot)
        block, entry = block_of(trees, node.slot), entry_of(node.slot)
        out.root_values[tree] = (
            node.sign * block.mean[entry] if math.isnan(out.values[best]) else out.values[best]
        )


@lean_kernel
def favour_the_surest(found: RootMoves) -> None:
    """Give the most weight to the move whose value is best after allowing for its error.

    Visits lag behind values: a good move that was found late never catches up with the early favourite.
    """
    for tree in range(len(found.proven)):
        start, end, most = found.offsets[tree], found.offsets[tree + 1], 0
        for row in range(start, end):
            most = max(most, found.visits[row] if found.weights[row] else 0)
        surest, best_bound = NONE, -math.inf
        for row in range(start, end):
            if found.weights[row] and found.visits[row] >= max(CONTENDING_SHARE * most, 1):
                bound = found.values[row] - CAUTION / math.sqrt(found.visits[row] + 1)
                if bound > best_bound:
                    surest, best_bound = row, bound
        if surest != NONE and not found.proven[tree]:
            # The quarter outweighs the prior's part in any weight, and is rounded away in a replay.
            found.weights[surest], found.root_values[tree] = most * (1 + 1e-6) + 0.25, found.values[surest]


@kernel
def expected_line(trees: Trees, root: int, move: int) -> list[int]:
    """`move`, and then each time the move that is proven best, or else has the most visits."""
    line, at = [int(np.int64(move))], _child(trees, root, move)
    while at != NONE and trees.nodes[at].tried:
        node = trees.nodes[at]
        slot, best = first_slot(node), (-2.0, 0)
        while slot != NONE:
            block, entry = block_of(trees, slot), entry_of(slot)
            proof = node.sign * trees.nodes[block.node[entry]].proof if block.link[entry] == PROVEN else 0.0
            rank = proof, int(np.int64(block.visits[entry]))
            if block.link[entry] != UNTRIED and rank > best:
                best, at = rank, block.node[entry]
            slot = next_slot(trees, slot)
        line.append(trees.nodes[at].move)
    return line


@kernel
def best_in_each(offsets: Indices, scores: NDArray[np.float64]) -> NDArray[np.int64]:
    """The index of the highest score in each list."""
    best = np.empty(len(offsets) - 1, np.int64)
    for group in range(len(best)):
        best[group] = offsets[group]
        for row in range(offsets[group], offsets[group + 1]):
            if scores[row] > scores[best[group]]:
                best[group] = row
    return best
