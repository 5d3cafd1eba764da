"""The adapter for the games of OpenSpiel. A state is OpenSpiel's own, and a move's number is its action."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache, wraps
from importlib.metadata import version
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pyspiel
from numpy.typing import NDArray

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.batch import Batch
from gbdtbots.features.raw import Numbers, Offer
from gbdtbots.game.description import Description
from gbdtbots.game.protocol import OVER, Floats, MoveLists, Moves, Seats, States
from gbdtbots.game.results import draw_result
from gbdtbots.loading.adapters.declarations import set_seats
from gbdtbots.loading.adapters.objects import Adapter, as_move_lists, as_states, one_word
from gbdtbots.loading.adapters.openspiel.board import find_board
from gbdtbots.loading.adapters.openspiel.features import (
    LARGEST_TENSOR,
    Observer,
    TensorFeatures,
)
from gbdtbots.loading.adapters.openspiel.names import first_line, open_game, read_name, refusal
from gbdtbots.loading.probing.prober import move_form, settle
from gbdtbots.loading.probing.random_play import random_games

LONGEST_GAME = 5000
MOST_LEGAL_MOVES = 5000
MOST_SEATS = 100
TURN_BASED = "turn_based_simultaneous_game"
CPP_ERRORS = (RuntimeError, ValueError, IndexError)
"""As C++ exceptions arrive."""
Given = ParamSpec("Given")
Answer = TypeVar("Answer")
TERMINAL = int(pyspiel.PlayerId.TERMINAL)

# These choose the positions from which features get their bins and versions: stored models depend on them.
PROBE_GAMES = 100
PROBE_PLIES = 1500
TENSOR_PRICES = 0.03, 0.1
"""Beside a grid, the tensor's features take most of the time, above all those of moves."""


def load_openspiel(text: str) -> "OpenSpielGame":
    return _load(read_name(text)[0])


@cache
def _load(spelling: str) -> "OpenSpielGame":
    name = f"openspiel:{spelling}"
    try:
        game = OpenSpielGame(name, open_game(name, read_name(spelling)[1]))
        game.probe()
        return game
    except GbdtbotsError:
        raise
    except (*CPP_ERRORS, MemoryError) as error:
        raise _failure(name, error) from error


def _failure(name: str, error: Exception) -> GbdtbotsError:
    return refusal(name, f"OpenSpiel fails on it with '{first_line(error)}'")


def _explained(
    method: Callable[Concatenate[Any, Given], Answer],
) -> Callable[Concatenate[Any, Given], Answer]:
    """Some of OpenSpiel's games fail only in positions that random play does not reach."""

    @wraps(method)
    def call(game: Any, /, *arguments: Given.args, **keywords: Given.kwargs) -> Answer:
        try:
            return method(game, *arguments, **keywords)
        except CPP_ERRORS as error:
            raise _failure(game.name, error) from error

    return call


