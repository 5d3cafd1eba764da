"""The features of an OpenSpiel game, all from the tensor that the mover is allowed to see."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation  # type: ignore[import-untyped]

from gbdtbots.game.protocol import Floats, MoveLists, Seats, States
from gbdtbots.loading.adapters.openspiel.tensor_moves import ActionDigits, Landing, LatestActions
from gbdtbots.loading.adapters.openspiel.tensor_numbers import TensorNumbers
from gbdtbots.loading.adapters.openspiel.tensor_view import LONGEST_UNCUT, Piece, TensorView
from gbdtbots.loading.adapters.probing import Sequels

LARGEST_TENSOR = 20_000


class Observer(threading.local):
    """Reads tensors from OpenSpiel's own buffer, several times as fast as from the lists of its states.

    Threads may share a game, so each gets an observer, and with it a buffer, of its own.
    """

    def __init__(self, game: Any, hidden: bool) -> None:
        kind = game.get_type()
        self.has_history = kind.provides_information_state_tensor and (
            not kind.provides_observation_tensor
            or (hidden and game.information_state_tensor_size() <= LARGEST_TENSOR)
        )
        self._observation = make_observation(
            game, pyspiel.IIGObservationType(perfect_recall=self.has_history)
        )
        self.pieces = []
        self.size = 0
        for name, part in self._observation.dict.items():
            self.pieces.append(Piece(name, self.size, part.shape or (1,)))
            self.size += part.size

    def read(self, states: list[Any], seats: Iterable[int]) -> Floats:
        """[n, size]"""
        tensors = np.empty((len(states), self.size), np.float32)
        if states:
            size, observe = self.size, self._observation.set_from
            source, target = self._observation.tensor.data, tensors.reshape(-1).data
            for start, state, seat in zip(range(0, tensors.size, size), states, seats, strict=True):
                observe(state, seat)
                target[start : start + size] = source
        return tensors


def current_players(states: States) -> Seats:
    return np.array([state.current_player() for state in states.tolist()], np.int8)


class TensorFeatures:
    def __init__(
        self,
        game: Any,
        observer: Observer,
        probes: States,
        look_ahead: Callable[[States, MoveLists], Sequels] | None,
    ) -> None:
        """`look_ahead` describes a move by the position after it, which must then hold no secret."""
        self._observer = observer
        sample = observer.read(probes.tolist(), current_players(probes).tolist())
        actions = game.num_distinct_actions()
        self._view = TensorView(observer.pieces, sample, game.num_players(), actions)
        self._numbers = TensorNumbers(observer.pieces, sample, game.num_players())
        self._digits = ActionDigits(actions)
        self._look_ahead = look_ahead
        self._landing = self._latest = None
        self.position_names = ["seat", "legal_moves", *self._view.names, *self._numbers.names]
        self.move_names = [*self._digits.names]
        shape = observer.pieces[0].shape if len(observer.pieces) == 1 else ()
        if look_ahead:
            self._landing = Landing(shape, sample) if Landing.fits(shape, sample) else None
            # Beside the squares around a move, the whole board in every row costs more than it tells.
            self._after_width = self._view.sums if self._landing else len(self._view.names)
            self.move_names += ["seat", "moves_again", "replies", "result"]
            self.move_names += [f"after_{name}" for name in self._view.names[: self._after_width]]
            self.move_names += [f"change_{name}" for name in self._view.names[: self._view.sums]]
            self.move_names += self._landing.names if self._landing else []
        else:
            if observer.has_history and len(shape) == 1 and observer.size > max(LONGEST_UNCUT, actions):
                self._latest = LatestActions(self._digits)
            self.move_names += self.position_names + (self._latest.names if self._latest else [])

    def of_positions(self, states: States) -> Floats:
        """[n, position_names]"""
        seats = current_players(states)
        return self._of_tensors(states, seats, self._observer.read(states.tolist(), seats.tolist()))

    def _of_tensors(self, states: States, seats: Seats, tensors: Floats) -> Floats:
        choices = np.array([len(state.legal_actions()) for state in states.tolist()], np.float32)
        view = self._view.read(tensors, seats, len(self._view.names))
        return np.column_stack([seats, choices, view, *self._numbers.read(tensors, seats)])

    def of_moves(self, states: States, moves: MoveLists) -> Floats:
        """[total, move_names]"""
        seats, owners = current_players(states), moves.owners()
        tensors = self._observer.read(states.tolist(), seats.tolist())
        parts = [self._digits.read(moves.moves)]
        if self._look_ahead:
            children, movers, next_movers, results = self._look_ahead(states, moves)
            replies = [len(child.legal_actions()) for child in children.tolist()]
            sequels = np.array([movers, next_movers == movers, replies, results], np.float32).T
            after = self._observer.read(children.tolist(), movers.tolist())
            view, sums = self._view.read(after, movers, self._after_width), self._view.sums
            parts += [sequels, view]
            parts.append(view[:, :sums] - self._view.read(tensors, seats, sums)[owners])
            if self._landing:
                parts.append(self._landing.read(tensors, owners, after, movers))
        else:
            parts.append(self._of_tensors(states, seats, tensors)[owners])
            if self._latest:
                parts.append(self._latest.read(tensors, owners, moves.moves))
        return np.hstack(parts)
