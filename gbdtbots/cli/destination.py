"""Where a page or a drawing goes: to standard output, or in the place of an unedited one of the same run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple
from urllib.parse import quote

from typer import Option

if TYPE_CHECKING:
    from gbdtbots.store.destination import Destination

STANDARD_OUTPUT = Path("-")

Force = Annotated[bool, Option("--force", help="Replace the file, whatever it holds.")]


class Page(NamedTuple):
    path: Path
    subject: str
    """What it shows, such as a run's name."""
    force: bool

    def check(self) -> None:
        if self.path != STANDARD_OUTPUT:
            self._destination.check()

    def save(self, text: str) -> None:
        from gbdtbots.store.destination import sealed

        if self.path == STANDARD_OUTPUT:
            print(text)
        else:
            self._destination.write(sealed(text, self._origin, markup=True))

    @property
    def _origin(self) -> str:
        return quote(self.subject).replace("--", "-%2D")  # XML forbids two hyphens in a comment

    @property
    def _destination(self) -> "Destination":
        from gbdtbots.store.destination import Destination, seal_of

        return Destination(self.path, self.force, lambda path: seal_of(path) == self._origin)
