"""Records played out under the rules, side by side. One that breaks them stops alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import OVER, Game, MoveLists, Moves, States
from gbdtbots.game.played import find_rows
from gbdtbots.notation.lines import legal_texts, match_move
from gbdtbots.notation.transcript import Transcript
from gbdtbots.records.record import Record


@dataclass(slots=True)
class Playout:
    seats: list[int] = field(default_factory=list)
    """Who made each legal move."""
    returns: list[float] | None = None
    """The result under the rules, or None if the game is not over."""
    ending: str = ""
    stuck_at: States | None = None
    """The position in which the record's next move is not legal."""
    fault: str = ""
    """Why that move was refused, where the rules do not say."""
    last_word: int | None = None
    """The winner that a result or a resignation after the moves names."""


def play_out(game: Game, records: Sequence[Record], colours: tuple[str, ...]) -> list[Playout]:
    """Also tidies each record: moves get the game's own spelling, and policies lose their illegal moves."""
    playouts = [Playout() for _ in records]
    transcripts = [Transcript(game, record.moves, colours) for record in records]
    lengths = np.array([len(record.moves) for record in records])
    live, states = np.arange(len(records)), game.start(len(records))
    ply = 0
    while len(live):
        movers = game.movers(states)
        moves = np.full(len(live), -1, np.int32)
        if (asked := (movers != OVER) & (lengths[live] > ply)).any():
            moves[asked] = _read_moves(game, states.compress(asked), [records[at] for at in live[asked]], ply)
        for row in np.flatnonzero((moves < 0) & (lengths[live] > ply)).tolist():
            at, state = live[row], states[row : row + 1]
            if records[at].values:  # its figures belong to its moves one by one
                moves[row] = _read_exactly(game, state, records[at], ply)
            else:
                moves[row] = transcripts[at].next_move(state, legal_texts(game, state), ply)
                lengths[at] = len(records[at].moves)
        going = moves >= 0
        if len(stopped := np.flatnonzero(~going)):
            returns = game.returns(states.take(stopped)).tolist()
            for row, result in zip(stopped.tolist(), returns, strict=True):
                record, playout = records[live[row]], playouts[live[row]]
                state = states[row : row + 1]
                transcript = transcripts[live[row]]
                playout.fault, playout.last_word = transcript.fault, transcript.winner
                record.doubt = record.doubt or transcript.doubt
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


def _read_exactly(game: Game, state: States, record: Record, ply: int) -> int:
    move = match_move(game, state, record.moves[ply])
    if move >= 0:
        record.moves[ply] = game.move_texts(state, np.array([move], np.int32))[0]
    return move


def _read_moves(game: Game, states: States, records: list[Record], ply: int) -> Moves:
    """[n]: each record's move at `ply`, or -1 where it is not legal."""
    legal = game.legal_moves(states)
    texts = [record.moves[ply] for record in records]
    moves = _find_legal(game, states, legal, np.arange(len(states)), texts)
    if len(missed := np.flatnonzero(moves < 0)):
        moves[missed] = _find_legal(game, states, legal, missed, [texts[row].lower() for row in missed])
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
