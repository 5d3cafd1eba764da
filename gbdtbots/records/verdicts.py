"""From a record that has been played out to its replay, or to the reason why it has none."""

import xxhash

from gbdtbots.game import CHANCE, Game
from gbdtbots.game.results import returns_of, winner_of
from gbdtbots.loading.discovery import is_built_in
from gbdtbots.notation.lines import why_not
from gbdtbots.records.record import LONGEST_NAME, Record, Rejection, same_name, tidy_name
from gbdtbots.records.referee import Playout
from gbdtbots.records.results import agree, describe
from gbdtbots.records.trust import FROM_ZERO, counts_from_zero
from gbdtbots.store.replays import Replay

UNKNOWN_PLAYER = "unknown"


def game_key(moves: list[str]) -> bytes:
    """Two games are the same if their moves are."""
    return xxhash.xxh3_128_digest(" ".join(moves).encode())


def bad_move(game: Game, record: Record, playout: Playout, explain: bool) -> Rejection:
    """Saying why a move is illegal costs more than replaying a game, so it is done only with `explain`."""
    assert playout.stuck_at is not None
    number = len(playout.seats) + 1
    move = record.moves[number - 1][:40]
    reason = playout.fault or (why_not(game, playout.stuck_at, move) if explain else "")
    if explain and counts_from_zero(game, move):
        reason += f". {FROM_ZERO}"
    return Rejection(*record.place, f"Move {number}: {reason}", number, move)


def settle_result(game: Game, record: Record, playout: Playout) -> Rejection | None:
    """Give a game of legal moves the result that its last words name, and check all that it states."""
    last_word = None if playout.last_word is None else returns_of(game, playout.last_word)
    if last_word and record.returns and not agree(last_word, record.returns):
        one, other = describe(winner_of(record.returns)), describe(winner_of(last_word))
        record.doubt = f"The record says {one}, but its last words say {other}. Mend one of them."
    stated = record.returns = record.returns or last_word
    low, high = game.return_range
    if not record.moves:
        reason = "The game has no moves."
    elif playout.returns is None and record.doubt:
        reason = record.doubt
    elif stated is not None and (len(stated) != game.seats or not low <= min(stated) <= max(stated) <= high):
        reason = f"Its result must be {game.seats} numbers from {low:g} to {high:g}."
    elif stated and playout.returns and not agree(stated, playout.returns):
        said, real = describe(winner_of(stated)), describe(winner_of(playout.returns))
        reason = f"The record says {said}, but its moves end in {real}. Mend the result or the moves."
    else:
        return None
    return Rejection(*record.place, reason)


def make_replay(game: Game, record: Record, playout: Playout, player: str | None) -> Replay:
    """With `player`, the moves of the others teach no policy."""
    names = [*record.players, *[""] * game.seats][: game.seats]
    players = [tidy_name(name) or UNKNOWN_PLAYER for name in names]
    teaches = {seat: player is None or same_name(name, player) for seat, name in enumerate(names)}
    teaches[CHANCE] = False
    if record.policies:
        policies = [
            {move: weight for move, weight in (policy or {}).items() if weight > 0} or None
            for policy in record.policies
        ]
    else:
        policies = [{move: 1} for move in record.moves]
    values = [None if value is None else min(max(value, -1), 1) for value in record.values]
    return Replay(
        id=f"import-{record.id[:LONGEST_NAME] or game_key(record.moves)[:8].hex()}",
        game=game.name,
        built_in=is_built_in(game),
        players=players,
        parent=record.parent and f"import-{record.parent[:LONGEST_NAME]}",
        opening=min(max(record.opening, 0), len(record.moves)),
        returns=playout.returns or (list(record.returns) if record.returns else None),
        ending=playout.ending if playout.returns else "stopped before the end",
        moves=record.moves,
        seats=playout.seats,
        values=values or [None] * len(record.moves),
        policies=[
            policy if teaches[seat] else None for policy, seat in zip(policies, playout.seats, strict=True)
        ],
    )
