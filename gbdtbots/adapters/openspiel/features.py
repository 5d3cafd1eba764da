"""The features of an OpenSpiel game, all from the tensor that the mover is allowed to see."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
import pyspiel

from gbdtbots.adapters.openspiel.tensor_moves import ActionDigits, Landing, LatestActions
from gbdtbots.adapters.openspiel.tensor_view import LONGEST_UNCUT, Piece, TensorView
from gbdtbots.game.protocol import Floats, MoveLists, Seats, States

LARGEST_TENSOR = 20_000


class Observer:
    """Reads tensors from OpenSpiel's own buffer, several times as fast as from the lists of its states."""

    def __init__(self, game: Any, hidden: bool) -> None:
        kind = game.get_type()
        self.has_history = kind.provides_information_state_tensor and (
            not kind.provides_observation_tensor
            or (hidden and game.information_state_tensor_size() <= LARGEST_TENSOR)
        )
        observer = game.make_observer(pyspiel.IIGObservationType(perfect_recall=self.has_history), {})
        self._game, self._observer = game, observer
        self.pieces = []
        self.size = 0
        for part in pyspiel._Observation(game, observer).tensors_info():
            self.pieces.append(Piece(part.name, self.size, tuple(part.shape) or (1,)))
            self.size += prod(part.shape)

    def read(self, states: list[Any], seats: Iterable[int]) -> Floats:
        """[n, size]"""
        # A buffer for each call, since threads may share the game.
        observation = pyspiel._Observation(self._game, self._observer)
        tensors = np.empty((len(states), self.size), np.float32)
        if states:
            size, observe = self.size, observation.set_from
            source, target = np.frombuffer(observation, np.float32).data, tensors.reshape(-1).data
            for start, state, seat in zip(range(0, tensors.size, size), states, seats, strict=True):
                observe(state, seat)
                target[start : start + size] = source
        return tensors


def _seats(states: States) -> Seats:
    return np.array([state.current_player() for state in states.tolist()], np.int8)


class TensorFeatures:
    def __init__(self, game: Any, observer: Observer, probes: States, looks_ahead: bool) -> None:
        """`looks_ahead` describes a move by the position after it, which must then hold no secret."""
        self._observer = observer
        sample = observer.read(probes.tolist(), _seats(probes).tolist())
        actions = game.num_distinct_actions()
        self._view = TensorView(observer.pieces, sample, game.num_players(), actions)
        self._digits = ActionDigits(actions)
        self._looks_ahead = looks_ahead
        self._landing = self._latest = None
        self.position_names = ["seat", "legal_moves", *self._view.names]
        self.move_names = [*self._digits.names]
        shape = observer.pieces[0].shape if len(observer.pieces) == 1 else ()
        if looks_ahead:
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
        seats = _seats(states)
        return self._of_tensors(states, seats, self._observer.read(states.tolist(), seats.tolist()))

    def _of_tensors(self, states: States, seats: Seats, tensors: Floats) -> Floats:
        choices = np.array([len(state.legal_actions()) for state in states.tolist()], np.float32)
        return np.column_stack([seats, choices, self._view.read(tensors, seats, len(self._view.names))])

    def of_moves(self, states: States, moves: MoveLists) -> Floats:
        """[total, move_names]"""
        seats, owners = _seats(states), moves.owners()
        tensors = self._observer.read(states.tolist(), seats.tolist())
        parts = [self._digits.read(moves.moves)]
        if self._looks_ahead:
            movers = seats[owners]
            pairs = zip(states[owners].tolist(), moves.moves.tolist(), strict=True)
            children = [state.child(move) for state, move in pairs]
            after = self._observer.read(children, movers.tolist())
            view, sums = self._view.read(after, movers, self._after_width), self._view.sums
            parts += [_sequels(children, movers), view]
            parts.append(view[:, :sums] - self._view.read(tensors, seats, sums)[owners])
            if self._landing:
                parts.append(self._landing.read(tensors, owners, after, movers))
        else:
            parts.append(self._of_tensors(states, seats, tensors)[owners])
            if self._latest:
                parts.append(self._latest.read(tensors, owners, moves.moves))
        return np.hstack(parts)


def _sequels(children: list[Any], movers: Seats) -> Floats:
    """[total, 4]: the seat, whether it moves again, how many moves come next, and its result."""
    next_movers = np.array([child.current_player() for child in children], np.int8)
    replies = np.array([len(child.legal_actions()) for child in children], np.float32)
    results = np.zeros(len(children), np.float32)
    for index in np.flatnonzero(next_movers == int(pyspiel.PlayerId.TERMINAL)):
        results[index] = children[index].player_return(int(movers[index]))
    return np.column_stack([movers, next_movers == movers, replies, results])
