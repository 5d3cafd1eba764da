"""A game's `Board` as SVG that needs no style sheet."""

from collections.abc import Iterable
from dataclasses import replace

from markupsafe import Markup

from gbdtbots.game import Board, Shape
from gbdtbots.game.board import CELL_KINDS

SEAT_COLOURS = ("#2563a8", "#d9731a", "#2e8b6a", "#9a4fa8", "#b8a018", "#c2415d")
BACKGROUND, EMPTY, WALL, INK = "#f4f1ea", "#ddd6c7", "#4a4036", "#6b6459"
PADDING = 0.2
TINT = 0.25
CORNERS = {
    "hexagon": ((0.5, 0), (1, 0.25), (1, 0.75), (0.5, 1), (0, 0.75), (0, 0.25)),
    "spike_up": ((0, 1), (0.5, 0), (1, 1)),
    "spike_down": ((0, 0), (0.5, 1), (1, 0)),
    "line": ((0, 0), (1, 1)),
}


def seat_colour(seat: int) -> str:
    return SEAT_COLOURS[seat % len(SEAT_COLOURS)]


def board_svg(
    board: Board, title: str = "Board", tints: Iterable[Markup] = (), marks: Iterable[Markup] = ()
) -> Markup:
    """The shapes stand in one group of class `shapes`. The tints lie on the cells, and the marks over all."""
    tints = list(tints)
    cells = [shape for shape in board.shapes if tints and shape.kind in CELL_KINDS]
    others = [shape for shape in board.shapes if not (tints and shape.kind in CELL_KINDS)]
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="{0:g} {0:g} {1:g} {2:g}" role="img" '
        'aria-label="{3}" font-family="sans-serif" text-anchor="middle">'
        '<rect x="{0:g}" y="{0:g}" width="{1:g}" height="{2:g}" rx="0.15" fill="{4}"/>'
        '<g class="shapes">{5}</g>{6}</svg>'
    ).format(
        -PADDING,
        board.width + 2 * PADDING,
        board.height + 2 * PADDING,
        title,
        BACKGROUND,
        Markup().join([*map(shape_svg, cells), *tints, *map(shape_svg, others)]),
        Markup().join(marks),
    )


def shape_svg(shape: Shape) -> Markup:
    return Markup('<g class="{}">{}{}</g>').format(shape.kind, _outline(shape), _text(shape))


def tint_svg(cell: Shape, colour: str, strength: float) -> Markup:
    return Markup(
        '<g class="tint" opacity="{0:.2f}"><{1} fill="{2}" fill-opacity="0.55" stroke="{2}" '
        'stroke-width="{3}"/></g>'
    ).format(0.2 + 0.8 * strength, _element(cell), colour, 0.14 if cell.kind == "hole" else 0)


def mark_svg(shape: Shape) -> Markup:
    """A shape that points something out, and lets the board show through."""
    colour = WALL if shape.seat is None else seat_colour(shape.seat)
    return Markup(
        '<g class="mark"><{0} fill="{1}" fill-opacity="{2}" stroke="{1}" stroke-width="0.05"/>{3}</g>'
    ).format(_element(shape), colour, TINT, _text(replace(shape, kind="label")))


def _element(shape: Shape) -> Markup:
    """A tag's name and the attributes that place it."""
    if shares := CORNERS.get(shape.kind):
        corners = (f"{shape.x + x * shape.width:.3f},{shape.y + y * shape.height:.3f}" for x, y in shares)
        return Markup('polygon points="{}"').format(" ".join(corners))
    radius = min(shape.width, shape.height) / 2 if shape.kind in ("hole", "piece", "ring") else 0.07
    return Markup('rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" rx="{:g}"').format(
        shape.x, shape.y, shape.width, shape.height, radius
    )


def _outline(shape: Shape) -> Markup:
    if shape.kind == "label":
        return Markup()
    is_cell = shape.kind in CELL_KINDS
    colour = (EMPTY if is_cell else WALL) if shape.seat is None else seat_colour(shape.seat)
    if shape.kind in ("line", "ring"):
        width = 0.05 if shape.seat is None else 0.09
        return Markup('<{} fill="none" stroke="{}" stroke-width="{}"/>').format(
            _element(shape), colour, width
        )
    opacity = TINT if shape.seat is not None and is_cell else 1
    edge = Markup(' stroke="{}" stroke-width="0.05"').format(BACKGROUND) if is_cell else ""
    return Markup('<{} fill="{}" fill-opacity="{}"{}/>').format(_element(shape), colour, opacity, edge)


def _text(shape: Shape) -> Markup:
    if not shape.text:
        return Markup()
    own = INK if shape.seat is None else seat_colour(shape.seat)
    size = min(0.4, 0.7 * shape.height, 1.7 * shape.width / len(shape.text))
    return Markup('<text x="{:g}" y="{:g}" font-size="{:g}" fill="{}" dy="0.35em">{}</text>').format(
        shape.x + shape.width / 2,
        shape.y + shape.height / 2,
        size,
        "#fff" if shape.kind in ("piece", "bar", "die") else own,
        shape.text,
    )
