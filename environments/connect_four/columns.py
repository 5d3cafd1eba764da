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
    "threats": Count("Threats of {}: empty cells that would complete four", "threats"),
    "odd_threats": Count("Threats of {} on rows 1, 3 and 5", "threats", ODD_ROWS),
    "even_threats": Count("Threats of {} on rows 2, 4 and 6", "threats", EVEN_ROWS),
    "playable_threats": Count("Threats of {} that can be played now", "playable_threats"),
    "clear_odd_threats": Count("Odd threats of {} under all of the other side's", "clear_threats", ODD_ROWS),
    "clear_even_threats": Count(
        "Even threats of {} under all of the other side's", "clear_threats", EVEN_ROWS
    ),
    "smothered_threats": Count("Threats of {} right on top of one of the other side's", "smothered_threats"),
    "stacked_threats": Count(
        "Threats of {} right under another, with no hostile one below", "stacked_threats"
    ),
    "good_threat_columns": Count(
        "Columns with a threat of {} on a good row (odd for the first player, even for the second) that is "
        "neither smothered nor above a good threat of the other side",
        "lowest_good_threats",
    ),
    "bad_threat_columns": Count(
        "Columns with a threat of {} on a bad row that is neither smothered nor above a hostile good threat",
        "lowest_bad_threats",
    ),
    "safe_moves": Count("Moves of {} that would allow no win at once", "safe_moves"),
    "poisoned_columns": Count("Columns where {} would play right under a hostile threat", "poisoned_moves"),
    "spare_cells": Count("Cells to fill before {} can only play under hostile threats", "spare_cells"),
    "vertical_pairs": Count("Columns topped by two stones of {}, with room for four", "vertical_pairs"),
    "lines": Count("Open lines of {}: horizontal or diagonal fours with no hostile stone", "lines"),
    "horizontal_singles": Count("Open horizontal lines with one stone of {}", "singles", HORIZONTAL),
    "diagonal_singles": Count("Open diagonal lines with one stone of {}", "singles", DIAGONAL),
    "pairs": Count("Pairs of {}: open lines with two stones", "pairs"),
    "horizontal_pairs": Count("Horizontal pairs of {}", "pairs", HORIZONTAL),
    "diagonal_pairs": Count("Diagonal pairs of {}", "pairs", DIAGONAL),
    "good_pairs": Count("Pairs of {} with both gaps on good rows", "good_pairs"),
    "good_diagonal_pairs": Count("Diagonal pairs of {} with both gaps on good rows", "good_pairs", DIAGONAL),
    "bad_pairs": Count("Pairs of {} with both gaps on bad rows", "bad_pairs"),
    "ready_pairs": Count("Pairs of {} with a gap that can be played now", "ready_pairs"),
    "clear_pairs": Count("Pairs of {} with no gap above a hostile threat", "clear_pairs"),
    "threat_makers": Count("Empty cells that would turn a pair of {} into three", "threat_makers"),
    "threat_moves": Count("Safe moves that would turn a pair of {} into three", "threat_moves"),
    "good_threat_moves": Count("Safe moves that would give {} a threat on a good row", "good_threat_moves"),
    "good_lines": Count("Good lines of {}: open lines with every gap on a good row", "good_lines"),
    "low_good_lines": Count(
        "Horizontal good lines of {} on rows 2 and 3", "good_lines", HORIZONTAL & _row_cells(1, 2)
    ),
    "clear_good_lines": Count("Good lines of {} with no gap above a hostile good threat", "clear_good_lines"),
    "unrefuted_lines": Count("Good lines of {} with no gap above a gap of a hostile one", "unrefuted_lines"),
    "contested_lines": Count(
        "Open lines of {} whose gaps are on good rows or playable, and above no hostile good threat",
        "contested_lines",
    ),
    "follow_up_lines": Count(
        "Lines that {} would complete if each move were answered in the same column", "follow_up_lines"
    ),
    "centre_stones": Count("Stones of {} in the centre column", "stones", _column_cells(3)),
    "inner_stones": Count("Stones of {} in columns 3 to 5", "stones", cells_in(range(2, 5), range(ROWS))),
    # Only for moves
    "threat_taken": Count("1 if the move fills a threat of {}", "move_on_threat"),
    "threat_above": Count("1 if the move lands right under a threat of {}", "move_under_threat"),
    "lines_here": Count("Open lines of {} through the move's cell, before it", "move_lines"),
    "started_lines_here": Count("Open lines of {} through the cell that had a stone", "move_started_lines"),
    "strong_lines_here": Count("Open lines of {} through the cell that had two or more", "move_strong_lines"),
    "good_lines_here": Count(
        "Open lines of {} through the cell that had a stone and their other gaps on good rows",
        "move_good_lines",
    ),
    "pairs_above": Count("Pairs of {} through the cell above the move", "opened_pairs"),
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
    yield _sum("seat", "0 where the mover began the game, else 1", Term(OWN, "good_rows", cells_in([0], [1])))
    yield _sum("ply", "Stones on the board", Term(OWN, "filled"))
    yield _sum("odd_columns", "Columns with an odd number of stones", Term(OWN, "playable", EVEN_ROWS))
    yield _sum(
        "neutral_parity",
        "1 if an odd number of cells can be filled before a threat opens",
        Term(OWN, "neutral_parity"),
    )
    yield _lead(
        "line_lead", "The mover's singles and twice its pairs, less the opponent's", singles=1, pairs=2
    )


