"""What all of a run's batches have taught, in a file of bounded size that each generation adds to.

The replays give it again, so one that is missing, damaged or out of date is simply rebuilt.
"""

import io
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from gbdtbots.models.bot import Scorer
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.agenda import recorded_head
from gbdtbots.pipeline.learners.mixed.labels import StrategyLabels
from gbdtbots.pipeline.learners.mixed.pools import Pool
from gbdtbots.pipeline.learners.mixed.samples import MovePools, move_pools
from gbdtbots.pipeline.samples.building import shard_recipe
from gbdtbots.seeds import seeded
from gbdtbots.store.atomic import write_file
from gbdtbots.store.manifests import DamagedFileError, checksum
from gbdtbots.store.replays import replay_files
from gbdtbots.store.run import UNTRAINED, Run


class Recalled(NamedTuple):
    pools: MovePools | None
    path: Path | None
    lacking: list[int]
    """The batches that it has yet to take in. The newest always is one."""


class Taught(NamedTuple):
    """None stands for no rows."""

    everything: MovePools | None
    newest: MovePools | None
    """The part of it that the newest batch with any rows gave."""
    held_out: MovePools | None


def recall(run: Run, head: int) -> Recalled:
    batches = _finished_batches(run, head)
    for count in reversed(range(1, len(batches))):
        if (path := _path(run, batches[count - 1])).exists():
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as arrays:
                if arrays["origin"] == _origin(run, batches[:count]):
                    pools = (
                        Pool(*(arrays[f"{kind}_{name}"] for name in Pool._fields))
                        for kind in MovePools._fields
                    )
                    return Recalled(MovePools(*pools), path, batches[count:])
    return Recalled(None, None, batches)


def take_in(run: Run, head: int, generation: int, value: Scorer) -> Taught:
    """Add the batches up to `head`, whose shards are built. `value` is `generation`'s new value model."""
    everything, recalled_from, lacking = recall(run, head)
    newest = held_out = None
    for batch in lacking:
        training, validation = move_pools(run, batch, _first_baseline(run, batch, generation) or value)
        newest, held_out = training or newest, validation or held_out
        if training:
            everything = training.joined(everything, run.settings, seeded(run.seed, "memory", batch))
    if everything:
        _save(run, lacking[-1], everything, recalled_from)
    return Taught(everything, newest, held_out)


def _first_baseline(run: Run, batch: int, generation: int) -> Scorer | None:
    """The value model that an earlier generation fitted to the batch, so that a rebuild gives the same."""
    first = None
    for earlier in reversed(run.generations()):
        if UNTRAINED < earlier < generation:
            if recorded_head(run, earlier) < batch:
                break
            first = earlier
    with suppress(StaleModelError, DamagedFileError):
        return Scorer(run.game, run.generation(first).read("value")) if first else None
    return None


def _finished_batches(run: Run, head: int) -> list[int]:
    return [batch for batch in run.batches() if batch <= head and run.batch(batch).finished]


def _path(run: Run, batch: int) -> Path:
    return run.folder / "memory" / f"up_to_batch_{batch:06d}.npz"


def _origin(run: Run, batches: list[int]) -> str:
    """A digest of what it was made from. To read every replay for it would take longer with each batch."""
    files = [
        (batch, path.name, path.stat().st_size)
        for batch in batches
        for path in replay_files(run.batch_folder(batch))
    ]
    settings, recipe = run.settings, shard_recipe(run.game, StrategyLabels(run.settings.samples))
    mixed = settings.mixed
    choices = run.seed, mixed.td_lambda, mixed.recency, mixed.max_rows, settings.window.validation_share
    return checksum(repr((recipe, choices, files)).encode())


def _save(run: Run, newest: int, pools: MovePools, earlier: Path | None) -> None:
    """The `earlier` file stays too, for a refit of this generation."""
    arrays = {
        f"{kind}_{name}": array
        for kind, pool in pools._asdict().items()
        for name, array in pool._asdict().items()
    }
    np.savez(content := io.BytesIO(), origin=_origin(run, _finished_batches(run, newest)), **arrays)
    write_file(path := _path(run, newest), content.getvalue())
    for other in path.parent.glob("up_to_batch_*.npz"):
        if other < path and other != earlier:
            other.unlink()
