"""How time and memory grow with the size of a run. Each measurement has a process of its own.

    python benchmarks/scaling.py [stages] [fit] [generations] [overlap] [cluster] [--scale 0.1]

stages       each stage on one core, at the default number of games and at ten times that
fit          peak memory of a fit on 10 million rows, against concatenating them for `lightgbm.Dataset`
generations  peak memory after generations 10 and 30, with a fixed window
overlap      `train` with and without `--overlap`, on every core
cluster      the costs of one default generation, projected onto 1,000 cores
"""

import argparse
import math
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")
Overrides = dict[str, Any]

# Simulations multiply the time of self-play and gate, and change nothing about how it grows. A fixed number
# of trees and no cap on positions keep the fit's work in proportion to its rows.
QUICK = {
    "search.simulations": 16,
    "arena.baseline_games": 0,
    "arena.rating_games": 0,
    "policy.max_positions": 10**9,
}
QUICK |= {f"{kind}.{key}": 20 for kind in ("value", "policy") for key in ("trees", "patience")}
TINY = QUICK | {"self_play.games": 16, "arena.games": 2, "arena.threshold": 0}
STAGES = ("self-play", "samples", "fit", "gate")
CORES = 1000


class Job(NamedTuple):
    game: str
    folder: Path
    overrides: Overrides

    def run(self) -> Any:
        from gbdtbots.loading.discovery import load_game
        from gbdtbots.store.data_folder import DataFolder

        return DataFolder(self.folder).configure_run(load_game(self.game), "gbdt", 0, self.overrides)

    def train(self, generation: int, workers: int | None = 1, overlap: bool = False) -> None:
        from gbdtbots.pipeline import loop
        from gbdtbots.progress import SILENT
        from gbdtbots.workers import Workers

        loop.train(
            self.run(), loop.TrainRequest(generation, device="cpu", overlap=overlap), Workers(workers), SILENT
        )

    def warm_up(self, workers: int | None = 1) -> None:
        """Loads every library and kernel, so that what follows pays for its own work alone."""
        with tempfile.TemporaryDirectory() as folder:
            Job(self.game, Path(folder), TINY | {"self_play.chunk_games": 1}).train(3, workers)


