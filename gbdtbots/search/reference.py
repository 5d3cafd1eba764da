"""The search in its plain form: one tree, one leaf at a time, and nothing but Python and NumPy.

Read this before the kernels. When they too take one leaf at a time, they give the same visit counts.
A plain duel is a game of two seats, with a sum of zero and no chance. Only there are positions proven.
The evaluator must be repeatable.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from gbdtbots.game import Game, States
    from gbdtbots.search.evaluator import Evaluator

    Values = NDArray[np.float64]
    """[seats]: -1 to 1."""

CHANCE, OVER = -1, -2
GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass
class Node:
    """A move or an outcome of chance, and the position after it once it has been tried."""

    move: int = -1
    prior: float = 1.0
    state: States | None = None
    mover: int = OVER
    """A seat, CHANCE or OVER. A seat may move twice running, so depth does not tell."""
    visits: int = 0
    values: Values = field(default_factory=lambda: np.zeros(0))
    """In a plain duel the mean over the visits, or the exact values once proven. Else see `revalue`."""
    estimate: Values = field(default_factory=lambda: np.zeros(0))
    """What the first visit found."""
    exact: bool = True
    """Where chance moves, whether the estimate is the mean of all outcomes, and not of a sample."""
    squares: float = 0.0
    """The sum of the squared surprises that the visits brought the mover."""
    proven: bool = False
    plies: int = 0
    """From a proven node to the end of the game."""
    children: list[Node] = field(default_factory=list)


def value_of(parent: Node, node: Node) -> float:
    """Each mover wants the most for itself."""
    return min(max(float(node.values[parent.mover]), -1), 1)


def puct(parent: Node, child: Node, exploration: float, untried_value: float) -> float:
    """How much the mover at `parent` wants to visit `child`. An untried move is worth `untried_value`."""
    if is_lost(parent, child):
        return -math.inf
    value = value_of(parent, child) if child.visits else untried_value
    return value + exploration * child.prior * math.sqrt(parent.visits) / (1 + child.visits)


def first_play_value(parent: Node, reduction: float) -> float:
    """The more of the prior has been tried, the less is expected of the moves that are left."""
    tried_prior = sum(child.prior for child in parent.children if child.visits)
    return max(float(parent.values[parent.mover]) - reduction * math.sqrt(tried_prior), -2.0)


def unit(node: Node) -> float:
    """The scale of exploration outside plain duels, which follows the spread of the values seen.

    Where dice decide much, or returns have a wide range, a good move and a bad one may differ by a hundredth.
    On a fixed scale, the visits would then follow the prior alone.
    The floor gives every move its due in the end.
    """
    spread = math.sqrt((0.1**2 + node.squares) / node.visits)
    return min(max(spread / 0.25, 0.005 * math.sqrt(node.visits)), 1.0)


def outcome_at(chances: Values, place: float) -> int:
    """The outcome that lies at `place`, from 0 to 1, when all are laid end to end."""
    return min(int(np.searchsorted(np.cumsum(chances), place, "right")), len(chances) - 1)


def revalue(node: Node) -> Values:
    """Outside plain duels, a node's values follow from its own estimate and its tried children's values."""
    tried = [child for child in node.children if child.visits]
    if node.mover != CHANCE:
        # The moves that were only explored count for little, or a seat would seem to play them.
        weights = [1, *(float(child.visits) ** 3 for child in tried)]
        values: Values = np.average([node.estimate, *(child.values for child in tried)], 0, weights)
        return values
    chances = np.array([child.prior for child in tried])
    untried = 1 - chances.sum()
    # The tried outcomes may be luckier than the rest. An estimate from all outcomes tells by just how much.
    luck = chances @ np.array([child.estimate - node.estimate for child in tried])
    found = chances @ np.array([child.values for child in tried])
    return np.asarray(untried * node.estimate + found - luck * (1 if node.exact else untried))


def is_lost(parent: Node, child: Node) -> bool:
    return child.proven and value_of(parent, child) <= -1


def prove(node: Node) -> None:
    """A node is proven by one move that wins, or once all its moves are proven. Win soon, lose late."""

    def merit(child: Node) -> tuple[float, int]:
        value = value_of(node, child)
        return value, -child.plies if value > 0 else child.plies

    if proven := [child for child in node.children if child.proven]:
        best = max(proven, key=merit)
        if value_of(node, best) >= 1 or len(proven) == len(node.children):
            node.proven, node.values, node.plies = True, best.values, best.plies + 1


def most_visited(root: Node) -> Node:
    """Of the moves that achieve the root's proof, or else of those not proven to lose."""
    if not root.proven:
        playable = [child for child in root.children if not is_lost(root, child)]
        return max(playable, key=lambda child: (child.visits, child.prior))
    value = value_of(root, root)
    achieving = [
        child
        for child in root.children
        if child.proven and value_of(root, child) == value and (value == 0 or child.plies + 1 == root.plies)
    ]
    return max(achieving, key=lambda child: child.visits)


def surest(root: Node) -> Node:
    """Of the moves with a fair share of the visits, the one with the best value after allowing for error."""
    favourite = most_visited(root)
    least = max(0.15 * favourite.visits, 1)
    rivals = [child for child in root.children if child.visits >= least and not is_lost(root, child)]
    return max(
        rivals, key=lambda child: value_of(root, child) - (child.visits + 1) ** -0.5, default=favourite
    )


