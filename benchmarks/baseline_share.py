"""The share of `train`'s CPU time that goes to measuring generations against the baselines.

Each game is trained with its default settings and one worker, after a tiny run that loads the kernels.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import gbdtbots
from gbdtbots.arena.players import default_species
from gbdtbots.game import load_game
from gbdtbots.pipeline import loop
from gbdtbots.pipeline.measure import measure_run
from gbdtbots.pipeline.measurements import read_measurements
from gbdtbots.progress import Progress
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers

EXAMPLES = Path(__file__).parents[1] / "examples"
GAMES = [
    "quoridor",
    "connect_four",
    str(EXAMPLES / "kalah.py"),
    "openspiel:othello",
    str(EXAMPLES / "bluff.py"),
]
WARM_UP = {"self_play.games": 8, "search.simulations": 4, "arena.games": 2}


def report(environment: str, generations: int) -> str:
    game = load_game(environment)
    species, measuring = default_species(game), []

    def timed(run: Run, workers: Workers, progress: Progress) -> None:
        started = time.process_time()
        measure_run(run, workers, progress)
        measuring.append(time.process_time() - started)

    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as folder:
        gbdtbots.train_bot(environment, species, 2, settings=WARM_UP, workers=1, device="cpu", data_dir=first)
        started = time.process_time()
        with patch.object(loop, "measure_run", timed):
            gbdtbots.train_bot(environment, species, generations, workers=1, device="cpu", data_dir=folder)
        total = time.process_time() - started
        last = read_measurements(Run.open(game, species, folder), generations)
    games = ", ".join(f"{name} {measurement.result.games}" for name, measurement in last.items())
    share = sum(measuring) / total
    return f"{game.name} ({games}): {sum(measuring):.1f} of {total:.1f} CPU-seconds, {share:.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--generations", type=int, default=6)
    arguments = parser.parse_args()
    for name in arguments.games:
        print(report(name, arguments.generations), flush=True)
