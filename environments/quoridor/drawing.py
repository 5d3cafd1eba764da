"""The board as text and as shapes, with row 1 at the bottom."""

from itertools import pairwise
from typing import Literal

from gbdtbots.environments.quoridor.notation import FILES, move_names, placed_walls
from gbdtbots.environments.quoridor.state import FIRST_WALL, LAST, SIZE, SLOTS, State
from gbdtbots.game import Board, Shape, Target

MARKS = ("X", "O")
GROOVE = 0.28
PITCH = 1 + GROOVE
MARGIN = 0.6
"""For the labels, at the left and the bottom."""
PAWN_INSET = 0.12
ROUTE_WIDTH = 0.1
OF_ONE_ROUTE = (
    *("path", "winding", "corridor", "narrows", "detour", "blockable_steps", "exposed_steps"),
    *("cutting_walls", "delaying_walls", "steps_to_worst", "worst_loss", "worst_delay", "second_delay"),
    *(
        "two_wall_delay",
        "late_delay",
        "total_delay",
        "path_change",
        "cuts",
        "nearness",
        "prevents",
        "follow_up",
    ),
)
OF_THE_RACE = (
    *("lead", "material_lead", "usable_lead", "lead_if_walled", "lead_if_walling", "lead_after_walls"),
    *("lead_if_late", "shared_squares", "gain", "best_gain"),
    *("playout_lead", "playout_material", "playout_spare", "playout_path"),
)


def stock_captions(state: State) -> tuple[str, ...]:
    return tuple(f"{stock} wall{'' if stock == 1 else 's'} left" for stock in state["stocks"].tolist())


def board_text(state: State, size: int) -> str:
    grid = [[" "] * (4 * SIZE - 1) for _ in range(2 * SIZE - 1)]
    marks = dict(zip(state["pawns"].tolist(), MARKS, strict=True))
    for square in range(FIRST_WALL):
        grid[2 * (square // SIZE)][4 * (square % SIZE) + 1] = marks.get(square, ".")
    for wall in placed_walls(state, size):
        row, column = divmod(wall % SLOTS, LAST)
        if wall < SLOTS:
            grid[2 * row + 1][4 * column : 4 * column + 7] = "-" * 7
        else:
            for line in grid[2 * row : 2 * row + 3]:
                line[4 * column + 3] = "|"
    margin = SIZE - size
    grid = [line[2 * margin : len(line) - 2 * margin] for line in grid[2 * margin :]]
    lines = [f"{' ' if y % 2 else y // 2 + 1} {''.join(line)}".rstrip() for y, line in enumerate(grid)]
    first, second = stock_captions(state)
    stocks = f"first player: {first}; second player: {second}"
    return "\n".join([*reversed(lines), "   " + "   ".join(FILES[:size]), stocks])


def _corner(row: int, column: int, size: int) -> tuple[float, float]:
    return MARGIN + (column - (SIZE - size) // 2) * PITCH, (LAST - row) * PITCH


def _on_square(
    kind: Literal["square", "piece"], square: int, seat: int | None, size: int, inset: float = 0
) -> Shape:
    x, y = _corner(*divmod(square, SIZE), size)
    return Shape(kind, x + inset, y + inset, 1 - 2 * inset, 1 - 2 * inset, seat)


def _bar(wall: int, seat: int | None, size: int) -> Shape:
    x, y = _corner(*divmod(wall % SLOTS, LAST), size)
    if wall < SLOTS:
        return Shape("bar", x, y - GROOVE, 1 + PITCH, GROOVE, seat)
    return Shape("bar", x + 1, y - PITCH, GROOVE, 1 + PITCH, seat)


def _target(move: int, seat: int, pawn: Shape, size: int) -> Target:
    name = move_names(size)[move]
    if move < FIRST_WALL:
        landed = _on_square("piece", move, seat, size, PAWN_INSET)
        return Target(name, *_corner(*divmod(move, SIZE), size), 1, 1, landed, pawn)
    # A wall is clicked in the groove beside the square that names it.
    bar = _bar(move - FIRST_WALL, seat, size)
    if move - FIRST_WALL < SLOTS:
        return Target(name, bar.x, bar.y, 1, GROOVE, bar)
    return Target(name, bar.x, bar.y + PITCH, GROOVE, 1, bar)


def shortest_route(state: State, seat: int, size: int) -> list[int]:
    """The squares of one shortest way from a pawn to its goal row, whatever the other pawn does."""
    blocked = set()
    for wall in placed_walls(state, size):
        row, column = divmod(wall % SLOTS, LAST)
        corner, (across, along) = row * SIZE + column, ((SIZE, 1) if wall < SLOTS else (1, SIZE))
        blocked |= {(square, square + across) for square in (corner, corner + along)}
    routes = [[int(state["pawns"][seat])]]
    reached = {routes[0][0]}
    for route in routes:  # it grows as the search spreads
        row, column = divmod(square := route[-1], SIZE)
        if row == (SIZE - size if seat else LAST):
            break
        for step, fits in (SIZE, row < LAST), (-SIZE, row > 0), (-1, column > 0), (1, column < LAST):
            if (
                fits
                and (to := square + step) in move_names(size)
                and to not in reached
                and (min(square, to), max(square, to)) not in blocked
            ):
                reached.add(to)
                routes.append([*route, to])
    return route


def _route_shapes(state: State, seat: int, size: int) -> tuple[Shape, ...]:
    # Each seat keeps to its own side of a square's middle, so that both routes show where they share one.
    inset = 0.5 - ROUTE_WIDTH / 2 + (ROUTE_WIDTH if seat else -ROUTE_WIDTH)
    corners = (_corner(*divmod(square, SIZE), size) for square in shortest_route(state, seat, size))
    return tuple(
        Shape(
            "bar",
            min(x, u) + inset,
            min(y, v) + inset,
            abs(x - u) + ROUTE_WIDTH,
            abs(y - v) + ROUTE_WIDTH,
            seat,
        )
        for (x, y), (u, v) in pairwise(corners)
    )


def _reasons(state: State, size: int) -> dict[str, tuple[Shape, ...]]:
    mover = int(state["mover"])
    own, opponent = _route_shapes(state, mover, size), _route_shapes(state, 1 - mover, size)
    return {
        **{f"own_{name}": own for name in OF_ONE_ROUTE},
        **{f"opponent_{name}": opponent for name in OF_ONE_ROUTE},
        **dict.fromkeys(OF_THE_RACE, own + opponent),
    }


def board_shapes(state: State, legal_moves: list[int], size: int) -> Board:
    margin, span = SIZE - size, size * PITCH - GROOVE
    goal_of = {LAST: 0, margin: 1}
    squares = [move for move in move_names(size) if move < FIRST_WALL]
    shapes = [_on_square("square", square, goal_of.get(square // SIZE), size) for square in squares]
    for line in range(size):
        x, y = _corner(margin + line, margin // 2 + line, size)
        shapes.append(Shape("label", 0, y, width=MARGIN, text=str(line + 1)))
        shapes.append(Shape("label", x, span, height=MARGIN, text=FILES[line]))
    shapes += [_bar(wall, None, size) for wall in placed_walls(state, size)]
    pawns = [
        _on_square("piece", pawn, seat, size, PAWN_INSET) for seat, pawn in enumerate(state["pawns"].tolist())
    ]
    shapes += pawns
    targets = tuple(_target(move, int(state["mover"]), pawns[state["mover"]], size) for move in legal_moves)
    reasons = _reasons(state, size) if legal_moves else {}
    return Board(MARGIN + span, span + MARGIN, tuple(shapes), targets, stock_captions(state), reasons)
