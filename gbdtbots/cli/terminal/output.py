"""Results go to standard output, progress to standard error."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from gbdtbots.progress import Advance, Progress

if TYPE_CHECKING:
    from rich.console import Console

PLAIN_LINE_SECONDS = 15
PIPED_WIDTH = 200


def console(*, stderr: bool = False) -> "Console":
    """Without markup, so that a user's text stays text."""
    from rich.console import Console

    shown = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not shown.is_terminal:
        shown.width = PIPED_WIDTH
    return shown


def print_json(result: Any) -> None:
    """One line of strict JSON."""
    import msgspec

    print(msgspec.json.encode(result).decode(), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    if title:
        print(f"\n{title}")
    console().print(table)


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f}s" if seconds < 9.95 else f"{seconds:.0f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02d}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02d}m"


class ShownProgress(Progress):
    """Bars on a terminal, and plain lines elsewhere."""

    def __init__(self) -> None:
        from rich import progress

        self._console = console(stderr=True)
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[rate]}"),
            progress.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=3600,
            disable=not self._console.is_terminal,
        )

    def note(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Advance]:
        started = last_line = time.perf_counter()
        done = 0
        bar = self._bars.add_task(label, total=total, rate=unit)

        def advance(units: int) -> None:
            nonlocal done, last_line
            done += units
            now = time.perf_counter()
            rate = done / max(now - started, 1e-9)
            self._bars.update(bar, completed=done, rate=f"{rate:,.1f} {unit}/s")
            if self._bars.disable and now - last_line > PLAIN_LINE_SECONDS and 0 < done < total:
                last_line = now
                left = duration((total - done) / rate)
                self.note(f"{label}: {done:,}/{total:,} {unit}, {rate:,.1f}/s, {left} left")

        self._bars.start()
        try:
            yield advance
        finally:
            self._bars.remove_task(bar)
            if not self._bars.tasks and not self._bars.disable:
                self._bars.stop()
        units = unit.removesuffix("s") if done == 1 else unit
        self.note(f"{label}: {done:,} {units} in {duration(time.perf_counter() - started)}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
