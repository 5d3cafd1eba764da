"""What a bot makes of given positions."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np

from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, OVER, Game, States
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.players.agent import OWN_LIMIT, Analysis, Go, Player, Turn


def analyze(
    game: Game, player: Player, positions: Iterable[States], seed: int = 0, go: Go = OWN_LIMIT
) -> Iterator[Analysis]:
    """One analysis for each position, the same whether it comes alone or among others."""
    agent, at_once = player.analyst(game, np.random.default_rng(seed))
    positions, latest = iter(positions), deque[list[Analysis]]([[]], maxlen=1)
    go = replace(go, report=lambda analyses, seconds: latest.append(analyses))
    with closing(agent):
        while group := list(islice(positions, at_once)):
            states = np.concatenate(group)
            movers = game.movers(states)
            if len(by_chance := states[movers == CHANCE]):
                outcomes = " ".join(islice(legal_texts(game, by_chance[:1]), 6))
                raise UsageError(f"Chance moves next, not a player. Add its move, such as one of: {outcomes}")
            if len(going_on := states[movers != OVER]):
                agent.leave(np.arange(at_once))
                agent.think(Turn(np.arange(len(going_on)), going_on, [[]] * len(going_on)), go)
            found = iter(latest[0])
            for state, mover in zip(group, movers, strict=True):
                yield _finished(game, state) if mover == OVER else next(found)


def _finished(game: Game, state: States) -> Analysis:
    results = game.scaled(game.returns(state))[0].tolist()
    return Analysis(None, float(game.solve(state).values[0]), True, 0, [], [], results)
