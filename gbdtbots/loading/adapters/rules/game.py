"""A `Rules` class as a whole `Game`: its rules, with features that are worked out from them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gbdtbots.features.binning import Numbers, binned_group
from gbdtbots.features.grids.traits import Walk, decisions, find_traits, random_walks
from gbdtbots.features.groups import Batch, Description, Group, Patterns
from gbdtbots.game import CHANCE, OVER, Rules, Seats, Solution, States
from gbdtbots.game.results import stored_limit_result
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.adapters.rules import loops
from gbdtbots.loading.adapters.rules.board import RulesBoard
from gbdtbots.loading.adapters.rules.field_patterns import field_patterns
from gbdtbots.loading.adapters.rules.rules import BatchedRules

COMPARED_PLIES = 200
FEW_MOVES = 12
"""With no more moves than this in a position, trying each for a win is worth its time."""
COUNTED_AT_ONCE = 16384
"""Positions. On a large board, the replies to all moves of a batch would fill the memory."""
OUR_NAMES = "seat_to_move", "legal_moves"
MOBILITY_PRICE = 0.02
LOOK_AHEAD_PRICE, REPLIES_PRICE = 0.003, 0.012
"""For each legal move of a usual position."""


class RulesGame(BatchedRules):
    def __init__(self, rules: Rules, name: str, package: str = "") -> None:
        super().__init__(rules, name, package)
        self._tries_wins = False
        self.authored = [re.sub(r"\W+", "_", str(name)) for name in self.feature_names]
        walks = random_walks(self)
        seen = self.movers(np.concatenate([walk.states for walk in walks]))
        self.has_chance = CHANCE in seen or self.rules_class.probability is not Rules.probability
        if seen.max() < 0:
            raise self.failure(MisuseError("No seat ever gets to move. Check what play sets self.turn to."))
        self._compare_with_interpreter(walks)
        self._sample = Batch(*decisions(self, walks))

        self._mean_moves = float(self._mobility(self._sample.states).mean())

        board = RulesBoard(self, rules.grid) if rules.grid else None
        traits = board and find_traits(board, walks)
        of_positions, of_moves = self._position_groups(), self._move_groups(board)
        if board and traits:
            self.adopt(board, traits, Description(of_positions), Description(of_moves))
        else:
            self.describe(
                Description(of_positions, self._patterns(of_positions[0], Batch(self._sample.states), "")),
                Description(of_moves, self._patterns(of_moves[1], self._sample, "after_")),
            )
        # Where the last move may as well be the loser's, a win in one is too rare to look for.
        ends = [(self.movers(walk.states[-2:-1])[0], self.returns(walk.states[-1:])[0]) for walk in walks]
        sudden = all(seat >= 0 and returns[seat] == returns.max() for seat, returns in ends)
        self._tries_wins = (
            self.compiled
            and sudden
            and self._mean_moves <= FEW_MOVES
            and self.is_duel
            and not self.has_chance
        )

    def _compare_with_interpreter(self, walks: list[Walk]) -> None:
        """Numba would cut a fraction, or let a large number overflow, without a word."""
        if not self.compiled:
            return
        states = np.concatenate(
            [walk.states[:-1][::-1][: COMPARED_PLIES // len(walks)] for walk in walks]
            + [walks[0].states[:-1][:COMPARED_PLIES]]
        )
        legal = self.legal_moves(states)
        moves = legal.moves[legal.offsets[:-1] + np.arange(len(states)) % np.diff(legal.offsets)]
        plain = self.legal_moves(states, interpret=True)
        for method, same in (
            (
                "legal_moves",
                np.array_equal(legal.offsets, plain.offsets)
                and np.array_equal(np.sort(legal.moves), np.sort(plain.moves)),
            ),
            ("play", np.array_equal(self.apply(states, moves), self.apply(states, moves, interpret=True))),
        ):
            if not same:
                raise self.failure(
                    MisuseError(
                        f"{method} differs once compiled. Keep numbers within 64 bits, copy lists "
                        "with list(...) before changing them, rely on no set's order, "
                        "and change nothing that a running generator reads."
                    )
                )

    def solve(self, states: States) -> Solution:
        values, plies = super().solve(states)
        if self._tries_wins and len(going := np.flatnonzero(np.isnan(values))):
            states = states.take(going)
            legal, seats = self.legal_moves(states), self.movers(states)
            wins = np.empty(len(going), np.bool_)
            self.run(loops.find_wins, states, *legal, wins)
            values[going[wins]], plies[going[wins]] = 1 - 2 * seats[wins], 1
        return Solution(values, plies)

    # Features

    def _own_names(self) -> list[str]:
        names = []
        for name, shape in self.layout.own_fields.items():
            places = ("_".join(map(str, place)) for place in np.ndindex(shape))
            if self._is_by_seat(shape):
                places = (
                    f"{'own' if not place[0] else f'next{place[0]}'}" + "".join(f"_{n}" for n in place[1:])
                    for place in np.ndindex(shape)
                )
            names += [f"{name}_{place}" for place in places] if shape else [name]
        # Two columns of one name could not be told apart.
        taken = {*self.authored, *OUR_NAMES}
        given = (f"{name}_" if name in OUR_NAMES else name for name in self.authored)
        return [*(f"{name}__" if name in taken else name for name in names), *given]

    def _is_by_seat(self, shape: tuple[int, ...]) -> bool:
        """A list with an entry for each seat is read from the mover's on."""
        return shape[:1] == (self.seats,) and self.seats > 1

    def _own_numbers(self, states: States, seats: Seats) -> Numbers:
        """[n, own names], as these seats see each state."""
        parts: list[Any] = [np.empty((len(states), 0))]
        for name, numbers in self.fields(states).items():
            if self._is_by_seat(self.layout.own_fields[name]):
                order = (seats[:, None] + np.arange(self.seats)) % self.seats
                by_seat = numbers.reshape(len(states), self.seats, -1)
                numbers = by_seat[np.arange(len(states))[:, None], order].reshape(numbers.shape)
            parts.append(numbers)
        if self.feature_names:
            parts.append(np.empty((len(states), len(self.feature_names))))
            self.run(loops.read_features, states, seats.astype(np.int64), parts[-1])
        return np.hstack(parts)

    def _group(
        self,
        texts: dict[str, str],
        numbers: Callable[[Batch], Sequence[Numbers]],
        sample: Batch,
        price: float = 0,
    ) -> Group:
        def table(batch: Batch) -> Numbers:
            return np.column_stack(numbers(batch)).astype(np.float64, copy=False)

        return binned_group(texts, table, sample, price, "geometry" if price else "own")

    def _position_groups(self) -> list[Group]:
        def own(batch: Batch) -> list[Any]:
            seats = self.movers(batch.states)
            return [self._own_numbers(batch.states, seats), *([] if self.rules.grid else [seats])]

        sample, texts = Batch(self._sample.states), dict.fromkeys(self._own_names(), "")
        texts |= {} if self.rules.grid else {"seat_to_move": "The mover's seat."}
        mobility = {"legal_moves": "How many moves the mover has."}
        return [
            *([self._group(texts, own, sample)] if texts else []),
            self._group(mobility, lambda batch: [self._mobility(batch.states)], sample, MOBILITY_PRICE),
        ]

    def _mobility(self, states: States) -> Numbers:
        counts, going = np.zeros(len(states)), np.flatnonzero(self.movers(states) != OVER)
        for start in range(0, len(going), COUNTED_AT_ONCE):
            rows = going[start : start + COUNTED_AT_ONCE]
            counts[rows] = np.diff(self.legal_moves(states.take(rows)).offsets)
        return counts

    def _children(self, batch: Batch) -> tuple[States, Seats, loops.Offsets]:
        """With the seat that moved to each, and how many each parent has."""
        assert batch.moves is not None
        counts = np.diff(batch.moves.offsets)
        return (
            self.apply(batch.states.repeat(counts), batch.moves.moves),
            self.movers(batch.states).repeat(counts),
            counts,
        )

    def _move_groups(self, board: RulesBoard | None) -> list[Group]:
        layout, own = self.layout, self._own_names()

        def parts(batch: Batch) -> list[Numbers]:
            assert batch.moves is not None
            return [layout.part(batch.moves.moves, place) for place in range(layout.parts)]

        def after(batch: Batch) -> list[Numbers]:
            children, seats, counts = batch.once(self._children)
            movers, results = self.movers(children), np.zeros(len(children))
            if len(over := np.flatnonzero(movers == OVER)):
                finished = children.take(over)
                results[over] = self.returns(finished)[np.arange(len(over)), seats[over]]
                results[over[self.stopped_at_limit(finished)]] = np.float32(stored_limit_result(self))
            now = self._own_numbers(children, seats)
            before = self._own_numbers(batch.states, self.movers(batch.states)).repeat(counts, axis=0)
            if not board:
                return [movers == seats, results, now, now - before, seats]
            changed = board.cells(children) != board.cells(batch.states).repeat(counts, axis=0)
            return [movers == seats, results, now, now - before, changed.sum(axis=1, dtype=np.uint16)]

        itself = {
            f"move{place + 1}" if place else "move": "The move's own number." for place in range(layout.parts)
        }
        sequel = {
            "moves_again": "Whether the mover has the next move too.",
            "result": "The mover's result, if the move ends the game.",
        }
        sequel |= {f"{prefix}_{name}": "" for prefix in ("after", "change") for name in own}
        sequel |= (
            {"cells_changed": "How many cells the move changes."}
            if board
            else {"seat_to_move": "The mover's seat."}
        )
        replies = {"replies": "How many moves there are after this one."}
        return [
            *(
                []
                if board and board.moves_are_cells and layout.parts <= 2
                else [self._group(itself, parts, self._sample)]
            ),
            self._group(sequel, after, self._sample, LOOK_AHEAD_PRICE * self._mean_moves if board else 0),
            self._group(
                replies,
                lambda batch: [self._mobility(batch.once(self._children)[0])],
                self._sample,
                REPLIES_PRICE * self._mean_moves,
            ),
        ]

    def _patterns(self, group: Group, sample: Batch, prefix: str) -> Patterns | None:
        names = iter(self._own_names())
        rows = [
            [f"{prefix}{next(names)}" for _ in range(span.stop - span.start)]
            for span in self.layout.own_spans.values()
        ]
        return field_patterns(rows, group.columns, Description([group]).read(sample))
