"""One look for every figure, and a figure as SVG that can stand inside a page."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gbdtbots.report.board_svg import SEAT_COLOURS

BLUE, ORANGE = SEAT_COLOURS[:2]
INK, GREY, LINE = "#22262b", "#666d76", "#e2e4e8"
MOST_MARKERS = 40
WIDTH = 4.3
"""Inches. A figure this narrow fills a phone's screen without its text shrinking."""

_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # text stays text: small, searchable, and in any script
    "text.parse_math": False,
    "font.size": 10.5,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={list(SEAT_COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9bec6",
    "axes.labelcolor": GREY,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": LINE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    "legend.frameon": False,
}


@dataclass
class Canvas:
    axes: Axes
    svg: Markup = Markup()  # noqa: RUF009 (immutable)
    """Filled in when the block ends."""


@contextmanager
def canvas(label: str, width: float = WIDTH, height: float = 2.8, *, bare: bool = False) -> Iterator[Canvas]:
    """`label` is what a screen reader says. Bare axes fill the figure and show no scale."""
    # The salt keeps one figure's ids apart from another's, and the same from one report to the next.
    with matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": label}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the viewer's fonts draw the text
        figure = Figure((width, height), layout=None if bare else "constrained")
        drawing = Canvas(figure.add_axes((0, 0, 1, 1)) if bare else figure.add_subplot())
        if bare:
            drawing.axes.set_axis_off()
        yield drawing
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # Every figure would repeat the ids of the groups, to which nothing refers.
    body = re.sub(r'<g id="[^"]*"', "<g", text.getvalue().partition("<svg")[2])
    body = re.sub(r"(?<=style=\")([^\"<>]*)'DejaVu Sans'[^\";<>]*", r"\1'DejaVu Sans', sans-serif", body)
    drawing.svg = Markup('<svg role="img" aria-label="{}"').format(label) + Markup(
        re.sub(r"\s*\n\s*", " ", body)
    )


def count_along(axes: Axes, label: str) -> None:
    """Whole numbers on the horizontal axis."""
    axes.set_xlabel(label)
    low, high = axes.get_xlim()
    if high - low < 1:
        axes.set_xlim((low + high) / 2 - 0.6, (low + high) / 2 + 0.6)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def percent_up(axes: Axes, label: str) -> None:
    axes.set(ylabel=label, ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def legend_above(axes: Axes, columns: int = 3) -> None:
    axes.figure.legend(
        loc="outside upper left",
        ncols=columns,
        borderaxespad=0.2,
        borderpad=0,
        columnspacing=1.0,
        handlelength=1.4,
        handletextpad=0.5,
    )


def marker(points: int) -> str:
    return "o" if points <= MOST_MARKERS else ""
