"""A digest of how a game's rules behave, which no comment, picture or file name changes."""

import hashlib
from functools import cache
from random import Random

import numpy as np

from gbdtbots.game import CHANCE, OVER, Game, MoveLists
from gbdtbots.loading.adapters.probing import pick
from gbdtbots.notation.lines import legal_texts

# Packed bots hold the digest, so none of this may change.
MOST_GAMES = 40
ENOUGH_PLIES = 1000


@cache
def rules_signature(game: Game) -> str:
    """Of the movers, legal moves, odds and results in seeded random games."""
    random, digest, plies = Random(0), hashlib.sha256(), 0
    for _ in range(MOST_GAMES):
        state = game.start(1)
        while (mover := int(game.movers(state)[0])) != OVER:
            texts, moves = zip(*sorted(legal_texts(game, state).items()), strict=True)
            digest.update(f"{mover} {' '.join(texts)}\n".encode())
            if mover == CHANCE:
                weights = game.chance_weights(state, MoveLists.of([moves]))
                digest.update(_rounded(weights / weights.sum()))
            state = game.apply(state, np.array([pick(random, moves)], np.int32))
            plies += 1
        digest.update(_rounded(game.returns(state)[0]))
        if plies >= ENOUGH_PLIES:
            break
    return digest.hexdigest()[:16]


def _rounded(numbers: np.ndarray) -> bytes:
    return " ".join(f"{number:z.4f}" for number in numbers.tolist()).encode()
