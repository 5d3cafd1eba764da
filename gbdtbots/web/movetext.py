"""A game with its side lines, from text such as `1. e2 e8 (1... d9 2. e3) 2. e3`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gbdtbots.game import Game
from gbdtbots.notation.lines import BadLineError, match_move
from gbdtbots.notation.tree import SGF_START, Tree, read_tree
from gbdtbots.play.arena.line import Line

SIGN_OF_A_GAME = re.compile(r"^\s*(\[|\(;|1\.(?!\.))|\s(1-0|0-1|1/2-1/2)\s*$")
"""Tags, SGF, a first move's number or a result."""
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


def read_typed(game: Game, before: str, text: str, seat: int | None) -> tuple[MoveTree, bool]:
    """Moves that go on from `before`, or else a game from the start, in which case the flag is True."""
    if before and not SIGN_OF_A_GAME.search(text):
        onward = _play_out(Line(game, before.split()), text, seat)
        if not onward.fault:
            return onward, False
        whole = _play_out(Line(game), text, seat)
        # One mistyped move must not take the place of the game.
        return (whole, True) if len(whole.moves) > len(onward.moves) + 1 else (onward, False)
    return _play_out(Line(game), text, seat), bool(before)


def _play_out(line: Line, text: str, seat: int | None) -> MoveTree:
    """The moves that `text` adds to `line`, as `seat` may see them."""
    found, last = MoveTree(), START
    if SGF_START.match(text) or (tree := read_tree(text)).fault:
        _extend(found, last, line, text, seat)
        return found
    parts = tree.parts()
    # For each open side line: the rest of the line that it left, and the move that it stands in for.
    forks: list[tuple[Iterator[str | Tree], int, int, int]] = []
    while (part := next(parts, None)) is not None or forks:
        if isinstance(part, Tree) and part.is_one_word:
            part = part.as_written() if match_move(line.game, line.state, part.as_written()) >= 0 else part
        if part is None:
            parts, last, ply, move = forks.pop()
            line.cut(ply)
            line.push(move, found.moves[last].token)
        elif isinstance(part, str):
            last, is_whole = _extend(found, last, line, line.game.split_moves(part), seat, bool(forks))
            parts = parts if is_whole else iter(())
        elif last == START:
            found.fault = found.fault or "A side line in brackets must follow the move that it stands in for."
            break
        else:
            ply = len(line.moves) - 1
            forks.append((parts, last, ply, line.moves[ply]))
            line.cut(ply)
            parts, last = part.parts(), found.moves[last].parent
    return found


def _extend(
    found: MoveTree, last: int, line: Line, words: str | list[str], seat: int | None, is_side: bool = False
) -> tuple[int, bool]:
    """Add the moves up to the first bad one. Returns the place of the last, and whether none was bad."""
    known, fault = len(line.moves), ""
    try:
        line.read_line(words)
    except BadLineError as error:
        line.extend(error.moves)
        fault = f"In a side line: {error}" if is_side else str(error)
    for ply in range(known, len(line.moves)):
        found.moves.append(TreeMove(last, line.tokens[ply], line.shown_move(ply, seat), line.movers[ply]))
        last = len(found.moves) - 1
    found.fault = found.fault or fault
    return last, not fault
