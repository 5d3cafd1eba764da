"""Trained bots for games with hidden cards, as OpenSpiel judges them.

    python benchmarks/card_games.py exploitability examples/leduc.py
    python benchmarks/card_games.py ismcts examples/oh_hell.py --deals 1000

Each takes the champion of the game's run. `exploitability` also takes any small `openspiel:` game.
"""

import argparse
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import policy

from gbdtbots.game import Game, States
from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.models.strategy import Strategy
from gbdtbots.notation.lines import follow
from gbdtbots.store.data_folder import DataFolder

SIMULATIONS = 1000
EXPLORATION = 2.0
"""For returns from -1 to 1. It is scaled to the game's."""


def probabilities(bot: Models, state: States) -> dict[str, float]:
    legal = bot.game.legal_moves(state)
    texts = bot.game.move_texts(state.repeat(len(legal.moves)), legal.moves)
    return dict(zip(texts, Strategy(bot).probabilities(state, legal), strict=True))


def _leduc_text(player: int, action: int) -> str:
    return str(action) if player < 0 else ("fold", "call", "raise")[action]


def exploitability(bot: Models) -> float:
    game = bot.game
    theirs = pyspiel.load_game("leduc_poker") if game.name == "leduc" else game._game
    table = policy.TabularPolicy(theirs)
    for row, state in zip(table.action_probability_array, table.states, strict=True):
        if game.name == "leduc":
            ours = follow(game, [_leduc_text(step.player, step.action) for step in state.full_history()])[0]
            shares = probabilities(bot, ours)
            row[:] = [shares.get(_leduc_text(0, action), 0) for action in range(3)]
        else:
            row[state.legal_actions()] = list(probabilities(bot, as_states([state])).values())
    return pyspiel.exploitability(theirs, policy.python_policy_to_pyspiel_policy(table))


def against_ismcts(bot: Models, deals: int, exploration: float) -> Iterable[tuple[float, float]]:
    """For each deal, the bot's return and the mean of the others', who are all `ISMCTSBot`."""
    game: Any = bot.game
    # ISMCTSBot shuffles only the cards that were dealt, so it knows which were not. Three seats get them all.
    terms = {"players": game.seats, "num_tricks_fixed": game.rules.tricks, "num_cards_per_suit": 7}
    theirs = pyspiel.load_game("oh_hell", terms)
    rng, uct = np.random.default_rng(0), exploration * np.ptp(game.return_range) / 2
    choice = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    rival = pyspiel.ISMCTSBot(
        0, pyspiel.RandomRolloutEvaluator(1, 0), uct, SIMULATIONS, -1, choice, False, False
    )
    for deal in range(deals):
        state, ours, seat = theirs.new_initial_state(), game.start(1), deal % game.seats
        state.apply_action(game.rules.tricks)
        state.apply_action(game.seats - 1)  # the dealer, so that seat 0 begins
        while not state.is_terminal():
            actions = state.legal_actions()
            if state.is_chance_node() or len(actions) == 1:
                action = rng.choice(actions)
            elif state.current_player() == seat:
                shares = probabilities(bot, ours)
                action = rng.choice(actions, p=[shares[state.action_to_string(each)] for each in actions])
            else:
                action = rival.step(state)
            ours = _after(game, ours, state.action_to_string(action))
            state.apply_action(action)
        returns = state.returns()
        yield returns[seat], (sum(returns) - returns[seat]) / (game.seats - 1)


def _after(game: Game, state: States, text: str) -> States:
    return game.apply(state, game.find_moves(state, [text]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["exploitability", "ismcts"])
    parser.add_argument("env")
    parser.add_argument("--data-dir")
    parser.add_argument("--deals", type=int, default=1000)
    parser.add_argument("--exploration", type=float, default=EXPLORATION)
    options = parser.parse_args()
    run = DataFolder(options.data_dir).open_run(load_game(options.env))
    bot, games = Models.of(run, run.champion()), sum(run.batch(batch).games for batch in run.batches())
    print(f"{run.player_name(run.champion())}, after {games:,} games")
    if options.measure == "exploitability":
        print(f"Exploitability: {exploitability(bot):.4f}")
        return
    own, others = np.transpose(list(against_ismcts(bot, options.deals, options.exploration)))
    margin = 1.96 * (own - others).std(ddof=1) / np.sqrt(len(own))
    print(f"Mean return {own.mean():.2f}, and ISMCTSBot {others.mean():.2f}.")
    print(f"Lead: {(own - others).mean():+.2f} ± {margin:.2f} in {len(own):,} deals.")


if __name__ == "__main__":
    main()
