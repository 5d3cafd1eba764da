"""`python -m gbdtbots.models.trial THREADS ROWS... PARAMETERS` fits both kinds of model on made-up rows.

It prints the seconds and the losses for each number of rows. The fit is the real one, with bagging and the
policy's own objective, so that a device that passes here will not fail at the first generation.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gbdtbots.models.devices import TRIAL_COLUMNS, Trial
from gbdtbots.models.fitting import FitJob, fit
from gbdtbots.models.training_set import Objective, ShardRows, TrainingSet
from gbdtbots.settings.schema import ModelSettings

TREES, MOVES = 10, 10
CODES = 64
"""As many bins as is usual, so that the OpenCL kernels that the trial compiles serve again."""


def run_trial(parameters: dict[str, Any], threads: int, rows: int, folder: Path) -> Trial:
    codes = np.random.default_rng(0).integers(CODES, size=(rows, TRIAL_COLUMNS), dtype=np.uint8)
    np.save(file := folder / f"{rows}.npy", codes)
    merits = np.exp(codes[:, :8].sum(axis=1, dtype=np.float32) / CODES - 4)

    def examples(objective: Objective, count: int) -> TrainingSet:
        parts, own = [ShardRows(file, np.arange(count, dtype=np.uint32), TRIAL_COLUMNS)], merits[:count]
        if objective != "softmax":
            return TrainingSet([*parts], own / (1 + own))
        shares = own / own.reshape(-1, MOVES).sum(axis=1).repeat(MOVES)
        return TrainingSet([*parts], shares, np.arange(0, count + 1, MOVES), np.zeros(count, np.float32))

    names, settings = [f"column{number}" for number in range(TRIAL_COLUMNS)], ModelSettings(trees=TREES)
    objectives: tuple[Objective, ...] = ("cross_entropy", "softmax")
    ticks: list[float] = []
    losses, seconds = [], 0.0
    for objective in objectives:
        job = FitJob(
            objective, names, examples(objective, rows), examples(objective, rows // 10), settings, 0
        )
        ticks.clear()
        fitted = fit(job, parameters, threads, lambda trees: ticks.append(time.perf_counter()))
        losses.append(float(fitted.training_loss[-1]))
        seconds += float(np.median(np.diff(ticks)))  # which leaves out compiling and loading
    return Trial(seconds, losses)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        given, (count, *sizes) = json.loads(sys.argv[-1]), map(int, sys.argv[1:-1])
        print(json.dumps([run_trial(given, count, size, Path(scratch)) for size in sizes]))
