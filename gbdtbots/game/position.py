"""A game in plain Python: one class about one position."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from gbdtbots.game.board import Board


class Position(ABC):
    """Write the four abstract methods, and `features` or a `grid`.

    No method may change the position or draw a random number.

    Seats count from 0. A move is any hashable value, such as a number, a string or a tuple of them.
    `str(position)` is the text board. Only `outcome`, `transform`, `draw` and `str` are asked of a
    finished game.

    A class with `grid = Grid(rows, columns)` keeps its board in `cells`, and needs no `features`.
    `fields = {"points": Field(per="seat"), ...}` says what its other attributes are.
    """

    seats: ClassVar[int] = 2
    return_range: ClassVar[tuple[float, float]] = (-1, 1)
    """The worst and the best result of a seat."""
    zero_sum: ClassVar[bool] = True
    """Whether one seat gains just what the others lose."""
    max_plies: ClassVar[int] = 1000
    """A game that lasts this long is a draw."""
    has_chance: ClassVar[bool] = False
    """Whether `mover` can be CHANCE."""
    has_hidden_information: ClassVar[bool] = False
    """Whether a position holds something that the mover may not see. `Field(seen_by=...)` says what."""
    symmetries: ClassVar[int | str | Sequence[str]] = 1
    """How many ways `transform` maps the board onto itself, counting the way that changes nothing.

    Or those of a `grid`, such as `["left_right"]`, `"all"` or `"none"`. Unless you say, they are tried out.
    """
    look_ahead: ClassVar[bool] = True
    """Describe each move by the features of the position after it. Turn it off where that is too slow.

    It is never done in a game with chance or hidden information.
    """

    @classmethod
    def start(cls) -> Self:
        """The position before the first move."""
        return cls()

    @abstractmethod
    def mover(self) -> int:
        """The seat to move, or CHANCE where dice or a deck decide."""

    @abstractmethod
    def legal_moves(self) -> Sequence[Any]:
        """At least one move, always in the same order. Where chance moves, all that can happen."""

    @abstractmethod
    def apply(self, move: Any) -> "Position":
        """A new position: this one after a legal move."""

    @abstractmethod
    def outcome(self) -> Sequence[float] | None:
        """None while the game goes on, then each seat's result: `(1, -1)` if seat 0 won."""

    def features(self, seat: int) -> Mapping[str, float]:
        """Named numbers that say how `seat` stands, from what it may see. The names never vary.

        With `look_ahead`, `seat` may be the one that has just moved.
        """
        return {}

    def move_features(self, move: Any) -> Mapping[str, float]:
        """Named numbers about a legal move. The models get them beside `features` and the move itself."""
        return {}

    def is_public(self, move: Any) -> bool:
        """Whether all seats see this move, which is about to be made. A game with hidden fields must say."""
        return True

    def probability(self, move: Any) -> float:
        """How likely chance is to make this move, relative to the others."""
        return 1

    def heuristic(self, seat: int) -> float:
        """A guess from -1 (lost) to 1 (won) for `seat`, which the untrained generation plays by."""
        return 0

    def notation(self, move: Any) -> str:
        """A legal move as people type it and replays store it. Spaces and commas become underscores."""
        return "-".join(map(str, move)) if isinstance(move, tuple) else str(move)

    def transform(self, symmetry: int) -> "Position":
        """This position mirrored or turned, for `symmetry` from 1 to `symmetries - 1`."""
        raise NotImplementedError("a game with symmetries needs transform(self, symmetry)")

    def transform_move(self, move: Any, symmetry: int) -> Any:
        """A legal move, as a move of the transformed position."""
        raise NotImplementedError("a game with symmetries needs transform_move(self, move, symmetry)")

    def caption(self, seat: int) -> str:
        """A few words beside a seat's name on a grid's page, such as its score."""
        return ""

    def draw(self) -> Board | None:
        """The position as shapes for the browser, with a target for each legal move's notation."""
        return None

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"
