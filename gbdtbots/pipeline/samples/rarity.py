"""The rarest lines among a shard's games: they are audited, and become the witnesses of its models."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.groups import GroupedGame
from gbdtbots.game import Codes, Game, kernel
from gbdtbots.game.played import Positions, Rows
from gbdtbots.loading.adapters.peeking import audit_secrets
from gbdtbots.loading.audit import audit_compiler, audit_symmetries
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.replays import Replay
from gbdtbots.store.shards import Samples

SIMULATIONS_PER_INTERPRETED_ROW = 12_000
SIMULATIONS_PER_MIRRORED_ROW = 1_000
"""These keep the audit to about a hundredth of the time that the games took."""
FEWEST_ROWS, MOST_ROWS = 8, 20_000


def rarest_rows(game: Game, positions: Positions, values: Samples) -> Rows:
    """For each result, length, move and code of a feature, a row that has it. The rarest come first."""
    counts, firsts = _census(values.features, _own_columns(game))
    seen = values.meta[firsts[counts > 0]]
    found = [(positions.offsets[seen["game"]] + seen["ply"], counts[counts > 0])]
    lengths = np.diff(positions.offsets)
    lasts, moved = positions.offsets[1:] - 1, lengths > 0
    for rows, keys in (
        (lasts[moved], game.returns(positions.finals[moved])),
        (lasts[moved], lengths[moved]),
        (np.arange(len(positions.played)), positions.played),
    ):
        _, places, times = np.unique(
            keys, return_index=True, return_counts=True, axis=0 if keys.ndim > 1 else None
        )
        found.append((rows[places], times))
    rows, times = map(np.concatenate, zip(*found, strict=True))
    return _distinct(rows[np.argsort(times, kind="stable")])


def _own_columns(game: Game) -> Rows:
    """A grid's cells and geometry follow from the moves, and are no author's to change."""
    if not isinstance(game, GroupedGame):
        return np.arange(len(game.position_columns))
    return np.flatnonzero(
        [group.source == "own" for group in game.of_positions.groups for _ in group.columns]
    )


@kernel
def _census(features: Codes, columns: Rows) -> tuple[Rows, Rows]:
    """[columns, codes]: how many rows have each code, and one of those rows."""
    counts, places = np.zeros((len(columns), 256), np.int64), np.zeros((len(columns), 256), np.int64)
    for row in range(len(features)):
        for number, column in enumerate(columns):
            counts[number, features[row, column]] += 1
            places[number, features[row, column]] = row
    return counts, places


def _distinct(numbers: NDArray[np.integer]) -> Rows:
    """In their order."""
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])].astype(np.int64)


def _games_within(positions: Positions, rare: Rows, plies: int) -> Rows:
    """The games of the `rare` rows and then the others, for so many plies, and at least one."""
    games = _distinct(np.append(positions.games[rare], np.arange(len(positions.finals))))
    return games[: 1 + np.searchsorted(np.diff(positions.offsets)[games].cumsum(), plies)]


def witness_games(game: Game, replays: list[Replay], positions: Positions, rare: Rows) -> list[str]:
    games = _games_within(positions, rare, pace_of(game).witness_plies // 3)
    return [" ".join(replays[number].moves) for number in games.tolist()]


def audit(game: Game, replays: list[Replay], positions: Positions, rare: Rows) -> None:
    simulations = sum(replay.simulations for replay in replays)
    interpreted, mirrored = (
        min(max(simulations // each, FEWEST_ROWS), MOST_ROWS)
        for each in (SIMULATIONS_PER_INTERPRETED_ROW, SIMULATIONS_PER_MIRRORED_ROW)
    )
    audit_compiler(game, positions, rare[:interpreted])
    audit_secrets(game, positions, rare)
    audit_symmetries(game, positions.only(game, np.sort(_games_within(positions, rare, mirrored))))