def _position_columns() -> Iterator[Column]:
    yield from _shared()
    yield _sum("neutral_cells", "Cells to fill before any threat opens", Term(OWN, "neutral_cells"))
    yield _sum(
        "shared_odd_threats", "Odd cells that both sides threaten", Term(OWN, "shared_threats", ODD_ROWS)
    )
    yield _sum(
        "shared_even_threats", "Even cells that both sides threaten", Term(OWN, "shared_threats", EVEN_ROWS)
    )
    for plane, what in (
        ("threats", "threats"),
        ("lowest_good_threats", "good threat columns"),
        ("spare_cells", "spare cells"),
        ("good_pairs", "good pairs"),
        ("clear_good_lines", "clear good lines"),
        ("lines", "open lines"),
    ):
        name = f"lead_in_{what.replace(' ', '_')}"
        yield _lead(name, f"The mover's {what} less the opponent's", EVERYTHING, **{plane: 1})
    for name, count in COUNTS.items():
        if name not in FOR_MOVES_ONLY:
            yield from _for_both_sides(name, count)
    for column in range(COLUMNS):
        number, cells = column + 1, _column_cells(column)
        yield _sum(f"height_{number}", f"Stones in column {number}", Term(OWN, "filled", cells))
        lowest = f"Cells under the lowest threat of {{}} in column {number}, 6 if it has none"
        yield from _for_both_sides(f"lowest_threat_{number}", Count(lowest, "under_threats", cells))
        for row in range(ROWS):
            description = f"Column {number}, row {row + 1}: 1 the mover's, -1 the opponent's"
            yield _lead(
                f"cell_{number}_{row + 1}", description, cells_in([column], [row]), offset=1, stones=1
            )


def _after_the_move(column: Column) -> Column:
    description = f"{column.feature.description} (after the move)"
    return column._replace(feature=replace(column.feature, description=description))


def _move_columns() -> Iterator[Column]:
    columns = [Term(OWN, "move", _column_cells(column), column + 1) for column in range(COLUMNS)]
    yield _sum("column", "The column, from 1", *columns)
    yield _sum(
        "centre_distance",
        "Columns from the centre",
        *(Term(OWN, "move", _column_cells(3 - far) | _column_cells(3 + far), far) for far in range(1, 4)),
    )
    yield _sum(
        "row", "The row, from 1", *(Term(OWN, "move", _row_cells(row), row + 1) for row in range(ROWS))
    )
    yield _sum("odd_row", "1 on rows 1, 3 and 5", Term(OWN, "move", ODD_ROWS))
    yield from map(_after_the_move, _shared())
    yield _sum("safe_replies", "Replies that would allow no win at once", Term(OPPONENT, "safe_moves"))
    for name in FOR_MOVES_ONLY:
        yield from _for_both_sides(name, COUNTS[name])
    for name in AFTER_MOVES:
        yield from map(_after_the_move, _for_both_sides(name, COUNTS[name]))


POSITION_COLUMNS = tuple(_position_columns())
MOVE_COLUMNS = tuple(_move_columns())
