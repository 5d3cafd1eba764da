"""Columns and patterns from a board's regions, for positions and for moves."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from gbdtbots.features.fields import Column, Fields, seat_name, seat_words
from gbdtbots.features.formulas import Formula, constant, highest, total
from gbdtbots.features.grids.lattice import images_of
from gbdtbots.features.grids.view import BoardView
from gbdtbots.features.groups import Family, Patterns
from gbdtbots.features.moments import Moment
from gbdtbots.features.regions import Regions, region_image
from gbdtbots.features.summaries import lead, majorities
from gbdtbots.game.description import MARK, REGION, SEAT

INSIDE, HOME, REPLY = "inside_", "home_", "reply_"
"""How the names of the columns that hold one cell begin."""
LARGEST_TABLE = 40_000
NOBODYS, OWN, OTHERS, DRAWN = range(4)
"""Who holds a region."""
BLOCKED = 8
"""More than any line is long, so that one enemy outweighs a line's own pieces."""
STANDINGS = 7
STANDING = (
    "0 open, 1 the mover is one piece from a line, 2 an opponent is, 3 both are, "
    "4 the mover's, 5 an opponent's, 6 nobody's for good."
)


class RegionReader:
    """The regions at one moment, as the mover sees them. A region is a number, or a formula for one."""

    def __init__(self, view: BoardView, regions: Regions, moment: Moment, fields: Fields) -> None:
        self.view, self.regions, self.moment, self.fields = view, regions, moment, fields
        self.seats = fields.seats
        self.owners = next(
            (
                each
                for each in fields.readings
                if each.per == (REGION,) and len(each.shape or ()) == 1 and each.holds in (SEAT, MARK)
            ),
            None,
        )
        self._real_cells = np.argsort(view.images, axis=1)
        self._real_regions = np.array([region_image(regions.cells, image) for image in view.images]).argsort(
            axis=1
        )
        self._pieces: dict[tuple[Formula | int, int], Formula] = {}

    def _real(self, by_seat: np.ndarray, seen: Formula | int) -> Formula | int:
        """From [seats, things]. A formula may also stand for no thing, which counts as the last."""
        seat = self.fields.seat
        if (by_seat == by_seat[0]).all():
            return seen.look_up(by_seat[0]) if isinstance(seen, Formula) else int(by_seat[0, seen])
        if isinstance(seen, Formula):
            return (seen.at_most(len(by_seat[0]) - 1) + seat * len(by_seat[0])).look_up(by_seat.ravel())
        return seat.look_up(by_seat[:, seen])

    def real_region(self, region: Formula | int) -> Formula:
        real = self._real(self._real_regions, region)
        return real if isinstance(real, Formula) else constant(real)

    def seen_region(self, real: Formula) -> Formula:
        table = np.pad(
            np.argsort(self._real_regions, axis=1), ((0, 0), (0, 1)), constant_values=self.regions.count
        )
        return (real + self.fields.seat * len(table[0])).look_up(table.ravel())

    def is_region(self, region: Formula | int) -> Formula:
        return region.is_below(self.regions.count) if isinstance(region, Formula) else constant(1)

    def holder(self, region: Formula | int) -> Formula:
        """By the field that says so, or else by who has the most pieces there."""
        if self.owners is None:
            return (lead(self.counts(region)).at_least(-1).at_most(1) + 1).look_up([OTHERS, NOBODYS, OWN])
        if isinstance(region, Formula):
            entry = self.fields.entry_at(self.owners, 0, self.real_region(region), (0,))
        else:
            entry = self.fields.entry(self.owners, (region,))
        mark = entry if self.owners.holds == MARK else entry + 1
        return mark.look_up([NOBODYS, OWN, *[OTHERS] * (self.seats - 1), DRAWN])

    def counts(self, region: Formula | int) -> list[Formula]:
        """The pieces of each seat there, from the mover on."""
        first, seats = self.real_region(region) * self.seats, np.arange(self.seats)
        by_seat = (self.fields.seat.look_up((seats + later) % self.seats) for later in seats)
        return [self.moment.pieces_by_region.at(0, first + seat) for seat in by_seat] + [constant(0)] * (
            self.seats == 1
        )

    def piece(self, region: Formula | int, place: int) -> Formula:
        """What its cell at that `place` holds. A region that is held for good, or is none, shows nothing."""
        if (region, place) not in self._pieces:
            cells, levels = self.moment.cells, self.view.levels
            if isinstance(region, Formula):
                real = self._real(self._real_cells[:, [each[place] for each in self.regions.cells]], region)
            else:
                real = self._real(self._real_cells, self.regions.cells[region][place])
            content = cells.at(0, real) if isinstance(real, Formula) else cells.at(real)
            shown = (
                self.is_region(region) * self.holder(region).equals(NOBODYS)
                if self.owners
                else self.is_region(region)
            )
            table = [0] * levels + self.view.piece_codes[:, :levels].ravel().tolist()
            self._pieces[region, place] = (content + (self.fields.seat + 1) * levels * shown).look_up(table)
        return self._pieces[region, place]

    def best_lines(self, region: Formula | int) -> list[Formula]:
        """For the mover and for the others, the most pieces in a line that is still open to them, or -1."""
        number = region if isinstance(region, int) else 0
        cells, kinds = self.regions.cells[number], self.view.grid.kinds
        lines = [[cells.index(cell) for cell in line] for line in self.regions.lines_within[number]]
        own, others = range(1, 1 + kinds), range(1 + kinds, 1 + kinds * self.seats)
        found = []
        for side in own, others:
            weights = [0, *(1 if code in side else -BLOCKED for code in range(1, self.view.levels))]
            pieces = [self.piece(region, place).look_up(weights) for place in range(len(cells))]
            found.append(highest([constant(-1), *(total([pieces[at] for at in line]) for line in lines)]))
        return found

    def standing(self, region: Formula | int) -> Formula:
        """As `STANDING` says."""
        number, holder = region if isinstance(region, int) else 0, self.holder(region)
        held = holder.look_up([0, 4, 5, 6])
        if not (lines := self.regions.lines_within[number]) or not self.owners:
            return held
        own, others = (best.equals(len(lines[0]) - 1) for best in self.best_lines(region))
        return held + own + others * 2

    def stakes(self, region: Formula) -> list[Formula]:
        """For the mover and for the others, the most regions held in an open line through this one, or -1."""
        through = [
            [[other for other in line if other != number] for line in self.regions.lines if number in line]
            for number in range(self.regions.count)
        ]
        sums: list[list[Formula]] = [[constant(-1)], [constant(-1)]]
        for turn in range(max(map(len, through))):
            lines = [
                each[turn % len(each)] if each else [number] * (len(self.regions.lines[0]) - 1)
                for number, each in enumerate(through)
            ]
            holders = [self.holder(region.look_up(others)) for others in zip(*lines, strict=True)]
            for found, weights in zip(
                sums, ([0, 1, -BLOCKED, -BLOCKED], [0, -BLOCKED, 1, -BLOCKED]), strict=True
            ):
                found.append(total([holder.look_up(weights) for holder in holders]))
        return list(map(highest, sums))


