"""The bot of a standalone file."""

import gc
import hashlib
import math
import sys
import time
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import OVER, Feature, Game, MoveLists, States
from gbdtbots.loading.diagrams import Diagram
from gbdtbots.loading.given import Where, read_given
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models
from gbdtbots.models.forest import Forest, Scores
from gbdtbots.models.inputs import Inputs
from gbdtbots.models.tables.lookups import Lookups
from gbdtbots.models.tables.tables import Tables
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.players.agent import Analysis, MoveAnalysis
from gbdtbots.play.players.levels import LEVELS, Level, pick
from gbdtbots.search.reference import Node, ReferenceSearch, value_of

MOST_REMEMBERED = 50_000
THINKING_SHARE, SPARE_SECONDS = 0.97, 0.002
"""The rest of a move's time is for freeing the tree and writing the move."""
TABLE_ARRAYS = "lows", "families", "weights"


class PlainScorer(NamedTuple):
    inputs: Inputs
    forest: Forest

    def scores(self, states: States, moves: MoveLists | None = None, seats: int = 1) -> Scores:
        return self.forest.predict(self.inputs.read(states, moves, seats, whole=False))


def scorer(
    game: Game, arrays: Mapping[str, Any], model: str, features: list[str], table_features: list[str]
) -> Any:
    def read(names: tuple[str, ...]) -> list[Any]:
        return [arrays[f"{model}_{name}"] for name in names]

    tables = Tables(Lookups(*read(Lookups._fields)), *read(TABLE_ARRAYS)) if table_features else None
    info = SimpleNamespace(
        model=model,
        features=list(map(Feature, features)),
        table_features=list(map(Feature, table_features)),
        table_sums=tables.sum_count if tables else 0,
    )
    stored: Any = SimpleNamespace(info=info, tables=tables)
    inputs, forest = Inputs(game, stored), Forest(*read(Forest._fields))
    inputs.score_with(forest.tests["column"].tolist())
    return PlainScorer(inputs, forest)


class Remembering:
    """Answers for one position at a time. The next move's search meets many of them again."""

    repeatable = True

    def __init__(self, models: Models) -> None:
        self._models = models
        self._answers: dict[tuple[str, bytes], NDArray[np.float64]] = {}

    def values(self, states: States) -> NDArray[np.float64]:
        return self._ask("values", states)

    def seat_values(self, states: States) -> NDArray[np.float64]:
        return self._ask("seat_values", states)

    def move_scores(self, states: States, legal: MoveLists) -> NDArray[np.float64]:
        return self._ask("move_scores", states, legal)

    def make_room(self) -> None:
        """It takes a while, so it comes before a search and not near its deadline."""
        if len(self._answers) >= MOST_REMEMBERED:
            self._answers.clear()

    def _ask(self, question: str, state: States, *more: Any) -> NDArray[np.float64]:
        key = question, state.tobytes()
        if (answer := self._answers.get(key)) is None:
            answer = getattr(self._models, question)(state, *more)
            # The bytes of an object are only its address.
            if len(self._answers) < MOST_REMEMBERED and not state.dtype.hasobject:
                self._answers[key] = answer
        return answer


