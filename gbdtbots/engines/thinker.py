"""Any player behind a protocol: it is given a position and finds a move."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Game, States
from gbdtbots.players.agent import Agent, Limit, Player, Turn
from gbdtbots.players.analysis import Analysis, read_analyses
from gbdtbots.players.searching import SearchAgent, think

REPORT_SECONDS = 0.5
TABLE = np.zeros(1, np.intp)


@runtime_checkable
class Stoppable(Protocol):
    """An agent with a search of its own, which ends early once this event is set."""

    stop: threading.Event


@dataclass(frozen=True)
class Go:
    """The first limit to be reached ends the search. With none, the player's own holds."""

    nodes: int | None = None
    move_time_ms: int | None = None
    infinite: bool = False
    stop: threading.Event = field(default_factory=threading.Event)


Report = Callable[[Analysis, float], None]
"""Gets the search's present view, and the seconds spent."""


class Thinker:
    def __init__(self, game: Game, player_for: Callable[[Limit], Player], limit: Limit, seed: int) -> None:
        self.game, self._player_for, self._own_limit = game, player_for, limit
        self._rng = np.random.default_rng(seed)
        self._limit, self.player = limit, player_for(limit)
        self._agent: Agent | None = None
        self._history: list[int] = []

    def warm_up(self) -> Agent:
        """Load what a move needs, unless that is done, so that no clock pays for it."""
        if self._agent is None:
            self._agent = self.player.agent(self.game, 1, self._rng)
            self._rehearse(self._agent)
        return self._agent

    def forget(self) -> None:
        if self._agent:
            self._agent.leave(TABLE)

    def choose(
        self, state: States, history: list[int], request: Go | None = None, report: Report | None = None
    ) -> int:
        """A seat must be to move. The tree is kept while each `history` continues the last."""
        request, turn = request or Go(), Turn(TABLE, state, [history.copy()])
        if history[: len(self._history)] != self._history:
            self.forget()
        self._history = history.copy()
        try:
            agent = self.warm_up()
            if isinstance(agent, SearchAgent):
                return self._search(agent, turn, request, report)
            return self._ask(turn, request)
        except GbdtbotsError:
            self.close()  # the next move gets a new agent
            raise

    def close(self) -> None:
        agent, self._agent = self._agent, None
        if agent:
            agent.close()

    def _rehearse(self, agent: Agent) -> None:
        start = self.game.start(1)
        self.game.apply(start, self.game.legal_moves(start).moves[:1])
        turn = Turn(TABLE, start, [[]])
        if isinstance(agent, SearchAgent):
            agent.warm_up()
            self._search(agent, turn, Go(nodes=8), lambda view, seconds: None)
            self.forget()
        elif self.game.movers(start)[0] >= 0 and not self.player.one_game_at_a_time:
            # A player on a clock has warmed itself up, and an outside one has nothing to load here.
            with closing(self._player_for(Limit(1)).agent(self.game, 1, self._rng)) as hasty:
                hasty.choose(turn)

    def _search(self, agent: SearchAgent, turn: Turn, request: Go, report: Report | None) -> int:
        started = reported = time.perf_counter()
        limit = Limit() if request.infinite else _limit_of(request) or agent.limit

        def tell(done: int) -> None:
            if report:
                report(read_analyses(agent.search, turn.states, [done])[0], time.perf_counter() - started)

        def should_stop(done: int) -> bool:
            nonlocal reported
            now = time.perf_counter()
            if request.stop.is_set() or 1000 * (now - started) >= (request.move_time_ms or np.inf):
                return True
            if now - reported >= REPORT_SECONDS:
                reported = now
                tell(done)
            return False

        agent.seek(turn)
        tell(int(think(agent.search, 1, limit, started, should_stop)[0]))
        return int(agent.best(agent.search.result())[0])

    def _ask(self, turn: Turn, request: Go) -> int:
        """Such an agent has one limit, fixed when it is made. Of two, it gets the time."""
        limit = Limit(None, request.move_time_ms) if request.move_time_ms else _limit_of(request)
        if (limit := limit or self._own_limit) != self._limit and hasattr(self.player, "limit"):
            self.close()
            self._limit, self.player = limit, self._player_for(limit)
        agent = self.warm_up()
        if isinstance(agent, Stoppable):
            agent.stop = request.stop
        return int(agent.choose(turn).moves[0])


def _limit_of(request: Go) -> Limit | None:
    if request.nodes:
        return Limit(request.nodes)
    return Limit(None, request.move_time_ms) if request.move_time_ms else None
