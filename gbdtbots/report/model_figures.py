"""Figures of what the models learned."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from gbdtbots.models.dumps import importances, loss_name
from gbdtbots.report.batches import evenly
from gbdtbots.report.canvas import BLUE, GREY, INK, ORANGE, canvas, count_along, legend_above
from gbdtbots.report.probes import Calibration, Effect, Numbers
from gbdtbots.store.generations import TrainingInfo

MOST_CURVE_POINTS = 300
FEATURES_SHOWN = 12
LONGEST_NAME = 34


def curve_figure(info: TrainingInfo) -> Markup:
    with canvas(f"Loss of the {info.model} model after each tree", height=2.8) as drawing:
        axes = drawing.axes
        for name, losses in ("training", info.training_loss), ("validation", info.validation_loss):
            points = evenly(list(enumerate(losses, 1)), MOST_CURVE_POINTS)
            axes.plot(*zip(*points, strict=True), marker="o" * (len(points) == 1), label=name)
        axes.axvline(info.trees, color=GREY, linewidth=1, linestyle=":", label="last tree kept")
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


def importance_figure(infos: Sequence[TrainingInfo], featured: int) -> Markup | None:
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
    table = np.array([[column.get(name, 0.0) for column in shares.values()] for name in names])
    label = f"Importance of the {infos[0].model} model's features"
    with canvas(label, height=0.7 + 0.26 * len(names)) as drawing:
        axes = drawing.axes
        if len(shares) == 1:
            bars = axes.barh(np.arange(len(names)) + 0.5, 100 * table[:, 0], 0.75)
            axes.bar_label(bars, list(map(_percent, table[:, 0])), padding=3, size=8.5)
            axes.set(xlabel=f"generation {featured}", xticks=[], xmargin=0.08)
        else:
            _heat_map(axes, table)
            axes.set_xticks(np.arange(len(shares)) + 0.5, list(map(str, shares)), size=9)
            axes.tick_params("x", labelrotation=90 if max(shares) >= 100 else 0)
            axes.set_xlabel("generation")
        axes.set_yticks(np.arange(len(names)) + 0.5, list(map(_shortened, names)), color=INK, size=9)
        axes.set_ylim(len(names), 0)
        axes.tick_params(length=0)
        axes.grid(visible=False)
        axes.spines[:].set_visible(False)
    return drawing.svg


def _heat_map(axes: Axes, shares: Numbers) -> None:
    colours = LinearSegmentedColormap.from_list("", ["#f5f8fc", BLUE])
    scale = PowerNorm(0.6, 0, shares.max())
    axes.pcolormesh(shares, cmap=colours, norm=scale, edgecolors="white", linewidth=1)
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.55 * shares.max() else INK
        axes.text(column + 0.5, row + 0.54, _percent(share), ha="center", va="center", size=8.5, color=colour)


def _percent(share: float) -> str:
    return "" if not share else "<1" if share <= 0.005 else f"{100 * share:.0f}"


def _shortened(name: str) -> str:
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def effect_figures(effects: Sequence[Effect], model: str) -> list[Markup]:
    """All on one vertical scale, so that their sizes compare."""
    low = min((min(effect.low.min(), effect.mean.min()) for effect in effects), default=0)
    high = max((max(effect.high.max(), effect.mean.max()) for effect in effects), default=0)
    room = 0.08 * (high - low) or 0.1
    figures = []
    for effect in effects:
        with canvas(f"Effect of {effect.feature.name} on the {model} model", 3.7, 2.1) as drawing:
            axes, colour = drawing.axes, BLUE if model == "value" else ORANGE
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.fill_between(effect.values, effect.low, effect.high, color=colour, alpha=0.18, linewidth=0)
            axes.plot(effect.values, effect.mean, marker="o", markersize=3.5, color=colour)
            axes.set(ylabel="adds", ylim=(min(low, 0) - room, max(high, 0) + room))
            if not effect.feature.bins:
                count_along(axes, "")
        figures.append(drawing.svg)
    return figures
