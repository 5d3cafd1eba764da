"""Stage two: the pool turns each replay file into a shard of value and policy samples."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Game, MoveLists, kernel
from gbdtbots.models.bot import columns_of
from gbdtbots.pipeline.labels import policy_labels, value_labels
from gbdtbots.pipeline.positions import Positions, Rows, UnplayableError, walk
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed, seeded
from gbdtbots.settings import SampleSettings
from gbdtbots.store.manifests import checksum, file_checksum
from gbdtbots.store.replays import Replay, decode_replays, read_replays, unusable
from gbdtbots.store.run import Run
from gbdtbots.store.shards import (
    MODEL_KINDS,
    POLICY_META,
    VALUE_META,
    ModelKind,
    Samples,
    Shard,
    ShardManifest,
    remove_orphans,
    shards_of,
)
from gbdtbots.workers import Workers

LABELS_VERSION = 1
"""Raise this when the same replays and settings would give other samples."""


def shard_recipe(game: Game, settings: SampleSettings) -> str:
    columns = [(feature.name, feature.meaning) for kind in MODEL_KINDS for feature in columns_of(game, kind)]
    return checksum(
        repr((LABELS_VERSION, game.name, game.fingerprint, columns, settings.model_dump())).encode()
    )


def count_games(shard: Shard) -> int:
    """Raises if the replay file is damaged. One that a shard was built from needs only its checksum."""
    manifest = shard.manifest()
    if manifest and manifest.replays_checksum == file_checksum(shard.replays):
        return len(manifest.families)
    return len(read_replays(shard.replays))


def build_samples(
    run: Run, batches: Sequence[int], workers: Workers, progress: Progress, force: bool = False
) -> int:
    """Bring these batches' shards up to date, and say how many were built."""
    recipe = shard_recipe(run.game, run.settings.samples)
    shards = [shard for batch in batches for shard in shards_of(run.batch_folder(batch))]
    faults = {shard: "" if force else shard.fault(recipe) for shard in shards}
    due = [shard for shard in shards if faults[shard] is not None]
    for fault in dict.fromkeys(filter(None, faults.values())):
        named = [shard for shard in due if faults[shard] == fault]
        which = (
            f"shard {named[0].tag} of {named[0].replays.parent.name}"
            if len(named) == 1
            else f"{len(named)} shards"
        )
        progress.note(f"Rebuilding {which}: {fault}.")

    def task(shard: Shard) -> _ShardTask:
        return _ShardTask(run.game, run.settings.samples, shard.replays.read_bytes(), str(shard.replays))

    if due:
        with progress.task("Samples", len(due), "shards") as advance:
            for shard, (samples, manifest) in workers.run(due, task):
                shard.write(samples, manifest)
                advance(1)
    for batch in batches:
        remove_orphans(run.batch_folder(batch))
    return len(due)


@dataclass(frozen=True)
class _ShardTask:
    game: Game
    settings: SampleSettings
    content: bytes
    name: str

    def __call__(self) -> tuple[dict[ModelKind, Samples], ShardManifest]:
        started = time.perf_counter()
        replays = decode_replays(self.content, self.name)
        if strangers := {replay.game for replay in replays} - {self.game.name}:
            raise unusable(self.name, f"holds games of {min(strangers)}, not {self.game.name}")
        try:
            samples = make_samples(self.game, replays, self.settings)
        except UnplayableError as error:
            raise unusable(self.name, str(error)) from None
        return samples, ShardManifest(
            replays_checksum=checksum(self.content),
            recipe=shard_recipe(self.game, self.settings),
            families=[derive_seed(replay.parent or replay.id) >> 16 for replay in replays],
            columns={kind: [feature.name for feature in columns_of(self.game, kind)] for kind in MODEL_KINDS},
            rows={kind: len(samples[kind].labels) for kind in MODEL_KINDS},
            seconds=time.perf_counter() - started,
        )


def make_samples(game: Game, replays: list[Replay], settings: SampleSettings) -> dict[ModelKind, Samples]:
    positions = walk(game, replays)
    openings = np.array([replay.opening for replay in replays])
    learned = (positions.seats >= 0) & (positions.plies >= openings[positions.games])
    # Each position gets a run of consecutive symmetries, from a random start.
    first_symmetry = seeded(replays[0].id).integers(game.symmetries, size=len(learned))

    def copies(chosen: Rows) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        for symmetry in range(game.symmetries):
            if (wanted := (symmetry - first_symmetry[chosen]) % game.symmetries < settings.symmetries).any():
                yield symmetry, wanted

    labels = value_labels(game, replays, positions, settings)
    chosen = np.flatnonzero(learned & ~np.isnan(labels))
    value = []
    for symmetry, wanted in copies(chosen):
        rows = chosen[wanted]
        features = game.position_features(game.transform(positions.states.take(rows), symmetry))
        value.append(
            Samples(_meta(VALUE_META, positions, rows, symmetry), _row_major(features), labels[rows])
        )

    policies: list[Any] = list(chain.from_iterable(replay.policies for replay in replays))
    chosen = np.flatnonzero(learned & np.fromiter(map(bool, policies), bool, len(policies)))
    policy = []
    if len(chosen):
        legal = game.legal_moves(positions.states.take(chosen))
        labels = policy_labels(game, [policies[row] for row in chosen.tolist()], positions, chosen, legal)
        counts = np.diff(legal.offsets)
        for symmetry, wanted in copies(chosen):
            rows, kept = chosen[wanted], wanted.repeat(counts)
            states = positions.states.take(rows)
            moves = game.transform_moves(states.repeat(counts[wanted]), legal.moves[kept], symmetry)
            offsets = np.concatenate([[0], counts[wanted].cumsum()]).astype(np.int32)
            features = game.move_features(game.transform(states, symmetry), MoveLists(offsets, moves))
            meta = _meta(POLICY_META, positions, rows, symmetry).repeat(counts[wanted])
            meta["move"] = moves
            policy.append(Samples(meta, _row_major(features), labels[kept]))

    return {
        "value": _joined(value, VALUE_META, len(game.position_columns)),
        "policy": _joined(policy, POLICY_META, len(game.move_columns)),
    }


def _meta(layout: np.dtype[Any], positions: Positions, rows: Rows, symmetry: int) -> NDArray[Any]:
    meta = np.zeros(len(rows), layout)
    meta["game"], meta["ply"] = positions.games[rows], positions.plies[rows]
    meta["seat"], meta["symmetry"] = positions.seats[rows], symmetry
    return meta


@kernel
def _row_major(features: Codes) -> Codes:
    """A transpose in blocks that stay in the cache, several times as fast as NumPy's."""
    columns, rows = features.shape
    out = np.empty((rows, columns), np.uint8)
    for start in range(0, rows, 64):
        for column in range(columns):
            for row in range(np.uint64(start), np.uint64(min(start + 64, rows))):
                out[row, column] = features[column, row]
    return out


def _joined(parts: list[Samples], layout: np.dtype[Any], columns: int) -> Samples:
    empty = Samples(np.empty(0, layout), np.empty((0, columns), np.uint8), np.empty(0, np.float32))
    return Samples(*map(np.concatenate, zip(empty, *parts, strict=True)))
