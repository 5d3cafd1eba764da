"""A score as reasons that a player understands. The page, the report and the terminal all show these."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gbdtbots.features.adapted import AdaptedGame, board_of
from gbdtbots.features.fields import seat_name
from gbdtbots.features.grids.drawing import box
from gbdtbots.features.naming import key_of, own_name, title_of
from gbdtbots.game import EMPTY, Game, Shape, States
from gbdtbots.game.board import CELL_KINDS
from gbdtbots.game.description import CELL, REGION, SEAT, FieldReading
from gbdtbots.models.wording import capitalized, from_name, in_words, with_sides

SMALLEST = 0.005
_MOMENT = re.compile(r"^(before|after|change)_")
_MOVES_NUMBER = re.compile(r"move\d*")


@dataclass(frozen=True)
class Reason:
    feature: str
    """The feature's name, or for a place, that of the cell, the region or the card."""
    text: str
    value: str = ""
    contribution: float = 0.0
    shapes: tuple[Shape, ...] = ()
    """What the game draws for it, such as a route."""
    cells: tuple[Shape, ...] = ()
    """The cells of the board that it is."""
    key: str = ""
    """The field, or the part of one, that it is about."""


class Tint(NamedTuple):
    cell: Shape
    contribution: float


@dataclass(frozen=True)
class Reasons:
    """`base`, the reasons' contributions and `rest` add up to `output`."""

    output: float
    base: float
    reasons: list[Reason]
    """The largest first."""
    rest: float
    """What is too small to list, or says nothing to a player."""
    tints: list[Tint]
    """What each cell carries, the largest first."""

    def leading(self, count: int) -> "Reasons":
        count = min(count, sum(abs(reason.contribution) >= SMALLEST for reason in self.reasons))
        rest = self.rest + sum(reason.contribution for reason in self.reasons[count:])
        return replace(self, reasons=self.reasons[:count], rest=rest)


class Column(NamedTuple):
    name: str
    description: str
    value: str
    contribution: float


