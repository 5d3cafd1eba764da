"""What a fit needs, and what this machine has."""

from contextlib import suppress
from pathlib import Path

import psutil

BYTES_PER_ROW = 72
"""Beside one byte for each column: labels, scores, gradients, and LightGBM's partition of the rows."""
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def fit_bytes(rows: int, columns: int, row_fraction: float = 1) -> int:
    bag = round(columns * row_fraction) if row_fraction < 1 else 0  # LightGBM may copy a bag's rows
    return rows * (columns + bag + BYTES_PER_ROW)


def spare_bytes() -> int:
    """The machine's or the container's memory, less what this command holds.

    What other programs hold is not counted, so that a passing load does not end a run of days.
    """
    limits = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(path.read_text()))
    process = psutil.Process()
    held = 0
    for member in (process, *process.children()):
        with suppress(psutil.Error):
            held += member.memory_info().rss
    spare = min(limits) - held
    if hasattr(psutil, "RLIMIT_AS") and (addresses := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:  # ulimit -v
        spare = min(spare, addresses - process.memory_info().vms)
    return max(0, spare)
