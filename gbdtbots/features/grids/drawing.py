"""A grid as text, and as shapes for the browser and the report."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from string import ascii_lowercase
from typing import Any

from gbdtbots.features.grids.board import NOWHERE, GridBoard
from gbdtbots.game import EMPTY, PASS, Board, Grid, MoveLists, Shape, States, Target

MARGIN = 0.6
HEX_HEIGHT = 2 / 3**0.5
HEX_PITCH = 0.75 * HEX_HEIGHT
PIECE = 0.78
DOT = 0.36
NEUTRALS = "#*+%&@$~"


def cell_texts(grid: Grid, marks: Sequence[str]) -> list[str]:
    """How each content of a cell is written: `.`, `X` and `O`, then `X2` and so on for further kinds."""
    pieces = [f"{mark}{kind + 1 if kind else ''}" for kind in range(grid.kinds) for mark in marks]
    return [".", *pieces, *NEUTRALS[: grid.neutral]]


def move_name(board: GridBoard | None, move: Any) -> str | None:
    """`c3`, `a2a3` or `pass`, where moves are cells. Further parts follow a dash: `a2a3-c5`, `c3-2`."""
    parts = move if isinstance(move, tuple) else (move,)
    if not (board and all(isinstance(part, Integral) for part in parts)):
        return None
    places = board.traits.cell_parts or range(2 * board.traits.moves_are_cells)
    if not places or not all(PASS <= part < board.grid.size for n, part in enumerate(parts) if n in places):
        return None
    if all(part == PASS for part in parts):
        return "pass"
    words = [
        str(part) if place not in places else board.grid.name(part) if part != PASS else ""
        for place, part in enumerate(parts)
    ]
    if board.traits.moves_are_cells:
        words[:2] = ["".join(words[:2])]
    return "-".join(words) if words[0] else None


def text_board(board: GridBoard, state: States) -> str:
    grid, texts = board.grid, cell_texts(board.grid, board.game.marks)
    cells, width = board.cells(state)[0].tolist(), max(map(len, texts))
    lines = ["   " + " ".join(letter.ljust(width) for letter in ascii_lowercase[: grid.columns])]
    for row in range(grid.rows):
        held = " ".join(texts[cells[grid.cell(row, column)]].ljust(width) for column in range(grid.columns))
        lines.append(f"{' ' * row * (grid.shape == 'hex')}{grid.name(grid.cell(row, 0))[1:]:>2} {held}")
    return "\n".join(line.rstrip() for line in lines)


def centre(grid: Grid, row: float, column: float) -> tuple[float, float]:
    if grid.shape == "hex":
        return MARGIN + column + row / 2 + 0.5, MARGIN + row * HEX_PITCH + HEX_HEIGHT / 2
    return MARGIN + column + 0.5, MARGIN + row + 0.5


def box(
    grid: Grid, cell: int, width: float = 1, height: float | None = None
) -> tuple[float, float, float, float]:
    """x, y, width and height about the cell's centre. By default, the most that overlaps no other cell's."""
    x, y = centre(grid, *divmod(cell, grid.columns))
    height = height or (HEX_PITCH if grid.shape == "hex" else 1)
    return x - width / 2, y - height / 2, width, height


def draw(board: GridBoard, state: States) -> Board:
    game, grid = board.game, board.grid
    cells = board.cells(state)[0].tolist()
    kind, height = ("hexagon", HEX_HEIGHT) if grid.shape == "hex" else ("square", 1)
    shapes = [Shape(kind, *box(grid, cell, 1, height), seat=board.goal_of(cell)) for cell in range(grid.size)]  # type: ignore[arg-type]
    shapes += [] if board.has_own_notation else _labels(grid)
    shapes += [_piece(board, cell, cells[cell]) for cell in range(grid.size) if cells[cell] != EMPTY]
    right, bottom = centre(grid, grid.rows - 1, grid.columns - 1)
    has_moves = game.movers(state)[0] >= 0 and (not game.secrets or game.secrets.shows_moves(state))
    targets = _targets(board, state, cells) if has_moves else ()
    return Board(right + 0.5 + MARGIN / 2, bottom + height / 2 + MARGIN / 2, tuple(shapes), targets)


@lru_cache(maxsize=4096)
def dot(grid: Grid, cell: int, seat: int) -> Shape:
    """Points out an empty cell."""
    return Shape("piece", *box(grid, cell, DOT, DOT), seat=seat)


def _labels(grid: Grid) -> list[Shape]:
    def label(row: float, column: float, text: str) -> Shape:
        x, y = centre(grid, row, column)
        return Shape("label", x - 0.25, y - 0.25, 0.5, 0.5, text=text)

    above = -1 if grid.shape == "hex" else -0.8
    letters = [
        label(above, column + 0.25 * (grid.shape == "hex"), ascii_lowercase[column])
        for column in range(grid.columns)
    ]
    return letters + [label(row, -0.8, grid.name(grid.cell(row, 0))[1:]) for row in range(grid.rows)]


def _piece(board: GridBoard, cell: int, number: int) -> Shape:
    kind, seat = divmod(number - 1, board.game.seats)
    place = box(board.grid, cell, PIECE, PIECE)
    if kind >= board.grid.kinds:
        return Shape("piece", *place, text=NEUTRALS[number - 1 - board.grid.kinds * board.game.seats])
    return Shape("piece", *place, seat=seat, text=str(kind + 1) if kind else "")


def _targets(board: GridBoard, state: States, cells: list[int]) -> tuple[Target, ...]:
    """Moves that land nowhere, or that the same clicks would make, get none."""
    game = board.game
    legal: MoveLists = game.legal_moves(state)
    ends = list(zip(*board.ends(state, legal).tolist(), strict=True))
    uses, mover = Counter(ends), int(game.movers(state)[0])
    texts = game.move_texts(state.repeat(len(ends)), legal.moves)
    return tuple(
        Target(
            text,
            *box(board.grid, target),
            preview=_piece(board, target, mover + 1 if source == NOWHERE else cells[source] or mover + 1),
            source=None if source == NOWHERE else _piece(board, source, cells[source] or mover + 1),
        )
        for text, (source, target) in zip(texts, ends, strict=True)
        if target != NOWHERE and uses[source, target] == 1
    )
