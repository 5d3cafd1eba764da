"""Which rows of the window's shards a model is fitted and validated on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Floats, kernel
from gbdtbots.game.played import Rows
from gbdtbots.models.training_set import Objective, ShardRows, TrainingSet
from gbdtbots.pipeline.samples.window import Slice, Window
from gbdtbots.seeds import derive_seed, seeded
from gbdtbots.settings.schema import ModelSettings, Settings
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.shards import ModelKind, ShardManifest

Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]

MINOR_SHARE = 0.02


class TooFewRowsError(GbdtbotsError):
    """The games leave nothing to fit a model on, or nothing to validate it on."""


class Part(NamedTuple):
    rows: ShardRows
    labels: Floats
    sizes: NDArray[np.int32]  # rows of each position
    log_weights: Floats


class Examples(NamedTuple):
    """What a model is fitted to."""

    objective: Objective
    training: TrainingSet
    validation: TrainingSet
    merged: ModelSettings | None = None
    """The settings for rows that each stand for many equal ones. Such rows get trees alone, and no tables."""
    stops_early: bool = True


def select_rows(
    window: Window, kind: ModelKind, settings: Settings, seed: int
) -> tuple[TrainingSet, TrainingSet]:
    """The training rows and the validation rows, with the labels that the shards hold."""
    training, validation = select_parts(window, kind, settings, seed, partial(_take, kind, settings, seed))
    halves = np.concatenate(
        [_halves(piece, kind, part, seed) for piece, part in zip(window.slices, training, strict=True)]
    )
    return replace(_joined(training, kind), halves=halves), _joined(validation, kind)


def _halves(piece: Slice, kind: ModelKind, part: Part, seed: int) -> Flags:
    """For each row of the part, a lot that its game shares with that game's branches."""
    games = np.asarray(piece.shard.read(kind).meta)["game"][part.rows.rows]
    return np.asarray(_family_keys(piece, seed) & np.uint64(1), bool).take(games)


def select_parts(
    window: Window, kind: ModelKind, settings: Settings, seed: int, take: Callable[[Slice, Rows, Flags], Part]
) -> tuple[list[Part], list[Part]]:
    """What `take` makes of each shard's training positions, and of its validation positions.

    No game, nor a game and its branch, is on both sides.
    """
    # First pass: a random key for each position, from which the limits on positions follow as cut-offs.
    keys_by_batch: dict[int, list[Keys]] = {}
    families: list[Keys] = []
    copies = Counter[int]()
    for piece in window.slices:
        meta, inside = _positions(piece, kind)[1:]
        keys_by_batch.setdefault(piece.batch, []).append(np.unique(_position_keys(piece, meta[inside], seed)))
        families.append(_family_keys(piece, seed)[np.unique(meta["game"][inside])])
        copies[piece.batch] += int(inside.sum())
    cutoffs = _cutoffs(keys_by_batch, copies, kind, settings)
    all_families = np.unique(np.concatenate(families))
    held_out = all_families[: max(1, round(len(all_families) * settings.window.validation_share))]

    sides: tuple[list[Part], list[Part]] = [], []
    for piece in window.slices:
        starts, meta, inside = _positions(piece, kind)
        sampled = _position_keys(piece, meta, seed) <= cutoffs[piece.batch]
        validating = np.isin(_family_keys(piece, seed), held_out)[meta["game"]]
        # A sample is never so small that it leaves nothing to validate on.
        sampled |= validating & ~(validating & sampled & inside).any() & (len(held_out) == 1)
        for parts, wanted in zip(sides, (~validating, validating), strict=True):
            parts.append(take(piece, starts, inside & sampled & wanted))
    if not all(sum(len(part.labels) for part in parts) for parts in sides):
        lacks = "a result" if kind == "value" else "a move to learn from"
        raise TooFewRowsError(
            f"Too few positions to fit and validate the {kind} model: {len(all_families)} of the window's "
            f"games have {lacks}. Add games, or raise window.positions_per_batch "
            "or policy.max_positions if either is set low."
        )
    return sides


def _manifest(piece: Slice) -> ShardManifest:
    manifest = piece.shard.manifest()
    if manifest is None:
        raise DamagedFileError(f"{piece.shard.manifest_path} vanished during the fit. Run the command again.")
    return manifest


