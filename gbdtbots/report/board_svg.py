"""A game's `Board` as SVG that needs no style sheet."""

from markupsafe import Markup

from gbdtbots.game import Board, Shape

SEAT_COLOURS = ("#2563a8", "#d9731a", "#2e8b6a", "#9a4fa8", "#b8a018", "#c2415d")
BACKGROUND, EMPTY, WALL, INK = "#f4f1ea", "#ddd6c7", "#4a4036", "#6b6459"
PADDING = 0.2
TINT = 0.25


def seat_colour(seat: int) -> str:
    return SEAT_COLOURS[seat % len(SEAT_COLOURS)]


def board_svg(board: Board, title: str = "Board") -> Markup:
    """The shapes stand in one group of class `shapes`, one element each."""
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="{0:g} {0:g} {1:g} {2:g}" role="img" '
        'aria-label="{3}" font-family="sans-serif" text-anchor="middle">'
        '<rect x="{0:g}" y="{0:g}" width="{1:g}" height="{2:g}" rx="0.15" fill="{4}"/>'
        '<g class="shapes">{5}</g></svg>'
    ).format(
        -PADDING,
        board.width + 2 * PADDING,
        board.height + 2 * PADDING,
        title,
        BACKGROUND,
        Markup().join(map(shape_svg, board.shapes)),
    )


def shape_svg(shape: Shape) -> Markup:
    return Markup('<g class="{}">{}{}</g>').format(shape.kind, _outline(shape), _text(shape))


def _outline(shape: Shape) -> Markup:
    if shape.kind == "label":
        return Markup()
    neutral = WALL if shape.kind in ("bar", "piece") else EMPTY
    colour = neutral if shape.seat is None else seat_colour(shape.seat)
    opacity = TINT if shape.seat is not None and shape.kind in ("square", "hole") else 1
    radius = min(shape.width, shape.height) / 2 if shape.kind in ("hole", "piece") else 0.07
    return Markup(
        '<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" rx="{:g}" fill="{}" fill-opacity="{}"/>'
    ).format(shape.x, shape.y, shape.width, shape.height, radius, colour, opacity)


def _text(shape: Shape) -> Markup:
    if not shape.text:
        return Markup()
    own = INK if shape.seat is None else seat_colour(shape.seat)
    size = min(0.4, 0.7 * shape.height, 1.7 * shape.width / len(shape.text))
    return Markup('<text x="{:g}" y="{:g}" font-size="{:g}" fill="{}" dy="0.35em">{}</text>').format(
        shape.x + shape.width / 2,
        shape.y + shape.height / 2,
        size,
        "#fff" if shape.kind in ("piece", "bar") else own,
        shape.text,
    )
