"""A position as plain shapes, so that whatever draws it needs no rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Shape:
    """Fills a box whose top left corner is (x, y). A square of the board is about one unit wide."""

    kind: Literal["square", "hexagon", "hole", "piece", "bar", "label"]
    """An empty square, an empty hexagon with a corner at the top, an empty round cell, a round piece,
    a wall or line, or text alone."""
    x: float
    y: float
    width: float = 1.0
    height: float = 1.0
    seat: int | None = None
    """Whose colour it takes. A square or a hexagon is only tinted."""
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
    """The piece to click first, for a move that takes one from elsewhere."""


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
    """By a feature's name, the shapes that show it in this position, such as the path that it measures."""
