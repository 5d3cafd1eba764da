"""Moves as people type them, checked against the rules."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from gbdtbots.errors import IllegalMoveError
from gbdtbots.game.protocol import OVER, Game, States
from gbdtbots.notation.sgf import MainLine
from gbdtbots.notation.transcript import NO_MOVE, Transcript
from gbdtbots.notation.tree import SGF_START, read_tree
from gbdtbots.notation.words import without_marks

MOVES_LISTED = 12
LONGEST_QUOTE = 40


class BadLineError(IllegalMoveError):
    moves: tuple[str, ...] = ()
    """Those of the line that were read before the bad one, in the game's own spelling."""


def legal_texts(game: Game, state: States) -> dict[str, int]:
    """The number of each legal move, by its notation."""
    if game.movers(state)[0] == OVER:
        return {}
    moves = game.legal_moves(state).moves
    return dict(zip(game.move_texts(state.repeat(len(moves)), moves), moves.tolist(), strict=True))


def match_move(game: Game, state: States, text: str) -> int:
    """The legal move that `text` names, in any letter case, or -1."""
    legal = legal_texts(game, state)
    if text in legal:
        return legal[text]
    same_letters = [move for name, move in legal.items() if name.lower() == text.lower()]
    return same_letters[0] if len(same_letters) == 1 else -1


def why_not(game: Game, state: States, text: str) -> str:
    """The cause and the fix, for a text that names no legal move."""
    names = list(legal_texts(game, state))
    text = text[:LONGEST_QUOTE]
    if not names:
        return f"'{text}' comes after the end of the game. Leave it out."
    move = int(game.find_moves(state, [text.lower()])[0])
    reason = game.why_illegal(state, move) if move >= 0 else ""
    if len(names) <= MOVES_LISTED:
        fix = f"Legal moves: {' '.join(names)}"
    else:
        fix = f"Legal moves include: {' '.join(get_close_matches(text.lower(), names, n=6, cutoff=0))}"
    return f"'{text}' is not a legal move{': ' + reason if reason else ' here'}. {fix}"


def read_move(game: Game, state: States, text: str) -> int:
    """The legal move that `text` names, in any letter case."""
    move = match_move(game, state, text)
    if move < 0:
        raise IllegalMoveError(why_not(game, state, text))
    return move


def split_line(game: Game, text: str) -> list[str]:
    """The words of a line, or of SGF's main line, without tags, comments, variations and move numbers."""
    if not SGF_START.match(text):
        if (tree := read_tree(text)).fault:
            raise BadLineError(tree.fault)
        return game.split_moves(tree.main_line())
    try:
        return MainLine.of(game, text).words()
    except IllegalMoveError as error:
        raise BadLineError(str(error)) from None


def single_move(game: Game, state: States, text: str) -> str:
    """The one word of `text` that stands for a move, in the game's own spelling if that move is legal."""
    words, legal = split_line(game, text), legal_texts(game, state)
    Transcript(game, words).next_move(state, legal, 0)
    words[1:] = filter(without_marks, words[1:])
    if len(words) > 1 and len(legal) > 1:  # else the first word may be a forced pass that was filled in
        raise IllegalMoveError(f"That reads as {len(words)} moves. Give one move a line.")
    return words[-1] if words else text


class Variation:
    """The positions from the start. Position n is the one after n moves."""

    def __init__(self, game: Game) -> None:
        self.game, self.states = game, [game.start(1)]
        self.moves: list[int] = []

    @property
    def state(self) -> States:
        return self.states[-1]

    def read(self, text: str) -> int:
        return read_move(self.game, self.state, text)

    def push(self, move: int, read_from: str = "") -> None:
        self.states.append(self.game.apply(self.state, np.array([move], np.int32)))
        self.moves.append(move)

    def extend(self, texts: Iterable[str]) -> None:
        """Make all these moves or, if one is illegal, none."""
        before = len(self.moves)
        for number, text in enumerate(texts, before + 1):
            try:
                self.push(self.read(text), text)
            except IllegalMoveError as error:
                self.cut(before)
                raise IllegalMoveError(f"Move {number}: {error}") from None

    def read_line(self, line: str | Iterable[str]) -> Transcript:
        """Make all the moves of a line as people write it or, if one is illegal, none.

        Forced passes may be left out, and so may spaces. Colours, marks, comments, variations and a result
        may stand among the moves. A list is taken as the line's words.
        """
        words = split_line(self.game, line) if isinstance(line, str) else list(line)
        transcript, before = Transcript(self.game, words), len(self.moves)
        while len(words) > (ply := len(self.moves) - before):
            move = transcript.next_move(self.state, legal_texts(self.game, self.state), ply)
            if len(words) == ply:
                break
            try:
                if transcript.fault:
                    raise IllegalMoveError(transcript.fault)
                self.push(self.read(words[ply]) if move == NO_MOVE else move, words[ply])
            except IllegalMoveError as error:
                self.cut(before)
                bad = BadLineError(f"Move {before + ply + 1}: {error}")
                bad.moves = tuple(words[:ply])
                raise bad from None
        return transcript

    def cut(self, plies: int) -> None:
        """Keep only the first moves."""
        del self.states[plies + 1 :], self.moves[plies:]


def follow(game: Game, texts: Iterable[str]) -> tuple[States, list[int]]:
    """The state after these moves from the start, and their numbers."""
    variation = Variation(game)
    variation.extend(texts)
    return variation.state, variation.moves


def read_line(game: Game, line: str | Iterable[str]) -> tuple[States, list[int]]:
    """Like `follow`, for a line as people write it: see `Variation.read_line`."""
    variation = Variation(game)
    variation.read_line(line)
    return variation.state, variation.moves