@dataclass
class ReferenceSearch:
    game: Game
    evaluator: Evaluator
    exploration: float
    first_play_reduction: float
    prior_temperature: float = 1.0
    exploration_growth: float = 0.0
    most_outcomes: int = 36
    """That are valued for a new leaf at which chance moves."""

    @property
    def _is_plain_duel(self) -> bool:
        return self.game.is_duel and not self.game.has_chance

    def run(self, state: States, simulations: int, stop: Callable[[], bool] = lambda: False) -> Node:
        """The tree after up to `simulations` visits below `state`; a proven root needs fewer."""
        root = Node(state=state, mover=int(self.game.movers(state)[0]), visits=1)
        root.values = root.estimate = self._expect(state, self.most_outcomes)[0]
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
            if stop():
                break
        return root

    def best_move(self, root: Node) -> int:
        return (surest(root) if self._is_plain_duel and not root.proven else most_visited(root)).move

    def _select(self, node: Node, reduction: float) -> Node:
        if node.mover == CHANCE:
            # Multiples of the golden ratio spread more evenly than random numbers do.
            chances = np.array([child.prior for child in node.children])
            return node.children[outcome_at(chances, node.visits * GOLDEN_RATIO % 1)]
        scale = 1.0 if self._is_plain_duel else unit(node)
        untried_value = first_play_value(node, scale * reduction)
        exploration = scale * self.exploration * (1 + self.exploration_growth * node.visits) ** 0.25
        return max(node.children, key=lambda child: puct(node, child, exploration, untried_value))

    def _visit(self, node: Node, child: Node) -> Values:
        """Go through `child` down to a new, finished or proven position, and return the values found."""
        if not child.visits:
            values = self._evaluate(node, child)
        elif child.proven or child.mover == OVER:
            child.visits += 1
            values = child.values
        else:
            if not child.children:
                self._expand(child)
            values = self._visit(child, self._select(child, self.first_play_reduction))
        node.visits += 1
        if child.proven:
            prove(node)
        if node.proven:
            return node.values
        if self._is_plain_duel:
            node.values = node.values + (values - node.values) / node.visits
        else:
            before, node.values = node.values, revalue(node)
            if node.mover != CHANCE:
                node.squares += node.visits * (node.visits - 1) * (node.values - before)[node.mover] ** 2
        return values

    def _evaluate(self, parent: Node, leaf: Node) -> Values:
        assert parent.state is not None
        leaf.state = state = self.game.apply(parent.state, np.array([leaf.move], np.int32))
        leaf.mover, leaf.visits = int(self.game.movers(state)[0]), 1
        if self._is_plain_duel:
            (proof,), (plies,) = self.game.solve(state)
            if not math.isnan(proof):
                leaf.proven, leaf.values, leaf.plies = True, np.array([proof, -proof], float), int(plies)
                return leaf.values
        leaf.estimate, leaf.exact = self._expect(state, self.most_outcomes)
        leaf.values = leaf.estimate
        return leaf.values

    def _expect(self, state: States, budget: int, phase: float = GOLDEN_RATIO) -> tuple[Values, bool]:
        """Each seat's value, and whether it takes in all outcomes of chance.

        Of more than `budget` outcomes, it takes a sample at even steps of probability, from `phase` on.
        """
        game, mover = self.game, self.game.movers(state)[0]
        if self._is_plain_duel:
            return float(self.evaluator.values(state)[0]) * (1 - 2 * mover) * np.array([1.0, -1.0]), True
        if mover == OVER:
            return game.scaled(game.returns(state))[0].astype(float), True
        if mover != CHANCE:
            return self.evaluator.seat_values(state)[0], True
        moves, chances = self._moves(state)
        if exact := len(moves) <= budget:
            phases = (phase + np.arange(1, len(moves) + 1) * GOLDEN_RATIO) % 1
        else:
            places = (np.arange(budget) + phase) / budget
            taken = [outcome_at(chances, place) for place in places]
            phases = (np.cumsum(chances)[taken] - places) / chances[taken]
            moves, chances = [moves[index] for index in taken], np.full(budget, 1 / budget)
        total = np.zeros(game.seats)
        for move, chance, next_phase in zip(moves, chances, phases, strict=True):
            after = game.apply(state, np.array([move], np.int32))
            values, whole = self._expect(after, budget // len(moves), next_phase)
            total, exact = total + chance * values, exact and whole
        return total, exact

    def _expand(self, node: Node) -> None:
        assert node.state is not None
        moves, priors = self._moves(node.state)
        node.children = list(map(Node, moves, priors.tolist()))

    def _moves(self, state: States) -> tuple[list[int], Values]:
        """With their priors, or with their probabilities where chance moves."""
        legal = self.game.legal_moves(state)
        if self.game.movers(state)[0] == CHANCE:
            weights = self.game.chance_weights(state, legal).astype(float)
        else:
            scores = self.evaluator.move_scores(state, legal)
            weights = np.exp((scores - scores.max()) / self.prior_temperature)
        return legal.moves.tolist(), weights / weights.sum()
