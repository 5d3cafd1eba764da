"""From one replay file to a shard of value and policy samples."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Game, MoveLists
from gbdtbots.game.played import Positions, Rows, UnplayableError
from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.loading.discovery import is_namesake, title_of
from gbdtbots.models.fitted import columns_of
from gbdtbots.models.seats import for_seats
from gbdtbots.pipeline.samples.labels import Labeller
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.pipeline.samples.rarity import audit, rarest_rows, witness_games
from gbdtbots.seeds import derive_seed, seeded
from gbdtbots.store.manifests import DamagedFileError, checksum, file_checksum
from gbdtbots.store.replays import Replay, decode_replays, read_replays, unusable
from gbdtbots.store.shards import (
    MODEL_KINDS,
    POLICY_META,
    VALUE_META,
    ModelKind,
    Samples,
    Shard,
    ShardManifest,
)

LABELS_VERSION = 2
"""Raise this when the same replays and settings would give other samples."""


class OtherRulesError(DamagedFileError):
    """A replay file does not fit the game's present rules."""


def shard_recipe(game: Game, labeller: Labeller) -> str:
    columns = [(feature.name, feature.meaning) for kind in MODEL_KINDS for feature in columns_of(game, kind)]
    return checksum(
        repr(
            (LABELS_VERSION, game.name, game.fingerprint, game.symmetries, columns, labeller.recipe)
        ).encode()
    )


def count_games(shard: Shard) -> int:
    """Raises if the replay file is damaged. One that a shard was built from needs only its checksum."""
    manifest = shard.manifest()
    if manifest and manifest.replays_checksum == file_checksum(shard.replays):
        return len(manifest.families)
    return len(read_replays(shard.replays))


@dataclass(frozen=True)
class ShardTask:
    game: Game
    labeller: Labeller
    content: bytes
    name: str

    def __call__(self) -> tuple[dict[ModelKind, Samples], ShardManifest]:
        started = time.perf_counter()
        replays = decode_replays(self.content, self.name)
        if strangers := {replay.game for replay in replays} - {self.game.name}:
            raise unusable(self.name, f"holds games of {min(strangers)}, not {self.game.name}")
        if others := {replay.built_in for replay in replays if is_namesake(self.game, replay.built_in)}:
            raise unusable(self.name, f"holds games of {title_of(self.game.name, bool(others.pop()))}")
        try:
            positions = walk(self.game, replays)
            samples = make_samples(self.game, replays, positions, self.labeller)
        except UnplayableError as error:
            raise OtherRulesError(str(unusable(self.name, str(error)))) from None
        rare = rarest_rows(self.game, positions, samples["value"])
        audit(self.game, replays, positions, rare)
        return samples, ShardManifest(
            replays_checksum=checksum(self.content),
            recipe=shard_recipe(self.game, self.labeller),
            families=[derive_seed(replay.parent or replay.id) >> 16 for replay in replays],
            columns={kind: [feature.name for feature in columns_of(self.game, kind)] for kind in MODEL_KINDS},
            rows={kind: len(samples[kind].labels) for kind in MODEL_KINDS},
            witnesses=witness_games(self.game, replays, positions, rare),
            seconds=time.perf_counter() - started,
        )


def make_samples(
    game: Game, replays: list[Replay], positions: Positions, labeller: Labeller
) -> dict[ModelKind, Samples]:
    of_positions, of_moves = labeller.labels(game, replays, positions)
    # Each position gets a run of consecutive symmetries, from a random start.
    first_symmetry = seeded(replays[0].id).integers(game.symmetries, size=len(positions.games))

    def copies(chosen: Rows) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        if labeller.as_recorded:  # a mirror image would show moves that the records do not
            yield 0, np.ones(len(chosen), bool)
            return
        for symmetry in range(game.symmetries):
            if (
                wanted := (symmetry - first_symmetry[chosen]) % game.symmetries < labeller.settings.symmetries
            ).any():
                yield symmetry, wanted

    chosen, labels = of_positions
    value, seats = [], labels.shape[1] if labels.ndim > 1 else 1
    for symmetry, wanted in copies(chosen):
        rows = chosen[wanted]
        features = game.position_features(game.transform(positions.states.take(rows), symmetry))
        meta = _meta(VALUE_META, positions, rows.repeat(seats), symmetry)
        value.append(Samples(meta, for_seats(game, features, seats).T, labels[wanted].ravel()))

    policy = []
    if of_moves:
        chosen, legal, labels = of_moves
        counts = np.diff(legal.offsets)
        for symmetry, wanted in copies(chosen):
            rows, (offsets, listed) = chosen[wanted], legal.only(wanted)
            states = positions.states.take(rows)
            moves = game.transform_moves(states.repeat(counts[wanted]), listed, symmetry)
            features = game.move_features(game.transform(states, symmetry), MoveLists(offsets, moves))
            meta = _meta(POLICY_META, positions, rows, symmetry).repeat(counts[wanted])
            meta["move"] = moves
            policy.append(Samples(meta, features.T, labels[wanted.repeat(counts)]))

    return {
        "value": _joined(value, VALUE_META, len(columns_of(game, "value"))),
        "policy": _joined(policy, POLICY_META, len(game.move_columns)),
    }


def _meta(layout: np.dtype[Any], positions: Positions, rows: Rows, symmetry: int) -> NDArray[Any]:
    meta = np.zeros(len(rows), layout)
    meta["game"], meta["ply"] = positions.games[rows], positions.plies[rows]
    meta["seat"], meta["symmetry"] = positions.seats[rows], symmetry
    return meta


@lean_kernel
def _transpose_into(features: Codes, out: Codes) -> None:
    """In blocks that stay in the cache, several times as fast as NumPy."""
    columns, rows = features.shape
    for start in range(0, rows, 64):
        for column in range(columns):
            for row in range(np.uint64(start), np.uint64(min(start + 64, rows))):
                out[row, column] = features[column, row]


def _joined(parts: list[Samples], layout: np.dtype[Any], columns: int) -> Samples:
    rows = sum(len(part.labels) for part in parts)
    whole = Samples(np.empty(rows, layout), np.empty((rows, columns), np.uint8), np.empty(rows, np.float32))
    start = 0
    for meta, features, labels in parts:
        place = slice(start, start := start + len(labels))
        # NumPy copies records field by field, and plain bytes many times as fast.
        whole.meta[place].view(np.uint8)[:], whole.labels[place] = meta.view(np.uint8), labels
        _transpose_into(features.T, whole.features[place])
    return whole
