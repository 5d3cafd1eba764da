"""Works out, for a block of positions, the sets of cells and lines that the features count.

Each set is a plane: one word per position. Planes lie at fixed distances in one record, so the compiler knows
that they do not overlap and vectorises every loop over the positions.

The vocabulary is Victor Allis's. A threat is an empty cell that would complete four. As the board fills, the
first player tends to get the odd rows and the second the even ones: those are a side's good rows.
"""

from typing import Any

import numpy as np

from gbdtbots.environments.connect_four.bitboards import (
    BOARD,
    BOTTOM,
    COLUMNS,
    ODD_ROWS,
    UP,
    Bits,
    above_lowest,
    cells_in,
    playable_cells,
    safe_cells,
    threats_of,
    under_lowest,
)
from gbdtbots.environments.connect_four.lines import LINES, cells_of, with_any, with_three, with_two
from gbdtbots.game import count_bits, kernel

BLOCK = 64
PLANES = (
    # Given
    "stones",
    "good_rows",
    "move",
    # find_threats
    "filled",
    "playable",
    "threats",
    "good_threats",
    "under_threats",
    # weigh_threats
    "playable_threats",
    "shared_threats",
    "smothered_threats",
    "stacked_threats",
    "clear_threats",
    "lowest_good_threats",
    "lowest_bad_threats",
    "safe_moves",
    "poisoned_moves",
    "spare_cells",
    "neutral_cells",
    "neutral_parity",
    "vertical_pairs",
    # find_lines
    "lines",
    "singles",
    "pairs",
    "good_pairs",
    "bad_pairs",
    "ready_pairs",
    "clear_pairs",
    "threat_makers",
    "threat_moves",
    "good_threat_moves",
    # find_zugzwang_lines
    "good_lines",
    "clear_good_lines",
    "contested_lines",
    "follow_up_lines",
    "good_gaps",
    # race_lines
    "unrefuted_lines",
    # weigh_move
    "move_on_threat",
    "move_under_threat",
    "move_lines",
    "move_started_lines",
    "move_strong_lines",
    "move_good_lines",
    "opened_pairs",
)
SIDE = np.dtype([(plane, np.uint64, (BLOCK,)) for plane in PLANES], align=True)
Side = Any
"""One record of SIDE."""

ROOM_FOR_TWO_MORE = cells_in(range(COLUMNS), range(5))


@kernel
def good_rows_of_mover(filled: Bits) -> Bits:
    return (ODD_ROWS << Bits(count_bits(filled) & 1)) & BOARD


@kernel
def find_threats(side: Side, other: Side, count: int) -> None:
    for i in range(count):
        filled = side.stones[i] | other.stones[i]
        threats = threats_of(side.stones[i], BOARD ^ filled)
        side.filled[i] = filled
        side.playable[i] = playable_cells(filled)
        side.threats[i] = threats
        side.good_threats[i] = threats & side.good_rows[i]
        side.under_threats[i] = under_lowest(threats)


@kernel
def weigh_threats(side: Side, other: Side, count: int) -> None:
    for i in range(count):
        stones, playable, empty = side.stones[i], side.playable[i], ~side.filled[i]
        threats, hostile = side.threats[i], other.threats[i]
        # The other side wins first on the cell below, or is stopped there at the price of this one.
        smothered = threats & (hostile << UP)
        alive = (threats ^ smothered) & ~above_lowest(other.good_threats[i])
        good, bad = alive & side.good_rows[i], alive & ~side.good_rows[i]
        neutral = empty & under_lowest(((threats | hostile) >> UP) & empty & BOARD)
        side.playable_threats[i] = threats & playable
        side.shared_threats[i] = threats & hostile
        side.smothered_threats[i] = smothered
        side.stacked_threats[i] = threats & (threats >> UP) & ~above_lowest(hostile)
        side.clear_threats[i] = threats & other.under_threats[i]
        side.lowest_good_threats[i] = good & (under_lowest(good) + BOTTOM)
        side.lowest_bad_threats[i] = bad & (under_lowest(bad) + BOTTOM)
        side.safe_moves[i] = safe_cells(playable, hostile)
        side.poisoned_moves[i] = playable & (hostile >> UP)
        side.spare_cells[i] = empty & under_lowest((hostile >> UP) & empty & BOARD)
        side.neutral_cells[i] = neutral
        side.neutral_parity[i] = count_bits(neutral) & 1
        side.vertical_pairs[i] = playable & (stones << UP) & (stones << UP << UP) & ROOM_FOR_TWO_MORE


