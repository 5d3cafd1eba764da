"""Moves as people type them, checked against the rules."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from gbdtbots.errors import IllegalMoveError
from gbdtbots.game.protocol import OVER, Game, States

MOVES_LISTED = 12


def legal_texts(game: Game, state: States) -> dict[str, int]:
    """The number of each legal move, by its notation."""
    if game.movers(state)[0] == OVER:
        return {}
    moves = game.legal_moves(state).moves
    return dict(zip(game.move_texts(state.repeat(len(moves)), moves), moves.tolist(), strict=True))


def read_move(game: Game, state: States, text: str) -> int:
    """The legal move that `text` names, in any letter case."""
    legal = legal_texts(game, state)
    if text in legal:
        return legal[text]
    if not legal:
        raise IllegalMoveError(f"'{text}' comes after the end of the game. Leave it out.")
    same_letters = [move for name, move in legal.items() if name.lower() == text.lower()]
    if len(same_letters) == 1:
        return same_letters[0]

    move = int(game.find_moves(state, [text.lower()])[0])
    reason = game.why_illegal(state, move) if move >= 0 else ""
    names = list(legal)
    if len(names) <= MOVES_LISTED:
        fix = f"Legal moves: {' '.join(names)}"
    else:
        fix = f"Legal moves include: {' '.join(get_close_matches(text.lower(), names, n=6, cutoff=0))}"
    raise IllegalMoveError(f"'{text[:40]}' is not a legal move{': ' + reason if reason else ' here'}. {fix}")


def follow(game: Game, texts: Sequence[str]) -> tuple[States, list[int]]:
    """The state after these moves from the start, and their numbers."""
    state = game.start(1)
    moves: list[int] = []
    for text in texts:
        try:
            moves.append(read_move(game, state, text))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"Move {len(moves) + 1}: {error}") from None
        state = game.apply(state, np.array(moves[-1:], np.int32))
    return state, moves
