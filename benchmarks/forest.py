"""The forest against LightGBM's own predict and against tl2cgen, on one core."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import lightgbm
import numpy as np
import tl2cgen
import treelite

from gbdtbots.game import OVER, Codes, Floats
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.forest import Forest
from gbdtbots.play.players.random_moves import random_moves

TREES, LEAVES = 200, 63
ROWS_A_CALL = 256
"""What one step of the search asks for."""
CALLS, ROUNDS = 64, 7


def sample_positions(rng: np.random.Generator) -> tuple[Codes, Floats]:
    """Connect Four features [rows, columns] from random play, with labels noisy enough to to fill trees."""
    game = load_game("connect_four")
    states, seen = game.start(4000), []
    while len(states):
        seen.append(states)
        states = game.apply(states, random_moves(game, states, rng))
        states = states[game.movers(states) != OVER]
    states = rng.permutation(np.concatenate(seen))
    labels = game.heuristic(states) + rng.normal(0, 0.2, len(states)).astype(np.float32)
    return np.ascontiguousarray(game.position_features(states).T), labels


def main() -> None:
    features, labels = sample_positions(np.random.default_rng(0))
    parameters = {"num_leaves": LEAVES, "num_threads": 1, "verbosity": -1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(features, labels), TREES)
    forest = Forest.parse(booster.model_to_string())
    assert len(forest.leaf_values) == TREES * LEAVES

    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "forest.so")
        tl2cgen.export_lib(treelite.frontend.from_lightgbm(booster), "gcc", library, {"parallel_comp": 8})
        compiled = tl2cgen.Predictor(library, nthread=1)

    # Each gets its rows in the form that suits it, made before the clock starts.
    blocks = np.split(features[: CALLS * ROWS_A_CALL], CALLS)
    by_column = [np.ascontiguousarray(block.T) for block in blocks]
    as_floats = [block.astype(np.float64) for block in blocks]
    matrices = [tl2cgen.DMatrix(block) for block in as_floats]
    scorers: dict[str, Callable[[], list[np.ndarray]]] = {
        "gbdtbots": lambda: [forest.predict(block) for block in by_column],
        "Booster.predict": lambda: [booster.predict(block, num_threads=1) for block in as_floats],
        "tl2cgen": lambda: [compiled.predict(matrix) for matrix in matrices],
    }
    expected = np.concatenate(scorers["Booster.predict"]())
    seconds: dict[str, list[float]] = {name: [] for name in scorers}
    for _ in range(ROUNDS):
        for name, score in scorers.items():
            started = time.perf_counter()
            scores = score()
            seconds[name].append(time.perf_counter() - started)
            np.testing.assert_allclose(np.concatenate(scores).ravel(), expected, atol=1e-5)

    print(f"Forest of {TREES} trees x {LEAVES} leaves, {ROWS_A_CALL} rows a call, median of {ROUNDS} rounds")
    medians = {name: float(np.median(times)) for name, times in seconds.items()}
    for name, median in medians.items():
        print(
            f"  {name:16} {median / len(expected) * 1e6:6.2f} µs a row {median / medians['gbdtbots']:6.1f}x"
        )


if __name__ == "__main__":
    main()