def _fits_a_table(reader: RegionReader, region: int) -> bool:
    return bool(2 * reader.view.levels ** len(reader.regions.cells[region]) <= LARGEST_TABLE)


def _title(reader: RegionReader, region: int) -> str:
    cells = reader.regions.cells[region]
    return f"The region of {reader.view.grid.name(cells[len(cells) // 2])}"


def position_columns(reader: RegionReader) -> Iterator[Column]:
    """The pieces in each region."""
    numbers, seats = range(reader.regions.count), reader.seats
    for region in numbers:
        for later, count in enumerate(reader.counts(region)[:seats]):
            text = f"{_title(reader, region)}: the pieces of {seat_words(later, seats)}."
            yield Column(
                f"region_{region}_pieces_{seat_name(later)}", text, count, "", (REGION, region), later
            )
    if seats > 1:
        leads = [lead(reader.counts(region)) for region in numbers]
        yield from majorities("region_pieces", "Pieces in the regions", REGION, leads, seats)


def position_codes(reader: RegionReader) -> Iterator[Column]:
    """How each region stands, and where the mover may play."""
    numbers = range(reader.regions.count)
    playable = [reader.moment.moves_in_region(reader.real_region(region)).at_most(1) for region in numbers]
    for region in numbers:
        name, what = f"region_{region}", _title(reader, region)
        yield Column(f"{name}_playable", f"{what}: whether the mover has a move there.", playable[region])
        yield Column(f"{name}_standing", f"{what}: {STANDING}", reader.standing(region))
    yield Column("playable_regions", "In how many regions the mover has a move.", total(playable))


