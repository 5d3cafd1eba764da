"""Games in which every seat draws its moves from a strategy. They are cheap, so they stay in arrays."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from gbdtbots.game import CHANCE, OVER, Game, MoveLists, Moves, States
from gbdtbots.game.played import STOP, Positions, Rows, play_out
from gbdtbots.loading.discovery import is_built_in
from gbdtbots.models.strategy import Strategy, drawn_rows, with_exploration
from gbdtbots.play.arena.games import past_max_plies
from gbdtbots.store.replays import Replay

DECIMALS = 4

Decide = Callable[[int, Rows, States, MoveLists], Rows]
"""From the ply, the games in which a seat is to move, their states and legal moves, to a row for each."""


def play_hands(game: Game, count: int, decide: Decide, rng: np.random.Generator) -> Positions:
    def choose(ply: int, live: Rows, states: States) -> Moves:
        movers, moves = game.movers(states), np.full(len(live), STOP, np.int32)
        if ply >= game.max_plies and (movers != OVER).any():
            raise past_max_plies(game)
        if (rolling := movers == CHANCE).any():
            outcomes = game.legal_moves(some := states.compress(rolling))
            weights = game.chance_weights(some, outcomes).astype(np.float64)
            moves[rolling] = outcomes.moves[drawn_rows(outcomes.offsets, weights, rng)]
        if (seated := movers >= 0).any():
            legal = game.legal_moves(some := states.compress(seated))
            moves[seated] = legal.moves[decide(ply, live[seated], some, legal)]
        return moves

    return play_out(game, count, choose)


def self_play(
    name: str, strategy: Strategy, exploration: float, ids: list[str], rng: np.random.Generator
) -> list[Replay]:
    """A replay's policies are the strategy's probabilities, without the random moves."""
    game = strategy.bot.game
    steps: list[tuple[int, Rows, list[dict[str, float]]]] = []

    def decide(ply: int, games: Rows, states: States, legal: MoveLists) -> Rows:
        sizes, shares = np.diff(legal.offsets), strategy.probabilities(states, legal).round(DECIMALS)
        pairs = list(zip(game.move_texts(states.repeat(sizes), legal.moves), shares.tolist(), strict=True))
        steps.append((ply, games, [dict(pairs[a:b]) for a, b in pairwise(legal.offsets.tolist())]))
        return drawn_rows(legal.offsets, with_exploration(shares, sizes.repeat(sizes), exploration), rng)

    played = play_hands(game, len(ids), decide, rng)
    by_row = np.full(len(played.states), None, object)
    for ply, games, policies in steps:
        by_row[played.offsets[games] + ply] = policies
    texts, seats, policies = (
        game.move_texts(played.states, played.played),
        played.seats.tolist(),
        list(by_row),
    )
    built_in, players = is_built_in(game), [name] * game.seats
    replays = [
        Replay(
            id=id,
            game=game.name,
            built_in=built_in,
            players=players,
            returns=returns,
            moves=texts[first:end],
            seats=seats[first:end],
            values=[None] * (end - first),
            policies=policies[first:end],  # type: ignore[arg-type]
        )
        for id, returns, (first, end) in zip(
            ids, game.returns(played.finals).tolist(), pairwise(played.offsets.tolist()), strict=True
        )
    ]
    for number in np.flatnonzero(game.stopped_at_limit(played.finals)):
        replays[number].ending = game.ending(played.finals[number : number + 1])
    return replays
