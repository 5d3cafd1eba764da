"""What the games that hold one Python object per position have in common."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import numpy as np

from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.game.protocol import MoveLists, Moves, States


def as_states(objects: Iterable[Any]) -> States:
    return np.fromiter(objects, object)


def as_move_lists(lists: Sequence[Sequence[int]]) -> MoveLists:
    offsets = np.fromiter(accumulate(map(len, lists), initial=0), np.int32, len(lists) + 1)
    return MoveLists(offsets, np.fromiter(chain.from_iterable(lists), np.int32, offsets[-1]))


@lru_cache(maxsize=1 << 16)
def one_word(text: str) -> str:
    """`text` without what separates moves, numbers them or starts a comment in a game record."""
    word = re.sub(r"[\s,;]+", "_", re.sub('[#"]', "", text).strip())
    return re.sub(r"^(\d+)[.)]", r"\1_", word) or "_"


class Adapter(AdaptedGame):
    compiled = False

    @abstractmethod
    def _texts(self, state: Any) -> dict[int, str]:
        """The notation of each legal move of one position, by number."""

    def move_texts(self, states: States, moves: Moves) -> list[str]:
        texts = {key: self._texts(state) for key, state in _distinct(states).items()}
        return [texts[id(state)][move] for state, move in zip(states, moves.tolist(), strict=True)]

    def find_moves(self, states: States, texts: Sequence[str]) -> Moves:
        numbers = {
            key: {text: move for move, text in self._texts(state).items()}
            for key, state in _distinct(states).items()
        }
        found = [numbers[id(state)].get(text, -1) for state, text in zip(states, texts, strict=True)]
        return np.array(found, np.int32)


def _distinct(states: States) -> dict[int, Any]:
    return {id(state): state for state in states}
