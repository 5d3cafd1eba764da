"""What the commands that write to a run have in common."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbdtbots.store.run import Run
    from gbdtbots.workers import Workers


def configured_run(
    env: str, species: str, data_dir: Path | None, seed: int | None, sets: list[str] | None
) -> "Run":
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.settings.species import read_overrides
    from gbdtbots.store.data_folder import DataFolder

    return DataFolder(data_dir).configure_run(load_game(env), species, seed, read_overrides(sets or []))


@contextmanager
def worker_pool(workers: int | None, cluster: str | None) -> Iterator["Workers"]:
    from gbdtbots.workers import Workers

    with closing(Workers(workers, cluster)) as pool:
        try:
            yield pool
        except (KeyboardInterrupt, SystemExit):
            print("Stopped. Finished work is kept, and the same command carries on.", file=sys.stderr)
            raise
