"""What a table's winner column means. A 1 may be either player, so the finished games are asked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from gbdtbots.game import Game
from gbdtbots.importing.record import Record, same_name
from gbdtbots.importing.referee import play_out
from gbdtbots.importing.results import DRAW, SCORES, returns_of, winner_of

SEAT_HEADING = "winnerseat"
WINNER_HEADINGS = (SEAT_HEADING, "winner", "result", "outcome")
ORDINALS = ("first", "second", "third", "fourth")
COLOURS = ("white", "black", "red", "yellow", "blue")
DRAWS = ("draw", "drawn", "tie", "tied", "d", "=", "0.5", "0,5", "1/2", "½")
BLANKS = ("", "-", "?", "*", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "unfinished")

Scheme = dict[str, int]
"""The winner's seat, or DRAW, by label."""


def plain(text: str) -> str:
    """A heading without what varies from one writer to the next."""
    return re.sub(r"[\s_*:-]+", "", text.casefold())


@lru_cache(maxsize=256)
def _label(cell: str) -> str:
    label = cell.casefold().replace("–", "-").replace("−", "-")
    if number := re.fullmatch(r"\+?(-?\d+)(?:[.,]0+)?", label):
        return number[1]
    squeezed = label.replace(" ", "")
    return squeezed if squeezed in (*SCORES, *DRAWS, *BLANKS) else plain(label).removesuffix("wins")


class Winners:
    def __init__(self, game: Game, heading: str, player_headings: Mapping[int, str]) -> None:
        self._game, self._heading = game, heading
        seats = range(game.seats)
        self._fixed = dict.fromkeys(DRAWS, DRAW)
        for seat, ordinal in zip(seats, ORDINALS, strict=False):
            self._fixed |= {ordinal: seat, f"{ordinal}player": seat}
        self._fixed |= {mark.casefold(): seat for seat, mark in enumerate(game.marks) if mark.isalpha()}
        self._fixed |= {name: seat for seat, name in player_headings.items() if seat in seats}
        if game.seats == 2:
            self._fixed |= {score: seat for score, seat in SCORES.items() if seat is not None}

        from_zero = {"-1": DRAW} | {f"{word}{seat}": seat for seat in seats for word in ("", "p", "player")}
        from_one = {"0": DRAW} | {f"{word}{seat + 1}": seat for seat in seats for word in ("", "p", "player")}
        self._schemes: list[Scheme] = [from_zero]
        if heading != SEAT_HEADING:
            self._schemes += [from_one, {"1": 0, "0": DRAW, "-1": 1}]
        if heading in ("result", "outcome"):
            self._schemes.append({"1": 0, "0": 1})
        self._colours: Scheme = {}
        self._learned = False
        self.assumption = ""
        """What was taken for granted, for the user to check."""

    def learn(self, games: Sequence[tuple[Record, str]]) -> None:
        """Keep the ways to read the column that fit most of the first games that need one."""
        if self._learned:
            return
        open_cases = [(record, _label(cell)) for record, cell in games if self._is_open(record, cell)]
        if not open_cases:
            return
        self._learned = True
        copies = [replace(record, moves=record.moves.copy()) for record, _ in open_cases]
        winners = [playout.returns and winner_of(playout.returns) for playout in play_out(self._game, copies)]
        cases = [(label, winner) for (_, label), winner in zip(open_cases, winners, strict=True)]
        fits = [
            sum(label in scheme and winner in (None, scheme[label]) for label, winner in cases)
            for scheme in self._schemes
        ]
        self._schemes = [scheme for scheme, fit in zip(self._schemes, fits, strict=True) if fit == max(fits)]
        for colour in COLOURS:
            seats = [winner for label, winner in cases if label == colour and isinstance(winner, int)]
            if seats:
                self._colours[colour] = max(seats, key=seats.count)
        used = {label for label, _ in cases if label in COLOURS}
        if self._game.seats == len(used) == 2 and list(self._colours.values()) in ([0], [1]):
            (known, seat), *_ = self._colours.items()
            self._colours[min(used - {known})] = 1 - seat

    def settle(self, record: Record, cell: str) -> None:
        """Give `record` the result that `cell` states."""
        label = _label(cell)
        if not self._is_open(record, cell):
            named = self._named(record, cell)
            record.returns = returns_of(self._game, named[0] if named else self._fixed.get(label))
        elif label in self._colours:
            record.returns = returns_of(self._game, self._colours[label])
        elif len(readings := {scheme.get(label) for scheme in self._schemes} - {None}) == 1:
            record.returns = returns_of(self._game, readings.pop())
        elif readings and self._heading == "winner" and label in self._schemes[0]:
            record.returns = returns_of(self._game, self._schemes[0][label])
            first = next(number for number, seat in self._schemes[0].items() if seat == 0)
            self.assumption = f"nothing shows how its winners are numbered, so {first} is the first player."
        else:
            record.doubt = (
                f"The game is unfinished, and its {self._heading.removesuffix('seat')} '{cell[:40]}' does "
                "not say which seat won. Write first, second or draw, or leave it empty."
            )

    def _is_open(self, record: Record, cell: str) -> bool:
        label = _label(cell)
        return label not in BLANKS and label not in self._fixed and not self._named(record, cell)

    def _named(self, record: Record, cell: str) -> list[int]:
        """The seat of the one player who has this name, if any."""
        seats = [seat for seat, name in enumerate(record.players) if same_name(name, cell)]
        return seats if len(seats) == 1 and self._heading != SEAT_HEADING else []
