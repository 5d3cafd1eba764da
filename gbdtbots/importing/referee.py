"""Records played out under the rules, side by side. One that breaks them stops alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import OVER, Game, MoveLists, Moves, States
from gbdtbots.game.notation import match_move
from gbdtbots.importing.record import Record
from gbdtbots.importing.results import SCORES, returns_of
from gbdtbots.pipeline.samples.positions import find_rows


@dataclass(slots=True)
class Playout:
    seats: list[int] = field(default_factory=list)
    """Who made each legal move."""
    returns: list[float] | None = None
    """The result under the rules, or None if the game is not over."""
    ending: str = ""
    stuck_at: States | None = None
    """The position in which the record's next move is not legal."""


def play_out(game: Game, records: Sequence[Record]) -> list[Playout]:
    """Also tidies each record: moves get the game's own spelling, and policies lose their illegal moves."""
    playouts = [Playout() for _ in records]
    lengths = np.array([len(record.moves) for record in records])
    live, states = np.arange(len(records)), game.start(len(records))
    ply = 0
    while len(live):
        movers = game.movers(states)
        moves = np.full(len(live), -1, np.int32)
        if (asked := (movers != OVER) & (lengths[live] > ply)).any():
            moves[asked] = _read_moves(game, states.compress(asked), [records[at] for at in live[asked]], ply)
        going = moves >= 0
        if len(stopped := np.flatnonzero(~going)):
            returns = game.returns(states.take(stopped)).tolist()
            for row, result in zip(stopped.tolist(), returns, strict=True):
                record, playout = records[live[row]], playouts[live[row]]
                state = states[row : row + 1]
                _take_score(game, record, ply)
                if len(record.moves) > ply:
                    playout.stuck_at = state
                elif movers[row] == OVER:
                    playout.returns, playout.ending = result, game.ending(state)
        live = live[going]
        for at, seat in zip(live.tolist(), movers[going].tolist(), strict=True):
            playouts[at].seats.append(seat)
        if len(live):
            states = game.apply(states.compress(going), moves[going])
        ply += 1
    return playouts


def _take_score(game: Game, record: Record, ply: int) -> None:
    """A last word such as 1-0 is the result. It is looked at only now, since it may also be a move."""
    if len(record.moves) == ply + 1 and not record.values and game.seats == 2:
        word = record.moves[ply].strip("[](){}")
        if word in SCORES:
            record.moves.pop()
            record.returns = record.returns or returns_of(game, SCORES[word])


def _read_moves(game: Game, states: States, records: list[Record], ply: int) -> Moves:
    """[n]: each record's move at `ply`, or -1 where it is not legal."""
    legal = game.legal_moves(states)
    texts = [record.moves[ply] for record in records]
    moves = _find_legal(game, states, legal, np.arange(len(states)), texts)
    if len(missed := np.flatnonzero(moves < 0)):
        moves[missed] = _find_legal(game, states, legal, missed, [texts[row].lower() for row in missed])
        if not game.move_names:  # then its notation may have capitals
            for row in np.flatnonzero(moves < 0):
                moves[row] = match_move(game, states[row : row + 1], texts[row])
        mended = missed[moves[missed] >= 0]
        for row, text in zip(mended, game.move_texts(states.take(mended), moves[mended]), strict=True):
            records[row].moves[ply] = text
    _trim_policies(game, states, legal, records, ply)
    return moves


def _find_legal(
    game: Game, states: States, legal: MoveLists, owners: NDArray[np.int64], texts: list[str]
) -> Moves:
    moves = game.find_moves(states.take(owners), texts)
    return np.where(find_rows(legal, owners, moves) >= 0, moves, -1).astype(np.int32)


def _trim_policies(game: Game, states: States, legal: MoveLists, records: list[Record], ply: int) -> None:
    """Another program may have searched moves that these rules forbid."""
    policies = {
        row: policy
        for row, record in enumerate(records)
        if record.policies and (policy := record.policies[ply])
    }
    if not policies:
        return
    owners = np.repeat(list(policies), list(map(len, policies.values())))
    texts = list(chain.from_iterable(policies.values()))
    for at in np.flatnonzero(_find_legal(game, states, legal, owners, texts) < 0):
        del policies[owners[at]][texts[at]]