class Teller:
    """Tells the columns of one row. Those of one cell, region or card become one reason."""

    def __init__(self, game: Game, state: States, names: Sequence[str], cells: Mapping[str, int]) -> None:
        """`names` are the seats', and `cells` says where on a grid each column was read."""
        self._game, self._state, self._names, self._cells = game, state, names, cells
        self._mover = int(game.movers(state)[0])
        self._picture = game.draw(state)
        self._adapted = game if isinstance(game, AdaptedGame) else None
        self._board = board_of(game)

    def cell_columns(self) -> set[str]:
        """Those that hold what stands on one cell, or on a few."""
        drawn = self._picture.reasons if self._picture else {}
        return {*self._cells, *(name for name, shapes in drawn.items() if _are_cells(shapes))}

    def tell(self, output: float, base: float, columns: Iterable[Column], silent: Collection[str]) -> Reasons:
        """The `silent` columns go into the rest."""
        merged: dict[str, Reason] = {}
        tints, rest = defaultdict[Shape, float](float), 0.0
        for column in columns:
            if column.name in silent:
                rest += column.contribution
                continue
            reason = self._reason(column)
            cells = self._shapes([self._cells[column.name]]) if column.name in self._cells else reason.cells
            for cell in cells:
                tints[cell] += column.contribution / len(cells)
            known = merged.get(reason.feature, reason)
            merged[reason.feature] = replace(known, contribution=known.contribution + column.contribution)
        reasons = sorted(merged.values(), key=lambda reason: -abs(reason.contribution))
        painted = sorted((Tint(*tint) for tint in tints.items()), key=lambda tint: -abs(tint.contribution))
        return Reasons(output, base, [reason for reason in reasons if reason.contribution], rest, painted)

    def _reason(self, column: Column) -> Reason:
        name = column.name
        if name in self._cells:
            return self._of_cell(self._cells[name])
        found = re.match(r"region_(?:pieces_lead_)?(\d+)", name)
        if found and self._board and int(found[1]) < len(self._board.grid.regions):
            return self._of_seen(REGION, int(found[1]))
        if self._adapted and _MOVES_NUMBER.fullmatch(name):
            return Reason("move", "How good such a move usually is")
        description, value, key = column.description or from_name(name), column.value, ""
        if found_field := self._field_of(name):
            field, place, is_entry = found_field
            if about_a_place := self._of_entry(field, place, is_entry):
                return about_a_place
            description, key = self._with_names(description), key_of(field.name, place)
            if is_entry and self._adapted and value.isdigit() and not name.startswith("change_"):
                word = field.name if field.name in self._adapted.thing_names else field.holds
                value = own_name(self._adapted, word, int(value)) or value
        text, value = (with_sides(each, self._names, self._mover) for each in in_words(description, value))
        shapes = self._picture.reasons.get(name, ()) if self._picture else ()
        if _are_cells(shapes):
            return Reason(name, capitalized(text), "" if value == column.value else value, cells=shapes)
        return Reason(name, capitalized(text), value, shapes=shapes, key=key)

    # Cells and regions

    def _shapes(self, cells: Iterable[int]) -> tuple[Shape, ...]:
        """Empty where the game's own drawing puts its cells elsewhere."""
        assert self._board is not None
        grid, drawn = self._board.grid, self._picture.shapes if self._picture else ()
        return tuple(
            replace(drawn[cell], seat=None)
            for cell in cells
            if cell < len(drawn)
            and (drawn[cell].x, drawn[cell].y) == box(grid, cell, 1, drawn[cell].height)[:2]
        )

    def _of_cell(self, cell: int) -> Reason:
        assert self._board is not None
        grid, seats = self._board.grid, self._game.seats
        name, content = grid.name(cell), int(self._board.cells(self._state)[0, cell])
        if cell == self._cells.get("spot"):
            text = f"The cell that it takes, {name}"
        elif regions := [number for number, region in enumerate(grid.regions) if cell in region]:
            return self._of_region(regions[0])
        elif content == EMPTY:
            text = f"The empty cell {name}"
        elif content <= seats * grid.kinds:
            text = f"{self._names[(content - 1) % seats]}'s piece on {name}"
        else:
            text = f"The piece on {name}"
        return Reason(name, capitalized(text), cells=self._shapes([cell]))

    def _of_region(self, region: int) -> Reason:
        assert self._adapted is not None and self._board is not None
        name = own_name(self._adapted, REGION, region) or ""
        return Reason(name, f"The region {name}", cells=self._shapes(self._board.grid.regions[region]))

    def _of_seen(self, word: str, number: int) -> Reason:
        """A cell or a region, by its number in the mover's view of the board."""
        assert self._adapted is not None and self._board is not None
        regions, image = self._board.grid.regions, self._adapted.view.images[self._mover].tolist()
        cell = image.index(number if word == CELL else regions[number][0])
        if word == CELL:
            return self._of_cell(cell)
        return self._of_region(next(at for at, region in enumerate(regions) if cell in region))

    # Fields and cards

    def _field_of(self, name: str) -> tuple[FieldReading, tuple[int, ...], bool] | None:
        """The field that a column is named after, the real place in it, and whether it is that very entry."""
        if self._adapted is None:
            return None
        bare, seats = _MOMENT.sub("", name), self._game.seats
        if bare in dict(self._adapted.description.meanings):
            return None
        fields = [each for each in self._adapted.description.fields if f"{bare}_".startswith(f"{each.name}_")]
        if not (field := max(fields, key=lambda each: len(each.name), default=None)):
            return None
        words, place = bare[len(field.name) :].split("_")[1:], list[int]()
        real_seats = {seat_name(later): (self._mover + later) % seats for later in range(seats)}
        for level, (word, length) in enumerate(zip(words, field.shape or (), strict=False)):
            if field.per[level : level + 1] == (SEAT,) and word in real_seats:
                place.append(real_seats[word])
            elif word.isdigit() and int(word) < length:
                place.append(int(word))
            else:
                break
        return field, tuple(place), len(place) == len(words) == len(field.shape or ())

    def _of_entry(self, field: FieldReading, place: tuple[int, ...], is_entry: bool) -> Reason | None:
        """For an entry whose number is only a code: where it is, or what it points at."""
        assert self._adapted is not None
        levels, key = dict(zip(field.per, place, strict=False)), key_of(field.name, place)
        for word in {CELL, REGION} & levels.keys():
            return self._of_seen(word, levels[word])
        owner = f" of {self._names[levels[SEAT]]}" if SEAT in levels else ""
        title = f"{field.means.rstrip('. ') or title_of(field.name)}{owner}"
        cards = {table.word for table in self._adapted.description.cards}
        if field.holds in cards and (len(place) == len(field.shape or ()) and (place or is_entry)):
            is_in_a_row = place and field.per[len(place) - 1 :] != (SEAT,)
            return Reason(key, f"{title}: card {place[-1] + 1}" if is_in_a_row else title, key=key)
        if field.holds in (CELL, REGION) and is_entry:
            return Reason(key, title, key=key)
        return None

    def _with_names(self, text: str) -> str:
        """A field's text as one phrase, with `colour 0` by its name, or counted from 1 as on the page."""
        text = re.sub(r": (the mover|the opponent|the next seat)(?=[,.])", r" of \1", text)
        text = re.sub(r"\. ([A-Z])(?=[a-z])", lambda found: f", {found[1].lower()}", text)
        game = self._adapted
        assert game is not None
        words = {word for field in game.description.fields for word in (*field.per, field.holds)}

        def named(found: re.Match[str]) -> str:
            number = int(found[2])
            return own_name(game, found[1], number) or f"{found[1]} {number + 1}"

        return re.sub(rf"\b({'|'.join(map(re.escape, words - {SEAT} | {'place'}))}) (\d+)\b", named, text)


def _are_cells(shapes: Sequence[Shape]) -> bool:
    return bool(shapes) and all(shape.kind in CELL_KINDS for shape in shapes)
