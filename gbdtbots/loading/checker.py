"""Plays seeded random games and reports each broken invariant with the moves that reproduce it."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.features.adapted import board_of, description_of
from gbdtbots.features.groups import GroupedGame
from gbdtbots.game.description import Description
from gbdtbots.game.protocol import CHANCE, OVER, Codes, Game, States
from gbdtbots.loading.adapters.peeking import audit_secrets, untested_for_peeking
from gbdtbots.loading.audit import RefutedError, audit_compiler, audit_symmetries
from gbdtbots.loading.invariants import (
    STATE_CHECKS,
    InvariantError,
    check_declarations,
    check_legality,
    fresh,
    portrait,
    require,
    require_array,
    singly,
)
from gbdtbots.loading.probing.random_play import habit_games
from gbdtbots.notation.lines import follow

STATES_PER_GAME = 32
"""How many states of a game get the costly checks. They include its first and its last few."""
LAST_STATES = 8
TIMED_BATCH = 256
TIMED_SECONDS = 0.05
NAMES_LISTED = 12
HABIT_GAMES = 20
"""For each game that is checked move by move, where the rules are compiled."""
INTERPRETED_ROWS = 200


@dataclass(frozen=True)
class Finding:
    invariant: str
    message: str
    moves: tuple[str, ...] | None = None
    """From the start to where it shows. None where it concerns no one position."""

    def __str__(self) -> str:
        if self.moves is None or "Moves that led there" in self.message:
            return f"{self.invariant}: {self.message}"
        moves = " ".join(self.moves) or "(none: the starting position)"
        return f"{self.invariant}: {self.message}\nMoves that led there: {moves}"


@dataclass(frozen=True)
class Speed:
    """Per second of one core, in batches."""

    plies: float
    """Legal moves listed, one of them applied, and the next mover found."""
    position_features: float
    move_features: float
    """Positions, each with all its legal moves."""


@dataclass(frozen=True)
class CheckReport:
    game: str
    description: Description
    games: int
    plies: int
    problems: tuple[Finding, ...]
    """At most one for each invariant: the one with the fewest moves."""
    warnings: tuple[Finding, ...]
    speed: Speed | None
    """None where there are problems."""
    ply_limit_rate: float
    """The share of the games that `max_plies` ended."""
    ply_limit_game: tuple[str, ...] | None
    """The moves of one of them."""

    @property
    def ok(self) -> bool:
        return not self.problems


def check_game(game: Game, games: int = 30, seed: int = 0) -> CheckReport:
    if games < 1 or seed < 0:
        raise UsageError("A check needs at least one game, and a seed of zero or more.")
    checker = _Checker(game, np.random.default_rng(seed))
    with checker.watching("declarations", None):
        check_declarations(game)
    for _ in range(0 if checker.problems else games):
        checker.check_one_game()
    description = description_of(game) if checker.problems else checker.check_rare_lines(games, seed)
    problems = tuple(checker.problems.values())
    sample = np.concatenate(checker.decisions) if checker.decisions and not problems else ()
    return CheckReport(
        game=game.name,
        description=description,
        games=len(checker.lengths),
        plies=sum(checker.lengths),
        problems=problems,
        warnings=() if problems else tuple(checker.warnings()),
        speed=_measure(game, np.resize(sample, TIMED_BATCH)) if len(sample) else None,
        ply_limit_rate=len(checker.stopped) / max(len(checker.lengths), 1),
        ply_limit_game=checker.stopped[0] if checker.stopped else None,
    )


def _describe(error: Exception) -> str:
    if isinstance(error, InvariantError | GbdtbotsError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error}\n  {place.filename}, line {place.lineno}, in {place.name}"


@dataclass
class _Checker:
    game: Game
    random: np.random.Generator
    problems: dict[str, Finding] = field(default_factory=dict)
    lengths: list[int] = field(default_factory=list)
    decisions: list[States] = field(default_factory=list)
    failures: int = 0
    stopped: list[tuple[str, ...]] = field(default_factory=list)

    @contextmanager
    def watching(self, invariant: str, moves: list[str] | None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failures += 1
            known = self.problems.get(invariant)
            if known is None or len(moves or ()) < len(known.moves or ()):
                self.problems[invariant] = Finding(
                    invariant, _describe(error), None if moves is None else tuple(moves)
                )

    def check_one_game(self) -> None:
        game, failures = self.game, self.failures
        texts: list[str] = []
        states: list[States] = []
        with self.watching("legality", texts):
            self._play(states, texts)
        self.lengths.append(len(texts))
        if self.failures > failures:
            return
        early = self.random.permutation(max(len(states) - LAST_STATES, 0))[: STATES_PER_GAME - LAST_STATES]
        plies = sorted({0, *early.tolist(), *range(len(states))[-LAST_STATES:]})
        batch = np.concatenate([states[ply] for ply in plies])
        for invariant, check in STATE_CHECKS:
            # These two build on the others, so they would only repeat their faults.
            if invariant not in ("batches", "symmetries") or self.failures == failures:
                self._check_batch(invariant, check, batch, [texts[:ply] for ply in plies])
        if self.failures > failures:
            return
        self.decisions.append(batch[game.movers(batch) >= 0])
        with self.watching("notation", texts):
            require(
                game.split_moves(" ".join(texts)) == texts, "split_moves does not find these moves again."
            )
        self._check_replay(batch, plies, texts)

    def _play(self, states: list[States], texts: list[str]) -> None:
        game = self.game
        state = game.start(1)
        require_array(state, "start", state.dtype, (1,))
        while True:
            states.append(state)
            check_legality(game, state)
            mover = game.movers(state)[0]
            if mover == OVER:
                if game.stopped_at_limit(state)[0]:
                    self.stopped.append(tuple(texts))
                return
            legal = game.legal_moves(state)
            weights = game.chance_weights(state, legal) if mover == CHANCE else np.ones(len(legal.moves))
            move = self.random.choice(legal.moves, 1, p=weights / weights.sum(dtype=np.float64))
            failures, before = self.failures, _snapshot(game, state)
            with self.watching("termination", texts):
                require(len(texts) < game.max_plies, f"The game goes on after max_plies = {game.max_plies}.")
            texts += game.move_texts(state, move)
            child = game.apply(state, move)
            with self.watching("mutation", texts):
                same = _snapshot(game, state) == before
                require(same, "apply changed the state that it was given. Return a changed copy.")
            if self.failures > failures:
                return
            state = child

    def _check_batch(
        self, invariant: str, check: Callable[[Game, States], None], batch: States, paths: list[list[str]]
    ) -> None:
        try:
            check(self.game, batch)
        except Exception as error:
            # Name the first state that fails alone. If none does, the batch as a whole is at fault.
            failures = self.failures
            for state, path in zip(singly(batch), paths, strict=True):
                with self.watching(invariant, path):
                    check(self.game, state)
                if self.failures > failures:
                    return
            with self.watching(invariant, paths[-1]):
                raise error

    def _check_replay(self, batch: States, plies: list[int], texts: list[str]) -> None:
        """The states that went through every method still equal those of a fresh replay."""
        game, played, failures = self.game, list[str](), self.failures
        checked = dict(zip(plies, singly(batch), strict=True))
        with self.watching("notation", texts):
            moves = follow(game, texts)[1]
        if self.failures > failures:
            return
        with self.watching("mutation", played):
            state = game.start(1)
            for ply in range(len(texts) + 1):
                require(
                    ply not in checked or portrait(game, state) == portrait(game, checked[ply]),
                    "The same moves gave another position the second time. "
                    "No method may change a position, keep state outside it or draw random numbers.",
                )
                if ply < len(texts):
                    state = game.apply(state, np.array([moves[ply]], np.int32))
                    played.append(texts[ply])

    def check_rare_lines(self, count: int, seed: int) -> Description:
        """Many more games, by players with habits, get the tests that each batch of a run gets."""
        game, games = self.game, None
        count *= HABIT_GAMES if game.compiled else 1
        with self.watching("legality", None):
            games = habit_games(game, board_of(game), count, seed)
        if games is None:
            return description_of(game)
        with self.watching("compiling", None):
            rows = [
                self.random.permutation(len(games.states)),
                self.random.permutation(games.offsets[1:] - 1),
            ]
            audit_compiler(game, games, np.concatenate([each[:INTERPRETED_ROWS] for each in rows]))
        with self.watching("peeking", None):
            audit_secrets(game, games)
        with self.watching("symmetries", None):
            try:
                audit_symmetries(game, games)
            except RefutedError as refuted:
                return refuted.description
        return description_of(game)

    def warnings(self) -> Iterator[Finding]:
        game = self.game
        positions, moves = _Spread(), _Spread()
        for states in filter(len, self.decisions):
            positions.add(game.position_features(states))
            moves.add(game.move_features(states, game.legal_moves(states)))
        for kind, columns, spread in (
            ("position", game.position_columns, positions),
            ("move", game.move_columns, moves),
        ):
            constant = (columns[index].name for index in spread.constant())
            if names := [
                name for name in constant if not isinstance(game, GroupedGame) or name in game.authored
            ]:
                more = f" and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
                listed = ", ".join(names[:NAMES_LISTED]) + more
                yield Finding("constant features", f"These {kind} features never changed: {listed}.")
        if advice := untested_for_peeking(game):
            yield Finding("peeking", advice)
        moved = {seat for states in self.decisions for seat in game.movers(states).tolist()}
        if idle := sorted(set(range(game.seats)) - moved):
            yield Finding("legality", f"Seat {idle[0]} never got to move. Does each move pass the turn on?")
        if len(self.stopped) == len(self.lengths):
            yield Finding("termination", f"Every game was stopped at max_plies = {game.max_plies}.")


class _Spread:
    """The lowest and highest code of each column so far."""

    def __init__(self) -> None:
        self._extremes: list[Codes] = []

    def add(self, codes: Codes) -> None:
        self._extremes += [codes.min(axis=1), codes.max(axis=1)]

    def constant(self) -> list[int]:
        return np.flatnonzero(np.ptp(self._extremes, axis=0) == 0).tolist() if self._extremes else []


def _snapshot(game: Game, state: States) -> object:
    return portrait(game, state) if state.dtype == object else state.tobytes()


def _measure(game: Game, states: States) -> Speed:
    legal = game.legal_moves(states)

    def rate(work: Callable[[States], object]) -> float:
        rounds, spent = 0, 0.0
        while spent < TIMED_SECONDS:
            batch = fresh(states)
            began = time.process_time()
            work(batch)
            spent += time.process_time() - began
            rounds += 1
        return rounds * len(states) / spent

    return Speed(
        rate(lambda batch: game.movers(game.apply(batch, game.legal_moves(batch).moves[legal.offsets[:-1]]))),
        rate(game.position_features),
        rate(lambda batch: game.move_features(batch, legal)),
    )
