"""The features of an OpenSpiel game, all from the tensor that the mover is allowed to see."""

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation  # type: ignore[import-untyped]

from gbdtbots.features.batch import Batch
from gbdtbots.features.raw import Numbers, RawGame
from gbdtbots.game.protocol import Floats, Seats, States
from gbdtbots.loading.adapters.openspiel.tensor_moves import ActionDigits, Landing, LatestActions
from gbdtbots.loading.adapters.openspiel.tensor_numbers import TensorNumbers
from gbdtbots.loading.adapters.openspiel.tensor_view import LONGEST_UNCUT, Piece, TensorView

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


class TensorFeatures:
    def __init__(self, game: Any, observer: Observer, probes: States, looks_ahead: bool) -> None:
        """Where it `looks_ahead`, the position after a move must hold no secret."""
        self._observer = observer
        sample = observer.read(probes.tolist(), [state.current_player() for state in probes.tolist()])
        actions = game.num_distinct_actions()
        self._view = view = TensorView(observer.pieces, sample, game.num_players(), actions)
        self._numbers = TensorNumbers(observer.pieces, sample, game.num_players())
        self._digits = ActionDigits(actions)
        self._landing = self._latest = None
        self.position_names = ("seat", "legal_moves", *view.names, *self._numbers.names)
        self.after_names: tuple[str, ...] | None = None
        self.changing_names = tuple(view.names[: view.sums])
        shape = observer.pieces[0].shape if len(observer.pieces) == 1 else ()
        if looks_ahead:
            self._landing = Landing(shape, sample) if Landing.fits(shape, sample) else None
            # Beside the squares around a move, the whole board in every row costs more than it tells.
            self.after_names = self.changing_names if self._landing else tuple(view.names)
            more = ["seat", "replies", *(self._landing.names if self._landing else [])]
        else:
            if observer.has_history and len(shape) == 1 and observer.size > max(LONGEST_UNCUT, actions):
                self._latest = LatestActions(self._digits)
            more = self._latest.names if self._latest else []
        self.move_names = (*self._digits.names, *more)

    def of_positions(self, states: States, seats: Seats) -> Numbers:
        """[n, position_names]"""
        tensors = self._observer.read(states.tolist(), seats.tolist())
        choices = [len(state.legal_actions()) for state in states.tolist()]
        view = self._view.read(tensors, seats, len(self._view.names))
        return _joined([seats, choices, view, *self._numbers.read(tensors, seats)])

    def of_moves(self, game: RawGame, batch: Batch) -> Numbers:
        """[total, move_names]"""
        moves, parts = batch.lists, list[Any]([self._digits.read(batch.lists.moves)])
        if self.after_names is not None:
            parts += [
                batch.once(game.moving_seats),
                np.diff(game.moves_if_any(batch.once(game.children)).offsets),
            ]
        if self._landing or self._latest:
            tensors = self._observer.read(batch.states.tolist(), batch.once(game.seats_to_move).tolist())
        if self._landing:
            after, seats = self._tensors_after(game, batch), batch.once(game.moving_seats)
            parts.append(self._landing.read(tensors, moves.owners(), after, seats))
        if self._latest:
            parts.append(self._latest.read(tensors, moves.owners(), moves.moves))
        return _joined(parts)

    def after_moves(self, game: RawGame, batch: Batch) -> Numbers:
        """[total, after_names]"""
        tensors, seats = self._tensors_after(game, batch), batch.once(game.moving_seats)
        return self._view.read(tensors, seats, len(self.after_names or ())).astype(np.float64)

    def _tensors_after(self, game: RawGame, batch: Batch) -> Floats:
        if self not in batch.shared:
            children, seats = batch.once(game.children), batch.once(game.moving_seats)
            batch.shared[self] = self._observer.read(children.tolist(), seats.tolist())
        tensors: Floats = batch.shared[self]
        return tensors


def _joined(parts: list[Any]) -> Numbers:
    return np.ascontiguousarray(np.column_stack(parts), np.float64)
