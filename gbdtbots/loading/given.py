"""A position as a program gives it: by its moves, as a diagram, or as the game's own object."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, OVER, Game, Position, Rules, States
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.adapters.position.node import Node
from gbdtbots.loading.adapters.position.rules import PlainRules
from gbdtbots.loading.adapters.rules.layout import PLIES
from gbdtbots.loading.adapters.rules.rules import BatchedRules
from gbdtbots.loading.diagrams import Diagram, read_diagram
from gbdtbots.notation.lines import legal_texts, read_line

Where = str | Iterable[Any] | Position | Rules
"""The moves from the start of the game, as `"e2 e8"` or `["e2", "e8"]`, or a position."""


class Given(NamedTuple):
    state: States
    history: list[int] | None = None
    """Every move from the start, where they are known."""
    is_own: bool = False
    """Whether it came as the game's own object."""

    def require_mover(self, game: Game) -> None:
        if (mover := game.movers(self.state)[0]) == OVER:
            raise UsageError("The game is over, so there is no move to choose.")
        if mover == CHANCE:
            outcomes = " ".join(list(legal_texts(game, self.state))[:6])
            raise UsageError(f"Chance moves next, not a player. Add its move, such as one of: {outcomes}")

    def answer(self, game: Game, move: int) -> Any:
        """As one of the position's own moves if it came as an object, and else in notation."""
        if self.is_own:
            return own_moves(game, self.state)[move]
        return game.move_texts(self.state, np.array([move], np.int32))[0]


def read_given(
    game: Game, where: Where, board: Diagram | None = None, mover: int | str | None = None
) -> Given:
    if isinstance(where, type) or not isinstance(where, Iterable) or hasattr(where, "legal_moves"):
        if board is not None or mover is not None:
            raise UsageError("Give a position or a board, not both.")
        return Given(_state_of(game, where), is_own=True)
    moves = where if isinstance(where, str) else [str(move) for move in where]
    if board is None:
        if mover is not None:
            raise UsageError(
                "A mover goes with a board. After moves from the start, the rules say who moves."
            )
        return Given(*read_line(game, moves))
    if moves:
        raise UsageError("Give the moves or a board, not both.")
    return Given(read_diagram(game, board, mover))


def _state_of(game: Game, position: Any) -> States:
    """The class is known by its name, since a game's file runs as a module of its own."""
    own = own_position(game, game.start(1))
    if own is None or type(position).__name__ != type(own).__name__:
        other = "" if own is None else f", or a {type(own).__name__}"
        raise UsageError(f"Cannot take {position!r:.60} as a position of {game.name}. Give its moves{other}.")
    if not isinstance(game, BatchedRules):
        return as_states([Node(position, None, game.max_plies)])
    if game.secrets:
        raise UsageError(f"A bot of {game.name} remembers the moves that it saw. Give those, not a position.")
    vars(own).update({name: vars(position)[name] for name in game.layout.fields if name in vars(position)})
    own.turn = OVER if own._over else own.turn
    try:
        if own.turn not in (OVER, CHANCE, *range(game.seats)):
            raise ValueError("Its turn must be a seat, counted from 0.")
        return game.layout.state_of(own)
    except (MisuseError, ValueError) as error:
        raise UsageError(
            f"Cannot take this {type(own).__name__} as a position of {game.name}. {error}"
        ) from None


def own_position(game: Game, state: States) -> Any:
    """None unless the game is a `Position` or `Rules` class."""
    if isinstance(game, BatchedRules):
        return game.layout.position_of(state)
    return state[0].position if isinstance(game, PlainRules) else None


def own_moves(game: Game, state: States) -> dict[int, Any]:
    """The legal moves as `own_position` gives them, by number."""
    if isinstance(game, BatchedRules):
        return {move: game.layout.decode(move) for move in game.legal_moves(state).moves.tolist()}
    return dict(enumerate(state[0].legal())) if isinstance(game, PlainRules) else {}


def same_position(game: Game, state: States, other: States) -> bool:
    """But for the count of plies, which a diagram does not give."""
    if isinstance(game, BatchedRules):
        state, other = state.copy(), other.copy()
        game.numbers(state)[:, PLIES] = game.numbers(other)[:, PLIES] = 0
    elif isinstance(game, PlainRules):
        try:
            return bool(state[0].position == other[0].position)
        except ValueError:  # it holds an array
            return False
    return state.tobytes() == other.tobytes()
