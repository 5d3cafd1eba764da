"""Figures of how the games went, batch by batch."""

from collections.abc import Sequence
from statistics import median_low

import numpy as np
from markupsafe import Markup
from scipy.stats import binomtest

from gbdtbots.game.results import DRAW
from gbdtbots.report.batches import OPENING_LENGTHS, BatchSample
from gbdtbots.report.board_svg import seat_colour
from gbdtbots.report.canvas import BLUE, GREY, canvas, count_along, legend_above, percent_up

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


def result_figure(samples: Sequence[BatchSample], seats: int) -> Markup | None:
    """None where no batch has a game from the real start."""
    decided = [sample for sample in samples if sample.winners]
    if not decided or seats == 1:
        return None
    batches = [sample.batch for sample in decided]
    with canvas("Results by batch") as drawing:
        axes = drawing.axes
        for seat in [*range(seats), DRAW]:
            colour = GREY if seat == DRAW else seat_colour(seat)
            tallies = [(sample.winners[seat], sample.winners.total()) for sample in decided]
            intervals = [binomtest(*tally).proportion_ci(method="wilson") for tally in tallies]
            axes.vlines(batches, *zip(*intervals, strict=True), color=colour, alpha=0.2, linewidth=5)
            label = "draw" if seat == DRAW else f"player {seat + 1}"
            axes.plot(batches, [won / games for won, games in tallies], marker="o", color=colour, label=label)
        percent_up(axes, "share of games won")
        count_along(axes, "batch")
        legend_above(axes)
    return drawing.svg
