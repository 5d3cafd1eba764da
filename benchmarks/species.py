"""Elo against CPU time: each species trains from several seeds on one core, then all meet in a tournament."""

import argparse
import json
import time
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from gbdtbots.game import Game
from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.loop import TrainRequest, train
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.ratings import Pairing, fit_ratings
from gbdtbots.play.arena.schedule import play_matches
from gbdtbots.play.players.agent import Limit
from gbdtbots.progress import SILENT
from gbdtbots.seeds import derive_seed
from gbdtbots.settings.schema import SearchSettings
from gbdtbots.settings.species import read_overrides
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.workers import Workers


class Entrant(NamedTuple):
    """A run's champion as it stood after so much CPU time."""

    species: str
    seed: int
    seconds: float


def train_for(run: Run, seconds: float) -> list[tuple[float, int]]:
    """The CPU seconds spent and the champion, after each generation. It stops once another would not fit."""
    path = run.folder / "cpu_seconds.json"
    log = json.loads(path.read_text()) if path.exists() else [(0.0, UNTRAINED)]
    if len(log) == 1:
        warm_up(run)
    while len(log) == 1 or 2 * log[-1][0] - log[-2][0] < seconds:
        started = time.process_time()
        train(run, TrainRequest(len(log) + 1, device="cpu"), Workers(1), SILENT)
        log.append((log[-1][0] + time.process_time() - started, run.champion()))
        path.write_text(json.dumps(log))
    return log


def warm_up(run: Run) -> None:
    """Keeps imports and compiling off the clock."""
    tiny = {"self_play.games": 8, "search.simulations": 16, "arena.games": 2, "arena.threshold": 0}
    settings = run.settings.from_keys(run.settings.keys() | tiny, "to warm up")
    scratch = replace(run, folder=run.folder.with_name(f"warm_up_{run.folder.name}"), settings=settings)
    train(scratch, TrainRequest(3, device="cpu"), Workers(1), SILENT)


def rate(
    game: Game, champions: dict[Entrant, tuple[Run, int]], arguments: argparse.Namespace
) -> dict[Entrant, float]:
    """Every species meets every other at each time, and its own earlier self. All search alike."""
    limit = Limit(arguments.simulations)
    players = {
        entrant: replace(generation_of(*champion).player(game, limit), search=SearchSettings())
        for entrant, champion in champions.items()
    }
    matches = {
        (one, other): Match(
            game, players[one], players[other], arguments.games, derive_seed(*map(str, (one, other))), 4
        )
        for one, other in combinations(players, 2)
        if (one.seconds == other.seconds and one.species != other.species) or one[:2] == other[:2]
    }
    played = play_matches(matches, "", Workers(arguments.workers), SILENT, DataFolder(arguments.data_dir))
    return {
        name: rating.elo
        for name, rating in fit_ratings(Pairing(*pair, result) for pair, result in played).items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env")
    parser.add_argument("species", nargs="+", help="names or files; the first is the control")
    parser.add_argument("--seconds", type=float, nargs="+", default=[40, 100], help="CPU times to compare at")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--games", type=int, default=32, help="for each pair")
    parser.add_argument("--simulations", type=int, default=100, help="a move, in the tournament")
    parser.add_argument("--set", action="append", default=[], help="a setting for every species")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--data-dir", type=Path, default=Path("build/species"))
    arguments = parser.parse_args()
    game, overrides = (
        load_game(arguments.env),
        read_overrides(["arena.baseline_games=0", "arena.rating_games=0", *arguments.set]),
    )
    runs = [
        DataFolder(arguments.data_dir / f"seed_{seed}").configure_run(game, species, seed, overrides)
        for species in arguments.species
        for seed in range(arguments.seeds)
    ]
    champions, spent = {}, {}
    tasks = Workers(arguments.workers).run(runs, lambda run: partial(train_for, run, max(arguments.seconds)))
    for run, log in tasks:
        for seconds in arguments.seconds:
            entrant = Entrant(run.species, run.seed, seconds)
            spent[entrant], champion = min(log[1:], key=lambda entry: abs(entry[0] - seconds))
            champions[entrant] = run, champion
    elos = rate(game, dict(sorted(champions.items())), arguments)

    def over_seeds(figures: dict[Entrant, float], species: str, seconds: float) -> list[float]:
        return [figures[Entrant(species, seed, seconds)] for seed in range(arguments.seeds)]

    zero = np.mean(over_seeds(elos, runs[0].species, min(arguments.seconds)))
    print(f"{game.name}: Elo above {runs[0].species} at the first time, with 95% intervals over seeds")
    for seconds in arguments.seconds:
        samples = {run.species: over_seeds(elos, run.species, seconds) for run in runs}
        # The spread between seeds, pooled over species, holds the luck of both training and the tournament.
        freedom, reach = len(samples) * (arguments.seeds - 1), np.nan
        if freedom:
            variance = np.mean([np.var(sample, ddof=1) for sample in samples.values()])
            reach = stats.t.ppf(0.975, freedom) * np.sqrt(variance / arguments.seeds)
        for species, sample in samples.items():
            cpu = np.mean(over_seeds(spent, species, seconds))
            print(f"  {species:14} {cpu:5.0f} CPU-s {np.mean(sample) - zero:+6.0f} ± {reach:.0f}")


if __name__ == "__main__":
    main()
