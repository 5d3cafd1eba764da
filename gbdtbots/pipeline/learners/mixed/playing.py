"""Self-play in which every seat draws its moves from a strategy.

Games that have gone alike so far share one state, so a small game costs little more than its lots.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from gbdtbots.game import OVER, Game, MoveLists, States
from gbdtbots.game.played import Rows, by_move_text
from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.discovery import is_built_in
from gbdtbots.models.strategy import Strategy, rows_at, with_exploration
from gbdtbots.pipeline.learners.mixed.tries import Tries
from gbdtbots.play.arena.games import past_max_plies
from gbdtbots.store.replays import Replay

DECIMALS = 4

TryMoves = Callable[[States, MoveLists, np.random.Generator], list[Tries]]
Step = dict[str, Any]
"""By the name of a replay's list, an entry for each of the distinct moves that one ply has made."""


def self_play(
    name: str,
    strategy: Strategy,
    exploration: float,
    ids: list[str],
    rng: np.random.Generator,
    try_moves: TryMoves | None = None,
) -> list[Replay]:
    """A replay's policies are the strategy's probabilities, without the random moves."""
    game, live = strategy.bot.game, np.arange(len(ids))
    # Each game needs tries of its own.
    states, places = (game.start(len(ids)), live) if try_moves else (game.start(1), 0 * live)
    steps: list[Step] = []
    origins: list[Rows] = []
    lines: list[Replay] = []
    line_of = np.empty(len(ids), np.int64)
    while True:
        if (over := game.movers(states) == OVER).any():
            ended = over[places]
            line_of[live[ended]] = len(lines) + over.cumsum()[places[ended]] - 1
            lines += _replays(name, game, states.compress(over), np.flatnonzero(over), steps, origins)
            live, places = live[~ended], (~over).cumsum()[places[~ended]] - 1
            states = states.compress(~over)
        if not len(live):
            return [replace(lines[line], id=id) for id, line in zip(ids, line_of.tolist(), strict=True)]
        if len(steps) >= game.max_plies:
            raise past_max_plies(game)
        legal, movers = game.legal_moves(states), game.movers(states)
        sizes, owners = np.diff(legal.offsets), legal.owners()
        shares = strategy.probabilities(states, legal)
        weights = with_exploration(shares, sizes[owners], np.where(movers >= 0, exploration, 0.0)[owners])
        rows = rows_at(legal.offsets, weights, rng.random(len(live)), places)
        is_made = np.bincount(rows, minlength=len(owners)) > 0
        parents, moves, places = owners[is_made], legal.moves[is_made], is_made.cumsum()[rows] - 1

        seated = movers >= 0
        taught = seated[owners]
        policies = by_move_text(
            game, states, owners[taught], legal.moves[taught], shares[taught].round(DECIMALS)
        )
        step = {"seats": movers[parents], "policies": as_states(policies)[parents]}
        if try_moves:
            tries = np.full(len(states), None, object)
            if seated.any():
                tries[seated] = try_moves(states.compress(seated), legal.only(seated), rng)
            step["tries"] = tries[parents]
        states = states.take(parents)
        steps.append(step | {"moves": as_states(game.move_texts(states, moves))})
        origins.append(np.flatnonzero(~over)[parents])
        states = game.apply(states, moves)


def _replays(
    name: str, game: Game, finals: States, ends: Rows, steps: list[Step], origins: list[Rows]
) -> list[Replay]:
    """Of the lines that the last step has ended. `origins` has, for each move, the one before it."""
    path = [ends]
    for earlier in reversed(origins[1:]):
        path.append(earlier[path[-1]])
    lists = {
        key: np.column_stack([step[key][at] for step, at in zip(steps, reversed(path), strict=True)]).tolist()
        for key in steps[0]
    }
    built_in, players, values = is_built_in(game), [name] * game.seats, [None] * len(steps)
    replays = [
        Replay(
            id="",
            game=game.name,
            built_in=built_in,
            players=players,
            returns=returns,
            moves=lists["moves"][line],
            seats=lists["seats"][line],
            values=values,  # type: ignore[arg-type]
            policies=lists["policies"][line],
            tries=lists["tries"][line] if "tries" in lists else UNSET,
        )
        for line, returns in enumerate(game.returns(finals).tolist())
    ]
    for line in np.flatnonzero(game.stopped_at_limit(finals)):
        replays[line].ending = game.ending(finals[line : line + 1])
    return replays
