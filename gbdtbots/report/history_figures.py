"""Figures of a run's history table. Each is None where the table has nothing for it."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from gbdtbots.pipeline.history.rows import STAGES, Row
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.report.canvas import (
    BLUE,
    GREY,
    MOST_MARKERS,
    ORANGE,
    canvas,
    count_along,
    legend_above,
    marker,
    percent_up,
)
from gbdtbots.store.shards import ModelKind


def _column(rows: Sequence[Row], name: str) -> NDArray[np.float64]:
    """NaN where a row has no figure."""
    return np.array([row[name] for row in rows], np.float64)


def elo_figure(rows: Sequence[Row]) -> Markup | None:
    rated = [row for row in rows if row["elo"] is not None]
    if len(rated) < 2:
        return None
    generations, elo = _column(rated, "generation"), _column(rated, "elo")
    reach = np.nan_to_num(_column(rated, "gain_elo_high") - _column(rated, "gain_elo"))
    low, high = elo - reach, elo + reach
    failed = np.array([row["promoted"] is False for row in rated])
    champion = np.array([bool(row["champion"]) for row in rated])
    with canvas("Elo by generation") as drawing:
        axes = drawing.axes
        if len(rated) <= MOST_MARKERS:
            axes.errorbar(
                generations, elo, [elo - low, high - elo], fmt="none", color=BLUE, alpha=0.45, capsize=3
            )
        else:
            axes.fill_between(generations, low, high, color=BLUE, alpha=0.15, linewidth=0)
        axes.plot(generations[~failed], elo[~failed], marker=marker(len(rated)), label="passed the gate")
        if failed.any():
            axes.plot(
                generations[failed], elo[failed], "o", color=GREY, markerfacecolor="white", label="failed"
            )
        axes.plot(generations[champion], elo[champion], "*", color=ORANGE, markersize=13, label="champion")
        axes.set_ylabel("Elo")
        axes.margins(y=0.07)
        count_along(axes, "generation")
        legend_above(axes)
    return drawing.svg


def exploitability_figure(rows: Sequence[Row]) -> Markup | None:
    measured = [row for row in rows if row["exploitability"] is not None]
    if len(measured) < 2:
        return None
    generations, values, margins = (
        _column(measured, name) for name in ("generation", "exploitability", "exploitability_margin")
    )
    with canvas("Exploitability by generation") as drawing:
        axes = drawing.axes
        axes.fill_between(
            generations, values - margins, values + margins, color=BLUE, alpha=0.15, linewidth=0
        )
        axes.plot(generations, values, marker=marker(len(measured)))
        axes.set_ylabel("exploitability" if measured[-1]["exploitability_is_exact"] else "lower bound")
        axes.set_ylim(bottom=0)
        count_along(axes, "generation")
    return drawing.svg


def baseline_figure(rows: Sequence[Row]) -> Markup | None:
    scores = {
        name: (_column(played, "generation"), _column(played, f"{name}_score"))
        for name in BASELINES
        if (played := [row for row in rows if row[f"{name}_score"] is not None])
    }
    if not scores:
        return None
    with canvas("Score against each baseline, by generation") as drawing:
        axes = drawing.axes
        axes.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
        # Each line is thinner than the one before, since all end up at 100%.
        for place, (name, points) in enumerate(scores.items()):
            size = len(scores) - place
            axes.plot(
                *points,
                marker=marker(len(rows)),
                markersize=2 + 2 * size,
                linewidth=0.6 + size * 0.7,
                label=name,
            )
        percent_up(axes, "score")
        count_along(axes, "generation")
        legend_above(axes)
    return drawing.svg


def baseline_games(rows: Sequence[Row]) -> list[int]:
    """How many games stand behind each point of `baseline_figure`."""
    return [
        row[f"{name}_wins"] + row[f"{name}_draws"] + row[f"{name}_losses"]
        for name in BASELINES
        for row in rows
        if row[f"{name}_score"] is not None
    ]


def loss_figure(rows: Sequence[Row], kind: ModelKind) -> Markup | None:
    fitted = [row for row in rows if row[f"{kind}_loss"] is not None]
    if len(fitted) < 2:
        return None
    with canvas(f"Validation loss of the {kind} model, by generation", height=2.3) as drawing:
        losses = _column(fitted, f"{kind}_loss")
        drawing.axes.plot(_column(fitted, "generation"), losses, color=ORANGE, marker=marker(len(fitted)))
        drawing.axes.set_ylabel("validation loss")
        count_along(drawing.axes, "generation")
    return drawing.svg


def stage_seconds(rows: Sequence[Row]) -> dict[str, NDArray[np.float64]]:
    """Each stage that took any time: its wall seconds in each row."""
    seconds = {stage: np.nan_to_num(_column(rows, f"{stage}_seconds")) for stage in (*STAGES, "rating")}
    # A row has this one stage's seconds summed over the workers. Its wall time is what the others leave.
    others = sum(column for stage, column in seconds.items() if stage != "samples")
    seconds["samples"] = (np.nan_to_num(_column(rows, "wall_seconds")) - others).clip(0)
    return {stage.replace("_", "-"): column for stage, column in seconds.items() if column.any()}


def time_figure(rows: Sequence[Row]) -> Markup | None:
    seconds = stage_seconds(rows)
    if not seconds:
        return None
    generations, totals = _column(rows, "generation"), np.sum(list(seconds.values()), axis=0)
    unit, size = ("minutes", 60) if totals.max() > 300 else ("seconds", 1)
    with canvas("Time of each stage, by generation") as drawing:
        axes = drawing.axes
        if len(rows) > MOST_MARKERS:
            axes.stackplot(generations, *(column / size for column in seconds.values()), labels=list(seconds))
        else:
            below = np.zeros(len(rows))
            for label, column in seconds.items():
                shown = totals > 0
                axes.bar(generations[shown], column[shown] / size, 0.7, below[shown], label=label)
                below += column / size
        axes.set(ylabel=unit, ylim=(0, 1.05 * totals.max() / size))
        count_along(axes, "generation")
        legend_above(axes)
    return drawing.svg