class OpenSpielGame(Adapter):
    def __init__(self, name: str, game: Any) -> None:
        self.name = self.source = name
        self.fingerprint = hashlib.sha256(f"{game} {version('open_spiel')}".encode()).hexdigest()[:16]
        self._game = game
        self._kind = kind = game.get_type()
        set_seats(self, game.num_players())
        self.has_chance = kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
        self.has_hidden_information = kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION
        self._read_utilities()
        # The turn-based wrapper counts too few chance moves in its limit.
        declared = game.max_move_number() * (2 if kind.short_name == TURN_BASED else 1)
        self.max_plies = declared if 0 < declared < LONGEST_GAME else LONGEST_GAME
        if not 0 < self.seats <= MOST_SEATS:
            raise refusal(name, f"it has {self.seats} seats, and 1 to {MOST_SEATS} are supported")

        self._observer = observer = Observer(game, self.has_hidden_information)
        if not 0 < observer.size <= LARGEST_TENSOR:
            raise refusal(
                name, f"its tensor has {observer.size} cells, and 1 to {LARGEST_TENSOR} are supported"
            )

    def probe(self) -> None:
        games = random_games(self, PROBE_GAMES, PROBE_PLIES, self._checked_moves, self._checked_step)
        self.sample = Batch(*games.decisions())
        if not len(self.sample.states):
            raise refusal(self.name, "no seat ever moves")
        looks_ahead = not (self.has_chance or self.has_hidden_information)
        self._features = TensorFeatures(self._game, self._observer, self.sample.states, looks_ahead)
        self.bare_board, games = find_board(self, self._observer) or (None, games)
        settle(self, games, move_form(self, games))

    def _read_utilities(self) -> None:
        low, high = self._game.min_utility(), self._game.max_utility()
        total = self._game.utility_sum()
        self.zero_sum = total is not None and (self.seats == 2 or (self.seats > 2 and total == 0))
        if self.is_duel:
            low, high = min(low, total - high), max(high, total - low)
        if not -np.inf < low < high < np.inf:
            raise refusal(self.name, f"its returns, from {low} to {high}, have no usable range")
        self.return_range = low, high

    def _checked_step(self, state: States, move: Moves) -> States:
        if state[0].is_chance_node() and not self.has_chance:
            raise refusal(self.name, "it has chance events that it does not declare")
        self._text(state[0], int(move[0]))
        child, (low, high) = self.apply(state, move), self.return_range
        if self.stopped_at_limit(child)[0]:
            raise refusal(self.name, f"random games last longer than {self.max_plies} plies")
        if child[0].is_terminal() and not all(low - 1e-6 <= won <= high + 1e-6 for won in child[0].returns()):
            raise refusal(self.name, f"it gives returns outside its own range of {low} to {high}")
        return child

    def _checked_moves(self, state: States) -> list[int]:
        legal: list[int] = state[0].legal_actions()
        if not 0 < len(legal) <= MOST_LEGAL_MOVES:
            limit = f"1 to {MOST_LEGAL_MOVES} are supported"
            raise refusal(self.name, f"a position has {len(legal)} legal moves, and {limit}")
        return legal

    # Rules

    def start(self, count: int) -> States:
        return as_states([self._game.new_initial_state()] * count)

    def _mover(self, state: Any) -> int:
        mover: int = state.current_player()  # OpenSpiel's number for chance is ours
        return OVER if mover == TERMINAL or state.move_number() >= self.max_plies else mover

    @_explained
    def movers(self, states: States) -> Seats:
        return np.fromiter(map(self._mover, states.tolist()), np.int8, len(states))

    @_explained
    def legal_moves(self, states: States) -> MoveLists:
        return as_move_lists([state.legal_actions() for state in states.tolist()])

    @_explained
    def apply(self, states: States, moves: Moves) -> States:
        return as_states(
            state.child(move) for state, move in zip(states.tolist(), moves.tolist(), strict=True)
        )

    @_explained
    def returns(self, states: States) -> Floats:
        returns = np.zeros((len(states), self.seats), np.float32)
        for index in np.flatnonzero(self.movers(states) == OVER):
            state = states[index]
            returns[index] = (
                np.clip(state.returns(), *self.return_range) if state.is_terminal() else draw_result(self)
            )
        return returns

    @_explained
    def chance_weights(self, states: States, outcomes: MoveLists) -> Floats:
        weights = [dict(state.chance_outcomes()) for state in states.tolist()]
        pairs = zip(outcomes.owners().tolist(), outcomes.moves.tolist(), strict=True)
        return np.array([weights[owner].get(move, 0) for owner, move in pairs], np.float32)

    def stopped_at_limit(self, states: States) -> NDArray[np.bool_]:
        stopped = [self._mover(state) == OVER and not state.is_terminal() for state in states.tolist()]
        return np.array(stopped, np.bool_)

    # Knowledge

    def offer(self, description: Description) -> Offer:
        features, (own_price, moves_price) = self._features, TENSOR_PRICES if description.grid else (0, 0)
        return Offer(
            own=features.position_names,
            of_moves=features.move_names,
            after=features.after_names,
            changing=features.changing_names,
            before_prefix="",
            own_price=own_price,
            moves_price=moves_price,
            look_ahead_price=moves_price,
        )

    @_explained
    def own_numbers(self, states: States, seats: Seats) -> Numbers:
        return self._features.of_positions(states, seats)

    def information_states(self, states: States) -> list[Hashable] | None:
        if not self._kind.provides_information_state_string:
            return None
        return [state.information_state_string() for state in states.tolist()]

    @_explained
    def move_numbers(self, batch: Batch) -> Numbers:
        return self._features.of_moves(self, batch)

    @_explained
    def numbers_after(self, batch: Batch) -> Numbers:
        return self._features.after_moves(self, batch)

    # Notation and display

    def _text(self, state: Any, move: int) -> str:
        return one_word(state.action_to_string(state.current_player(), move))

    @_explained
    def _texts(self, state: Any) -> dict[int, str]:
        if self._mover(state) == OVER:
            return {}
        texts = {move: self._text(state, move) for move in state.legal_actions()}
        if len(set(texts.values())) == len(texts):
            return texts
        uses = Counter(texts.values())
        return {move: text if uses[text] == 1 else f"{text}@{move}" for move, text in texts.items()}

    @_explained
    def text_board(self, state: States) -> str:
        """While the game goes on, only what the mover may see."""
        mover = self._mover(state[0])
        if not self.has_hidden_information or mover == OVER:
            return str(state[0])
        if mover >= 0 and self._kind.provides_information_state_string:
            return str(state[0].information_state_string(mover))
        if mover >= 0 and self._kind.provides_observation_string:
            return str(state[0].observation_string(mover))
        return "(The position is hidden.)"
