"""A `Rules` class as a whole `Game`: its rules, and the raw numbers that its features are built from."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.batch import Batch, move_counts
from gbdtbots.features.raw import Numbers, Offer, Words
from gbdtbots.game import CHANCE, MoveLists, Moves, Rules, Seats, Solution, States
from gbdtbots.game.description import Description
from gbdtbots.game.played import one_each
from gbdtbots.game.results import stored_limit_result
from gbdtbots.loading.adapters.declarations import column_name, read_symmetries, require_public_moves
from gbdtbots.loading.adapters.faults import GameError, MisuseError
from gbdtbots.loading.adapters.field_declarations import Declared, declared_fields, read_fields
from gbdtbots.loading.adapters.peeking import audit_secrets
from gbdtbots.loading.adapters.rules import loops
from gbdtbots.loading.adapters.rules.board import RulesBoard
from gbdtbots.loading.adapters.rules.layout import TURN, Layout
from gbdtbots.loading.adapters.rules.rules import UNDECLARED_CHANCE, BatchedRules
from gbdtbots.loading.adapters.rules.secrets import RulesSecrets, move_names
from gbdtbots.loading.adapters.unused import names_in_code
from gbdtbots.loading.probing.prober import first_games, move_form, settle
from gbdtbots.loading.probing.symmetries import generated

WINS_PER_MOVE_TRIED = 0.01
"""Where random play finds this many wins for each move that it tries, a search tries all moves for one."""
MOST_KINDS = 8
LOOK_AHEAD_PRICE = 0.003
"""For each legal move of a usual position."""


class RulesGame(BatchedRules):
    def __init__(self, rules: Rules, name: str, package: str = "") -> None:
        super().__init__(rules, name, package)
        self.authored = tuple(map(column_name, self.feature_names))
        self.bare_board = RulesBoard(self, rules.grid) if rules.grid else None
        self._tries_wins = False

    def probe(self) -> None:
        rules, layout = self.layout.start, self.layout
        try:
            given = {column_name(name): field for name, field in declared_fields(rules).items()}
            parts = {name: () for name in move_names(layout.parts) if name in given.keys() - layout.fields}
            declared = read_fields(given, layout.own_fields | parts, self.authored, self.seats, rules.grid)
            declared, cards = _without_moves(declared, parts)
            symmetries = read_symmetries(rules, rules.grid)
            if layout.hidden_fields:
                require_public_moves(type(rules))
                self._keep_secrets()
                if rules.grid:  # a mirror would have to change the moves that are remembered too
                    symmetries = symmetries or generated(rules.grid, [])
            elif rules.has_hidden_information:
                raise MisuseError(_what_is_hidden(rules, layout))
        except MisuseError as error:
            raise self.failure(error) from None
        games = first_games(self)
        if games.seats.max() < 0:
            raise self.failure(MisuseError("No seat ever gets to move. Check what play sets self.turn to."))
        if rules.has_chance is False and CHANCE in games.seats:
            raise self.failure(MisuseError(UNDECLARED_CHANCE))
        self.has_chance = _may_roll(type(rules)) if rules.has_chance is None else bool(rules.has_chance)
        audit_secrets(self, games)
        self.sample = Batch(*games.decisions())
        moves = replace(
            move_form(self, games, layout.parts),
            cards=cards,
            kinds=self._kinds(),
            lists_any_seat=self._lists_any_seat(),
            reveals_nothing=self._reveals_nothing(),
        )
        settle(self, games, moves, *declared, symmetries)

    def _keep_secrets(self) -> None:
        if self.layout.hidden_fields:
            self.has_hidden_information, self.secrets = True, RulesSecrets(self)

    def _kinds(self) -> tuple[int, ...]:
        assert self.sample is not None
        firsts = np.unique(self.first_parts(self.sample.lists.moves)).tolist()
        return tuple(firsts) if self.layout.parts > 1 and 1 < len(firsts) <= MOST_KINDS else ()

    def _lists_any_seat(self) -> bool:
        """And whether that tells anything, by giving another count than the mover's."""
        assert self.sample is not None
        if self.seats == 1 or self.has_hidden_information:
            return False
        try:
            others = self.moves_if_any(self._with_later_mover(self.sample.states, 1))
        except GameError:
            return False
        return not np.array_equal(others.offsets, self.legal_moves(self.sample.states).offsets)

    def _reveals_nothing(self) -> bool:
        assert self.sample is not None
        # Only compiled rules stop a loop that a hidden number has made endless.
        if not (self.secrets and self.feature_names and self.compiled):
            return False
        states, moves, seats = self.sample.states, self.sample.lists.moves, self.movers(self.sample.states)
        try:
            foreseen = self.apply(self.secrets.blanked(states, seats), moves)
        except GameError:
            return False
        real = self.apply(states, moves)
        return np.array_equal(self.secrets.blanked(foreseen, seats), self.secrets.blanked(real, seats))

    def offer(self, description: Description) -> Offer:
        layout, moves, grid = self.layout, description.moves, description.grid
        self._keep_secrets()
        is_open = not (self.has_chance or self.secrets)
        finds_wins = moves.win_share >= WINS_PER_MOVE_TRIED * moves.mean_count
        self._tries_wins = self.compiled and finds_wins and is_open and self.is_duel
        parts = 0 if grid and grid.moves_are_cells and layout.parts <= 2 else layout.parts
        own = tuple(self.authored)
        return Offer(
            own=(*own, *self.secrets.memory_names) if self.secrets else own,
            of_moves=tuple(move_names(parts)),
            field_starts={name: layout.cell_words + span.start for name, span in layout.own_spans.items()},
            after=None if self.secrets else own,  # a move may reveal what its seat could not yet know
            foreseen=own if self.secrets and moves.reveals_nothing else (),
            changing=own,
            counts_moves=True,
            look_ahead_price=LOOK_AHEAD_PRICE * moves.mean_count if grid and not self.secrets else 0,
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

    def miscompiled(self, states: States, moves: Moves) -> tuple[int, str] | None:
        for row in range(len(states) if self.compiled else 0):
            state, move = states[row : row + 1], moves[row : row + 1]
            compiled, interpreted = (self._answers(state, move, interpret) for interpret in (False, True))
            for method, answer in compiled.items():
                other = interpreted[method]
                if answer.shape != other.shape or not (
                    np.allclose(answer, other) if answer.dtype.kind == "f" else (answer == other).all()
                ):
                    return row, method
        return None

    def _answers(self, state: States, move: Moves, interpret: bool) -> dict[str, NDArray[Any]]:
        answers: dict[str, NDArray[Any]] = {
            "legal_moves": np.sort(self.legal_moves(state, interpret).moves),
            "play": self.apply(state, move, interpret),
        }
        if (seat := self.movers(state))[0] == CHANCE:
            answers["probability"] = weights = np.empty(1, np.float32)
            self.run(loops.weigh_moves, state, *one_each(move), weights, interpret=interpret)
        elif self.feature_names:
            answers["features"] = self.own_numbers(state, seat, interpret)
        return answers

    def first_parts(self, moves: Moves) -> Moves:
        parts: Moves = self.layout.part(moves, 0)
        return parts

    def moves_if_any(self, states: States) -> MoveLists:
        return self.legal_moves(states, may_be_empty=True)

    def _with_later_mover(self, states: States, later: int) -> States:
        changed = states.copy()
        turns = self.numbers(changed)[:, TURN]
        turns[:] = (turns + later) % self.seats
        return changed

    def moves_as_if(self, states: States, later: int) -> MoveLists:
        """The rules owe nothing to a position that cannot arise, so where they fail there is no move."""
        try:
            return self.moves_if_any(self._with_later_mover(states, later))
        except GameError:
            if len(states) == 1:
                return MoveLists.of([[]])
            first, second = (self.moves_as_if(half, later) for half in np.array_split(states, 2))
            offsets = np.append(first.offsets, first.offsets[-1] + second.offsets[1:])
            return MoveLists(offsets, np.append(first.moves, second.moves))

    def field_words(self, states: States) -> Words:
        return self.secrets.movers_words(states) if self.secrets else self.layout.words_of(states)

    def own_numbers(self, states: States, seats: Seats, interpret: bool = False) -> Numbers:
        numbers = np.empty((len(states), len(self.feature_names)))
        if self.feature_names:
            seen = self.secrets.blanked(states, seats) if self.secrets else states
            self.run(loops.read_features, seen, seats.astype(np.int64), numbers, interpret=interpret)
        return np.hstack([numbers, self.secrets.memory(states, seats)]) if self.secrets else numbers

    def numbers_after(self, batch: Batch) -> Numbers:
        if not self.secrets:
            return super().numbers_after(batch)
        views = self.secrets.blanked(batch.states, batch.once(self.seats_to_move))
        seats = batch.once(self.moving_seats).astype(np.int64)
        return self._foreseen(views.repeat(batch.once(move_counts)), batch.lists.moves, seats)

    def _foreseen(self, views: States, moves: Moves, seats: Words) -> Numbers:
        """A rare move may need what its seat cannot see. The rules then fail, and its numbers are zero."""
        numbers, moves = (
            np.zeros((len(views), len(self.feature_names))),
            np.require(moves, np.int32, ["C", "W"]),
        )
        try:
            self.run(loops.foresee, views, moves, seats, numbers)
        except GameError:
            if len(views) == 1:
                return np.zeros_like(numbers)
            halves = zip(*(np.array_split(each, 2) for each in (views, moves, seats)), strict=True)
            return np.concatenate([self._foreseen(*half) for half in halves])
        return numbers

    def move_numbers(self, batch: Batch) -> Numbers:
        numbers = np.empty((batch.rows, self.layout.parts))
        for place in range(self.layout.parts):
            numbers[:, place] = self.layout.part(batch.lists.moves, place)
        return numbers

    def sequels(self, batch: Batch) -> Numbers:
        found = super().sequels(batch)
        if not self.zero_sum:
            found[self.stopped_at_limit(batch.once(self.children)), 1] = np.float32(stored_limit_result(self))
        return found


def _without_moves(
    declared: Declared, parts: Collection[str]
) -> tuple[Declared, tuple[tuple[str, str], ...]]:
    """The fields proper, and the parts of a move that are declared to be cards, each with its table."""
    cards = tuple((field.name, field.holds) for field in declared.fields if field.name in parts)
    for field in declared.fields:
        is_card = any(table.word == field.holds for table in declared.cards)
        if field.name in parts and not (is_card and field.seen_by == "all"):
            raise MisuseError(
                f"'{field.name}' can only be declared a card, as in Field(holds=Cards(CARDS)). "
                "To say who sees a move, write is_public(self, move)."
            )
    return declared._replace(fields=tuple(each for each in declared.fields if each.name not in parts)), cards


def _what_is_hidden(rules: Rules, layout: Layout) -> str:
    by_seat = (name for name, shape in layout.own_fields.items() if shape[:1] == (rules.seats,))
    return (
        f"{type(rules).__name__} says that something is hidden, and not what, so a bot would see it all. "
        "Name each hidden field, and say which moves all seats see, as in:\n"
        f'    fields = {{"{next(by_seat, "hands")}": Field(per="seat", seen_by="owner")}}\n'
        "    def is_public(self, move):\n        return self.turn != CHANCE\n"
        'Field comes from gbdtbots.game. What no seat sees, such as a deck, is Field(seen_by="nobody").'
    )


def _may_roll(kind: type[Rules]) -> bool:
    """By the code, since random play may never reach the dice."""
    return "CHANCE" in names_in_code(kind) or kind.probability is not Rules.probability
