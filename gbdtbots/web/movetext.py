"""A game with its side lines, from text such as `1. e2 e8 (1... d9 2. e3) 2. e3`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gbdtbots.game import Game
from gbdtbots.notation.lines import BadLineError, legal_texts
from gbdtbots.notation.sgf import SGF_START
from gbdtbots.notation.words import without_remarks
from gbdtbots.play.arena.line import Line

OPEN, CLOSE = "(", ")"
SIGN_OF_A_GAME = re.compile(r"^\s*(\[|\(;|1\.(?!\.))|\s(1-0|0-1|1/2-1/2)\s*$")
"""Tags, SGF, a first move's number or a result."""
PAIR = re.compile(r"\(\s*(\d+)\s*,\s*(\d+)\s*\)")
"""A move such as `(1, 2)`."""
START = -1


class TreeMove(NamedTuple):
    parent: int
    """The place of the move before it in the list, or START."""
    token: str
    text: str
    seat: int


@dataclass
class MoveTree:
    moves: list[TreeMove] = field(default_factory=list)
    """Of the moves with one parent, the first continues the line."""
    fault: str = ""
    """The first thing that could not be read. A line ends before its first bad move."""


class _Branch(NamedTuple):
    """The move that a side line stands in for, to be made again when the side line closes."""

    ply: int
    move: int
    token: str
    place: int


def read_typed(game: Game, before: str, text: str, seat: int | None) -> tuple[MoveTree, bool]:
    """Moves that go on from `before`, or else a game from the start, in which case the flag is True."""
    if before and not SIGN_OF_A_GAME.search(text):
        onward = read_tree(Line(game, before.split()), text, seat)
        if not onward.fault:
            return onward, False
        whole = read_tree(Line(game), text, seat)
        # One mistyped move must not take the place of the game.
        return (whole, True) if len(whole.moves) > len(onward.moves) + 1 else (onward, False)
    return read_tree(Line(game), text, seat), bool(before)


def read_tree(line: Line, text: str, seat: int | None) -> MoveTree:
    """The moves that `text` adds to `line`, as `seat` may see them."""
    tree, last, branches = MoveTree(), START, list[_Branch]()
    skipped = 0  # how many brackets must close before reading goes on
    for piece in _pieces(line.game, text):
        if skipped:
            skipped += (piece == OPEN) - (piece == CLOSE)
            if skipped:
                continue
        if piece == OPEN and last == START:
            tree.fault = tree.fault or "A side line in brackets must follow the move that it stands in for."
            break
        if piece == OPEN:
            ply = len(line.moves) - 1
            branches.append(_Branch(ply, line.moves[ply], line.tokens[ply], last))
            line.cut(ply)
            last = tree.moves[last].parent
        elif piece == CLOSE:
            branch = branches.pop()
            line.cut(branch.ply)
            line.push(branch.move, branch.token)
            last = branch.place
        else:
            known = len(line.moves)
            fault = _extend(line, piece)
            for ply in range(known, len(line.moves)):
                tree.moves.append(
                    TreeMove(last, line.tokens[ply], line.shown_move(ply, seat), line.movers[ply])
                )
                last = len(tree.moves) - 1
            if fault:
                tree.fault, skipped = tree.fault or f"In a side line: {fault}" if branches else fault, 1
    return tree


def _extend(line: Line, text: str) -> str:
    """Make the moves up to the first bad one, and say what is wrong with that."""
    try:
        line.read_line(text)
    except BadLineError as error:
        line.extend(error.moves)
        return str(error)
    return ""


def _pieces(game: Game, text: str) -> Iterator[str]:
    """OPEN, CLOSE and the text between them. Brackets within a move, as in `x(0,1)`, stay in it."""
    if SGF_START.match(text):
        yield text  # its brackets are its own
        return
    moves_are_bracketed = any(name.startswith(OPEN) for name in legal_texts(game, game.start(1)))
    depth, words = 0, list[str]()
    for word in PAIR.sub(r"(\1,\2)", without_remarks(text)).replace(")(", ") (").split():
        inner = word.lstrip(OPEN)
        opened = len(word) - len(inner)
        if moves_are_bracketed or PAIR.match(word):
            opened = min(opened, max(word.count(OPEN) - word.count(CLOSE), 0))
        inner = word[opened:]
        surplus = max(inner.count(CLOSE) - inner.count(OPEN), 0)
        closed = min(len(inner) - len(inner.rstrip(CLOSE)), surplus, depth + opened)
        depth += opened - closed
        for part in (*OPEN * opened, None, *CLOSE * closed):
            if part is None:
                words.append(inner[: len(inner) - closed])
                continue
            yield " ".join(words)
            yield part
            words = []
    yield " ".join(words)
