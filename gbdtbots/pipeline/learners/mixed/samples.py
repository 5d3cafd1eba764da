"""From shards to pools: the results of positions, the advantages of moves, and the strategies played."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gbdtbots.models.bot import Scorer, as_values
from gbdtbots.models.strategy import with_exploration
from gbdtbots.pipeline.learners.mixed.labels import advantages_of
from gbdtbots.pipeline.learners.mixed.pools import Pool, rows_of
from gbdtbots.pipeline.samples.building import count_games
from gbdtbots.pipeline.samples.selection import Flags
from gbdtbots.pipeline.samples.window import Slice, Window
from gbdtbots.seeds import seeded
from gbdtbots.settings.schema import Settings
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import Samples, shards_of

LEAST_PROBABILITY = 1e-3
"""Bounds the weight of a move that was played against all odds."""
ADVANTAGE_ROWS_PER_OTHER = 3
"""Advantages have the most noise for their signal."""


class MovePools(NamedTuple):
    advantages: Pool
    """A row for each move that was played."""
    strategies: Pool
    """A row for each legal move."""

    def joined(self, other: "MovePools | None", settings: Settings, rng: np.random.Generator) -> "MovePools":
        most, (advantages, strategies) = settings.mixed.max_rows, other or (None, None)
        return MovePools(
            self.advantages.joined(advantages, most, rng),
            self.strategies.joined(strategies, most // ADVANTAGE_ROWS_PER_OTHER, rng),
        )


def _sides(pieces: list[Slice], settings: Settings) -> Iterator[tuple[Slice, Samples, list[Flags]]]:
    """Each shard's value samples, and which of them are for training and which for validation."""
    games_before, stride = 0, round(1 / settings.window.validation_share)
    for piece in pieces:
        samples = Samples(*map(np.array, piece.shard.read("value")))
        games = samples.meta["game"].astype(np.int64) - piece.first_game
        held_out = (games_before + games) % stride == 0
        yield piece, samples, [(games >= 0) & ~held_out, (games >= 0) & held_out]
        games_before += piece.games


def value_pools(window: Window, settings: Settings, seed: int) -> list[Pool | None]:
    """For training and for validation. Labels are chances, as cross-entropy wants them."""
    pools, rng = list[Pool | None]([None, None]), seeded(seed, "values", window.head)
    for _, (_, features, labels), sides in _sides(window.slices, settings):
        for side, wanted in enumerate(sides):
            if wanted.any():
                new = Pool.of(features[wanted], (labels[wanted] + 1) / 2, np.ones(wanted.sum()))
                pools[side] = new.joined(
                    pools[side], settings.mixed.max_rows // ADVANTAGE_ROWS_PER_OTHER, rng
                )
    return pools


def move_pools(run: Run, batch: int, baseline: Scorer) -> list[MovePools | None]:
    """One batch's, for training and for validation. Its advantages are scaled to a spread of 1."""
    record, settings, rng = run.batch(batch), run.settings, seeded(run.seed, "moves", batch)
    pieces = [Slice(batch, shard, 0, count_games(shard)) for shard in shards_of(run.batch_folder(batch))]
    pools, squares, decisions = list[MovePools | None]([None, None]), 0.0, 0
    weight = (record.generation or UNTRAINED) ** settings.mixed.recency
    for piece, (meta, features, results), sides in _sides(pieces, settings):
        if not len(results):
            continue
        # The policy samples hold the same positions, in the same order.
        moves = Samples(*map(np.asarray, piece.shard.read("policy")))
        places = moves.meta["game"].astype(np.int64) << 16 | moves.meta["ply"]
        starts = np.flatnonzero(np.diff(places, prepend=-1))
        sizes = np.diff(starts, append=len(places))
        played = with_exploration(moves.labels[starts].astype(np.float64), sizes, record.epsilon)
        played = np.maximum(played, LEAST_PROBABILITY)
        # What followed a random move says little about the strategy, so the return is cut short there.
        decays = settings.mixed.td_lambda * np.minimum(moves.labels[starts] / played, 1)
        values = as_values(baseline.forest.predict(baseline.inputs.from_shard(features)))
        games, seats = (meta[name].astype(np.int64) for name in ("game", "seat"))
        advantages = advantages_of(games, seats, results.astype(np.float64), values, decays)
        by_number = np.argsort(np.arange(len(starts)).repeat(sizes) << 32 | moves.meta["move"], kind="stable")
        for side, wanted in enumerate(sides):
            chose = wanted & (sizes > 1)
            if len(at := np.flatnonzero(chose if chose.any() else wanted)):
                rows = by_number[rows_of(starts[at], sizes[at])]
                weights = weight / played[at]
                new = MovePools(
                    Pool.of(moves.features.take(starts[at], 0), advantages[at], weights),
                    Pool.of(
                        moves.features.take(rows, 0), moves.labels[rows], np.full(len(at), weight), sizes[at]
                    ),
                )
                pools[side] = new.joined(pools[side], settings, rng)
                squares, decisions = squares + float(np.square(advantages[at]).sum()), decisions + len(at)
    for each in filter(None, pools):
        each.advantages.labels[:] /= (squares / decisions) ** 0.5 or 1
    return pools