def _positions(piece: Slice, kind: ModelKind) -> tuple[Rows, NDArray[Any], Flags]:
    """Where each position's rows start (and the last end), its meta record, and if it is in the window."""
    meta = np.asarray(piece.shard.read(kind).meta)
    identity = (meta["game"].astype(np.int64) << 24) | (meta["ply"].astype(np.int64) << 8) | meta["symmetry"]
    starts = np.flatnonzero(np.diff(identity, prepend=-1))
    firsts = meta.take(starts)
    return np.append(starts, len(meta)), firsts, firsts["game"] >= piece.first_game


def _scramble(numbers: Keys, seed: int) -> Keys:
    """SplitMix64's finaliser: a random-looking key for each number, the same wherever the number stands."""
    keys: Keys = numbers + np.uint64(seed)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return keys ^ (keys >> np.uint64(31))


def _position_keys(piece: Slice, meta: NDArray[Any], seed: int) -> Keys:
    numbers = (meta["game"].astype(np.uint64) << np.uint64(16)) | meta["ply"]
    return _scramble(numbers, derive_seed(seed, piece.batch, piece.shard.tag))


def _family_keys(piece: Slice, seed: int) -> Keys:
    return _scramble(np.array(_manifest(piece).families, np.uint64), derive_seed(seed, "validation"))


def _cutoffs(
    keys_by_batch: dict[int, list[Keys]], copies: Counter[int], kind: ModelKind, settings: Settings
) -> dict[int, np.uint64]:
    """For each batch, the highest key that is still in the sample."""
    keys = {batch: np.sort(np.concatenate(parts)) for batch, parts in keys_by_batch.items()}
    counts = {batch: min(len(keys[batch]), settings.window.positions_per_batch) for batch in keys}
    total = sum(counts[batch] * copies[batch] / len(keys[batch]) for batch in keys if counts[batch])
    share = min(1.0, settings.policy.max_positions / total) if kind == "policy" and total else 1.0
    return {
        batch: keys[batch][max(round(n * share), 1) - 1] if n else np.uint64(0) for batch, n in counts.items()
    }


def _take(kind: ModelKind, settings: Settings, seed: int, piece: Slice, starts: Rows, wanted: Flags) -> Part:
    samples = piece.shard.read(kind)
    labels = np.asarray(samples.labels)
    draws = seeded(seed, piece.batch, piece.shard.tag, "moves").random(len(wanted))
    minor = settings.policy.minor_moves if kind == "policy" else 0
    rows, sizes, log_weights = thin_moves(starts, wanted, labels, draws, minor)
    features = ShardRows(piece.shard.path(kind, "features"), rows, samples.features.shape[1])
    labels = labels[rows]
    if minor and len(rows):
        labels *= np.exp(log_weights)
        labels /= np.add.reduceat(labels, sizes.cumsum() - sizes).repeat(sizes)
    return Part(features, labels, sizes, log_weights)


@kernel
def thin_moves(
    starts: Rows, wanted: Flags, labels: Floats, draws: NDArray[np.float64], minor: int
) -> tuple[NDArray[np.uint32], NDArray[np.int32], Floats]:
    """The wanted positions' rows. Of a position's minor moves, evenly spaced ones stand for all."""
    rows, log_weights = np.empty(len(labels), np.uint32), np.zeros(len(labels), np.float32)
    sizes = np.empty(len(wanted), np.int32)
    row_count = position_count = 0
    for position in range(len(wanted)):
        if not wanted[position]:
            continue
        minors, before = 0, row_count
        # However thinly the visits were spread, the most visited moves stay.
        major = min(MINOR_SHARE, labels[starts[position] : starts[position + 1]].max())
        for row in range(starts[position], starts[position + 1]):
            minors += labels[row] < major
        share = min(1.0, minor / max(minors, 1)) if minor else 1.0
        credit = draws[position]
        for row in range(starts[position], starts[position + 1]):
            if labels[row] < major:
                credit += share
                if credit < 1:
                    continue
                credit -= 1
                log_weights[row_count] = -np.log(share)
            rows[row_count] = row
            row_count += 1
        sizes[position_count] = row_count - before
        position_count += 1
    return rows[:row_count].copy(), sizes[:position_count].copy(), log_weights[:row_count].copy()


def _joined(parts: list[Part], kind: ModelKind) -> TrainingSet:
    rows, labels = [part.rows for part in parts], np.concatenate([part.labels for part in parts])
    if kind == "value":
        return TrainingSet(rows, ((labels + 1) / 2).astype(np.float32))  # cross-entropy wants a chance
    log_weights = np.concatenate([part.log_weights for part in parts])
    groups = np.concatenate([[0], *(part.sizes for part in parts)]).cumsum()
    return TrainingSet(rows, labels, groups, log_weights)
