"""The hidden fields of a `Rules` game, and the latest moves as each seat remembers them."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.raw import Numbers, Words
from gbdtbots.game import CHANCE, OVER, Moves, Seats, States
from gbdtbots.game.secrets import Secrets
from gbdtbots.loading.adapters.rules import loops
from gbdtbots.loading.adapters.rules.layout import HIDDEN, REMEMBERED, Layout

PUBLIC, SEAT_SHIFT, MOVE_SHIFT = 1, 1, 9
"""A remembered move is one word: its number, its mover + 2, and whether it was public. 0 is no move."""
BELOW_MOVE = (1 << MOVE_SHIFT) - 1


class Runner(Protocol):
    layout: Layout
    seats: int
    feature_names: list[str]

    def run(self, loop: Any, states: States, *arguments: Any, interpret: bool = False) -> Any: ...

    def movers(self, states: States) -> Seats: ...

    def numbers(self, states: States) -> Words: ...


def move_names(parts: int) -> list[str]:
    return [f"move{place + 1}" if place else "move" for place in range(parts)]


class RulesSecrets(Secrets):
    def __init__(self, game: Runner) -> None:
        self._game, self._layout = game, game.layout
        layout, seats = game.layout, game.seats
        self._unseen = np.zeros((seats + 1, layout.number_count), bool)
        """For each seat and, last, for an onlooker."""
        for name, audience in layout.hidden_fields.items():
            span = layout.own_spans[name]
            self._unseen[:, span] = True
            for seat in range(seats if audience == "owner" else 0):
                self._unseen[seat, span].reshape(seats, -1)[seat] = False

    # What the bot is given

    def blanked(self, states: States, seats: Seats) -> States:
        """Without anything that these seats may not see, so that no feature can peek."""
        blanked = states.copy()
        numbers = self._game.numbers(blanked)
        np.copyto(numbers, HIDDEN, where=self._unseen[seats])
        numbers[:, -REMEMBERED:] = _as_remembered(numbers[:, -REMEMBERED:], seats)
        return blanked

    def movers_words(self, states: States) -> Words:
        """A field that only its owner sees begins with the mover's entry. See `Description.as_seen`."""
        layout, seen = self._layout, states.copy()
        numbers, rows, movers = self._game.numbers(seen), np.arange(len(states)), self._game.movers(states)
        for name, audience in layout.hidden_fields.items():
            field = numbers[:, layout.own_spans[name]]
            width = field.shape[1] // self._game.seats if audience == "owner" else 0
            if width:
                field[:, :width] = field.reshape(len(states), self._game.seats, width)[rows, movers]
            field[:, width:] = 0
        numbers[:, -REMEMBERED:] = 0
        return layout.words_of(seen)

    @property
    def memory_names(self) -> list[str]:
        parts = ["mover", *move_names(self._layout.parts)]
        return [f"recent{age}_{part}" for part in parts for age in range(1, REMEMBERED + 1)]

    def memory(self, states: States, seats: Seats) -> Numbers:
        """[n, memory_names]. A mover counts from the seat on, then comes chance, and -1 is no move."""
        layout, count = self._layout, self._game.seats
        words = _as_remembered(self._game.numbers(states)[:, -REMEMBERED:], seats)
        movers = _movers(words)
        later = np.where(movers >= 0, (movers - seats[:, None]) % count, np.where(words, count, -1))
        parts = (layout.part(words >> MOVE_SHIFT, place) for place in range(layout.parts))
        return np.hstack([later, *parts], dtype=np.float64)

    def remember(self, states: States, moves: Moves, children: States) -> None:
        """Note each move in its child, unless nobody saw it."""
        movers, public = self._game.movers(states).astype(np.int64), self.are_public(states, moves)
        noted = np.flatnonzero(public | (movers != CHANCE))
        words = moves.astype(np.int64) << MOVE_SHIFT | (movers - OVER) << SEAT_SHIFT | public
        memory = self._game.numbers(children)[:, -REMEMBERED:]
        memory[noted] = np.column_stack([words[noted], memory[noted, :-1]])

    # Secrets

    def seen_by(self, state: States, seat: int) -> States:
        return self.blanked(state, np.array([seat], np.int8))

    def shown(self, state: States) -> States:
        mover = int(self._game.movers(state)[0])
        is_a_view = (self._game.numbers(state) == HIDDEN).any()
        return state if mover == OVER or is_a_view else self.seen_by(state, mover)

    def shows_moves(self, state: States) -> bool:
        return HIDDEN not in self._game.numbers(state)[~self._unseen[self._game.movers(state)]]

    def field_values(self, state: States) -> dict[str, Any]:
        numbers = self._game.numbers(self.shown(state))[0]
        shown = np.where(numbers == HIDDEN, np.array(None), numbers)
        spans, shapes = self._layout.own_spans, self._layout.own_fields
        return {name: shown[span].reshape(shapes[name]).tolist() for name, span in spans.items()}

    def are_public(self, states: States, moves: Moves) -> NDArray[np.bool_]:
        public = np.empty(len(states), np.bool_)
        self._game.run(loops.find_public, states, np.require(moves, np.int32, ["C", "W"]), public)
        return public

    def view_keys(self, states: States, seat: int) -> list[Hashable]:
        keys: list[Hashable] = self.blanked(states, np.full(len(states), seat, np.int8)).tolist()
        return keys

    def exchanged(self, states: States, donors: States) -> States:
        changed, unseen = states.copy(), self._unseen[self._game.movers(states)]
        np.copyto(self._game.numbers(changed), self._game.numbers(donors), where=unseen)
        return changed

    def authors_features(self, states: States) -> dict[str, NDArray[np.float64]]:
        game = self._game
        numbers = np.empty((len(states), len(game.feature_names)))
        if game.feature_names:
            game.run(loops.read_features, states, game.movers(states).astype(np.int64), numbers)
        return dict(zip(game.feature_names, numbers.T, strict=True))


def _movers(words: Words) -> Words:
    return ((words & BELOW_MOVE) >> SEAT_SHIFT) + OVER


def _as_remembered(words: Words, seats: Seats) -> Words:
    """Of another seat's secret move, a seat knows only that it was made."""
    return np.where((words & PUBLIC != 0) | (_movers(words) == seats[:, None]), words, words & BELOW_MOVE)
