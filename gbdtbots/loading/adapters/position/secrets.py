"""The hidden attributes of a `Position` game."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import OVER, Moves, States
from gbdtbots.game.description import Description
from gbdtbots.game.secrets import Secrets
from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.adapters.position.fields import flatten
from gbdtbots.loading.adapters.position.node import Node


class Asker(Protocol):
    description: Description

    def each(self, nodes: Any, ask: Callable[[Node], Any]) -> list[Any]: ...


class _View(Node):
    """Its position has None for all that `seat` may not see, so the rules are never asked about it."""

    __slots__ = ("seat", "whole")

    def __init__(self, whole: Node, seat: int, position: Any) -> None:
        for name in Node.__slots__:
            setattr(self, name, getattr(whole, name))
        self.whole, self.seat, self.position = whole, seat, position


class PositionSecrets(Secrets):
    def __init__(self, game: Asker, hidden_fields: Mapping[str, str]) -> None:
        """`hidden_fields` says who sees each: "owner" or "nobody"."""
        self._game, self._hidden = game, hidden_fields

    def _mixed(self, position: Any, seat: int, donor: Any) -> Any:
        """A copy in which what `seat` may not see is the donor's, or None without one."""
        mixed = copy(position)
        for name, audience in self._hidden.items():
            own, other = getattr(position, name), None if donor is None else getattr(donor, name)
            if audience == "owner" and isinstance(own, Mapping):
                other = {key: own[key] if key == seat else other and other.get(key) for key in own}
            elif audience == "owner" and own is not None:
                others = [None] * len(own) if other is None else [*other, *own[len(other) :]]
                entries = [entry if at == seat else others[at] for at, entry in enumerate(own)]
                other = tuple(entries) if isinstance(own, tuple) else entries
            object.__setattr__(mixed, name, other)
        return mixed

    def seen_by(self, state: States, seat: int) -> States:
        def view(node: Node) -> Node:
            if node.mover != OVER:
                node.legal()  # while it can still be asked
            return _View(node, seat, self._mixed(node.position, seat, None))

        return as_states(self._game.each(state, view))

    def shown(self, state: States) -> States:
        node = state[0]
        return state if node.mover == OVER or isinstance(node, _View) else self.seen_by(state, node.mover)

    def shows_moves(self, state: States) -> bool:
        return not isinstance(state[0], _View) or state[0].seat == state[0].mover

    def field_values(self, state: States) -> dict[str, Any]:
        node, values = self.shown(state)[0], {}
        whole = node.whole if isinstance(node, _View) else node
        for field in self._game.description.fields:
            if field.shape is not None:
                numbers = flatten(field.name, getattr(whole.position, field.name), field.shape)
                table = np.array(numbers, object).reshape(field.shape)
                if isinstance(node, _View) and field.seen_by == "owner":
                    table[np.arange(len(table)) != node.seat] = None
                elif isinstance(node, _View) and field.seen_by == "nobody":
                    table[...] = None
                values[field.name] = table.tolist()
        return values

    def are_public(self, states: States, moves: Moves) -> NDArray[np.bool_]:
        numbers = iter(moves.tolist())
        found = self._game.each(
            states, lambda node: bool(node.position.is_public(node.legal()[next(numbers)]))
        )
        return np.array(found, np.bool_)

    def view_keys(self, states: States, seat: int) -> list[Hashable]:
        return self._game.each(states, lambda node: repr(self._mixed(node.position, seat, None)))

    def exchanged(self, states: States, donors: States) -> States:
        others = iter(donors)

        def exchange(node: Node) -> Node:
            changed = copy(node)
            changed.position = self._mixed(node.position, node.mover, next(others).position)
            return changed

        return as_states(self._game.each(states, exchange))

    def authors_features(self, states: States) -> dict[str, NDArray[np.float64]]:
        rows = self._game.each(states, lambda node: node.position.features(node.mover))
        return {name: np.array([row[name] for row in rows], np.float64) for name in rows[0]}
