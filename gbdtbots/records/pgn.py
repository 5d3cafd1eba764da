"""PGN and PDN: tag lines, and then moves over any number of lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gbdtbots.notation.words import SCORES, SETUP_TAG, TAG
from gbdtbots.records import sources
from gbdtbots.records.headers import MOVES, SIZE, Header
from gbdtbots.records.job import Job
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.text import LONGEST_TEXT, read_moves

MOST_TAGS = 200
_COMMENT = re.compile(r"\{[^}]*\}?|;.*")
_FIRST_MOVE = re.compile(r"1\.(?!\.)")


@dataclass
class _Game:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    size: int = 0
    depth: int = 0
    """Of variations."""
    in_comment: bool = False

    def add(self, text: str) -> None:
        self.size += len(text) + 1
        self.depth += text.count("(") - text.count(")")
        if self.size <= 2 * LONGEST_TEXT:
            self.text.append(text)

    def without_comments(self, line: str) -> str:
        line = "{" * self.in_comment + line
        last = (_COMMENT.findall(line) or [""])[-1]
        self.in_comment = last.startswith("{") and not last.endswith("}")
        return _COMMENT.sub(" ", line).strip()

    def ends_before(self, text: str) -> bool:
        """Games may follow each other with no tags between them."""
        if not self.text or self.depth > 0:
            return False
        return self.text[-1].split()[-1] in SCORES or bool(_FIRST_MOVE.match(text))


def read_pgn(job: Job, file: str, lines: sources.Lines) -> Iterator[Record | Rejection]:
    game: _Game | None = None
    for number, line in lines:
        if line is None:
            raise sources.UnreadableError(sources.TOO_LONG)
        line, start = line.strip(), 0
        if line.startswith(("%", "#")) and not (game and game.in_comment):
            continue
        while tag := TAG.match(line, start):
            name = tag[1].lower()
            if game and (game.text or game.in_comment or name in game.tags):
                yield _record(job, file, game)
                game = None
            game = game or _Game(number)
            if len(game.tags) < MOST_TAGS:
                game.tags[name] = tag[2].replace('\\"', '"')
            start = tag.end() + (line[tag.end() : tag.end() + 1] == " ")
        if game is None and not line:
            continue
        game = game or _Game(number)
        if text := game.without_comments(line[start:]):
            if game.ends_before(text):
                game.in_comment, in_comment = False, game.in_comment
                yield _record(job, file, game)
                game = _Game(number, in_comment=in_comment)
            game.add(text)
    if game and (game.tags or game.text):
        yield _record(job, file, game)


def _record(job: Job, file: str, game: _Game) -> Record | Rejection:
    place, tags = Place(file, game.line), game.tags
    if game.in_comment:
        return Rejection(*place, "A comment is opened with { and not closed. Close it.")
    if tags.get(SETUP_TAG):
        return Rejection(*place, "Its FEN tag sets up a position. Only games from the usual start are read.")
    words = " ".join(game.text).split()
    # The tag and the last word say the same, and what they mean is decided once, for the tag.
    if words and words[-1] == tags.get("result"):
        words.pop()
    record = read_moves(job, place, " ".join(words), alone=True)
    tags = {SIZE if name == "size" else name: value for name, value in tags.items()}
    # The options that name columns are for tables, unless a tag has that name.
    named = job.result_column if job.result_column.lower() in tags else ""
    header = Header.of(replace(job, moves_column="", result_column=named), [*tags, MOVES])
    assert header
    return header.complete(job, record, Place(file), [*tags.values(), ""])
