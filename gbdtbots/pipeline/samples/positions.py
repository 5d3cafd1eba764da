"""Replays played out again under the rules, all side by side."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import OVER, Game, MoveLists, Moves, Seats, States, kernel
from gbdtbots.game.results import stored_limit_result
from gbdtbots.store.replays import Replay

Rows = NDArray[np.int64]

AGAINST_THE_RULES = "cannot be replayed under the present rules"


class UnplayableError(Exception):
    """A replay does not fit the game's rules. The message is a clause about its file."""

    def __init__(self, line: int, ply: int, fault: str) -> None:
        super().__init__(f"{AGAINST_THE_RULES}: line {line + 1}, move {ply + 1}, {fault}")


class Positions(NamedTuple):
    """The position before each move, game after game."""

    offsets: Rows  # [games + 1]
    games: Rows  # [n]
    plies: Rows  # [n]
    states: States  # [n]
    seats: Seats  # [n]
    played: Moves  # [n]


def walk(game: Game, replays: list[Replay]) -> Positions:
    lengths = np.array([len(replay.moves) for replay in replays])
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    games = np.repeat(np.arange(len(replays)), lengths)
    plies = np.arange(len(games)) - offsets[games]
    texts = np.array(list(chain.from_iterable(replay.moves for replay in replays)), object)
    seats = np.fromiter(chain.from_iterable(replay.seats for replay in replays), np.int64, len(games))

    def require(holds: NDArray[np.bool_], rows: Rows, fault: str) -> None:
        if not holds.all():
            row = rows[holds.argmin()]
            raise UnplayableError(games[row], plies[row], f"'{texts[row]}' {fault}")

    live, current = np.arange(len(replays)), game.start(len(replays))
    states, played = np.empty(len(games), current.dtype), np.empty(len(games), np.int32)
    for ply in range(lengths.max()):
        going_on = lengths[live] > ply
        live, current = live[going_on], current.compress(going_on)
        rows = offsets[live] + ply
        movers = game.movers(current)
        require(movers != OVER, rows, "comes after the end")
        require(movers == seats[rows], rows, "was made by another seat")
        moves = game.find_moves(current, texts[rows].tolist())
        require(find_rows(game.legal_moves(current), np.arange(len(live)), moves) >= 0, rows, "is illegal")
        states.put(rows, current)
        played[rows] = moves
        current = game.apply(current, moves)
        if (ending := lengths[live] == ply + 1).any():
            _require_results(game, replays, live[ending], current.compress(ending))
    return Positions(offsets, games, plies, states, seats.astype(np.int8), played)


def _require_results(game: Game, replays: list[Replay], lines: Rows, finals: States) -> None:
    """Only an imported game may have a result before its end, as after a resignation."""
    over, stopped = game.movers(finals) == OVER, game.stopped_at_limit(finals)
    ends = zip(lines.tolist(), over, stopped, game.returns(finals).tolist(), strict=True)
    for line, is_over, is_stopped, returns in ends:
        replay, fault = replays[line], ""
        if replay.returns is None or (replay.returns == returns and is_over):
            continue
        if is_stopped and _are_same(replay.returns, [stored_limit_result(game)] * game.seats):
            continue
        if not is_over:
            fault = "no longer ends the game" * (replay.generation is not None)
        elif not _are_same(returns, replay.returns):
            fault = f"now ends the game with the result {returns}, and {replay.returns} is stored"
        if fault:
            raise UnplayableError(line, len(replay.moves) - 1, f"'{replay.moves[-1]}' {fault}")


def _are_same(returns: list[float], others: list[float]) -> bool:
    return len(returns) == len(others) and np.allclose(returns, others, atol=1e-4)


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
