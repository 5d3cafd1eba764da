"""A position as plain shapes, so that whatever draws it needs no rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

CELL_KINDS = ("square", "hexagon", "hole", "spike_up", "spike_down")


@dataclass(frozen=True)
class Shape:
    """Fills a box whose top left corner is (x, y). A square of the board is about one unit wide."""

    kind: Literal[
        "square", "hexagon", "hole", "spike_up", "spike_down", "piece", "die", "ring", "bar", "line", "label"
    ]
    """Empty cells are a square, a hexagon with a corner at the top, a round hole, and backgammon's spikes.
    On them go a round piece, a die whose text is its number, a ring, a bar such as a wall, a thin line from
    (x, y) to (x + width, y + height), and text alone."""
    x: float
    y: float
    width: float = 1.0
    height: float = 1.0
    seat: int | None = None
    """Whose colour it takes. An empty cell is only tinted."""
    text: str = ""


@dataclass(frozen=True)
class Target:
    """The box to click for one legal move. Targets do not overlap, unless their sources differ."""

    move: str
    x: float
    y: float
    width: float
    height: float
    preview: Shape
    """What the move would put on the board."""
    source: Shape | None = None
    """The piece to click first, for a move that takes one from elsewhere. If no other can move, one
    click on the target will do."""


@dataclass(frozen=True)
class Board:
    width: float
    height: float
    shapes: tuple[Shape, ...]
    """Painted in this order."""
    targets: tuple[Target, ...] = ()
    """A legal move without a target, such as a pass, is offered as a button."""
    captions: tuple[str, ...] = ()
    """A few words about each seat, such as its stock of walls."""
    reasons: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict, compare=False)
    """By a feature's name, the shapes that show it in this position, such as the path that it measures.
    Empty cells stand for a feature that says what is on them, and are tinted by what it contributes."""
