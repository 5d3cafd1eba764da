"""One tree, drawn from left to right so that each leaf has a line of its own."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from markupsafe import Markup
from matplotlib.colors import to_rgba

from gbdtbots.models.dumps import Leaf, Node, Split, leaf_depths
from gbdtbots.report.canvas import BLUE, GREY, ORANGE, canvas

# In inches, which are also the axes' units.
LINE_HEIGHT, LETTER_WIDTH, GAP, MARGIN = 0.36, 0.075, 0.62, 0.2
FONT_SIZE = 9


class _Box(NamedTuple):
    node: Node
    level: int
    line: float
    children: tuple["_Box", ...] = ()

    @property
    def text(self) -> str:
        if isinstance(self.node, Split) and self.children:
            return self.node.question
        hidden = "" if isinstance(self.node, Leaf) else f" · {len(leaf_depths(self.node))} leaves"
        return f"{self.node.value:+.3f} · {self.node.rows:,} rows{hidden}"

    def with_descendants(self) -> Iterator["_Box"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()


def tree_figure(tree: Node, title: str, depth: int | None = None, *, titled: bool = False) -> Markup:
    """A branch that goes on below `depth` is shown by its mean."""
    lines = count()

    def place(node: Node, level: int) -> _Box:
        if isinstance(node, Leaf) or level == depth:
            return _Box(node, level, next(lines))
        yes, no = place(node.at_most, level + 1), place(node.above, level + 1)
        return _Box(node, level, (yes.line + no.line) / 2, (yes, no))

    boxes = list(place(tree, 0).with_descendants())
    lefts = [MARGIN]
    for level in range(max(box.level for box in boxes) + 1):
        lefts.append(
            lefts[-1] + LETTER_WIDTH * max(len(box.text) for box in boxes if box.level == level) + GAP
        )
    top = -1.2 * titled - 0.7
    width, bottom = max(lefts[-1] - GAP + MARGIN, 0.11 * len(title) * titled), next(lines) - 0.3
    strongest = max(abs(box.node.value) for box in boxes) or 1.0

    with canvas(title, width, LINE_HEIGHT * (bottom - top), bare=True) as drawing:
        axes = drawing.axes
        axes.set(xlim=(0, width), ylim=(bottom, top))
        if titled:
            axes.text(MARGIN, -1.2, title, va="center", size=12, weight="bold")
        for box in boxes:
            left, value = lefts[box.level], box.node.value
            for child, answer in zip(box.children, ("yes", "no"), strict=False):
                end = lefts[child.level]
                bend = end - 0.7 * GAP
                axes.plot(
                    [left, bend, bend, end],
                    [box.line, box.line, child.line, child.line],
                    color="#b9bec6",
                    linewidth=0.8 + 3 * child.node.rows / max(tree.rows, 1),
                )
                axes.text(bend + 0.06, child.line - 0.14, answer, size=8.5, color=GREY)
            *colour, _ = to_rgba(BLUE if value > 0 else ORANGE)
            tint = 0 if box.children else 0.08 + 0.42 * abs(value) / strongest
            frame = {
                "boxstyle": "round,pad=0.35",
                "facecolor": tuple(1 - tint * (1 - part) for part in colour),
                "edgecolor": GREY if box.children else "none",
                "linewidth": 0.7,
            }
            axes.text(left, box.line, box.text, va="center", size=FONT_SIZE, bbox=frame)
    return drawing.svg
