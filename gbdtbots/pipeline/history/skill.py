"""How much better the value model is than always guessing the mean."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.store.run import Run
from gbdtbots.store.shards import shards_of

NOTHING_TO_EXPLAIN = 1e-6


def value_skill(run: Run, generation: int) -> float | None:
    """The share of the way from the mean's loss to a perfect model's that its validation loss has come.

    The loss alone cannot tell: where most games are drawn, even a perfect model's is near a coin flip's.
    None if the window's shards are gone.
    """
    info = run.generation(generation).info("value")
    shards = (shard for batch in info.batches for shard in shards_of(run.batch_folder(batch)))
    paths = [path for shard in shards if (path := shard.path("value", "labels")).exists()]
    rows, total, entropy = 0, 0.0, 0.0
    for path in paths:
        chances = (np.load(path).astype(np.float64) + 1) / 2
        rows, total, entropy = rows + len(chances), total + chances.sum(), entropy + _entropy(chances).sum()
    if not rows or not info.validation_loss:
        return None
    of_the_mean, perfect = float(_entropy(np.array(total / rows))), entropy / rows
    if of_the_mean - perfect < NOTHING_TO_EXPLAIN:
        return 0.0
    skill = (of_the_mean - min(info.validation_loss)) / (of_the_mean - perfect)
    return round(float(np.clip(skill, 0, 1)), 4)


def _entropy(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    chances = chances.clip(1e-12, 1 - 1e-12)
    entropy: NDArray[np.float64] = -chances * np.log(chances) - (1 - chances) * np.log1p(-chances)
    return entropy
