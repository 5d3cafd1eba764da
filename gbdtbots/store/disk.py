"""Keep a run under `storage.max_gb`. Only shards are deleted, since the replays give them again."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from gbdtbots.store.run import Run
from gbdtbots.store.shards import Shard, shards_of

MARGIN = 1.25


class Freed(NamedTuple):
    batches: list[int]
    freed_bytes: int
    kept_bytes: int
    """What the run holds now, or will once the window's shards are built."""


def make_room(run: Run, window: Collection[Shard]) -> Freed:
    """Delete the oldest shards outside the window until there is room, in the limit and on the disk."""
    held, coming = folder_bytes(run.folder), _still_to_build(window)
    limit = min(run.settings.storage.max_gb * 1e9, held + shutil.disk_usage(run.folder).free - coming)
    batches: list[int] = []
    freed = 0
    for batch in run.batches():
        for shard in shards_of(run.batch_folder(batch)):
            if held - freed + MARGIN * coming <= limit:
                return Freed(sorted(set(batches)), freed, held - freed + coming)
            if shard not in window and (size := _bytes(shard.files())):
                for path in shard.files():  # the manifest stays, for the history
                    path.unlink(missing_ok=True)
                batches.append(batch)
                freed += size
    return Freed(sorted(set(batches)), freed, held - freed + coming)


def folder_bytes(folder: Path) -> int:
    return _bytes(Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


def _bytes(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths if path.exists())


def _still_to_build(window: Collection[Shard]) -> int:
    """In proportion to the replays of those that are built."""
    sizes = {shard: _bytes(shard.files()) for shard in window}
    built = _bytes(shard.replays for shard in window if sizes[shard])
    unbuilt = _bytes(shard.replays for shard in window if not sizes[shard])
    return unbuilt * sum(sizes.values()) // built if built else 0
