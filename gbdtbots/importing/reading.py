"""From paths to records, whatever their format."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from gbdtbots.game import Game
from gbdtbots.importing import sources
from gbdtbots.importing.documents import Documents
from gbdtbots.importing.record import Place, Record, Rejection
from gbdtbots.importing.sources import Source, UnreadableError
from gbdtbots.importing.tables import find_separator, read_table, require_only_moves
from gbdtbots.importing.text import read_line
from gbdtbots.progress import Progress

HEAD_LINES = 100
HEAD_CHARACTERS = 1 << 20
"""A table's header is looked for within both."""
NAMES_LISTED = 3


class Reader:
    def __init__(self, game: Game, progress: Progress) -> None:
        self._game, self._progress = game, progress
        self._documents = Documents(game)

    def read(self, paths: Sequence[Path]) -> Iterator[Record | Rejection]:
        skipped, names = 0, list[str]()
        for source in sources.find_sources(paths):
            if not source.named and not (source.kind in sources.KINDS and source.path.is_file()):
                skipped += 1
                names = [*names, source.path.name][:NAMES_LISTED]
                continue
            try:
                yield from self._read_file(source)
            except UnreadableError as error:
                yield Rejection(str(source.path), None, str(error))
        yield from self._documents.unpaired()
        if skipped:
            self._progress.note(
                f"Skipped {skipped:,} file{'s' * (skipped > 1)} ({', '.join(names)}"
                f"{' …' * (skipped > len(names))}). In a folder, only {', '.join(sources.KINDS)} and their "
                ".gz are read; name any other file itself."
            )

    def _read_file(self, source: Source) -> Iterator[Record | Rejection]:
        name = str(source.path)
        with sources.opened(source.path) as file:
            if source.kind == sources.DOCUMENT:
                text = file.read(sources.LONGEST_RECORD + 1)
                if len(text) > sources.LONGEST_RECORD:
                    raise UnreadableError(sources.TOO_LONG)
                yield from self._documents.read(Place(name), text)
                return

            lines = sources.numbered_lines(file)
            head = _head(lines)
            filled = [line for _, line in head if line and line.strip()]
            is_json = bool(filled) and filled[0].lstrip().startswith('{"')
            if not is_json and (separator := find_separator(filled)):
                yield from read_table(self._game, name, chain(head, lines), separator, self._progress)
                return
            if source.kind in sources.TABLES:
                require_only_moves(self._game, filled)
            for number, line in chain(head, lines):
                if line is None:
                    yield Rejection(name, number, sources.TOO_LONG)
                elif not is_json and source.kind != sources.DOCUMENT_LINES:
                    yield from read_line(self._game, Place(name, number), line)
                elif line.strip():
                    yield from self._documents.read(Place(name, number), line)


def _head(lines: Iterator[tuple[int, str | None]]) -> list[tuple[int, str | None]]:
    head, characters = [], 0
    for number, line in lines:
        head.append((number, line))
        characters += len(line or "")
        if number == HEAD_LINES or characters > HEAD_CHARACTERS:
            break
    return head