def position_digits(reader: RegionReader) -> Iterator[Column]:
    """The columns that only tables read."""
    regions, grid = reader.regions, reader.view.grid
    for region, cells in enumerate(regions.cells):
        if reader.owners and regions.lines_within[region]:
            own, others = reader.best_lines(region)
            held = reader.holder(region)
            chances = (own + 1) * (len(regions.lines_within[region][0]) + 1) + others + 4
            yield Column(f"region_{region}_chances", "", held + held.equals(NOBODYS) * chances)
        for place, cell in enumerate(cells if _fits_a_table(reader, region) else ()):
            text = "What the cell holds, while its region is open."
            yield Column(f"{INSIDE}{grid.name(cell)}", text, reader.piece(region, place))


def position_patterns(reader: RegionReader) -> Patterns:
    regions, view, grid = reader.regions, reader.view, reader.view.grid
    numbers, inside = range(regions.count), [f"{INSIDE}{grid.name(cell)}" for cell in range(grid.size)]
    longest = max((len(line) for lines in regions.lines_within for line in lines), default=0)
    ranges = {
        "standing": range(STANDINGS),
        "playable": range(2),
        "chances": range(4 + (longest + 1) ** 2 + longest + 1),
    }
    digits = dict.fromkeys(inside, range(view.levels))
    digits |= {f"region_{region}_{what}": codes for region in numbers for what, codes in ranges.items()}

    def named(what: str, line: Sequence[int]) -> tuple[str, ...]:
        return tuple(f"region_{region}_{what}" for region in line)

    def cells_of(line: Sequence[int]) -> tuple[str, ...]:
        return tuple(inside[cell] for cell in line)

    tabled = sorted(
        (region for region in numbers if _fits_a_table(reader, region)), key=regions.shapes.__getitem__
    )
    wholes = [
        [cells_of(regions.cells[region]) + named("playable", [region]) for region in alike]
        for _, alike in groupby(tabled, regions.shapes.__getitem__)
    ]
    within = [(region, line) for region in tabled for line in regions.lines_within[region]]
    lines = [
        [cells_of(line) + named("playable", [region]) for region, line in within if len(line) == length]
        for length in range(longest + 1)
    ]
    between = [
        [named("standing", line) for line in regions.lines],
        [named("standing", pair) for pair in regions.neighbours],
    ]
    between.append([named("standing", line) + named("playable", line) for line in regions.lines])
    if reader.owners and all(regions.lines_within):
        between.append([named("chances", line) for line in regions.lines])
    families = [
        Family("regions", "Learned patterns of a whole region.", wholes),
        Family("region_lines", "Learned patterns of the lines within a region.", list(filter(None, lines))),
        Family(
            "between_regions",
            "Learned patterns of how the regions stand together.",
            list(filter(None, between)),
        ),
    ]
    symmetries = []
    for turn in view.traits.symmetries[1:]:
        image = images_of(grid)[turn]
        moved = region_image(regions.cells, image) or numbers
        symmetries.append(
            dict(zip(inside, cells_of(image.tolist()), strict=True))
            | {
                old: new
                for what in ranges
                for old, new in zip(named(what, numbers), named(what, moved), strict=True)
            }
        )
    return Patterns(digits, families, symmetries)
