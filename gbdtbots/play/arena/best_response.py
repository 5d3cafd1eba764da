"""What the best possible opponent wins from a strategy, in a game that is small enough to walk whole."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, OVER, Game, MoveLists, Seats, States
from gbdtbots.game.played import Rows
from gbdtbots.game.whole import all_plies
from gbdtbots.models.strategy import Strategy, chances_of

NO_MOVE_YET = 0


class Plans(NamedTuple):
    """One seat's choices. A sequence is a move in a view, and stands for all its own moves that led there."""

    of_nodes: Rows  # [nodes]: the seat's last sequence on the way
    views: list[tuple[int, list[int]]]
    """For each view, the sequence before it and those that it offers. Each comes after those before it."""
    sequence_count: int


class GameTree(NamedTuple):
    """Every line of play. Nodes stand ply after ply, the start first."""

    ply_starts: list[int]
    parents: Rows  # [nodes]
    made_by: Seats  # [nodes]: who made the move that leads to each
    odds: NDArray[np.float64]  # [nodes]: how likely that move is, if chance made it
    returns: NDArray[np.float64]  # [nodes, seats]: zeros short of the end
    decisions: States
    legal: MoveLists
    """The moves of `decisions`, in the order of the nodes that they lead to."""
    plans: list[Plans]
    is_exact: bool
    """Otherwise the game does not say what a seat knows, and the opponent goes by the bot's features."""


def exploitability(tree: GameTree, strategy: Strategy) -> float:
    """What a seat gains by its best response while the others keep to the strategy, as a mean over seats."""
    odds = tree.odds.copy()
    odds[tree.made_by >= 0] = strategy.probabilities(tree.decisions, tree.legal)
    gains = -_reach(tree, odds) @ tree.returns
    for seat, plans in enumerate(tree.plans):
        reach = _reach(tree, np.where(tree.made_by == seat, 1, odds))
        values = np.bincount(plans.of_nodes, reach * tree.returns[:, seat], plans.sequence_count).tolist()
        for before, offered in reversed(plans.views):
            values[before] += max(values[sequence] for sequence in offered)
        gains[seat] += values[NO_MOVE_YET]
    return max(float(gains.mean()), 0.0)


def _reach(tree: GameTree, odds: NDArray[np.float64]) -> NDArray[np.float64]:
    reach = odds.copy()
    for start, end in zip(tree.ply_starts[1:], tree.ply_starts[2:], strict=False):
        reach[start:end] *= reach[tree.parents[start:end]]
    return reach


@lru_cache(maxsize=2)
def game_tree(game: Game) -> GameTree | None:
    """None if it is too large."""
    if not (plies := all_plies(game)):
        return None
    starts = list(accumulate((len(ply.states) for ply in plies), initial=0))
    states, movers = (
        np.concatenate([ply.states for ply in plies]),
        np.concatenate([ply.movers for ply in plies]),
    )
    parents = np.concatenate([[0], *(ply.owners + start for ply, start in zip(plies, starts, strict=False))])
    moves, made_by = np.concatenate([ply.moves for ply in plies]), np.append(OVER, movers[parents[1:]])
    odds = np.ones(len(states))
    if len(rolling := states[movers == CHANCE]):
        odds[made_by == CHANCE] = chances_of(game, rolling, game.legal_moves(rolling))
    decisions, texts = states[movers >= 0], ["", *game.move_texts(states[parents[1:]], moves)]
    public = np.zeros(len(states), bool)
    known: list[Hashable] | None = None
    if game.secrets:
        public[1:] = game.secrets.are_public(states[parents[1:]], moves)
    else:
        known = game.information_states(decisions)
    plans = []
    for seat in range(game.seats):
        seen = np.full(len(states), None, object)
        if game.secrets:
            seen[:] = game.secrets.view_keys(states, seat)
        else:
            seen[movers >= 0] = known or [row.tobytes() for row in game.position_features(decisions).T]
            seen[movers != seat] = None
        plans.append(_plans(parents.tolist(), (made_by == seat).tolist(), public.tolist(), texts, list(seen)))
    returns, is_exact = game.returns(states).astype(np.float64), bool(game.secrets or known)
    legal = game.legal_moves(decisions)
    return GameTree(
        starts, parents, made_by.astype(np.int8), odds, returns, decisions, legal, plans, is_exact
    )


def _plans(
    parents: list[int], own: list[bool], public: list[bool], texts: list[str], seen: list[Hashable]
) -> Plans:
    """A seat knows all that it has done and seen. `seen` is None where it sees nothing."""
    histories: dict[Hashable, int] = {}
    views: dict[int, tuple[int, dict[str, int]]] = {}
    offers: dict[Hashable, list[str]] = {}
    for node, parent in enumerate(parents):
        if own[node]:
            offers.setdefault(parent, []).append(texts[node])
    knowledge, sequences, count = [-1] * len(parents), [NO_MOVE_YET] * len(parents), 1
    for node, parent in enumerate(parents):
        knowledge[node], sequences[node] = knowledge[parent], sequences[parent]
        if own[node]:
            offered = views.setdefault(knowledge[parent], (sequences[parent], {}))[1]
            sequences[node] = offered.setdefault(texts[node], count)
            count += sequences[node] == count
        move = texts[node] if own[node] or public[node] else None
        if move is not None or seen[node] is not None:
            news = knowledge[node], move, seen[node], frozenset(offers.get(node, ()))
            knowledge[node] = histories.setdefault(news, len(histories))
    listed = [(before, list(offered.values())) for before, offered in views.values()]
    return Plans(np.array(sequences), listed, count)
