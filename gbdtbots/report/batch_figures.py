"""Figures of how the games went, batch by batch."""

from collections.abc import Sequence
from statistics import median_low

import numpy as np
from markupsafe import Markup

from gbdtbots.report.batches import OPENING_LENGTHS, BatchSample
from gbdtbots.report.canvas import BLUE, canvas, count_along, legend_above

MOST_COMPARED = 100


def variety_figure(samples: Sequence[BatchSample]) -> Markup:
    # More games always hold more openings, so every batch gets the same number. A tiny one is left out.
    sizes = [min(len(sample.openings), MOST_COMPARED) for sample in samples]
    games = min(size for size in sizes if size >= median_low(sizes) / 2)
    compared = [sample for sample in samples if len(sample.openings) >= games]
    with canvas("Opening variety by batch") as drawing:
        axes = drawing.axes
        for length in OPENING_LENGTHS:
            distinct = [len({moves[:length] for moves in sample.openings[:games]}) for sample in compared]
            axes.plot([sample.batch for sample in compared], distinct, marker="o", label=f"{length} moves")
        axes.set(ylabel=f"openings in {games} games", ylim=(0, games * 1.05))
        count_along(axes, "batch")
        legend_above(axes)
    return drawing.svg


def length_figure(samples: Sequence[BatchSample]) -> Markup:
    batches = [sample.batch for sample in samples]
    low, middle, high = np.array([np.quantile(sample.lengths, [0.1, 0.5, 0.9]) for sample in samples]).T
    with canvas("Game length by batch") as drawing:
        axes = drawing.axes
        axes.plot(batches, middle, marker="o", label="median")
        axes.vlines(batches, low, high, color=BLUE, alpha=0.2, linewidth=8, label="80% of the games")
        axes.set(ylabel="moves", ylim=(0, max(high.max(), 1) * 1.08))
        count_along(axes, "batch")
        legend_above(axes)
    return drawing.svg