def apart(function: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def one_stage(job: Job, stage: str) -> tuple[float, float]:
    """Seconds and peak megabytes. The stages before it must have been run."""
    from gbdtbots.models.devices import choose_device
    from gbdtbots.pipeline import loop
    from gbdtbots.pipeline.fit import fit_generation
    from gbdtbots.pipeline.gate import gate
    from gbdtbots.pipeline.samples.window import find_window
    from gbdtbots.progress import SILENT
    from gbdtbots.store.records import GenerationPlan
    from gbdtbots.workers import Workers

    job.warm_up()
    run, workers, started = job.run(), Workers(1), time.perf_counter()
    if stage == "self-play":
        loop.add_batch(run, workers, SILENT)
    elif stage == "samples":
        loop.update_samples(run, False, workers, SILENT)
    elif stage == "fit":
        fit_generation(run, 2, find_window(run, run.batches()[-1]), choose_device("cpu"), 1, SILENT)
    else:
        gate(run, 2, GenerationPlan(head_batch=1, opponent=1, gate_seed=0), workers, SILENT)
    return time.perf_counter() - started, peak_megabytes()


def stages(game: str, folder: Path, scale: float) -> None:
    default = apart(settings_of, Job(game, folder, {}))
    figures = {}
    for size in (1, 10):
        games = {key: math.ceil(default[key] * scale * size) for key in ("self_play.games", "arena.games")}
        job = Job(game, folder / str(size), QUICK | games)
        figures[size] = [apart(one_stage, job, stage) for stage in STAGES]
        print(f"×{size}: {games}")
    print("| Stage | Seconds | At ×10 | Ratio | Peak MB | At ×10 | Ratio |\n|---|---|---|---|---|---|---|")
    for stage, (seconds, peak), (long, high) in zip(STAGES, figures[1], figures[10], strict=True):
        print(
            f"| {stage} | {seconds:.2f} | {long:.2f} | {long / seconds:.1f} "
            f"| {peak:.0f} | {high:.0f} | {high / peak:.2f} |"
        )


def settings_of(job: Job) -> Overrides:
    settings: Overrides = job.run().settings.keys()
    return settings


def repeat_one_batch(job: Job, rows: int) -> None:
    """Real shards, linked into as many batches as it takes. Memory does not depend on what the rows hold."""
    from gbdtbots.store.shards import shards_of

    for stage in STAGES[:2]:
        one_stage(job, stage)
    run = job.run()
    each = sum(len(shard.read("policy").labels) for shard in shards_of(run.batch_folder(1)))
    for batch in range(2, math.ceil(rows / each) + 1):
        shutil.copytree(run.batch_folder(1), run.batch_folder(batch), copy_function=os.link)


def concatenated(folder: Path) -> tuple[int, int, float]:
    import lightgbm
    import numpy as np

    features, labels = (
        np.concatenate([np.load(path) for path in sorted(folder.rglob(f"policy_{part}_samples_*.npy"))])
        for part in ("features", "labels")
    )
    lightgbm.Dataset(features, labels, params={"verbosity": -1, "num_threads": 1}).construct()
    return *features.shape, peak_megabytes()


def rows_fitted(job: Job) -> int:
    info = job.run().generation(2).info("policy")
    return int(info.training_rows + info.validation_rows)


def fit(game: str, folder: Path, scale: float) -> None:
    everything = {"window.growth": 1, "window.max_games": 10**7, "policy.minor_moves": 0}
    everything["self_play.full_search_share"] = 1  # or the value model's rows would be the larger fit
    job = Job(game, folder, QUICK | everything | {"value.trees": 2, "policy.trees": 2})
    apart(repeat_one_batch, job, int(10_000_000 * scale))
    ours = apart(one_stage, job, "fit")[1]
    rows, columns, theirs = apart(concatenated, folder)
    assert apart(rows_fitted, job) == rows
    print(
        f"{rows:,} rows of {columns} columns. The whole fit peaks at {ours:,.0f} MB; concatenating and "
        f"calling lightgbm.Dataset, with no fit, at {theirs:,.0f} MB. Ratio {ours / theirs:.2f}."
    )


def peaks_by_generation(job: Job) -> dict[int, float]:
    from gbdtbots.pipeline import loop
    from gbdtbots.progress import Progress
    from gbdtbots.workers import Workers

    peaks = []

    class AfterEachGate(Progress):
        def note(self, text: str) -> None:
            if " scored " in text:
                peaks.append(peak_megabytes())

    loop.train(job.run(), loop.TrainRequest(30, device="cpu"), Workers(1), AfterEachGate())
    return dict(enumerate(peaks, 2))


def generations(game: str, folder: Path, scale: float) -> None:
    games = math.ceil(128 * scale)
    sizes = {"self_play.games": games, "window.max_games": 4 * games, "arena.games": 16, "arena.threshold": 0}
    peaks = apart(peaks_by_generation, Job(game, folder, QUICK | sizes))
    print(
        f"With a window of {4 * games} games, the peak so far is {peaks[10]:.0f} MB at generation 10 and "
        f"{peaks[30]:.0f} MB at generation 30. Ratio {peaks[30] / peaks[10]:.2f}."
    )


def timed_training(job: Job, overlapped: bool) -> float:
    from joblib.externals.loky import get_reusable_executor

    job.warm_up(workers=None)
    started = time.perf_counter()
    job.train(7, None, overlapped)
    seconds = time.perf_counter() - started
    get_reusable_executor().shutdown()  # or this process would wait for its idle workers
    return seconds


def overlap(game: str, folder: Path, scale: float) -> None:
    """With the default simulations and fits, whose balance decides the gain.

    Both loops start from generation 3 and promote every candidate, so that all games are played by trees.
    """
    sizes = {"self_play.games": 384, "arena.games": 48}
    overrides = {key: math.ceil(games * scale) for key, games in sizes.items()}
    overrides |= {
        "self_play.chunk_games": math.ceil(64 * scale),
        "arena.threshold": 0,
        "arena.baseline_games": 0,
        "arena.rating_games": 0,
    }
    apart(Job(game, folder / "start", overrides).train, 3)
    seconds = []
    for overlapped in (False, True):
        copy = shutil.copytree(folder / "start", folder / str(overlapped))
        seconds.append(apart(timed_training, Job(game, copy, overrides), overlapped))
    print(
        f"Generations 4 to 7 on {os.cpu_count()} cores with {overrides}: {seconds[0]:.1f} s plain, "
        f"{seconds[1]:.1f} s with --overlap. Speed-up {seconds[0] / seconds[1]:.2f}."
    )


def projection(job: Job) -> str:
    from gbdtbots.store.atomic import write_files
    from gbdtbots.store.shards import MODEL_KINDS, shards_of

    job.warm_up()
    job.train(3)
    run = job.run()
    batch, shards, settings = run.batch(2), shards_of(run.batch_folder(2)), run.settings
    files = {path.name: path.read_bytes() for path in (shards[0].replays, *shards[0].files())}
    started = time.perf_counter()
    write_files(job.folder / "copy", files)
    writing, megabytes = time.perf_counter() - started, sum(map(len, files.values())) / 1e6

    value, policy = (run.generation(3).info(kind) for kind in MODEL_KINDS)
    positions = (value.training_rows + value.validation_rows) * settings.window.max_games / value.games
    positions = min(positions, settings.window.positions_per_batch * settings.samples.symmetries)
    fitting = sum(
        info.seconds
        * (getattr(settings, info.model).trees / len(info.training_loss))
        * (rows / (value.training_rows + value.validation_rows))
        for info, rows in ((value, positions), (policy, min(positions, settings.policy.max_positions)))
    )
    gigabytes = CORES * megabytes / 1e3
    return (
        f"One batch of {CORES * settings.self_play.chunk_games:,} games on {CORES:,} cores, a chunk each:\n"
        f"| Self-play | cluster | {batch.seconds / len(shards):.1f} s |\n"
        f"| Building samples | cluster | {shards[0].manifest().seconds:.2f} s |\n"
        f"| Fetching {gigabytes:.1f} GB at 10 Gbit/s | driver | {gigabytes * 8 / 10:.0f} s |\n"
        f"| Writing them | driver | {CORES * writing:.0f} s |\n"
        f"| Fitting both models | driver | {fitting:.0f} core-seconds |"
    )


def cluster(game: str, folder: Path, scale: float) -> None:
    overrides = {"self_play.games": math.ceil(256 * scale), "arena.games": 2, "arena.threshold": 0}
    print(
        apart(projection, Job(game, folder, overrides | {"arena.baseline_games": 0, "arena.rating_games": 0}))
    )


def main() -> None:
    parts = {part.__name__: part for part in (stages, fit, generations, overlap, cluster)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--game", default="connect_four")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every size")
    arguments = parser.parse_args()
    if strangers := set(arguments.parts) - parts.keys():
        parser.error(f"no part is called {min(strangers)}; choose from {', '.join(parts)}")
    apart(Job(arguments.game, Path(), {}).warm_up)  # compiling takes more memory than most stages
    for name in arguments.parts or parts:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            parts[name](arguments.game, Path(folder), arguments.scale)


if __name__ == "__main__":
    main()
