"""Many games as arrays of positions, and how to play them side by side."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game.protocol import OVER, Game, MoveLists, Moves, Seats, States
from gbdtbots.kernels.compiling import kernel

Rows = NDArray[np.int64]
STOP = -1
"""In place of a move: this game goes no further."""


class UnplayableError(Exception):
    """A replay does not fit the game's rules. The message is a clause about its file."""

    def __init__(self, line: int, ply: int, fault: str) -> None:
        super().__init__(
            f"cannot be replayed under the present rules: line {line + 1}, move {ply + 1}, {fault}"
        )


class Positions(NamedTuple):
    """The position before each move, game after game."""

    offsets: Rows  # [games + 1]
    games: Rows  # [n]
    plies: Rows  # [n]
    states: States  # [n]
    seats: Seats  # [n]
    played: Moves  # [n]
    finals: States  # [games]: after each one's last move

    @classmethod
    def of(cls, game: Game, lengths: Rows, states: States, played: Moves, finals: States) -> Self:
        offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        games = np.repeat(np.arange(len(lengths)), lengths)
        plies = np.arange(len(games)) - offsets[games]
        return cls(offsets, games, plies, states, game.movers(states), played, finals)

    def only(self, game: Game, games: Rows) -> "Positions":
        """These games alone, which are given in ascending order."""
        rows = np.isin(self.games, games)
        lengths = np.diff(self.offsets)[games]
        return Positions.of(game, lengths, self.states[rows], self.played[rows], self.finals[games])

    def successors(self) -> States:
        """[n]: the position after each move."""
        after, moved = np.roll(self.states, -1), np.diff(self.offsets) > 0
        after[self.offsets[1:][moved] - 1] = self.finals[moved]
        return after

    def decisions(self) -> tuple[States, MoveLists]:
        """The positions in which a seat moves, each with the move that it made."""
        chosen = self.seats >= 0
        return self.states[chosen], one_each(self.played[chosen])

    def line(self, game: Game, row: int) -> list[str]:
        """The moves of that row's game, up to and with its own."""
        rows = slice(self.offsets[self.games[row]], row + 1)
        return game.move_texts(self.states[rows], self.played[rows])


def one_each(moves: Moves) -> MoveLists:
    return MoveLists(np.arange(len(moves) + 1, dtype=np.int32), moves)


def by_move_text(
    game: Game, states: States, owners: Rows, moves: Moves, numbers: NDArray[Any]
) -> list[dict[str, float] | None]:
    """For each state, its moves' numbers as a replay holds them, or None. `owners` are in ascending order."""
    pairs = list(zip(game.move_texts(states.take(owners), moves), numbers.tolist(), strict=True))
    bounds = np.searchsorted(owners, np.arange(len(states) + 1)).tolist()
    return [dict(pairs[first:end]) or None for first, end in pairwise(bounds)]


def play_out(game: Game, count: int, choose: Callable[[int, Rows, States], Moves]) -> Positions:
    """`choose` gets the ply, the games that are left and their states. Each gets a legal move or STOP."""
    live, states = np.arange(count), game.start(count)
    finals = states.copy()
    steps = [(live[:0], states[:0], np.empty(0, np.int32))]
    while len(live):
        moves = choose(len(steps) - 1, live, states)
        if (stops := moves == STOP).any():
            finals[live[stops]] = states[stops]
            live, states, moves = live[~stops], states.compress(~stops), moves[~stops]
        if len(live):
            steps.append((live, states, moves))
            states = game.apply(states, moves)
    games, states, played = map(np.concatenate, zip(*steps, strict=True))
    order = np.argsort(games, kind="stable")
    return Positions.of(game, np.bincount(games, minlength=count), states.take(order), played[order], finals)


def replayed(game: Game, lines: Sequence[Sequence[str]]) -> Positions:
    """The games whose moves have these texts."""
    lengths = np.array(list(map(len, lines)), np.int64)
    firsts, texts = lengths.cumsum() - lengths, np.array(list(chain.from_iterable(lines)), object)

    def choose(ply: int, live: Rows, states: States) -> Moves:
        def require(holds: NDArray[np.bool_], fault: str) -> None:
            if not holds.all():
                line = live[holds.argmin()]
                raise UnplayableError(line, ply, f"'{lines[line][ply]}' {fault}")

        moves, going = np.full(len(live), STOP, np.int32), lengths[live] > ply
        if len(live := live[going]):
            states = states.compress(going)
            require(game.movers(states) != OVER, "comes after the end")
            moves[going] = found = game.find_moves(states, texts[firsts[live] + ply].tolist())
            require(find_rows(game.legal_moves(states), np.arange(len(live)), found) >= 0, "is illegal")
        return moves

    return play_out(game, len(lines), choose)


@kernel
def find_rows(legal: MoveLists, owners: Rows, moves: Moves) -> Rows:
    """Where `moves[i]` stands in the list of state `owners[i]`, as an index into `legal.moves`, or -1."""
    rows = np.full(len(moves), -1, np.int64)
    for index in range(len(moves)):
        for row in range(legal.offsets[owners[index]], legal.offsets[owners[index] + 1]):
            if legal.moves[row] == moves[index]:
                rows[index] = row
                break
    return rows
