"""A digest of how a game's rules behave, which no comment, picture or file name changes."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from gbdtbots.game import CHANCE, OVER, Game, MoveLists, Moves, States
from gbdtbots.game.results import stored_limit_result
from gbdtbots.loading.probing.random_play import random_games
from gbdtbots.notation.lines import legal_texts

# Packed bots hold the digest, so none of this may change.
MOST_GAMES = 40
ENOUGH_PLIES = 1000


@cache
def rules_signature(game: Game) -> str:
    """Of the movers, legal moves, odds and results in seeded random games."""
    digest = hashlib.sha256()

    def choices(state: States) -> Sequence[int]:
        texts, moves = zip(*sorted(legal_texts(game, state).items()), strict=True)
        digest.update(f"{(mover := game.movers(state)[0])} {' '.join(texts)}\n".encode())
        if mover == CHANCE:
            weights = game.chance_weights(state, MoveLists.of([moves]))
            digest.update(_rounded(weights / weights.sum()))
        return moves

    def step(state: States, move: Moves) -> States:
        child = game.apply(state, move)
        if game.movers(child)[0] == OVER:
            digest.update(_rounded(_as_first_packed(game, child)))
        return child

    random_games(game, MOST_GAMES, ENOUGH_PLIES, choices, step)
    return digest.hexdigest()[:16]


def _as_first_packed(game: Game, final: States) -> np.ndarray:
    stopped = game.stopped_at_limit(final)[0]
    return np.full(game.seats, stored_limit_result(game), np.float32) if stopped else game.returns(final)[0]


def _rounded(numbers: np.ndarray) -> bytes:
    return " ".join(f"{number:z.4f}" for number in numbers.tolist()).encode()
