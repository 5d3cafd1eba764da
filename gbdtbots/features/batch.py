"""What features are asked about."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import MoveLists, States

Result = TypeVar("Result")


@dataclass
class Batch:
    """Positions or, if `moves` are given, those moves."""

    states: States
    moves: MoveLists | None = None
    shared: dict[Any, Any] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.states if self.moves is None else self.moves.moves)

    @property
    def lists(self) -> MoveLists:
        """The moves of a batch that is known to have them."""
        assert self.moves is not None
        return self.moves

    def once(self, work: Callable[["Batch"], Result]) -> Result:
        """The result of work that several columns need."""
        if work not in self.shared:
            self.shared[work] = work(self)
        result: Result = self.shared[work]
        return result


def move_counts(batch: Batch) -> NDArray[np.int32]:
    return batch.lists.offsets[1:] - batch.lists.offsets[:-1]
