"""Which games a generation learns from."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from gbdtbots.pipeline.samples.building import count_games
from gbdtbots.store.run import Run
from gbdtbots.store.shards import Shard, shards_of

MIN_BATCHES = 2


class Slice(NamedTuple):
    """The games of one shard, from line `first_game` of its replay file to the end."""

    batch: int
    shard: Shard
    first_game: int
    games: int


@dataclass(frozen=True)
class Window:
    head: int
    slices: list[Slice]
    """In numeric order of batch and shard."""

    @property
    def batches(self) -> list[int]:
        return sorted({piece.batch for piece in self.slices})

    @property
    def games(self) -> int:
        return sum(piece.games for piece in self.slices)


def find_window(run: Run, head: int) -> Window:
    """The newest games up to batch `head`. Raises if a replay file among them is damaged."""
    settings = run.settings.window
    records = {batch: run.batch(batch) for batch in run.batches() if batch <= head}
    records = {batch: record for batch, record in records.items() if record.finished}
    players = {batch: record.generation for batch, record in records.items() if record.generation is not None}
    oldest_player = max(players.values(), default=0) - settings.max_generational_lookback + 1
    recent = set(list(players)[-max(MIN_BATCHES, math.ceil(len(players) ** settings.growth)) :])

    slices: list[Slice] = []
    room = settings.max_games
    for batch in reversed(records):
        if batch in players and (batch not in recent or players[batch] < oldest_player):
            continue
        for shard in reversed(shards_of(run.batch_folder(batch))):
            if room == 0:
                break
            games = count_games(shard)
            taken = min(games, room)
            slices.append(Slice(batch, shard, games - taken, taken))
            room -= taken
    return Window(head, slices[::-1])
