"""All that is known of a game, as one value. Its author declares a part, and the prober proposes the rest."""

from dataclasses import dataclass, replace
from typing import Self

Turn = tuple[int, int, int, int]
"""A turn or reflection of a board: a matrix, row by row, that acts on (down, right)."""

NUMBER, SEAT, MARK, CELL, REGION = "number", "seat", "mark", "cell", "region"


@dataclass(frozen=True)
class FieldReading:
    """How one field of a position, or one attribute of a card, is read."""

    name: str
    shape: tuple[int, ...] | None = ()
    """None for what is not made of whole numbers."""
    per: tuple[str, ...] = ()
    """What the first levels of the list have an entry for."""
    holds: str = NUMBER
    seen_by: str = "all"
    means: str = ""
    declared: bool = False


@dataclass(frozen=True)
class CardTable:
    word: str
    """What `per` and `holds` call its rows."""
    attributes: tuple[FieldReading, ...]
    rows: tuple[tuple[tuple[int, ...], ...], ...]
    """[cards, attributes, numbers]"""


@dataclass(frozen=True)
class MoveForm:
    parts: int = 1
    words: tuple[str, ...] = ()
    """The parts that are no numbers, as far as random play met them. Features give their ranks."""
    mean_count: float = 0.0
    """Of the legal moves in a position of random play."""
    win_share: float = 0.0
    """Of those positions, the share in which some move wins at once."""
    kinds: tuple[int, ...] = ()
    """Where a move is a tuple whose first part takes only a few values, those values."""
    lists_any_seat: bool = False
    """Whether `legal_moves` also answers for a seat whose turn it is not."""
    cards: tuple[tuple[str, str], ...] = ()
    """The parts that are cards, such as "move" or "move2", each with the word of its table."""
    reveals_nothing: bool = False
    """Whether, where something is hidden, a seat's moves can be played on its own view."""


@dataclass(frozen=True)
class GridTraits:
    rows: int
    columns: int
    symmetries: tuple[Turn, ...]
    """Those under which the rules play alike. The first changes nothing."""
    whole_symmetries: tuple[Turn, ...]
    """Those of them that move nothing but the cells, so that any position can be mirrored."""
    views: tuple[Turn, ...]
    """For each seat, the turn of the board that makes its aims look like seat 0's."""
    line_length: int
    pieces_move: bool
    moves_are_cells: bool
    cell_parts: tuple[int, ...]
    """Which parts of a tuple are cells."""
    chance_has_cells: bool
    """Whether chance's moves are cells too, as where it drops a tile."""
    goals: tuple[int, ...]
    """Where each seat wins by joining two edges of its own: 0 for top and bottom, 1 for left and right."""
    unseen: tuple[str, ...]
    """What changes in a position and does not show in its cells."""
    regions: tuple[tuple[int, ...], ...] = ()
    declared_symmetries: bool = False


@dataclass(frozen=True)
class Description:
    seats: int
    return_range: tuple[float, float]
    zero_sum: bool
    max_plies: int
    has_chance: bool
    has_hidden_information: bool
    symmetries: int
    """How many there are, with the one that changes nothing."""
    moves: MoveForm = MoveForm()
    fields: tuple[FieldReading, ...] = ()
    cards: tuple[CardTable, ...] = ()
    meanings: tuple[tuple[str, str], ...] = ()
    """What the author's own features mean, by name."""
    grid: GridTraits | None = None

    def read_as(self, stored: Self) -> Self:
        """This game as a `stored` description of it reads it, wherever that still fits the game."""
        earlier = {(field.name, field.shape, field.seen_by): field for field in stored.fields}
        fields = [earlier.get((field.name, field.shape, field.seen_by), field) for field in self.fields]
        words = {table.word for table in stored.cards}
        return replace(
            self,
            symmetries=stored.symmetries if self._fits_grid_of(stored) else self.symmetries,
            moves=replace(
                stored.moves, lists_any_seat=stored.moves.lists_any_seat and not self.has_hidden_information
            ),
            fields=tuple(fields),
            cards=(*stored.cards, *(table for table in self.cards if table.word not in words)),
            grid=stored.grid if self._fits_grid_of(stored) else self.grid,
        )

    def as_seen(self) -> Self:
        """With the fields that the mover may see: of one that only its owner sees, just its own entry."""
        fields = [
            replace(field, shape=field.shape and field.shape[1:], per=field.per[1:])
            if field.seen_by == "owner"
            else field
            for field in self.fields
            if field.seen_by != "nobody"
        ]
        return replace(self, fields=tuple(fields))

    def _fits_grid_of(self, stored: Self) -> bool:
        """Kernels check no bounds, and a packed bot may come from anywhere."""
        grid, other = self.grid, stored.grid
        return bool(
            grid
            and other
            and (grid.rows, grid.columns, self.seats) == (other.rows, other.columns, len(other.views))
            and 2 <= other.line_length <= max(grid.rows, grid.columns, 2)
        )
