"""The feature columns. Each is a weighted sum of bit counts over the planes of `fill_planes`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gbdtbots.environments.connect_four.bitboards import (
    COLUMNS,
    EVEN_ROWS,
    EVERYTHING,
    ODD_ROWS,
    ROWS,
    Bits,
    cells_in,
)
from gbdtbots.environments.connect_four.lines import DIAGONAL, HORIZONTAL
from gbdtbots.game import Feature

OWN, OPPONENT = 0, 1
SIDES = (("own", "the mover"), ("opponent", "the opponent"))


class Term(NamedTuple):
    side: int
    plane: str
    mask: Bits = EVERYTHING
    weight: int = 1


class Column(NamedTuple):
    feature: Feature
    terms: tuple[Term, ...]


class Count(NamedTuple):
    """A column that either side can have. `{}` in the description stands for the side."""

    description: str
    plane: str
    mask: Bits = EVERYTHING


def _column_cells(column: int) -> Bits:
    return cells_in([column], range(ROWS))


def _row_cells(*rows: int) -> Bits:
    return cells_in(range(COLUMNS), list(rows))


COUNTS = {
    "threats": Count("Threats of {}: empty cells that would make four", "threats"),
    "odd_threats": Count(
        "Threats of {} on rows 1, 3 and 5, which suit the first player", "threats", ODD_ROWS
    ),
    "even_threats": Count(
        "Threats of {} on rows 2, 4 and 6, which suit the second player", "threats", EVEN_ROWS
    ),
    "playable_threats": Count("Cells where {} could make four at once", "playable_threats"),
    "clear_odd_threats": Count(
        "Threats of {} on odd rows with no enemy threat below", "clear_threats", ODD_ROWS
    ),
    "clear_even_threats": Count(
        "Threats of {} on even rows with no enemy threat below", "clear_threats", EVEN_ROWS
    ),
    "smothered_threats": Count("Useless threats of {}, right above an enemy threat", "smothered_threats"),
    "stacked_threats": Count("Double threats of {}, one right above the other", "stacked_threats"),
    "good_threat_columns": Count(
        "Columns where {} has a live threat on a lucky row (odd for the first player, else even)",
        "lowest_good_threats",
    ),
    "bad_threat_columns": Count(
        "Columns where {} has a live threat on an unlucky row",
        "lowest_bad_threats",
    ),
    "safe_moves": Count("Moves of {} that do not lose at once", "safe_moves"),
    "poisoned_columns": Count("Columns that {} must avoid, because of a threat just above", "poisoned_moves"),
    "spare_cells": Count("Waiting moves left before {} must play under a threat", "spare_cells"),
    "vertical_pairs": Count("Columns topped by two discs of {}, with room for four", "vertical_pairs"),
    "lines": Count("Fours that {} can still make, across or diagonally", "lines"),
    "horizontal_singles": Count("Possible fours across in which {} has one disc", "singles", HORIZONTAL),
    "diagonal_singles": Count("Possible diagonal fours in which {} has one disc", "singles", DIAGONAL),
    "pairs": Count("Half-made fours of {}: two discs and two gaps", "pairs"),
    "horizontal_pairs": Count("Half-made fours of {} across", "pairs", HORIZONTAL),
    "diagonal_pairs": Count("Half-made diagonal fours of {}", "pairs", DIAGONAL),
    "good_pairs": Count(
        "Half-made fours of {} with both gaps on lucky rows (odd for the first player, else even)",
        "good_pairs",
    ),
    "good_diagonal_pairs": Count(
        "Half-made diagonal fours of {} with both gaps on lucky rows", "good_pairs", DIAGONAL
    ),
    "bad_pairs": Count("Half-made fours of {} with both gaps on unlucky rows", "bad_pairs"),
    "ready_pairs": Count("Half-made fours that {} can add to now", "ready_pairs"),
    "clear_pairs": Count("Half-made fours of {} that no enemy threat undercuts", "clear_pairs"),
    "threat_makers": Count("Cells that would give {} three of a four", "threat_makers"),
    "threat_moves": Count("Safe moves that give {} three of a four", "threat_moves"),
    "good_threat_moves": Count("Safe moves that give {} a threat on a lucky row", "good_threat_moves"),
    "good_lines": Count(
        "Fours that {} could finish on lucky rows alone (odd for the first player, else even)", "good_lines"
    ),
    "low_good_lines": Count(
        "Fours that {} could finish along a low lucky row (2 or 3)",
        "good_lines",
        HORIZONTAL & _row_cells(1, 2),
    ),
    "clear_good_lines": Count(
        "Fours that {} could finish on lucky rows, with no strong enemy threat below", "clear_good_lines"
    ),
    "unrefuted_lines": Count(
        "Fours that {} could finish on lucky rows before the other side does", "unrefuted_lines"
    ),
    "contested_lines": Count(
        "Fours that {} could finish with cells that are playable now or on lucky rows",
        "contested_lines",
    ),
    "follow_up_lines": Count(
        "Fours that {} gets if every move is answered in the same column", "follow_up_lines"
    ),
    "centre_stones": Count("Discs of {} in the centre column", "stones", _column_cells(3)),
    "inner_stones": Count(
        "Discs of {} in the three middle columns", "stones", cells_in(range(2, 5), range(ROWS))
    ),
    # Only for moves
    "threat_taken": Count("Whether it fills a cell where {} would make four (1 is yes)", "move_on_threat"),
    "threat_above": Count("Whether it lands right under a threat of {} (1 is yes)", "move_under_threat"),
    "lines_here": Count("Possible fours of {} through its cell", "move_lines"),
    "started_lines_here": Count("Fours that {} has begun through its cell", "move_started_lines"),
    "strong_lines_here": Count(
        "Fours through its cell in which {} has two discs or more", "move_strong_lines"
    ),
    "good_lines_here": Count(
        "Fours through its cell that {} has begun and could finish on lucky rows",
        "move_good_lines",
    ),
    "pairs_above": Count("Half-made fours of {} through the cell that it opens up", "opened_pairs"),
}
FOR_MOVES_ONLY = (
    "threat_taken",
    "threat_above",
    "lines_here",
    "started_lines_here",
    "strong_lines_here",
    "good_lines_here",
    "pairs_above",
)
AFTER_MOVES = (
    "playable_threats",
    "stacked_threats",
    "good_threat_columns",
    "bad_threat_columns",
    "good_pairs",
    "threat_moves",
    "good_threat_moves",
    "clear_good_lines",
    "follow_up_lines",
)


def _sum(name: str, description: str, *terms: Term, offset: int = 0) -> Column:
    return Column(Feature(name, description, offset=offset), terms)


def _for_both_sides(name: str, count: Count) -> Iterator[Column]:
    for side, (prefix, who) in enumerate(SIDES):
        yield _sum(f"{prefix}_{name}", count.description.format(who), Term(side, count.plane, count.mask))


def _lead(name: str, description: str, mask: Bits = EVERYTHING, offset: int = 128, **weights: int) -> Column:
    terms = [
        Term(side, plane, mask, sign * weight)
        for side, sign in ((OWN, 1), (OPPONENT, -1))
        for plane, weight in weights.items()
    ]
    return _sum(name, description, *terms, offset=offset)


def _shared() -> Iterator[Column]:
    yield _sum(
        "seat", "Whether the mover plays second (1 is yes)", Term(OWN, "good_rows", cells_in([0], [1]))
    )
    yield _sum("ply", "Discs on the board", Term(OWN, "filled"))
    yield _sum("odd_columns", "Columns with an odd number of discs", Term(OWN, "playable", EVEN_ROWS))
    yield _sum(
        "neutral_parity",
        "Whether an odd number of waiting moves is left (1 is yes)",
        Term(OWN, "neutral_parity"),
    )
    yield _lead(
        "line_lead", "The mover's lead in fours begun, with half-made ones counted twice", singles=1, pairs=2
    )


def _position_columns() -> Iterator[Column]:
    yield from _shared()
    yield _sum(
        "neutral_cells", "Waiting moves left before any threat comes into play", Term(OWN, "neutral_cells")
    )
    yield _sum(
        "shared_odd_threats",
        "Cells on odd rows where both would make four",
        Term(OWN, "shared_threats", ODD_ROWS),
    )
    yield _sum(
        "shared_even_threats",
        "Cells on even rows where both would make four",
        Term(OWN, "shared_threats", EVEN_ROWS),
    )
    for name, plane, what in (
        ("threats", "threats", "threats"),
        ("good_threat_columns", "lowest_good_threats", "columns with a live threat on a lucky row"),
        ("spare_cells", "spare_cells", "waiting moves"),
        ("good_pairs", "good_pairs", "half-made fours with both gaps on lucky rows"),
        ("clear_good_lines", "clear_good_lines", "fours to finish on lucky rows"),
        ("open_lines", "lines", "fours that can still be made"),
    ):
        yield _lead(f"lead_in_{name}", f"The mover's lead in {what}", EVERYTHING, **{plane: 1})
    for name, count in COUNTS.items():
        if name not in FOR_MOVES_ONLY:
            yield from _for_both_sides(name, count)
    for column in range(COLUMNS):
        number, cells = column + 1, _column_cells(column)
        yield _sum(f"height_{number}", f"Discs in column {number}", Term(OWN, "filled", cells))
        yield _sum(
            f"stack_{number}",
            f"The discs of column {number} as one number, for the pattern tables",
            *(
                Term(OWN, plane, cells_in([column], [row]), 2**row)
                for plane in ("filled", "stones")
                for row in range(ROWS)
            ),
        )
        lowest = f"Cells under the lowest threat of {{}} in column {number} (6 if there is none)"
        yield from _for_both_sides(f"lowest_threat_{number}", Count(lowest, "under_threats", cells))
        for row in range(ROWS):
            description = f"The disc in column {number}, row {row + 1} (1 the mover's, -1 the opponent's)"
            yield _lead(
                f"cell_{number}_{row + 1}", description, cells_in([column], [row]), offset=1, stones=1
            )


def _after_the_move(column: Column) -> Column:
    description = f"{column.feature.description}, after the move"
    return column._replace(feature=replace(column.feature, description=description))


def _move_columns() -> Iterator[Column]:
    columns = [Term(OWN, "move", _column_cells(column), column + 1) for column in range(COLUMNS)]
    yield _sum("column", "Its column", *columns)
    yield _sum(
        "centre_distance",
        "How many columns from the centre it is",
        *(Term(OWN, "move", _column_cells(3 - far) | _column_cells(3 + far), far) for far in range(1, 4)),
    )
    yield _sum(
        "row",
        "The row that it lands on",
        *(Term(OWN, "move", _row_cells(row), row + 1) for row in range(ROWS)),
    )
    yield _sum("odd_row", "Whether it lands on row 1, 3 or 5 (1 is yes)", Term(OWN, "move", ODD_ROWS))
    yield from map(_after_the_move, _shared())
    yield _sum("safe_replies", "Replies that do not lose at once", Term(OPPONENT, "safe_moves"))
    for name in FOR_MOVES_ONLY:
        yield from _for_both_sides(name, COUNTS[name])
    for name in AFTER_MOVES:
        yield from map(_after_the_move, _for_both_sides(name, COUNTS[name]))


POSITION_COLUMNS = tuple(_position_columns())
MOVE_COLUMNS = tuple(_move_columns())
