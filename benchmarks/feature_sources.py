"""What each source of a grid game's features is worth, at equal training time.

Each bot trains on one core for the same minutes, and then meets the one that has everything. The last row is
that bot without its trees: only the first, which passes on the tables' total.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from dataclasses import replace
from tempfile import TemporaryDirectory

import lightgbm

import gbdtbots
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.forest import Forest
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import Limit
from gbdtbots.roster.names import find_generation, load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers

UNMEASURED = {"arena.baseline_games": 0, "arena.rating_games": 0}
# Without tables, the trees get the sizes and the mirrored samples of a game that has none.
TREES = {"value.trees": 120, "value.leaves": 63, "value.learning_rate": 0.15, "samples.symmetries": 2}
TREES |= {"value.feature_fraction": 0.5, "policy.trees": 32, "policy.leaves": 63}
SOURCES = {
    "everything": {},
    "cells alone": {"features.use": "cells"} | TREES,
    "tables alone": {"features.use": "tables"},
    "geometry alone": {"features.use": "geometry"} | TREES,
}


def train(environment, minutes, settings, folder):
    gbdtbots.train_bot(
        environment,
        "gbdt",
        minutes=minutes,
        settings=UNMEASURED | settings,
        workers=1,
        device="cpu",
        data_dir=folder,
    )


def without_trees(player, folder):
    def first_tree(scorer, kind):
        bare = copy(scorer)
        text = lightgbm.Booster(model_str=folder.read(kind).text).model_to_string(1)
        bare.forest = Forest.parse(text, scorer.inputs.columns)
        return bare

    bot = player.bot
    return replace(
        player,
        bot=replace(bot, value=first_tree(bot.value, "value"), policy=first_tree(bot.policy, "policy")),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment")
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--simulations", type=int, default=100)
    parser.add_argument("--cores", type=int, default=2)
    given = parser.parse_args()
    game = load_game(given.environment)
    with TemporaryDirectory() as root:
        folders = {name: f"{root}/{number}" for number, name in enumerate(SOURCES)}
        with ProcessPoolExecutor(given.cores, max_tasks_per_child=1) as pool:
            jobs = [
                pool.submit(train, given.environment, given.minutes, SOURCES[name], folders[name])
                for name in SOURCES
            ]
            for job in jobs:
                job.result()
        players = {
            name: load_player(game, "gbdt-best", Limit(given.simulations), DataFolder(folders[name]))
            for name in SOURCES
        }
        whole = players.pop("everything")
        players["everything, without its trees"] = without_trees(
            whole, find_generation(game, "gbdt-best", DataFolder(folders["everything"])).folder
        )
        workers = Workers(given.cores)
        for name, player in players.items():
            result = Match(game, player, whole, given.games, opening_plies=4).play(workers)
            print(
                f"{game.name}: {name} scores {result.score:.1%} of {result.games} games against everything",
                flush=True,
            )


if __name__ == "__main__":
    main()
