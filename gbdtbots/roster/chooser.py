"""One bot's moves for a program, which may give the moves so far or only the position."""

import threading
from typing import Any

import numpy as np

from gbdtbots.game import OVER, Game, States
from gbdtbots.loading.given import Given, same_position
from gbdtbots.pipeline.generation import Generation
from gbdtbots.play.players.agent import Go, Limit, Turn
from gbdtbots.play.players.thinker import Thinker
from gbdtbots.roster.names import player_of
from gbdtbots.seeds import seeded

MOST_PLIES_BETWEEN = 3
MOST_POSITIONS_BETWEEN = 600
"""Bounds the look for the moves that led from the last call's position to this one's."""


class Chooser:
    """Keeps the tree while each call follows on from the last. Calls from several threads take turns."""

    def __init__(self, game: Game, generation: Generation, level: int | None) -> None:
        self._arguments = game, generation, level
        self._game, self._thinker = game, Thinker(game, player_of(game, generation, level, Limit()))
        self._lock = threading.Lock()
        self._after: tuple[States, list[int], bool] | None = None
        """The state after the last answer, the moves to it, and whether those run from the game's start."""

    def choose(self, given: Given, limit: Limit, seed: int | None) -> int:
        go = Go(limit.simulations, limit.move_time_ms, threads=limit.threads)
        if seed is not None:
            # By the position too, or one seed would make a level slip at every move or at none.
            rng = seeded(seed, self._game.text_board(given.state))
            agent = self._thinker.player.agent(self._game, 1, rng)
            return int(agent.think(Turn.alone(given.state, []), go).moves[0])
        with self._lock:
            if (history := self._continued(given)) is None:
                self._thinker.forget()
                history = given.history or []
            self._after = None
            moves = self._thinker.think(Turn.alone(given.state, history), go).moves
            after = self._game.apply(given.state, moves)
            self._after = after, [*history, int(moves[0])], given.history is not None
            return int(moves[0])

    def _continued(self, given: Given) -> list[int] | None:
        """The history that leads through the last call's position to this one, if there is one."""
        if self._after is None:
            return None
        state, history, from_start = self._after
        if given.history is None:
            between = None if from_start else _moves_between(self._game, state, given.state)
            return None if between is None else history + between
        goes_on = len(given.history) >= len(history) and given.history[: len(history) - 1] == history[:-1]
        return given.history if from_start and goes_on else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Chooser, self._arguments


def _moves_between(game: Game, start: States, goal: States) -> list[int] | None:
    states, lines = start, [list[int]()]
    for ply in range(MOST_PLIES_BETWEEN + 1):
        for state, line in zip(states[:, None], lines, strict=True):
            if same_position(game, state, goal):
                return line
        going_on = np.flatnonzero(game.movers(states) != OVER)
        if ply == MOST_PLIES_BETWEEN or not len(going_on):
            break
        legal = game.legal_moves(states[going_on])
        if len(legal.moves) > MOST_POSITIONS_BETWEEN:
            break
        owners = going_on[legal.owners()]
        states = game.apply(states[owners], legal.moves)
        lines = [[*lines[owner], move] for owner, move in zip(owners, legal.moves.tolist(), strict=True)]
    return None
