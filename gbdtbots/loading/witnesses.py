"""Games that a model keeps, with digests of what the rules and each feature said about them.

After an edit, playing them again shows whether the model would still get what it was fitted on.
"""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.batch import Batch
from gbdtbots.features.groups import ColumnReader, GroupedGame
from gbdtbots.game import CHANCE, OVER, Codes, Game, MoveLists, States
from gbdtbots.game.played import Positions, UnplayableError, one_each, replayed

Keys = NDArray[np.uint64]

MOVES_PER_POSITION = 2
"""Beside the played moves, all the moves of some positions are described: this many on average."""
THE_RULES = "(the rules)"
"""Among the names of changed features."""


@dataclass(frozen=True)
class Witnesses:
    code: str
    """The game's fingerprint. While that is the same, there is no need to play them."""
    games: tuple[str, ...]
    """The moves of each, with spaces between."""
    rules: str
    columns: dict[str, str]


class Testimony:
    """Some games, played again under a game's present code."""

    def __init__(self, game: Game, games: Sequence[str]) -> None:
        self._game, self._games = game, tuple(games)
        self._positions = replayed(game, [moves.split() for moves in games])

    def witnesses(self, names: Collection[str], of_moves: bool) -> Witnesses:
        """For a model that reads these columns."""
        game = self._game
        states, played = self._positions.decisions()
        batches, columns = [(states, played if of_moves else None)], game.position_columns
        if of_moves:
            stride = 1 + len(game.legal_moves(states).moves) // (MOVES_PER_POSITION * len(states))
            batches.append((some := states[::stride].copy(), game.legal_moves(some)))
            columns = game.move_columns
        places = [place for place, column in enumerate(columns) if column.name in names]
        totals = np.zeros(len(places), np.uint64)
        for number, (states, moves) in enumerate(batches):
            weights = _weights(len(states), number)
            codes = self._codes(states, moves, names)[places].astype(np.uint16)
            # A sum, so that the order of legal moves is of no account.
            totals += (codes * (codes + 1)) @ (weights if moves is None else weights[moves.owners()])
        digests = {
            columns[at].name: f"{total >> 24:010x}" for at, total in zip(places, totals.tolist(), strict=True)
        }
        return Witnesses(game.fingerprint, self._games, _rules_digest(game, self._positions), digests)

    def _codes(self, states: States, moves: MoveLists | None, names: Collection[str]) -> Codes:
        game = self._game
        if isinstance(game, GroupedGame):
            features = game.of_positions if moves is None else game.of_moves
            return ColumnReader(features, names)(Batch(states, moves))
        return game.position_features(states) if moves is None else game.move_features(states, moves)


def changes(game: Game, stored: Witnesses, of_moves: bool) -> list[str]:
    """The columns that no longer give what they gave, or `THE_RULES`."""
    try:
        now = Testimony(game, stored.games).witnesses(stored.columns.keys(), of_moves)
    except UnplayableError:
        return [THE_RULES]
    if now.rules != stored.rules:
        return [THE_RULES]
    return [name for name, digest in stored.columns.items() if now.columns.get(name) != digest]


def _weights(count: int, salt: int) -> Keys:
    """Random-looking, and the same in every version of NumPy."""
    return np.frombuffer(hashlib.shake_128(bytes([salt])).digest(8 * count), "<u8")


def _rules_digest(game: Game, positions: Positions) -> str:
    """Of the movers, the counts of legal moves, the odds of what chance did, and the results."""
    counts = np.diff(game.legal_moves(positions.states).offsets)
    numbers: list[NDArray[np.generic]] = [positions.seats, counts]
    if (rolled := positions.seats == CHANCE).any():
        states = positions.states[rolled]
        outcomes = game.legal_moves(states)
        totals = np.add.reduceat(
            game.chance_weights(states, outcomes), outcomes.offsets[:-1], dtype=np.float64
        )
        numbers.append(game.chance_weights(states, one_each(positions.played[rolled])) / totals)
    ended = (game.movers(positions.finals) == OVER) & ~game.stopped_at_limit(positions.finals)
    numbers += [ended, game.returns(positions.finals[ended]).ravel()]
    # The odd factor keeps usual fractions away from where two machines might round differently.
    whole = np.rint(np.concatenate(numbers, dtype=np.float64) * 9973.1).astype("<i8")
    return hashlib.sha256(whole.tobytes()).hexdigest()[:16]
