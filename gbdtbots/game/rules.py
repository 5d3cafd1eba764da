"""A game as plain loops about one position, which gbdtbots compiles."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, Self

from gbdtbots.game.board import Board
from gbdtbots.game.grid import Grid
from gbdtbots.game.results import draw_result, loss_result


class Rules(ABC):
    """Write `legal_moves` and `play`, and `start` unless the game begins with an empty grid.

    The position is `self`: `self.turn`, `self.cells` if there is a grid, and whatever whole numbers and lists
    of them `start` sets. A list keeps its length. `play` changes the position in place.

    A move is a whole number, or a tuple of up to four, in the same form for all moves of the game.
    The parameters of `__init__`, if there is one, are the game's, as in `hex:size=7`.

    `fields = {"points": Field(per="seat"), ...}` says what the position's numbers are.
    """

    grid: Grid | None = None
    seats: int = 2
    return_range: tuple[float, float] = (-1, 1)
    """The worst and the best result of a seat."""
    zero_sum: bool = True
    """Whether one seat gains just what the others lose."""
    max_plies: int = 1000
    """A game that lasts this long is a draw."""
    has_chance: bool | None = None
    """Whether `self.turn` can be CHANCE. Unless you say, it can if the class's code mentions that."""
    has_hidden_information: bool = False
    """It follows from any `Field(seen_by=...)` in `fields`."""
    symmetries: str | Sequence[str] | None = None
    """Those of the grid, such as `["left_right"]`, `"all"` or `"none"`. Otherwise they are tried out."""
    compiled: bool = True
    """Set it to False to run the same code in the interpreter, for `print` and a debugger."""

    turn: int
    """The seat to move, from 0, or CHANCE where dice decide. It starts at 0, and only you change it."""
    cells: list[int]
    """What the grid holds, row by row. It starts EMPTY."""
    _over: int
    _results: list[float]

    def start(self) -> None:  # noqa: B027
        """Set up the position before the first move."""

    @abstractmethod
    def legal_moves(self) -> Iterable[Any]:
        """Return or yield at least one move. Where chance moves, all that can happen."""

    @abstractmethod
    def play(self, move: Any) -> None:
        """Make a legal move, and set `self.turn`. To end the game, call `win`, `tie` or `finish`."""

    def win(self, seat: int) -> None:
        """End the game, won by `seat`."""
        if not 0 <= seat < self.seats:
            raise ValueError("win takes a seat, counted from 0. A piece's number is its seat + 1.")
        for other in range(self.seats):
            self._results[other] = loss_result(self)
        self._results[seat] = self.return_range[1]
        self._over = 1

    def tie(self) -> None:
        """End the game in a draw."""
        for seat in range(self.seats):
            self._results[seat] = draw_result(self)
        self._over = 1

    def finish(self, results: Sequence[float]) -> None:
        """End the game with a result for each seat, within `return_range`."""
        if len(results) != self.seats:
            raise ValueError("finish takes one result for each seat")
        for seat in range(self.seats):
            self._results[seat] = results[seat]
        self._over = 1

    def __copy__(self) -> Self:
        """`copy(self)` has lists of its own, so that a move can be tried on it."""
        other = object.__new__(type(self))
        for name, value in vars(self).items():
            vars(other)[name] = deepcopy(value) if isinstance(value, list) else value
        return other

    def is_public(self, move: Any) -> bool:
        """Whether all seats see this move, which is about to be made. A game with hidden fields must say."""
        return True

    def probability(self, move: Any) -> float:
        """How likely chance is to make this move, relative to the others."""
        return 1

    def features(self, seat: int) -> Mapping[str, float]:
        """Numbers of your own about how `seat` stands, written out as `return {"name": ..., ...}`."""
        return {}

    # These are never compiled, so they may use all of Python.

    def notation(self, move: Any) -> str | None:
        """A move as people type it. None leaves it to the grid: `c3`, `a2a3`, `pass`."""
        return None

    def caption(self, seat: int) -> str:
        """A few words beside a seat's name on a grid's page, such as its score."""
        return ""

    def draw(self) -> Board | None:
        """The position as shapes for the browser. None leaves it to the grid. `__str__` is the text board."""
        return None
