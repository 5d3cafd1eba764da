"""The features of a plain-Python game as rows of numbers."""

import dataclasses
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np

from gbdtbots.features.raw import Numbers
from gbdtbots.game.description import MoveForm
from gbdtbots.kernels.compiling import kernel
from gbdtbots.loading.adapters.declarations import column_name
from gbdtbots.loading.adapters.faults import MisuseError

MOST_FEATURES = 5000
MOST_PARTS = 8
UNKNOWN = -1


def unpack(rows: list[bytes], width: int) -> Numbers:
    """[rows, width]. Packed doubles cost a fraction of what NumPy takes to read Python numbers."""
    return np.frombuffer(bytearray().join(rows)).reshape(-1, width)


@kernel
def holds_nan(numbers: Numbers) -> bool:
    """In a search's small batches, NumPy's own calls cost more than their work."""
    found = False
    for number in numbers.flat:
        found |= number != number
    return found


class Reader:
    """Packs dicts that have the same names as `example`."""

    def __init__(self, method: str, example: Any) -> None:
        self._method = method
        self._require_dict(example)
        self._keys = list(example)
        if len(self._keys) > MOST_FEATURES:
            raise MisuseError(f"{method} returns {len(self._keys)} numbers. Keep to {MOST_FEATURES}.")
        self.names = list(map(column_name, self._keys))
        if len(set(self.names)) < len(self.names):
            twice = max(self.names, key=self.names.count)
            raise MisuseError(f"Two names in {method} differ only in punctuation: '{twice}'. Rename one.")
        self.pack = struct.Struct(f"{len(self._keys)}d").pack
        self.pick: Callable[[Any], Iterable[float]] = (
            itemgetter(*self._keys) if len(self._keys) > 1 else lambda answer: [answer[k] for k in self._keys]
        )

    def read(self, answer: Mapping[str, float]) -> bytes:
        try:
            if len(answer) == len(self._keys):
                return self.pack(*self.pick(answer))
        except (KeyError, TypeError, IndexError, struct.error):
            pass
        self._require_dict(answer)
        if odd := set(answer) ^ set(self._keys):
            raise MisuseError(
                f"{self._method} returns '{min(map(str, odd))}' only some of the time. "
                "Always return the same names."
            )
        name = next((key for key in self._keys if not isinstance(answer[key], Real | np.bool_)), None)
        found = f"gives '{name}' as {answer[name]!r:.60}" if name is not None else "gives too large a number"
        raise MisuseError(f"{self._method} {found}. Each value must be a float, an int or a bool.")

    def _require_dict(self, answer: Any) -> None:
        if not isinstance(answer, Mapping):
            raise MisuseError(f"{self._method} must return a dict of named numbers, not {answer!r:.60}.")


def _parts(move: Any) -> Iterator[Any]:
    if dataclasses.is_dataclass(move) and not isinstance(move, type):
        move = dataclasses.astuple(move)
    if isinstance(move, tuple):
        for part in move:
            yield from _parts(part)
    else:
        yield sorted(map(str, move)) if isinstance(move, frozenset) else move


def move_parts(moves: Iterable[Any]) -> tuple[int, tuple[str, ...]]:
    """The most parts that one of these moves has, and the parts that are no numbers."""
    known = [list(_parts(move)) for move in moves]
    words = {str(part) for parts in known for part in parts if not isinstance(part, Real)}
    return min(max([1, *map(len, known)]), MOST_PARTS), tuple(sorted(words))


class Identities:
    """A move itself as numbers, one per part: a number as it is, and a word by its rank among the known."""

    def __init__(self, form: MoveForm) -> None:
        self._width = min(max(form.parts, 1), MOST_PARTS)
        self._ranks = {word: rank for rank, word in enumerate(form.words)}
        self.names = ["move", *(f"move{part}" for part in range(2, self._width + 1))]
        self.read = lru_cache(maxsize=1 << 16)(self._read)

    def _read(self, move: Any) -> bytes:
        numbers = [
            part if isinstance(part, Real) else self._ranks.get(str(part), UNKNOWN) for part in _parts(move)
        ]
        return struct.pack(f"{self._width}d", *[*numbers, *[UNKNOWN] * self._width][: self._width])
