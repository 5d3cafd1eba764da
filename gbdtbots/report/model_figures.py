"""Figures of what the models learned."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from gbdtbots.models.dumps import importances, loss_name
from gbdtbots.report.batches import evenly
from gbdtbots.report.canvas import BLUE, GREY, ORANGE, canvas, count_along, legend_above
from gbdtbots.report.probes import Calibration, Effect
from gbdtbots.store.generations import TrainingInfo

MOST_CURVE_POINTS = 300
FEATURES_SHOWN = 12


def curve_figure(info: TrainingInfo) -> Markup:
    with canvas(f"Loss of the {info.model} model after each tree", height=2.6) as drawing:
        axes = drawing.axes
        for name, losses in ("training", info.training_loss), ("validation", info.validation_loss):
            points = evenly(list(enumerate(losses, 1)), MOST_CURVE_POINTS)
            axes.plot(*zip(*points, strict=True), marker="o" * (len(points) == 1), label=name)
        axes.axvline(info.trees, color=GREY, linewidth=1, linestyle=":", label="kept")
        axes.set_ylabel(loss_name(info.objective))
        count_along(axes, "trees")
        legend_above(axes)
    return drawing.svg


def calibration_figure(curves: Mapping[str, Calibration]) -> Markup:
    with canvas("Calibration of the value") as drawing:
        axes = drawing.axes
        axes.plot([-1, 1], [-1, 1], color=GREY, linewidth=1, linestyle=":")
        for label, curve in curves.items():
            axes.errorbar(*curve, marker="o", elinewidth=0.8, label=label)
        axes.set(xlabel="predicted value", ylabel="mean result", xlim=(-1.05, 1.05), ylim=(-1.08, 1.08))
        axes.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5))
        legend_above(axes, 1)
    return drawing.svg


class ImportanceTable(NamedTuple):
    generations: list[int]
    shares: dict[str, list[float]]
    """Of each feature, in each generation."""
    largest: float


def importance_table(infos: Sequence[TrainingInfo], featured: int) -> ImportanceTable | None:
    """The leading features of generation `featured`, and any that led in another."""
    shares = {info.generation: {used.feature: used.share for used in importances(info)} for info in infos}
    peaks: Counter[str] = Counter()
    for generation, column in shares.items():
        peaks |= Counter(
            {name: share * (1 if generation == featured else 0.5) for name, share in column.items()}
        )
    names = [name for name, _ in peaks.most_common(FEATURES_SHOWN)]
    if not names:
        return None
    names.sort(key=lambda name: -shares[featured].get(name, 0))
    table = {name: [column.get(name, 0.0) for column in shares.values()] for name in names}
    return ImportanceTable(list(shares), table, max(map(max, table.values())))


def effect_figures(effects: Sequence[Effect], model: str) -> list[Markup]:
    """All on one vertical scale, so that their sizes compare."""
    low = min((min(effect.low.min(), effect.mean.min()) for effect in effects), default=0)
    high = max((max(effect.high.max(), effect.mean.max()) for effect in effects), default=0)
    room = 0.08 * (high - low) or 0.1
    figures = []
    for effect in effects:
        with canvas(f"Effect of {effect.feature.name} on the {model} model", 3.5, 2.0) as drawing:
            axes, colour = drawing.axes, BLUE if model == "value" else ORANGE
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.fill_between(effect.values, effect.low, effect.high, color=colour, alpha=0.18, linewidth=0)
            axes.plot(effect.values, effect.mean, marker="o", markersize=3.5, color=colour)
            axes.set(ylabel="adds", ylim=(min(low, 0) - room, max(high, 0) + room))
            if not effect.feature.bins:
                count_along(axes, "")
        figures.append(drawing.svg)
    return figures
