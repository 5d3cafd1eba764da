"""Replays played out again under the rules, all side by side."""

from itertools import chain

import numpy as np

from gbdtbots.game import OVER, Game, States
from gbdtbots.game.played import Positions, Rows, UnplayableError, replayed
from gbdtbots.game.results import stored_limit_result
from gbdtbots.store.replays import Replay


def walk(game: Game, replays: list[Replay]) -> Positions:
    positions = replayed(game, [replay.moves for replay in replays])
    seats = np.fromiter(
        chain.from_iterable(replay.seats for replay in replays), np.int64, len(positions.seats)
    )
    if (wrong := seats != positions.seats).any():
        line, ply = positions.games[wrong.argmax()], positions.plies[wrong.argmax()]
        raise UnplayableError(line, ply, f"'{replays[line].moves[ply]}' was made by another seat")
    lines = np.flatnonzero(np.diff(positions.offsets))
    _require_results(game, replays, lines, positions.finals[lines])
    return positions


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
