"""Self-play by the default species' generation 3, against OpenSpiel's C++ MCTSBot and our other stages."""

import argparse
import json
import math
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyspiel

from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.sampling import build_samples
from gbdtbots.pipeline.self_play import begin_batch, finish_batch
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.openings import random_openings
from gbdtbots.play.players.agent import Limit
from gbdtbots.progress import SILENT
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers

GENERATION = 3
ROUNDS = 3
PEER_SECONDS = 2
MOVE_TIME_MS = 100
LONG_BATCH_SECONDS = 40
COMMAND = [sys.executable, "-m", "gbdtbots"]


def peer_rate(name: str, simulations: int, seed: int, whole_games: bool) -> float:
    """Simulations a second, with one random rollout each. Those from the start are the longest."""
    game = pyspiel.load_game(name)
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, True, seed, False)
    started, done = time.perf_counter(), 0
    while time.perf_counter() - started < PEER_SECONDS:
        state = game.new_initial_state()
        while not state.is_terminal():
            root = bot.mcts_search(state)
            done += root.explore_count
            if not whole_games:
                break
            state.apply_action(root.best_child().action)
    return done / (time.perf_counter() - started)


def single_game_rate(run: Run, seed: int) -> float:
    player = generation_of(run, GENERATION).player(run.game, Limit(move_time_ms=MOVE_TIME_MS))
    rng = np.random.default_rng(seed)
    table = Table("single", [0, 1], random_openings(run.game, 1, 4, rng)[0])
    started = time.perf_counter()
    (replay,) = play_games(run.game, [player, player], [table], rng)
    return replay.simulations / (time.perf_counter() - started)


def one_core(run: Run) -> None:
    rounds, simulations = [], run.settings.search.simulations
    for seed in range(ROUNDS + 1):
        begin_batch(run, batch := run.next_batch(), GENERATION)
        record = finish_batch(run, batch, Workers(1), SILENT)
        started = time.perf_counter()
        build_samples(run, [batch], Workers(1), SILENT)
        share = (time.perf_counter() - started) / record.seconds
        if seed:  # the first round loads the kernels
            peers = [peer_rate(run.game.name, simulations, seed, whole) for whole in (True, False)]
            rounds.append((record.simulations / record.seconds, *peers, single_game_rate(run, seed), share))
    ours, whole, start, single, share = np.median(rounds, axis=0)
    print(f"{run.game.name}, {simulations} simulations a move, median of {ROUNDS} rounds")
    print(f"  self-play   {ours:10,.0f} simulations a second")
    print(f"  MCTSBot     {whole:10,.0f} over whole games; self-play is {ours / whole:.1f}x")
    print(f"  MCTSBot     {start:10,.0f} at the first position; self-play is {ours / start:.1f}x")
    print(f"  one game    {single:10,.0f} at {MOVE_TIME_MS} ms a move; {single / ours:.0%} of self-play")
    print(f"  samples take {share:.1%} of the time that playing them took", flush=True)


def side_by_side(run: Run, scratch: Path, games: int, *workers: int) -> tuple[float, float]:
    """Simulations a second and seconds of `selfplay` commands that run at once, start-up included."""
    folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in workers]
    for folder in folders:
        shutil.copytree(run.folder, folder / run.folder.name, ignore=shutil.ignore_patterns("self_play"))
    started = time.perf_counter()
    processes = []
    for count, folder in zip(workers, folders, strict=True):
        options = [f"--workers={count}", f"--data-dir={folder}", f"--set=self_play.games={games * count}"]
        command = [*COMMAND, "selfplay", run.game.name, "gbdt", "--json", *options]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
    simulations = sum(json.loads(process.communicate()[0])["simulations"] for process in processes)
    seconds = time.perf_counter() - started
    return simulations / seconds, seconds


def two_cores(run: Run, scratch: Path, games: int) -> None:
    """Workers start after their parent, which weighs on a short batch, so a long one is timed too."""

    def compare(games: int) -> float:
        (pooled, _), (apart, seconds) = (side_by_side(run, scratch, games, *split) for split in ([2], [1, 1]))
        print(
            f"  two workers reach {pooled / apart:.0%} of two one-worker commands, "
            f"at {games:,} games a worker ({seconds:.0f} s)",
            flush=True,
        )
        return seconds

    if (times := math.ceil(LONG_BATCH_SECONDS / compare(games))) > 1:
        compare(games * times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["connect_four", "quoridor"])
    parser.add_argument("--data-dir", type=Path, default=Path("build/bench"), help="keeps the trained runs")
    arguments = parser.parse_args()
    for name in arguments.games:
        train = [*COMMAND, "train", name, "gbdt", str(GENERATION), f"--data-dir={arguments.data_dir}"]
        subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
        trained = DataFolder(arguments.data_dir).open_run(load_game(name), "gbdt")
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(
                trained.folder, Path(scratch, trained.folder.name), ignore=shutil.ignore_patterns("self_play")
            )
            chunk = trained.settings.self_play.chunk_games
            run = DataFolder(scratch).configure_run(
                trained.game, "gbdt", overrides={"self_play.games": chunk}
            )
            one_core(run)
            two_cores(run, Path(scratch), trained.settings.self_play.games)


if __name__ == "__main__":
    main()
