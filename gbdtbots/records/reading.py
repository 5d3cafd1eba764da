"""From paths to records, whatever their format."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from gbdtbots.notation.tree import SGF_START, TAG
from gbdtbots.records import sources
from gbdtbots.records.documents import Documents, is_json
from gbdtbots.records.job import Job
from gbdtbots.records.pgn import read_pgn
from gbdtbots.records.psq import PSQ_START, psq_record
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.sgf import read_sgf
from gbdtbots.records.sources import Source, UnreadableError
from gbdtbots.records.tables import find_separator, read_table, require_only_moves
from gbdtbots.records.text import read_text
from gbdtbots.records.wthor import read_wthor

HEAD_LINES = 100
HEAD_CHARACTERS = 1 << 20
"""A table's header is looked for within both."""
NAMES_LISTED = 3


class Reader:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._documents = Documents(job)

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
            self._job.note(
                f"Skipped {skipped:,} file{'s' * (skipped > 1)} ({', '.join(names)}"
                f"{' …' * (skipped > len(names))}). In a folder, only {', '.join(sources.KINDS)} and their "
                ".gz are read; name any other file itself."
            )

    def _read_file(self, source: Source) -> Iterator[Record | Rejection]:
        job, name, kind = self._job, str(source.path), source.kind
        if kind == sources.WTHOR:
            yield from read_wthor(job, source.path)
            return
        with sources.opened(source.path) as file:
            rest = sources.numbered_lines(file)
            head = _head(rest)
            lines = chain(head, rest)
            filled = [line for _, line in head if line and line.strip()]
            first = filled[0].lstrip() if filled else ""
            if first.strip() in ("[", "{") or (
                kind == sources.DOCUMENT and not (filled[1:] and is_json(first))
            ):
                yield from self._documents.read(Place(name), _whole(lines))
            elif kind in (sources.DOCUMENT, sources.DOCUMENT_LINES) or first.startswith(('{"', '[{"')):
                yield from self._documents.read_lines(name, lines)
            elif kind == sources.PSQ or PSQ_START.match(first):
                yield psq_record(job, name, _whole(lines))
            elif kind in sources.SGF or any(map(SGF_START.match, filled)):
                yield from read_sgf(job, name, lines)
            elif TAG.match(first) or (kind in sources.PGN and any("1." in line for line in filled)):
                yield from read_pgn(job, name, lines)
            elif separator := find_separator(job, filled):
                yield from read_table(job, name, lines, separator)
            elif any(TAG.match(line.lstrip()) for line in filled):
                yield from read_pgn(job, name, lines)
            else:
                require_only_moves(job.game, filled, named_as_table=kind in sources.TABLES)
                yield from read_text(job, name, lines, filled)


def _whole(lines: sources.Lines) -> str:
    text = io.StringIO()
    for _, line in lines:
        if line is None or text.tell() + len(line) > sources.LONGEST_RECORD:
            raise UnreadableError(sources.TOO_LONG)
        text.write(line)
    return text.getvalue()


def _head(lines: Iterator[tuple[int, str | None]]) -> list[tuple[int, str | None]]:
    head, characters = [], 0
    for number, line in lines:
        head.append((number, line))
        characters += len(line or "")
        if number == HEAD_LINES or characters > HEAD_CHARACTERS:
            break
    return head
