"""A position as text and as shapes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from gbdtbots.environments.connect_four.bitboards import COLUMNS, ROWS
from gbdtbots.environments.connect_four.notation import MOVE_NAMES
from gbdtbots.environments.connect_four.rules import stacks_of
from gbdtbots.game import OVER, Board, Shape, States, Target

LABEL_HEIGHT = 0.6
INSET = 0.08
DIAMETER = 1 - 2 * INSET
WINNING_MARK = "★"
THREAT_MARK = "!"

Cell = tuple[int, int]
"""A column and a row, from the bottom left."""
FOURS = [
    [(column + right * step, row + up * step) for step in range(4)]
    for column in range(COLUMNS)
    for row in range(ROWS)
    for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if column + 3 * right < COLUMNS and 0 <= row + 3 * up < ROWS
]


def as_text(state: States, marks: tuple[str, ...]) -> str:
    stacks = stacks_of(state)
    rows = [[marks[stack[row]] if row < len(stack) else "." for stack in stacks] for row in range(ROWS)]
    return "\n".join(" ".join(row) for row in [*reversed(rows), MOVE_NAMES])


def _disc(column: int, row: int, seat: int | None, wins: bool = False) -> Shape:
    x, y = column + INSET, ROWS - 1 - row + INSET
    return Shape("hole" if seat is None else "piece", x, y, DIAMETER, DIAMETER, seat, WINNING_MARK * wins)


def _seats(stacks: list[list[int]]) -> dict[Cell, int]:
    return {(column, row): seat for column, stack in enumerate(stacks) for row, seat in enumerate(stack)}


def _winning_cells(stacks: list[list[int]]) -> set[Cell]:
    seats = _seats(stacks)
    return {cell for four in FOURS if set(map(seats.get, four)) in ({0}, {1}) for cell in four}


def _prospects(seats: dict[Cell, int], seat: int) -> dict[str, tuple[Shape, ...]]:
    """By a feature's name less its side: the empty cells that it is about."""
    open_fours = (four for four in FOURS if 1 - seat not in map(seats.get, four))
    gaps = [[cell for cell in four if cell not in seats] for four in open_fours]
    threats = sorted({cells[0] for cells in gaps if len(cells) == 1})
    pairs = [cells for cells in gaps if len(cells) == 2 and cells[0][0] != cells[1][0]]

    def marked(cells: Iterable[Cell], text: str = THREAT_MARK) -> tuple[Shape, ...]:
        return tuple(replace(_disc(*cell, seat), text=text) for cell in sorted(set(cells)))

    def on_rows(parity: int) -> tuple[Shape, ...]:
        return marked(cell for cell in threats if cell[1] % 2 == parity)

    good_pairs = (cells for cells in pairs if all(row % 2 == seat for _, row in cells))
    return {
        **dict.fromkeys(
            ("threats", "playable_threats", "stacked_threats", "smothered_threats"), marked(threats)
        ),
        **dict.fromkeys(("odd_threats", "clear_odd_threats"), on_rows(0)),
        **dict.fromkeys(("even_threats", "clear_even_threats"), on_rows(1)),
        **dict.fromkeys(("threat_taken", "threat_above"), marked(threats)),
        **{
            f"lowest_threat_{column + 1}": marked([cell for cell in threats if cell[0] == column][:1])
            for column in range(COLUMNS)
        },
        "good_threat_columns": on_rows(seat),
        "bad_threat_columns": on_rows(1 - seat),
        "pairs": marked(chain(*pairs), ""),
        "good_pairs": marked(chain(*good_pairs), ""),
    }


def _reasons(stacks: list[list[int]], mover: int) -> dict[str, tuple[Shape, ...]]:
    own, opponent = (_prospects(_seats(stacks), seat) for seat in (mover, 1 - mover))
    threats = own["threats"] + opponent["threats"]
    holes = [tuple(_disc(column, row, None) for row in range(ROWS)) for column in range(COLUMNS)]
    return {
        **{f"stack_{x + 1}": column for x, column in enumerate(holes)},
        **{
            f"cell_{x + 1}_{y + 1}": (hole,)
            for x, column in enumerate(holes)
            for y, hole in enumerate(column)
        },
        **{f"own_{name}": shapes for name, shapes in own.items()},
        **{f"opponent_{name}": shapes for name, shapes in opponent.items()},
        **{f"lead_in_{name}": own[name] + opponent[name] for name in ("good_threat_columns", "good_pairs")},
        **dict.fromkeys(
            ("lead_in_threats", "lead_in_spare_cells", "neutral_cells", "neutral_parity"), threats
        ),
        **dict.fromkeys(("own_safe_moves", "own_poisoned_columns", "own_spare_cells"), opponent["threats"]),
        **dict.fromkeys(
            ("opponent_safe_moves", "opponent_poisoned_columns", "opponent_spare_cells"), own["threats"]
        ),
    }


def as_shapes(state: States, mover: int) -> Board:
    shapes, targets, stacks = [], [], stacks_of(state)
    winning = _winning_cells(stacks) if mover == OVER else set()
    for column, (name, stack) in enumerate(zip(MOVE_NAMES, stacks, strict=True)):
        shapes += [_disc(column, row, None) for row in range(ROWS)]
        shapes += [_disc(column, row, seat, (column, row) in winning) for row, seat in enumerate(stack)]
        shapes.append(Shape("label", column, ROWS, 1, LABEL_HEIGHT, text=name))
        if mover != OVER and len(stack) < ROWS:
            targets.append(Target(name, column, 0, 1, ROWS + LABEL_HEIGHT, _disc(column, len(stack), mover)))
    reasons = {} if mover == OVER else _reasons(stacks, mover)
    return Board(COLUMNS, ROWS + LABEL_HEIGHT, tuple(shapes), tuple(targets), reasons=reasons)
