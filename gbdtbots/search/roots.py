"""Kernels for what happens between searches: noise, reading the result, and keeping a subtree."""

import math

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import kernel
from gbdtbots.search.puct import line_up_likeliest
from gbdtbots.search.tree import NONE, Indices, Records, RootMoves


@kernel
def mix_noise(
    nodes: Records, edges: Records, roots: Indices, draws: NDArray[np.float64], share: float
) -> None:
    """`draws` holds a gamma variate for each edge; divided by its root's sum, that is Dirichlet noise."""
    start = 0
    for root in roots:
        node = nodes[root]
        total = 1e-300
        for place in range(node.edge_count):
            total += draws[start + place]
        for place in range(node.edge_count):
            edge = edges[node.first_edge + place]
            edge.prior += share * (draws[start + place] / total - edge.prior)
        line_up_likeliest(nodes, edges, root)
        start += node.edge_count


@kernel
def read_roots(nodes: Records, edges: Records, roots: Indices, out: RootMoves) -> None:
    for tree, root in enumerate(roots):
        node = nodes[root]
        proof = node.sign * node.proof
        out.proven[tree] = not math.isnan(proof)
        start, best = out.offsets[tree], out.offsets[tree]
        for place in range(node.edge_count):
            edge, row = edges[node.first_edge + place], start + place
            out.moves[row], out.visits[row], out.priors[row] = edge.move, edge.visits, edge.prior
            out.values[row] = edge.mean if edge.visits else math.nan
            if out.proven[tree]:
                achieves = edge.proven and edge.mean == proof
                achieves = achieves and (proof == 0 or nodes[edge.child].plies + 1 == node.plies)
                out.weights[row] = edge.visits if achieves else 0
            elif edge.proven and edge.mean <= -1:
                out.weights[row] = 0
            else:
                # The prior breaks ties, and decides when every visited move is lost.
                out.weights[row] = edge.visits + 1e-3 * edge.prior + 1e-9
            if out.weights[row] > out.weights[best]:
                best = row
        out.root_values[tree] = node.sign * node.mean if math.isnan(out.values[best]) else out.values[best]


@kernel
def follow(nodes: Records, edges: Records, roots: Indices, offsets: Indices, moves: Indices) -> None:
    """Move each root down its list of moves, or to NONE where the tree ends first."""
    for tree in range(len(roots)):
        at = roots[tree]
        for index in range(offsets[tree], offsets[tree + 1]):
            if at == NONE:
                break
            first, tried = nodes[at].first_edge, nodes[at].tried
            at = NONE
            for edge in range(first, first + tried):
                if edges[edge].move == moves[index]:
                    at = edges[edge].child
        roots[tree] = at


@kernel
def copy_trees(
    nodes: Records,
    edges: Records,
    new_nodes: Records,
    new_edges: Records,
    origins: Indices,
    roots: int,
    min_visits: int,
) -> tuple[int, int]:
    """Copy the trees whose roots are `origins[:roots]`, breadth first, and count the nodes and edges.

    Each new node's old index is left in `origins`. One with under `min_visits` loses what is below it.
    """
    for at in range(roots):
        new_nodes[at] = nodes[origins[at]]
        new_nodes[at].parent = NONE
    at, node_count, edge_count = 0, roots, 0
    while at < node_count:
        node = new_nodes[at]
        if node.visits < min_visits and at >= roots:
            node.edge_count = node.tried = node.tried_prior = 0
        for place in range(node.edge_count):
            new_edges[np.uint64(edge_count + place)] = edges[np.uint64(node.first_edge + place)]
        for edge in range(edge_count, edge_count + node.tried):
            origins[node_count] = new_edges[edge].child
            new_nodes[node_count] = nodes[origins[node_count]]
            new_nodes[node_count].parent, new_nodes[node_count].edge = at, edge
            new_edges[edge].child = node_count
            node_count += 1
        node.first_edge = edge_count
        edge_count += node.edge_count
        at += 1
    return node_count, edge_count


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
