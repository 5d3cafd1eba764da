"""One position of a plain-Python game, with the answers that it has already given."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gbdtbots.game.position import Position
from gbdtbots.game.protocol import OVER
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.objects import one_word

Trail = tuple["Trail", Any] | None
"""The moves so far, as (earlier moves, last move). Unlike a parent link, it keeps no position alive."""
Notation = Callable[[Position, Any], str]


class Transformed(NamedTuple):
    """A step of a trail that is no move."""

    symmetry: int


class Node:
    __slots__ = ("mover", "moves", "outcome", "plies_left", "position", "row", "trail")

    def __init__(self, position: Position, trail: Trail, plies_left: int) -> None:
        try:
            self.outcome = position.outcome()
        except AttributeError:
            if isinstance(position, Position):
                raise
            raise MisuseError(
                f"start, apply and transform must return a new position, not {position!r:.60}."
            ) from None
        self.position = position
        self.trail = trail
        self.plies_left = plies_left
        self.mover = position.mover() if self.outcome is None and plies_left else OVER
        self.moves: Sequence[Any] = ()
        self.row = b""

    def legal(self) -> Sequence[Any]:
        if not self.moves:
            moves = self.position.legal_moves()
            if type(moves) is not list:
                if isinstance(moves, set | frozenset) or moves is None:
                    raise MisuseError(f"legal_moves must return a list in a fixed order, not {moves!r:.60}.")
                moves = list(moves)
            if not moves:
                raise MisuseError("legal_moves is empty while outcome is None. End the game, or add a pass.")
            self.moves = moves
        return self.moves

    def texts(self, notation: Notation) -> list[str]:
        texts = [notation(self.position, move) for move in self.legal()]
        if len(set(texts)) < len(texts):
            twice = max(texts, key=texts.count)
            raise MisuseError(f"Two legal moves are both written '{twice}'. Each needs its own notation.")
        return texts

    def __copy__(self) -> "Node":
        """The same position with nothing remembered, so that the checker sees what it answers now."""
        return Node(self.position, self.trail, self.plies_left)

    def __reduce__(self) -> tuple[Any, ...]:
        # A nested trail would exhaust the stack of the pickler.
        return _restore, (self.position, steps(self.trail), self.plies_left)


def _restore(position: Position, moves: list[Any], plies_left: int) -> Node:
    trail: Trail = None
    for move in moves:
        trail = trail, move
    return Node(position, trail, plies_left)


def steps(trail: Trail) -> list[Any]:
    found = []
    while trail:
        trail, step = trail
        found.append(step)
    return found[::-1]


def retrace(rules: type[Position], trail: Trail, notation: Notation) -> list[str]:
    """A trail in notation, as far as the rules, which have just failed, can still give it."""
    moves = steps(trail)
    texts = [one_word(str(move)) for move in moves]
    with suppress(Exception):
        position = rules.start()
        for ply, move in enumerate(moves):
            if isinstance(move, Transformed):
                texts[ply] = f"(symmetry {move.symmetry})"
                position = position.transform(move.symmetry)
            else:
                texts[ply] = notation(position, move)
                position = position.apply(move)
    return texts
