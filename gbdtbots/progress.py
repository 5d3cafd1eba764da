"""How long work tells its caller what is happening. Only the command line turns this into output."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    """Ignores everything. Subclass it to listen."""

    def note(self, text: str) -> None:
        """One sentence for the user."""

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Advance]:
        """A stretch of work of `total` units; the caller reports units as it finishes them."""
        yield lambda units: None


SILENT = Progress()
