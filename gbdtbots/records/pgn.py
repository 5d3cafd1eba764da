"""PGN and PDN: tag lines, and then moves over any number of lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gbdtbots.loading.customs import customs_of
from gbdtbots.notation.tree import LONGEST_TEXT, PGN, SETUP_TAG, TAG, TOO_LONG, Scanner
from gbdtbots.notation.words import SCORES
from gbdtbots.records import sources
from gbdtbots.records.headers import MOVES, SIZE, Header
from gbdtbots.records.job import Job
from gbdtbots.records.labels import BLANKS
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.text import read_moves

MOST_TAGS = 200
_FIRST_MOVE = re.compile(r"1\.(?!\.)")


@dataclass
class _Game:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, text: str) -> None:
        self.size += len(text) + 1
        if self.size <= LONGEST_TEXT:
            self.text.append(text)

    def ends_before(self, text: str) -> bool:
        """Games may follow each other with no tags between them."""
        if not self.text:
            return False
        return self.text[-1].split()[-1] in SCORES or bool(_FIRST_MOVE.match(text))


def read_pgn(job: Job, file: str, lines: sources.Lines) -> Iterator[Record | Rejection]:
    game: _Game | None = None
    scanner = Scanner(PGN)
    for number, line in lines:
        if line is None:
            raise sources.UnreadableError(sources.TOO_LONG)
        line, start = line.strip(), 0
        if not line or (line.startswith(("%", "#")) and not scanner.unclosed):
            continue
        while tag := TAG.match(line, start):
            name = tag[1].lower()
            if game and (game.text or scanner.unclosed or name in game.tags):
                yield _record(job, file, game, scanner.unclosed)
                game, scanner = None, Scanner(PGN)
            game = game or _Game(number)
            if len(game.tags) < MOST_TAGS:
                game.tags[name] = tag[2].replace('\\"', '"')
            start = tag.end() + (line[tag.end() : tag.end() + 1] == " ")
        game, in_variation = game or _Game(number), scanner.depth > 0
        pieces = (" " if is_comment else piece for piece, is_comment in scanner.pieces(line[start:]))
        if text := "".join(pieces).strip():
            if not in_variation and game.ends_before(text):
                yield _record(job, file, game)
                game = _Game(number)
            game.add(text)
    if game and (game.tags or game.text):
        yield _record(job, file, game, scanner.unclosed)


def _record(job: Job, file: str, game: _Game, unclosed: str = "") -> Record | Rejection:
    place, tags = Place(file, game.line), game.tags
    if unclosed:
        return Rejection(*place, "A comment is opened with { and not closed. Close it.")
    if game.size > LONGEST_TEXT:  # Its end was not kept.
        return Rejection(*place, TOO_LONG.format(LONGEST_TEXT))
    if tags.get(SETUP_TAG):
        return Rejection(*place, "Its FEN tag sets up a position. Only games from the usual start are read.")
    words = " ".join(game.text).split()
    if words and words[-1] in SCORES and "white" in tags and tags.get("result", "") in BLANKS:
        tags["result"] = words[-1]
    # The tag and the last word say the same, and what they mean is decided once, for the tag.
    if words and words[-1] == tags.get("result"):
        words.pop()
    record = read_moves(job, place, " ".join(words), alone=True)
    tags = {SIZE if name == "size" else name: value for name, value in tags.items()}
    # The order of tags means nothing, so the colour whose points come first in a score is put on the left.
    customs = customs_of(job.game)
    left = customs.colours[0] if customs.scores_by_seat else "white"
    tags = dict(sorted(tags.items(), key=lambda tag: tag[0] != left))
    # In PDN, the colour that moves first depends on the kind of draughts.
    is_pdn = sources.kind_of(file) == sources.PDN or "gametype" in tags
    first = "white" if "white" in tags and not (customs.colours or is_pdn) else ""
    # The options that name columns are for tables, unless a tag has that name.
    named = job.result_column if job.result_column.lower() in tags else ""
    header = Header.of(replace(job, moves_column="", result_column=named), [*tags, MOVES])
    assert header
    return header.complete(job, record, Place(file), [*tags.values(), ""], first)
