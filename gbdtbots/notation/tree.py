"""The one reader of move text. It gives a tree: a line of moves, with the variations that branch off it.

It takes time in proportion to the text, and needs no position: `transcript` turns a line's words into moves.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

LONGEST_TEXT = 1 << 17
"""Characters of one game's moves. It is also the limit of Python's csv module for a cell."""
LONGEST_SGF = 16 << 20
DEEPEST = 10_000
"""Brackets within brackets. Some programs open one for every move of an SGF game."""
TOO_LONG = "The moves are longer than the limit of {:,} characters. Put one game on each line."
TOO_DEEP = f"The variations are nested deeper than the limit of {DEEPEST:,}. Remove some."

TAG = re.compile(r'\[\s*(\w+)\s+"(.{0,255}?)"\s*\]')
"""PGN's [Name "value"]."""
SETUP_TAG = "fen"
SGF_START = re.compile(r"\s*\(\s*;")
SGF_VALUE = r"\[((?:[^\\\]]|\\.)*+)\]"

# Each syntax cuts text into brackets and what lies between them. A bracket in a comment or a value is none.
PLAIN = re.compile(r"[()]|[^()]+")
PGN = re.compile(r"[()]|[^(){;]+|(?P<comment>\{[^}]*+\}|;.*)|(?P<unclosed>\{.*)")
SGF = re.compile(rf"[()]|(?:[^()\[]++|{SGF_VALUE})++|(?P<unclosed>\[.*)", re.DOTALL)

_COMMENT = re.compile(r"\{[^{}]*\}|(?<![^\s,;])#.*")
_GAP = re.compile(r"[\s,;]")
_OWN_WORD = re.compile(r"[\s,;(){}]*")
_PAIR = re.compile(r"(?<=[(\[])\s*(\d+)\s*,\s*(\d+)\s*(?=[)\]])")
_JOINED_PAIR = re.compile(r"\d+_\d+")
_QUOTED = re.compile(r"(?<![^\s,;])'([^\s,;']*)'(?![^\s,;])")
_CLOCK = re.compile(r"\[%[^\[\]]*\]")
_HALF = re.compile(r"(?<![^\s,;-])0\.50*(?![^\s,;-])")
PLAIN_SIGNS = str.maketrans({"–": "-", "—": "-", "−": "-", "…": "...", '"': " ", "“": " ", "”": " "})


@dataclass
class Scanner:
    """Follows a syntax from one line to the next, so that a file can be cut into its games."""

    syntax: re.Pattern[str]
    depth: int = 0
    unclosed: str = ""
    """The { or [ of a comment or a value that goes on in the next line."""

    def pieces(self, line: str) -> Iterator[tuple[str, bool]]:
        """Each bracket and each stretch between brackets, with whether it is a comment or left open."""
        carried = len(self.unclosed)
        for found in self.syntax.finditer(self.unclosed + line):
            piece = found[0]
            self.unclosed = piece[0] if found.lastgroup == "unclosed" else ""
            self.depth = max(self.depth + (piece == "(") - (piece == ")"), 0)
            yield piece[carried:], found.lastgroup is not None
            carried = 0


@dataclass(slots=True)
class Tree:
    """The line `text[start:end]`. All the lines of a tree share one text."""

    text: str
    start: int
    end: int
    variations: list["Tree"] = field(default_factory=list)
    """In plain text, each stands in for the move before it. In SGF, the first one continues the line."""
    is_one_word: bool = False
    """Only the rules can tell a variation such as `(c5)` from a move or a result that is written so."""
    fault: str = ""
    """The limit that the text is past. It has then not been read."""

    def parts(self) -> Iterator["str | Tree"]:
        """The line's own text and its variations, in the order written."""
        start = self.start
        for variation in self.variations:
            yield self.text[start : variation.start - 1]
            yield variation
            start = variation.end + 1
        yield self.text[start : self.end]

    def as_written(self) -> str:
        """A variation with its brackets."""
        return self.text[self.start - 1 : self.end + 1]

    def main_line(self) -> str:
        """Plain text without its variations. One that follows no move stays, so that the line is refused."""
        kept = []
        for part in self.parts():
            if isinstance(part, Tree):
                part = part.as_written() if part.is_one_word or part.start == 1 else " "
            kept.append(part)
        return "".join(kept)


def read_tree(text: str, is_sgf: bool = False) -> Tree:
    """Plain text loses its tags and comments. SGF keeps all, and each of its games is a variation."""
    if len(text) > (longest := LONGEST_SGF if is_sgf else LONGEST_TEXT):
        return Tree(text, 0, len(text), fault=TOO_LONG.format(longest))
    text = text if is_sgf else _tidied(text)
    lines, end, last_gap = [Tree(text, 0, len(text))], 0, 0
    for piece, _ in Scanner(SGF if is_sgf else PLAIN).pieces(text) if "(" in text else ():
        end += len(piece)
        if piece == "(":
            if len(lines) > DEEPEST:
                return Tree(text, 0, len(text), fault=TOO_DEEP)
            lines.append(Tree(text, end, end))
        elif piece == ")" and len(lines) > 1:
            line = lines.pop()
            line.end, line.is_one_word = end - 1, last_gap <= line.start
            if is_sgf or not line.is_one_word or _stands_alone(line):
                lines[-1].variations.append(line)
        elif _GAP.search(piece):
            last_gap = end
    return lines[0]  # A bracket that was never closed stays in its text.


def bare_text(text: str) -> str:
    """The main line of plain text, for a glance at it. SGF, and text past a limit, stay as they are."""
    return text if text.isalnum() or SGF_START.match(text) else read_tree(text).main_line()


def _stands_alone(word: Tree) -> bool:
    """Whether a word in brackets is no part of a move, as it is in `x(a)` and in the pair `(7_7)`."""
    neighbours = word.text[max(word.start - 2, 0) : word.start - 1] + word.text[word.end + 1 : word.end + 2]
    is_pair = _JOINED_PAIR.fullmatch(word.text, word.start, word.end)
    return bool(_OWN_WORD.fullmatch(neighbours)) and not is_pair


def _tidied(text: str) -> str:
    # A tag that sets up a position stays, so that the line is refused.
    text = TAG.sub(lambda tag: tag[0] if tag[1].lower() == SETUP_TAG else " ", text)
    # A move holds no space or comma, so braces that do are a comment.
    text = _COMMENT.sub(lambda found: " " if found[0][0] == "#" or _GAP.search(found[0]) else found[0], text)
    if _is_list(text := text.strip()):
        text = text[1:-1]
    text = _QUOTED.sub(r"\1", _CLOCK.sub(" ", text).translate(PLAIN_SIGNS))
    # The 0. of a half would pass for a move number, and a pair of coordinates for a variation.
    return _PAIR.sub(r"\1_\2", _HALF.sub("½", text))


def _is_list(text: str) -> bool:
    """Whether the text is a list as Python or JSON prints one."""
    if text[:1] + text[-1:] not in ("[]", "()") or not re.search(r"[\s,;'\"]|^..$", text):
        return False
    return text.find(text[0], 1) < text.find(text[-1])
