"""The search in its plain form: one tree, one leaf at a time, and nothing but Python and NumPy.

Read this before the kernels. When they too take one leaf at a time, they give the same visit counts.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gbdtbots.game import Game, States
    from gbdtbots.search.driver import Evaluator


@dataclass
class Node:
    """A move, and the position after it once it has been tried. Values are for seat 0."""

    move: int = -1
    prior: float = 1.0
    state: States | None = None
    sign: int = 1
    """1 if seat 0 moves here, else -1. A seat may move twice running, so depth does not tell."""
    visits: int = 0
    value: float = 0.0
    """The mean over the visits, or the exact value once proven."""
    proven: bool = False
    plies: int = 0
    """From a proven node to the end of the game."""
    children: list[Node] = field(default_factory=list)


def puct(parent: Node, child: Node, exploration: float, untried_value: float) -> float:
    """How much the mover at `parent` wants to visit `child`. An untried move is worth `untried_value`."""
    if is_lost(parent, child):
        return -math.inf
    value = parent.sign * child.value if child.visits else untried_value
    return value + exploration * child.prior * math.sqrt(parent.visits) / (1 + child.visits)


def first_play_value(parent: Node, reduction: float) -> float:
    """The more of the prior has been tried, the less is expected of the moves that are left."""
    tried_prior = sum(child.prior for child in parent.children if child.visits)
    return max(parent.sign * parent.value - reduction * math.sqrt(tried_prior), -2.0)


def is_lost(parent: Node, child: Node) -> bool:
    return child.proven and parent.sign * child.value <= -1


def prove(node: Node) -> None:
    """A node is proven by one move that wins, or once all its moves are proven. Win soon, lose late."""

    def merit(child: Node) -> tuple[float, int]:
        value = node.sign * child.value
        return value, -child.plies if value > 0 else child.plies

    if proven := [child for child in node.children if child.proven]:
        best = max(proven, key=merit)
        if node.sign * best.value >= 1 or len(proven) == len(node.children):
            node.proven, node.value, node.plies = True, best.value, best.plies + 1


def best_move(root: Node) -> int:
    """The most visited of the moves that achieve the root's proof, or else of those not proven to lose."""
    if not root.proven:
        playable = [child for child in root.children if not is_lost(root, child)]
        return max(playable, key=lambda child: (child.visits, child.prior)).move
    achieving = [
        child
        for child in root.children
        if child.proven and child.value == root.value and (root.value == 0 or child.plies + 1 == root.plies)
    ]
    return max(achieving, key=lambda child: child.visits).move


@dataclass
class ReferenceSearch:
    game: Game
    evaluator: Evaluator
    exploration: float
    first_play_reduction: float

    def run(self, state: States, simulations: int) -> Node:
        """The tree after up to `simulations` visits below `state`; a proven root needs fewer."""
        root = Node(state=state, sign=self._sign(state), visits=1)
        root.value = root.sign * float(self.evaluator.values(state)[0])
        self._expand(root)
        for _ in range(simulations):
            if not root.proven:
                # No reduction at the root, where overlooking a move costs most.
                self._visit(root, self._select(root, reduction=0.0))
            elif root.plies > 1 and (untried := [child for child in root.children if not child.visits]):
                # An untried move may win sooner, and only by taking the shortest win does one make progress.
                self._visit(root, max(untried, key=lambda child: child.prior))
            else:
                break
        return root

    def _select(self, node: Node, reduction: float) -> Node:
        untried_value = first_play_value(node, reduction)
        return max(node.children, key=lambda child: puct(node, child, self.exploration, untried_value))

    def _visit(self, node: Node, child: Node) -> float:
        """Go through `child` down to a new or proven position, and return the value to pass up."""
        if not child.visits:
            value = self._evaluate(node, child)
        elif child.proven:
            child.visits += 1
            value = child.value
        else:
            if not child.children:
                self._expand(child)
            value = self._visit(child, self._select(child, self.first_play_reduction))
        node.visits += 1
        if child.proven:
            prove(node)
        if node.proven:
            return node.value
        node.value += (value - node.value) / node.visits
        return value

    def _evaluate(self, parent: Node, leaf: Node) -> float:
        assert parent.state is not None
        leaf.state = state = self.game.apply(parent.state, np.array([leaf.move], np.int32))
        leaf.sign, leaf.visits = self._sign(state), 1
        proofs, plies = self.game.solve(state)
        if math.isnan(proofs[0]):
            leaf.value = leaf.sign * float(self.evaluator.values(state)[0])
        else:
            leaf.proven, leaf.value, leaf.plies = True, float(proofs[0]), int(plies[0])
        return leaf.value

    def _expand(self, node: Node) -> None:
        assert node.state is not None
        legal = self.game.legal_moves(node.state)
        scores = self.evaluator.move_scores(node.state, legal)
        weights = np.exp(scores - scores.max())
        node.children = list(map(Node, legal.moves.tolist(), (weights / weights.sum()).tolist()))

    def _sign(self, state: States) -> int:
        return 1 if self.game.movers(state)[0] == 0 else -1