class PlainBot:
    def __init__(
        self, models: Models, search: dict[str, Any] | None, simulations: int, level: int | None
    ) -> None:
        """`search` holds the search's settings, or is None for a bot that does not search."""
        self._mixes = not search and models.move_objective != ADVANTAGE_OBJECTIVE
        self.game, self.evaluator = models.game, Remembering(models)
        self.search = ReferenceSearch(self.game, self.evaluator, **search) if search else None
        self.level: Level | None = LEVELS[level] if level else None
        self.simulations = self.level.simulations if self.level else simulations

    def legal_moves(self, moves: Where = "", *, board: Diagram | None = None, mover: Any = None) -> list[str]:
        """In notation. None are left once the game is over."""
        return list(legal_texts(self.game, read_given(self.game, moves, board, mover).state))

    def value(self, moves: Where = "", *, board: Diagram | None = None, mover: Any = None) -> float:
        """What the value model makes of a position without a search: from -1 to 1, for the mover."""
        given = read_given(self.game, moves, board, mover)
        given.require_mover(self.game)
        return float(self.evaluator.values(given.state)[0])

    def choose(
        self,
        moves: Where = "",
        *,
        board: Diagram | None = None,
        mover: Any = None,
        simulations: int | None = None,
        move_time_ms: int | None = None,
        seed: int | None = None,
    ) -> Any:
        """A move in notation or, given a position in place of `moves`, one of its `legal_moves()`.

        A mixed strategy and a level draw by lot. With a `seed`, the same position gets the same move.
        """
        is_late = _clock((_limit("move_time_ms", move_time_ms) or math.inf) / 1000)
        most = _limit("simulations", simulations) or (sys.maxsize if move_time_ms else self.simulations)
        game, given = self.game, read_given(self.game, moves, board, mover)
        given.require_mover(game)
        rng = _lots(seed, game, given.state)
        if self.search:
            most = min(most, self.level.simulations) if self.level else most
            self.evaluator.make_room()
            collects = gc.isenabled()
            if move_time_ms:
                gc.disable()  # one collection can take longer than many simulations
            try:
                root = self.search.run(given.state, most, is_late)
                ranked, proven = _by_visits(root, self.search.best_move(root)), root.proven
                del root
            finally:
                if collects:
                    gc.enable()
        elif self._mixes:
            ranked, proven = self._by_lot(given.state, rng), False
        else:
            ranked, proven = self._by_action_value(given.state), False
        move = ranked[0][0]
        if self.level:
            rows = [MoveAnalysis(str(move), 0, 0, value) for move, value in ranked]
            found = Analysis(str(move), ranked[0][1] or 0, proven, 0, [], rows)
            move = int(pick(found, self.level, rng))
            if game.movers(game.apply(given.state, np.array([ranked[0][0]], np.int32)))[0] == OVER:
                move = ranked[0][0]
        return given.answer(game, move)

    def _by_lot(self, state: States, rng: np.random.Generator) -> list[tuple[int, float | None]]:
        """With Gumbel noise on the scores, each move comes first as often as their softmax says."""
        legal = self.game.legal_moves(state)
        scores = self.evaluator.move_scores(state, legal) + rng.gumbel(size=len(legal.moves))
        return [(int(legal.moves[row]), None) for row in np.argsort(-scores)]

    def _by_action_value(self, state: States) -> list[tuple[int, float | None]]:
        legal = self.game.legal_moves(state)
        values = self.evaluator.values(state) + self.evaluator.move_scores(state, legal)
        return [(int(legal.moves[row]), float(values[row])) for row in np.argsort(-values, kind="stable")]


def _lots(seed: int | None, game: Game, state: States) -> np.random.Generator:
    """By the position too, or one seed would draw alike at every move."""
    if seed is None:
        return np.random.default_rng()
    return np.random.default_rng(list(hashlib.sha256(f"{seed} {game.text_board(state)}".encode()).digest()))


def _clock(seconds: float) -> Callable[[], bool]:
    """Asked after each simulation, it says whether a slow one would now end too late."""
    last = time.perf_counter()
    deadline, slowest, is_first = last + THINKING_SHARE * seconds - SPARE_SECONDS, 0.0, True

    def is_late() -> bool:
        nonlocal last, slowest, is_first
        now = time.perf_counter()
        # The first also read the position and valued the root.
        slowest, last, is_first = (0.0 if is_first else max(slowest, now - last)), now, False
        return now + 1.5 * slowest >= deadline

    return is_late


def _by_visits(root: Node, best: int) -> list[tuple[int, float | None]]:
    children = sorted(root.children, key=lambda child: (child.move != best, -child.visits, -child.prior))
    return [(child.move, value_of(root, child) if child.visits else None) for child in children]


def _limit(name: str, number: int | None) -> int | None:
    if number is not None and not (isinstance(number, int | np.integer) and number >= 1):
        raise UsageError(f"Cannot use {number!r} for {name}. Give a whole number from 1 up.")
    return number