@kernel
def find_lines(side: Side, other: Side, count: int) -> None:
    for i in range(count):
        stones, playable, empty = side.stones[i], side.playable[i], BOARD ^ side.filled[i]
        good_rows = side.good_rows[i]
        lines = LINES & ~with_any(other.stones[i])
        two_or_more = with_two(stones)
        pairs = lines & two_or_more & ~with_three(stones)
        good_pairs = pairs & ~with_any(empty & ~good_rows)
        bad_pairs = pairs & ~with_any(empty & good_rows)
        makers = (cells_of(pairs) & empty) | side.vertical_pairs[i]
        # Filling one gap of a pair makes a threat of the other.
        good_makers = cells_of(good_pairs) | (cells_of(pairs ^ good_pairs ^ bad_pairs) & ~good_rows)
        side.lines[i] = lines
        side.singles[i] = lines & with_any(stones) & ~two_or_more
        side.pairs[i] = pairs
        side.good_pairs[i] = good_pairs
        side.bad_pairs[i] = bad_pairs
        side.ready_pairs[i] = pairs & with_any(playable)
        side.clear_pairs[i] = pairs & ~with_any(above_lowest(other.threats[i]))
        side.threat_makers[i] = makers
        side.threat_moves[i] = makers & side.safe_moves[i]
        side.good_threat_moves[i] = good_makers & side.safe_moves[i]


@kernel
def find_zugzwang_lines(side: Side, other: Side, count: int) -> None:
    for i in range(count):
        playable, empty, lines = side.playable[i], BOARD ^ side.filled[i], side.lines[i]
        good_rows = side.good_rows[i]
        good_lines = lines & ~with_any(empty & ~good_rows)
        reachable = ~with_any(above_lowest(other.good_threats[i]))
        # With each move answered on top, both get their bad rows where the mover's next cell is bad.
        next_is_bad = ~under_lowest(playable & ~good_rows_of_mover(side.filled[i]))
        gaps = cells_of(good_lines) & empty
        side.good_lines[i] = good_lines
        side.clear_good_lines[i] = good_lines & reachable
        side.contested_lines[i] = lines & reachable & ~with_any(empty & ~good_rows & ~playable)
        side.follow_up_lines[i] = lines & ~with_any(empty & ~(good_rows ^ next_is_bad))
        side.good_gaps[i] = gaps


@kernel
def race_lines(side: Side, other: Side, count: int) -> None:
    for i in range(count):
        side.unrefuted_lines[i] = side.good_lines[i] & ~with_any(above_lowest(other.good_gaps[i]))


@kernel
def weigh_move(side: Side, other: Side, count: int) -> None:
    """What the cell just filled, by either side, meant to `side`."""
    for i in range(count):
        move = side.move[i]
        stones, empty = side.stones[i] & ~move, BOARD ^ side.filled[i]
        threats = threats_of(stones, empty | move)
        lines = with_any(move) & ~with_any(other.stones[i] & ~move)
        started = lines & with_any(stones)
        side.move_on_threat[i] = move & threats
        side.move_under_threat[i] = move & (side.threats[i] >> UP)
        side.move_lines[i] = lines
        side.move_started_lines[i] = started
        side.move_strong_lines[i] = lines & with_two(stones)
        side.move_good_lines[i] = started & ~with_any(empty & ~side.good_rows[i])
        side.opened_pairs[i] = side.pairs[i] & with_any(move << UP)


@kernel
def fill_planes(own: Side, opponent: Side, count: int) -> None:
    """Fills the planes that positions and moves both use, from the given ones."""
    find_threats(own, opponent, count)
    find_threats(opponent, own, count)
    for side, other in ((own, opponent), (opponent, own)):
        weigh_threats(side, other, count)
        find_lines(side, other, count)
        find_zugzwang_lines(side, other, count)
    race_lines(own, opponent, count)
    race_lines(opponent, own, count)
