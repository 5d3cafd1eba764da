"""What a game is: rules and features over batches of positions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.board import Board
from gbdtbots.game.features import Feature
from gbdtbots.game.secrets import Secrets

States = NDArray[Any]
"""[n], in the game's own dtype. A parameter called `state` is such an array of length one."""
Moves = NDArray[np.int32]
"""Move numbers, zero or more. A number needs to mean something only together with its state."""
Seats = NDArray[np.int8]
Floats = NDArray[np.float32]
Codes = NDArray[np.uint8]

CHANCE = -1
"""The mover where dice or a deck decide."""
OVER = -2
"""The mover of a finished game."""


class MoveLists(NamedTuple):
    """One list of moves per state, end to end: state i has `moves[offsets[i]:offsets[i + 1]]`."""

    offsets: NDArray[np.int32]  # [n + 1]
    moves: Moves  # [total]

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
        return cls(offsets, np.array([move for moves in lists for move in moves], np.int32))

    def owners(self) -> NDArray[np.intp]:
        """[total]: the state that each move belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def only(self, wanted: NDArray[np.bool_]) -> "MoveLists":
        """The lists of the `wanted` states."""
        sizes = np.diff(self.offsets)
        return MoveLists(np.append(0, sizes[wanted]).cumsum(dtype=np.int32), self.moves[wanted.repeat(sizes)])

    def span(self, state: int) -> slice:
        return slice(self.offsets[state], self.offsets[state + 1])


class Solution(NamedTuple):
    """Results that are certain without a search."""

    values: Floats  # [n]: -1 to 1 for seat 0 under best play, NaN where unknown
    plies: NDArray[np.int16]  # [n]: until the end, 0 once over; the winner must be able to lower it


class Game(ABC):
    """Arrays of states in, new arrays out. No method changes its arguments.

    Only `movers`, `returns`, `stopped_at_limit`, `solve`, `transform` and the display methods are asked about
    finished games, and features only about states in which a seat is to move.
    """

    name: str
    """As a user types it, in one spelling: `mnk:m=9,n=9,k=5`."""
    max_plies: int
    """No game is longer."""
    position_columns: tuple[Feature, ...]
    move_columns: tuple[Feature, ...]
    move_names: tuple[str, ...] = ()
    """Lower-case notation by move number. Else override `move_texts` and `find_moves`."""
    seats = 2
    marks: tuple[str, ...] = ("X", "O")
    """The characters that stand for each seat in `text_board`."""
    symmetries = 1
    """How many ways `transform` can map the board onto itself. Number 0 changes nothing."""
    return_range = (-1.0, 1.0)
    zero_sum = True
    has_chance = False
    has_hidden_information = False
    secrets: Secrets | None = None
    """Who may see what, where the game says so."""
    compiled = True
    """False where the rules run in the interpreter, which calls for smaller defaults."""

    source = ""
    """Set by `load_game`: the text that loads this game again."""
    fingerprint = ""
    """Set by `load_game`: changes whenever the game's code does."""
    _reload: tuple[Any, ...] = ()
    """Set by `load_game`: how a worker loads it, even on a machine that lacks the user's file."""

    @property
    def is_duel(self) -> bool:
        """Whether there are two seats and one gains what the other loses, so that one number values both."""
        return self.seats == 2 and self.zero_sum

    # Rules

    @abstractmethod
    def start(self, count: int) -> States: ...

    @abstractmethod
    def movers(self, states: States) -> Seats:
        """[n]: the seat to move, CHANCE or OVER."""

    @abstractmethod
    def legal_moves(self, states: States) -> MoveLists:
        """At least one move per state. Where chance moves, its possible outcomes."""

    @abstractmethod
    def apply(self, states: States, moves: Moves) -> States:
        """[n]: each state after its move, which the caller knows to be legal."""

    @abstractmethod
    def returns(self, states: States) -> Floats:
        """[n, seats]: each seat's result, within `return_range`. Zeros while a game goes on."""

    def chance_weights(self, states: States, outcomes: MoveLists) -> Floats:
        """[total]: how likely each outcome is, up to a factor per state."""
        return np.ones(len(outcomes.moves), np.float32)

    def stopped_at_limit(self, states: States) -> NDArray[np.bool_]:
        """[n]: whether `max_plies` has ended the game, where its rules would have gone on."""
        return np.zeros(len(states), np.bool_)

    def ending(self, state: States) -> str:
        """Why a finished game ended, in a few words, where its result does not say."""
        return f"drawn at the limit of {self.max_plies} plies" if self.stopped_at_limit(state)[0] else ""

    # Knowledge

    @abstractmethod
    def position_features(self, states: States) -> Codes:
        """[position_columns, n], C-contiguous: each position as its mover sees it."""

    @abstractmethod
    def move_features(self, states: States, moves: MoveLists) -> Codes:
        """[move_columns, total], C-contiguous. `moves` holds legal moves, in any order."""

    def information_states(self, states: States) -> list[Hashable] | None:
        """All that each mover knows, where a game without `secrets` can tell."""
        return None

    def position_fields(self) -> Mapping[str, Callable[[States], NDArray[Any]]]:
        """What `features(self, seat)` in a subclass may read as `self.NAME`: whole numbers, [n, ...]."""
        return {}

    def heuristic(self, states: States) -> Floats:
        """[n]: a guess from -1 to 1 for the mover, which the untrained generation plays by."""
        return np.zeros(len(states), np.float32)

    def solve(self, states: States) -> Solution:
        """Every finished game's result. A game may add positions whose result it can work out exactly."""
        over = self.movers(states) == OVER
        values = np.full(len(states), np.nan, np.float32)
        if over.any():
            values[over] = self.scaled(self.returns(states[over])[:, 0])
        return Solution(values, np.zeros(len(states), np.int16))

    def playouts(self, states: States, rng: np.random.Generator) -> Floats | None:
        """[n, seats]: the returns of one quick random game from each state, which `rollout` plays by.

        None where the game has no faster way to play them than `legal_moves` and `apply`.
        """
        return None

    def scaled(self, returns: Floats) -> Floats:
        """Returns on the scale of values, -1 to 1."""
        low, high = self.return_range
        return ((returns - low) * (2 / (high - low)) - 1).astype(np.float32)

    def transform(self, states: States, symmetry: int) -> States:
        return states

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        """[n]: `moves[i]` of `states[i]`, as a move of the transformed state."""
        return moves

    # Notation and display

    def move_texts(self, states: States, moves: Moves) -> list[str]:
        """`moves[i]` of `states[i]`, in notation without spaces."""
        return list(map(self.move_names.__getitem__, moves.tolist()))

    def find_moves(self, states: States, texts: Sequence[str]) -> Moves:
        """[n]: the inverse of `move_texts`, -1 for any other text. The move need not be legal."""
        return np.fromiter(map(self._move_numbers.get, texts, repeat(-1)), np.int32, len(texts))

    @cached_property
    def _move_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.move_names)}

    def split_moves(self, line: str) -> list[str]:
        """The moves of a typed line. Move numbers such as `12.` and `12)` are dropped."""
        return re.findall(r"[^\s,;]+", re.sub(r"(?<![^\s,;])\d+(?:\.+|\))", " ", line))

    def why_illegal(self, state: States, move: int) -> str:
        """Why the rules forbid a move that `find_moves` knows, as a clause, or empty."""
        return ""

    @abstractmethod
    def text_board(self, state: States) -> str: ...

    def draw(self, state: States) -> Board | None:
        """The position as shapes, or None to be shown as `text_board` with a list of moves."""
        return None

    def __reduce__(self) -> str | tuple[Any, ...]:
        # A worker loads its own copy once, rather than unpickling one with every task.
        return self._reload or super().__reduce__()
