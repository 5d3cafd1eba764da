"""What every adapter does to get features from rules: probe them by random play, and look one move ahead."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random

import numpy as np

from gbdtbots.features.binning import Numbers, binned_group
from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.grids.game import GridGame
from gbdtbots.features.grids.traits import Traits
from gbdtbots.features.groups import Batch, Description
from gbdtbots.game.protocol import CHANCE, OVER, Floats, MoveLists, Moves, Seats, States

SEQUEL_NAMES = ("moves_again", "result")
Sequels = tuple[States, Seats, Seats, Floats]
"""For each move: the child, the seat that moved, the next mover, and that seat's result, or 0."""


def pick(random: Random, choices: Sequence[int]) -> int:
    """Unlike `Random.choice`, this is the same in every version of Python."""
    return choices[int(random.random() * len(choices))]


class ProbedGame(GridGame):
    """A game whose features are any numbers. Their bins and versions come from seeded random games.

    Stored models depend on the positions of those games, so an adapter must never change how it picks them.
    """

    @abstractmethod
    def _numbers_of_positions(self, states: States) -> Numbers:
        """[n, position_columns]"""

    @abstractmethod
    def _numbers_of_moves(self, states: States, moves: MoveLists) -> Numbers:
        """[total, move_columns]"""

    def _fit_bins(
        self,
        position_names: Sequence[str],
        move_names: Sequence[str],
        sample: Batch,
        grid: tuple[GridBoard, Traits] | None = None,
        prices: tuple[float, float] = (0, 0),
    ) -> None:
        """Beside a grid's features, those of positions and those of moves must be worth these `prices`."""

        def numbers(batch: Batch) -> Numbers:
            if batch.moves is None:
                return self._numbers_of_positions(batch.states)
            return self._numbers_of_moves(batch.states, batch.moves)

        own = [
            Description(
                [binned_group(dict.fromkeys(names, ""), numbers, batch, price if grid else 0)]
                if names
                else []
            )
            for names, batch, price in zip(
                (position_names, move_names), (Batch(sample.states), sample), prices, strict=True
            )
        ]
        self.authored = {*position_names, *move_names} - set(SEQUEL_NAMES)
        if grid:
            self.adopt(*grid, *own)
        else:
            self.describe(*own)

    def _probe(self, most_games: int, enough_plies: int) -> tuple[States, MoveLists]:
        """The positions in which a seat moves, if there are any, each with the move that it made."""
        random = Random(0)
        states, moves, plies = [self.start(0)], [], 0
        for _ in range(most_games):
            state = self.start(1)
            while (mover := self.movers(state)[0]) != OVER:
                move = pick(random, self._probe_choices(state))
                if mover != CHANCE:
                    states.append(state)
                    moves.append([move])
                state = self._probe_step(state, np.array([move], np.int32))
                plies += 1
            if plies >= enough_plies:
                break
        return np.concatenate(states), MoveLists.of(moves)

    def _probe_choices(self, state: States) -> list[int]:
        return list(self.legal_moves(state).moves.tolist())

    def _probe_step(self, state: States, move: Moves) -> States:
        """An adapter checks the rules here, so that their faults show when the game is loaded."""
        return self.apply(state, move)

    def _look_ahead(self, states: States, moves: MoveLists) -> Sequels:
        owners = moves.owners()
        children, seats = self.apply(states[owners], moves.moves), self.movers(states)[owners]
        next_movers, results = self._next_movers(children), np.zeros(len(children), np.float32)
        if len(over := np.flatnonzero(next_movers == OVER)):
            results[over] = self.returns(children[over])[np.arange(len(over)), seats[over]]
        return children, seats, next_movers, results

    def _next_movers(self, children: States) -> Seats:
        return self.movers(children)
