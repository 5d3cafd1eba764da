"""The rules of a `Rules` class, over batches."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numpy.typing import NDArray

from gbdtbots.errors import GbdtbotsError, interruption_behind
from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.features.grids import drawing
from gbdtbots.game import OVER, PASS, Board, Floats, Grid, MoveLists, Moves, Rules, Seats, States
from gbdtbots.game.results import draw_result
from gbdtbots.loading.adapters.declarations import read_settings
from gbdtbots.loading.adapters.faults import GameError, MisuseError, explain, source_of
from gbdtbots.loading.adapters.objects import one_word
from gbdtbots.loading.adapters.rules import loops
from gbdtbots.loading.adapters.rules.blame import FieldError, last_change
from gbdtbots.loading.adapters.rules.compiling import CompiledLoops
from gbdtbots.loading.adapters.rules.layout import OVER_FLAG, RESULTS, TURN, Layout, twin
from gbdtbots.loading.adapters.rules.secrets import RulesSecrets
from gbdtbots.loading.adapters.rules.signals import EndlessLoopError
from gbdtbots.loading.adapters.rules.syntax import parsed
from gbdtbots.loading.probing.random_play import random_games

USUAL_MOVES = 64
PLIES_TRIED = 20
UNDECLARED_CHANCE = "play has set self.turn to CHANCE. Add has_chance = True to the class."
FRACTION = re.compile(r"not float|'float' object cannot")


class BatchedRules(AdaptedGame):
    """A state is a position's numbers as bytes, and a move's number holds the move itself. See `Layout`."""

    secrets: RulesSecrets | None = None

    def __init__(self, rules: Rules, name: str, package: str = "") -> None:
        """`package` holds the user's modules, if there are more than that of `rules`."""
        self.name, self.rules, self.rules_class = name, rules, type(rules)
        self._package = package or self.rules_class.__module__
        self._names: dict[int, str] = {}
        self._numbers: dict[str, int] = {}
        try:
            read_settings(self, rules)
            if not isinstance(rules.grid, Grid | None):
                raise MisuseError(f"grid must be a Grid, as in grid = Grid(8, 8), not {rules.grid!r:.60}.")
            self.layout = Layout(rules)
            self._start = self.layout.state_of(self.layout.start)
            self.feature_names = list(self.layout.position_of(self._start).features(0))
        except GbdtbotsError:
            raise
        except Exception as error:
            raise self.failure(error) from error
        self.compiled = bool(rules.compiled)
        self.has_chance = True  # until the game is described
        self._notation_reads_position = _uses_self(self.rules_class.notation)
        wanted: list[Callable[..., Any]] = [
            loops.list_moves,
            loops.play_moves,
            loops.play_out,
            loops.weigh_moves,
            loops.find_wins,
        ]
        wanted += [loops.read_features] * bool(self.feature_names)
        if self.layout.hidden_fields:
            wanted += [loops.find_public, *[loops.foresee] * bool(self.feature_names)]
        self._loops = None
        if self.compiled:
            translated = CompiledLoops(self.layout, wanted)
            # The interpreter names a plain mistake better than Numba, and survives endless recursion.
            random_games(self, 1, 1, longest=PLIES_TRIED)
            self._loops = translated

    # Running the user's code

    def failure(self, error: Exception) -> GameError:
        file = getattr(sys.modules.get(self.rules_class.__module__), "__file__", None) or self.name
        return explain(error, file, self._package)

    def run(self, loop: Callable[..., Any], states: States, *arguments: Any, interpret: bool = False) -> Any:
        layout, words = self.layout, self.layout.words_of(states)
        memory = np.empty(layout.record.itemsize // 8, np.int64)
        if self._loops and not interpret:
            position = memory.view(layout.record)[0]
            try:
                return self._loops.functions[loop](position, memory, words, words.view(np.uint8), *arguments)
            except (NumbaError, UnsupportedBytecodeError) as error:
                raise self._loops.explain(error) from error
            except EndlessLoopError as error:
                raise self._loops.explain_loop(error) from None
            except Exception as error:
                if interruption := interruption_behind(error):
                    raise interruption from None
                # The interpreter gives Python's result, or meets the same fault and names its line.
                result = self.run(loop, states, *arguments, interpret=True)
                self._loops.report_slowness(error)
                return result
        position = twin(layout.start)
        interpreted = partial(loop, layout, position, memory, words, words.view(np.uint8), *arguments)
        try:
            return interpreted()
        except Exception as error:
            fields = ", ".join(f"{name}={getattr(position, name)}" for name in layout.shown_fields)
            told = [str(self.failure(error))]
            if isinstance(error, FieldError):
                told.append(last_change(interpreted, position, error.field, self._package))
            if FRACTION.search(str(error)):
                told.append("For a whole number, divide with //.")
            told.append(f"The position was then: {fields[:2000]}")
            raise GameError("\n".join(filter(None, told))) from error

    def _ask(self, state: States, question: Callable[[Rules], Any]) -> Any:
        try:
            return question(self.layout.position_of(state))
        except Exception as error:
            raise self.failure(error) from error

    # Rules

    def start(self, count: int) -> States:
        return self._start.repeat(count)

    def numbers(self, states: States) -> loops.Words:
        """[n, numbers]: all but the cells."""
        return self.layout.words_of(states)[:, self.layout.cell_words :]

    def fields(self, states: States) -> dict[str, loops.Words]:
        """The user's own, each as [n, numbers]."""
        numbers = self.numbers(states)
        return {name: numbers[:, span] for name, span in self.layout.own_spans.items()}

    def movers(self, states: States) -> Seats:
        return self.numbers(states)[:, TURN].astype(np.int8)

    def legal_moves(self, states: States, interpret: bool = False, may_be_empty: bool = False) -> MoveLists:
        offsets, done = np.zeros(len(states) + 1, np.int32), 0
        moves = np.empty(len(states) * USUAL_MOVES + loops.MOST_LEGAL_MOVES, np.int32)
        while (
            done := done
            + self.run(
                loops.list_moves, states[done:], offsets[done:], moves, may_be_empty, interpret=interpret
            )
        ) < len(states):
            moves = np.concatenate([moves, np.empty_like(moves)])
        return MoveLists(offsets, moves[: offsets[-1]])

    def apply(self, states: States, moves: Moves, interpret: bool = False) -> States:
        children = np.zeros(len(states), self.layout.state)
        words = self.layout.words_of(children)
        moves = np.require(moves, np.int32, ["C", "W"])
        rolls = self.run(loops.play_moves, states, moves, words, words.view(np.uint8), interpret=interpret)
        if rolls and not self.has_chance:
            raise self.failure(MisuseError(UNDECLARED_CHANCE))
        if self.secrets:
            self.secrets.remember(states, moves, children)
        return children

    def playouts(self, states: States, rng: np.random.Generator) -> Floats:
        ends = np.zeros(len(states), self.layout.state)
        words = self.layout.words_of(ends)
        room = np.empty(loops.MOST_LEGAL_MOVES, np.int32), np.empty(loops.MOST_LEGAL_MOVES)
        self.run(loops.play_out, states, rng.random(len(states)), words, words.view(np.uint8), *room)
        return self.returns(ends)

    def returns(self, states: States) -> Floats:
        numbers, (low, high) = self.numbers(states), self.return_range
        returns = numbers[:, RESULTS : RESULTS + self.seats].view(np.float64).astype(np.float32)
        ended = numbers[:, OVER_FLAG] != 0
        if (
            strange := ended & ~((np.float32(low) <= returns) & (returns <= np.float32(high))).all(axis=1)
        ).any():
            advice = (
                f"The outcome {returns[strange][0].tolist()} is outside return_range {low, high}. Widen it."
            )
            raise self.failure(MisuseError(advice))
        returns[~ended & (numbers[:, TURN] == OVER)] = draw_result(self)
        return returns

    def chance_weights(self, states: States, outcomes: MoveLists) -> Floats:
        weights = np.empty(len(outcomes.moves), np.float32)
        self.run(loops.weigh_moves, states, *map(np.ascontiguousarray, outcomes), weights)
        return weights

    def stopped_at_limit(self, states: States) -> NDArray[np.bool_]:
        numbers = self.numbers(states)
        stopped: NDArray[np.bool_] = (numbers[:, TURN] == OVER) & (numbers[:, OVER_FLAG] == 0)
        return stopped

    # Notation and display

    def _texts(self, moves: list[int], position: Rules) -> list[str]:
        """A roll of the dice, which is no cell, is given as `~move`."""

        def text(number: int) -> str:
            move = self.layout.decode(max(number, ~number))
            if (own := position.notation(move)) is not None:
                return one_word(str(own))
            plain = (
                "-".join(map(str, move)) if self.layout.is_tuple else "pass" if move == PASS else str(move)
            )
            return drawing.move_name(self.board if number >= 0 else None, move) or plain

        return list(map(text, moves))

    def move_texts(self, states: States, moves: Moves) -> list[str]:
        if self.board and self.has_chance:
            moves = np.where(self.board.are_rolls(states), ~moves, moves)
        listed = moves.tolist()
        if self._notation_reads_position:
            starts = [*np.flatnonzero(np.append(True, states[1:] != states[:-1]))[: len(states)], len(states)]
            runs = (
                self._ask(states[a : a + 1], partial(self._texts, listed[a:b])) for a, b in pairwise(starts)
            )
            return list(chain.from_iterable(runs))
        if new := list(set(listed) - self._names.keys()):
            for number, text in zip(new, self._ask(self._start, partial(self._texts, new)), strict=True):
                # Moves of different positions may share a text, which is then looked up among the legal ones.
                self._names[number] = text
                self._numbers[text] = -1 if text in self._numbers else max(number, ~number)
        return list(map(self._names.__getitem__, listed))

    def find_moves(self, states: States, texts: Sequence[str]) -> Moves:
        found = np.array([self._numbers.get(text, -1) for text in texts], np.int32)
        if len(rows := np.flatnonzero((found < 0) & (self.movers(states) != OVER))):
            distinct, places = np.unique(states[rows], return_inverse=True)
            legal = self.legal_moves(distinct)
            owners = legal.owners()
            names = self.move_texts(distinct[owners], legal.moves)
            numbers = dict(zip(zip(owners.tolist(), names, strict=True), legal.moves.tolist(), strict=True))
            found[rows] = [
                numbers.get((place, texts[row]), -1)
                for place, row in zip(places.tolist(), rows.tolist(), strict=True)
            ]
        return found

    def text_board(self, state: States) -> str:
        state = self.shown(state)
        if self.rules_class.__str__ is not object.__str__:
            return str(self._ask(state, str))
        lines = [drawing.text_board(self.board, state)] if self.board else []
        return "\n".join(lines + self._field_lines(state))

    def _field_lines(self, state: States) -> list[str]:
        position = self.layout.position_of(state)
        return [f"{name}: {getattr(position, name)}".replace("None", "?") for name in self.layout.own_fields]

    def captions(self, state: States) -> tuple[str, ...]:
        return tuple(map(str, self._ask(state, lambda now: list(map(now.caption, range(self.seats))))))

    def draw(self, state: States) -> Board | None:
        state = self.shown(state)
        own: Board | None = self._ask(state, lambda position: position.draw())
        return own or super().draw(state)


def _uses_self(method: Any) -> bool:
    """Whether its source names its first parameter, or `super`. True where there is no source to read."""
    if method is Rules.notation:
        return False
    if not inspect.isfunction(method) or not method.__code__.co_argcount:
        return True
    code = method.__code__
    definition = parsed(source_of(method.__globals__, code.co_filename)).functions.get(code.co_firstlineno)
    return definition is None or any(
        isinstance(node, ast.Name) and node.id in (code.co_varnames[0], "super")
        for node in ast.walk(definition)
    )
