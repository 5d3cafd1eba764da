"""What a user should know about a run's folder, though the work can go on."""

import re
from collections.abc import Iterator

from gbdtbots.store.replays import ASIDE, SUFFIX, copies_in, replay_path
from gbdtbots.store.run import Run

MOST_NAMED = 5


def notices(run: Run) -> Iterator[str]:
    if run.recovered_from:
        yield (
            f"{run.folder / 'run.json'} is missing, so the seed ({run.seed}) and the settings "
            f"were taken from batch {run.recovered_from}."
        )
    for key, value in run.from_own_file.items():
        if key in run.overrides and run.overrides[key] != value:
            yield (
                f"{key} is {run.overrides[key]}, from --set, and not the species file's {value}. "
                f"To use the file's value, add --set {key}=default"
            )
    if lost := list(_lost(run)):
        yield (
            f"Missing from {run.folder / 'self_play'}: {_some(lost)}. "
            "The run goes on without those games; restore them from a backup if you can."
        )
    copies = (path for batch in run.batches() for path in copies_in(run.batch_folder(batch)))
    if names := [f"{path.parent.name}/{path.name}" for path in copies]:
        yield f"Left out, as a copy of another replay file: {_some(names)}."


def _lost(run: Run) -> Iterator[str]:
    """Batches and replay files. What was set aside is not lost."""
    batches = set(run.batches())
    for batch in range(1, run.next_batch()):
        folder = run.batch_folder(batch)
        names = {path.name.removesuffix(ASIDE) for path in folder.glob(f"*{SUFFIX}*")}
        if not names and (batch not in batches or run.batch(batch).games):
            yield folder.name
        elif batch in batches and (record := run.batch(batch)).finished and record.games:
            totals = {int(found[1]) for name in names if (found := re.match(r"replays_\d+of(\d{4})\.", name))}
            if len(totals) == 1:
                chunks = totals.pop()
                expected = (replay_path(folder, chunk, chunks).name for chunk in range(1, chunks + 1))
                yield from (f"{folder.name}/{name}" for name in expected if name not in names)


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    named = ", ".join(names[:MOST_NAMED])
    return f"{named} and {more:,} more" if more > 0 else named
