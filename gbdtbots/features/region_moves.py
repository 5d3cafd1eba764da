"""Columns and patterns about the region that a move lands in, and the one in which its replies lie."""

from collections.abc import Iterator

import numpy as np

from gbdtbots.features.fields import Column, about, seat_name, seat_words
from gbdtbots.features.formulas import Formula, Source
from gbdtbots.features.grids.lattice import images_of
from gbdtbots.features.groups import Family, Patterns
from gbdtbots.features.region_features import HOME, LARGEST_TABLE, REPLY, STANDING, STANDINGS, RegionReader
from gbdtbots.features.regions import region_image
from gbdtbots.game.description import REGION

MOST_PIECES = 12
"""Of one seat in one region, as far as tables tell them apart."""


class RegionMoves:
    def __init__(self, now: RegionReader, after: RegionReader | None) -> None:
        """There is no `after` where a move may not be tried."""
        self._now, self._after, self._regions, view = now, after, now.regions, now.view
        regions, targets = (
            now.regions,
            Source(lambda batch: batch.once(view.ends)[0][1][:, None], np.int64, True),
        )
        self._home = (targets.at(0) + 1).look_up([regions.count, *regions.region_of])
        images = [region_image(regions.cells, images_of(view.grid)[turn]) for turn in view.traits.symmetries]
        self._sorts = [
            *np.unique(np.array(images).min(axis=0), return_inverse=True)[1].tolist(),
            regions.count,
        ]
        self._places = range(len(regions.cells[0]) if regions.are_alike else 0)
        if 2 * view.levels ** len(self._places) > LARGEST_TABLE:
            self._places = range(0)
        self._reply = after.seen_region(after.moment.only_region()) if after else None

    def columns(self) -> Iterator[Column]:
        now, home, seats = self._now, self._home, self._now.seats
        text = "The region that the move lands in, with one number for those that are alike by symmetry."
        yield Column("home_region", text, home.look_up(self._sorts))
        for later, count in enumerate(now.counts(home)[:seats]):
            text = f"The pieces of {seat_words(later, seats)} in the move's region, before it."
            yield Column(f"home_pieces_{seat_name(later)}", text, count.at_most(MOST_PIECES))
        yield from self._how_it_stands("home", "The move's region, before it", now, home)

    def field_columns(self) -> Iterator[Column]:
        now, home = self._now, self._home
        for field in now.fields.readings:
            if REGION in field.per and field is not now.owners and field.shape:
                level = field.per.index(REGION)
                for place in np.ndindex((*field.shape[:level], 1, *field.shape[level + 1 :])):
                    entry = now.fields.entry_at(field, level, now.real_region(home), place)
                    name = "_".join(["home", field.name, *map(str, place[:level] + place[level + 1 :])])
                    yield Column(name, f"{about(field)}, for the move's region.", entry)

    def columns_after(self) -> Iterator[Column]:
        after, reply = self._after, self._reply
        assert after is not None and reply is not None
        if self._regions.are_alike:
            yield Column(
                "home_standing_after", f"The move's region, after it: {STANDING}", after.standing(self._home)
            )
        text = "The region in which all replies lie, with one number for those that are alike by symmetry."
        yield Column("reply_region", text, reply.look_up(self._sorts))
        yield from self._how_it_stands("reply", "The region in which all replies lie", after, reply)

    def _how_it_stands(self, name: str, what: str, reader: RegionReader, region: Formula) -> Iterator[Column]:
        if self._regions.are_alike:
            yield Column(
                f"{name}_standing", f"{what}: {STANDING}", reader.standing(region) * reader.is_region(region)
            )
        if self._regions.lines:
            for side, who, stake in zip(
                ("own", "other"), ("the mover", "the others"), reader.stakes(region), strict=True
            ):
                text = (
                    f"{what}: 1 if a line of regions through it is open to {who}, and 1 more for each held."
                )
                yield Column(f"{name}_stake_{side}", text, (stake + 1) * reader.is_region(region))

    def digits(self) -> Iterator[Column]:
        """The columns that only tables read."""
        for place in self._places:
            text = "What a cell of the move's region holds."
            yield Column(f"{HOME}{place}", text, (self._after or self._now).piece(self._home, place))
            if self._after and self._reply:
                text = "What a cell holds in the region in which all replies lie."
                yield Column(f"{REPLY}{place}", text, self._after.piece(self._reply, place))

    def patterns(self) -> Patterns:
        regions, view, has_after = self._regions, self._now.view, self._after is not None
        sides = [side for side in ("own", "other") if regions.lines]
        counts = [f"home_pieces_{seat_name(later)}" for later in range(min(self._now.seats, 2))]
        digits = dict.fromkeys(counts, range(MOST_PIECES + 1))
        shapes = [("home_region", *counts)]
        for name, prefix in ("home", HOME), ("reply", REPLY):
            cells, stakes = (
                [f"{prefix}{at}" for at in self._places],
                [f"{name}_stake_{side}" for side in sides],
            )
            standings = [f"{name}_standing"] if regions.are_alike else []
            standings += ["home_standing_after"] if standings and has_after and name == "home" else []
            digits |= dict.fromkeys(cells, range(view.levels)) | dict.fromkeys(standings, range(STANDINGS))
            digits |= dict.fromkeys(stakes, range(len(regions.lines[0]) + 1 if sides else 0))
            digits[f"{name}_region"] = range(regions.count + 1)
            if has_after or name == "home":
                shapes += [tuple(cells), (f"{name}_region", *standings, *stakes)]
        symmetries = [self._turned(images_of(view.grid)[turn]) for turn in view.traits.symmetries[1:]]
        text = "Learned patterns of the move's region, and of the one in which its replies lie."
        return Patterns(digits, [Family("regions", text, [[shape] for shape in shapes if shape])], symmetries)

    def _turned(self, image: np.ndarray) -> dict[str, str]:
        """Regions that are alike all turn in the same way."""
        cells = self._regions.cells
        moved = [int(image[cells[0][place]]) for place in self._places]
        places = [sorted(moved).index(cell) for cell in moved]
        return {
            f"{prefix}{old}": f"{prefix}{new}" for prefix in (HOME, REPLY) for old, new in enumerate(places)
        }
