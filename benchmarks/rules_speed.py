"""Self-play of the games that are only rules, against Connect Four with its hand-written features.

Each game's champion in the data folder plays. Where there is none, generation 3 is trained first.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np

import gbdtbots
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.openings import random_openings
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.searching import BotPlayer
from gbdtbots.roster.names import find_generation
from gbdtbots.settings.species import load_species
from gbdtbots.store.data_folder import DataFolder

PEER, GENERATION, ROUNDS = "connect_four", 3, 3


def self_play(name, player, data_dir):
    """A function that plays one chunk at the species' settings, and gives its simulations a CPU second."""
    game = load_game(name)
    settings = load_species("gbdt").settings(game)
    models = Models.load(game, find_generation(game, player, DataFolder(data_dir)).folder)
    bot = BotPlayer(player, models, settings.search, Limit(), exploring=settings.self_play)

    def rate(games=settings.self_play.chunk_games):
        rng, started = np.random.default_rng(0), time.process_time()
        openings = random_openings(game, games, settings.self_play.random_opening_plies, rng)
        replays = play_games(
            game, [bot], [Table(str(n), [0, 0], line) for n, line in enumerate(openings)], rng
        )
        return sum(replay.simulations for replay in replays) / (time.process_time() - started)

    rate(16)  # loads the kernels
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["hex", "othello", "breakthrough"])
    parser.add_argument("--data-dir", type=Path, default=Path("build/bench"))
    given = parser.parse_args()
    players = {}
    for name in (PEER, *given.games):
        if DataFolder(given.data_dir).open_run(load_game(name), "gbdt").champion() == 1:
            gbdtbots.train_bot(name, "gbdt", GENERATION, data_dir=given.data_dir)
        players[name] = self_play(name, "gbdt-best", given.data_dir)
    rounds = [{name: rate() for name, rate in players.items()} for _ in range(ROUNDS)]
    rates = {name: statistics.median(each[name] for each in rounds) for name in players}
    for name, rate in rates.items():
        print(f"{name:16} {rate:10,.0f} simulations a second, {rate / rates[PEER]:.2f} of {PEER}'s")


if __name__ == "__main__":
    main()
