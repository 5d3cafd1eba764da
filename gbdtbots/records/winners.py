"""What a winner column means. A 1 may be either player, so the column's finished games are asked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations

from gbdtbots.game.results import DRAW, returns_of, winner_of
from gbdtbots.notation.words import COLOURS, SCORES, colour_of, winner_by_score
from gbdtbots.records.customs import customs_of
from gbdtbots.records.job import Job
from gbdtbots.records.record import Record, WinnerColumn, same_name

SEAT_HEADING, WINNER = "winnerseat", "winner"
WINNER_HEADINGS = (SEAT_HEADING, WINNER, "result", "outcome")
ORDINALS = ("first", "second", "third", "fourth")
DRAWS = ("draw", "drawn", "tie", "tied", "d", "=", "0.5", "0,5", "1/2", "½", "1/2-1/2", "½-½", "0.5-0.5")
BLANKS = ("", "-", "?", "*", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "unfinished")
OTHER_NUMBER = "#"
"""Stands for any number that no way of naming winners uses."""
STRAY_SHARE = 0.1
"""With more such numbers than this, the column holds scores, and its 1 and 2 name no player either."""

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
    if squeezed in (*DRAWS, *BLANKS):
        return squeezed
    if (winner := winner_by_score(squeezed)) is not None:
        return next(score for score, seat in SCORES.items() if seat == winner)
    if re.fullmatch(r"[\W\d]+", label):  # `plain` would drop the sign of 1-
        return squeezed
    word = re.sub(r"(?<=.)(?:wins?|won|\+.*)$", "", plain(label))
    return colour_of(word) or word


class Winners:
    """Counts every cell of a column, decides, and then settles each."""

    def __init__(self, job: Job, column: WinnerColumn) -> None:
        self._job, self._game, self.column = job, job.game, column
        seats = range(self._game.seats)
        self._fixed = dict.fromkeys(DRAWS, DRAW)
        for seat, ordinal in zip(seats, ORDINALS, strict=False):
            self._fixed |= {ordinal: seat, f"{ordinal}player": seat}
        self._fixed |= {mark.casefold(): seat for seat, mark in enumerate(self._game.marks) if mark.isalpha()}
        for name, seat in column.seat_headings:
            self._fixed |= {name: seat, name.removesuffix("name"): seat}
            self._fixed |= {colour: seat for colour in COLOURS if colour in name}
        self._families = [self._numberings(), self._scorings(), self._colourings()]
        """Each is the ways in which one kind of label may be meant, the likeliest first."""
        self._open = {label for family in self._families for scheme in family for label in scheme}
        self._cases: Counter[tuple[str | int, int | None]] = Counter()
        """Games by their label, or the seat that it plainly names, and by their winner under the rules."""
        self._meanings: Scheme = {}
        self._assumptions: dict[str, str] = {}

    def count(self, record: Record, cell: str, returns: Sequence[float] | None) -> None:
        label, real = _label(cell), winner_of(returns) if returns else None
        if (seat := self._plain_seat(record, cell)) is not None:
            self._cases[seat, real] += 1
        elif label in self._open:
            self._cases[label, real] += 1
        elif re.fullmatch(r"-?[\d.]+", label):
            self._cases[OTHER_NUMBER, real] += 1

    def decide(self) -> None:
        strays = sum(games for (label, _), games in self._cases.items() if label == OTHER_NUMBER)
        for family in self._families[strays > STRAY_SHARE * self._cases.total() :]:
            self._decide(family)

    def checked(self) -> Iterator[tuple[int, int, int]]:
        """For finished games: the stated winner, the real one, and how many games have that pair."""
        for (label, real), games in self._cases.items():
            stated = self._meanings.get(label) if isinstance(label, str) else label
            if stated is not None and real is not None:
                yield stated, real, games

    def settle(self, record: Record, cell: str, finished: bool) -> None:
        """Give `record` the result that `cell` states."""
        label, seat = _label(cell), self._plain_seat(record, cell)
        if seat is None:
            seat = self._meanings.get(label)
            if label in self._assumptions and not finished:
                self._job.note(self._assumptions[label], record.place.file)
        if seat is not None:
            record.returns = returns_of(self._game, seat)
        elif label not in BLANKS:
            heading = self.column.heading.removesuffix("seat")
            signs = f" If 1 is the first player's win and -1 the second's, add --result-column {heading}."
            record.doubt = (
                f"The game is unfinished, and its {heading} '{cell[:40]}' does not say which seat won. Write "
                f"first, second or draw, or leave it empty.{signs * (self._has('-1') and heading != WINNER)}"
            )

    def _has(self, label: str) -> bool:
        return any(used == label for used, _ in self._cases)

    def _decide(self, family: list[Scheme]) -> None:
        labels = {label for scheme in family for label in scheme}
        cases = {
            (label, real): games
            for (label, real), games in self._cases.items()
            if isinstance(label, str) and label in labels
        }
        fits = [
            sum(
                games
                for (label, real), games in cases.items()
                if label in scheme and real in (None, scheme[label])
            )
            for scheme in family
        ]
        best = [scheme for scheme, fit in zip(family, fits, strict=True) if fit == max(fits)]
        used, shown = {label for label, _ in cases}, any(real not in (None, DRAW) for _, real in cases)
        guess = self._guess(best, used, shown)
        for label in used:
            readings = {scheme[label] for scheme in best if label in scheme}
            if len(readings) == 1 and shown:
                self._meanings[label] = readings.pop()
            elif guess and label in guess:
                self._meanings[label] = guess[label]
                if len(family) > 1:
                    first = next(label for label, seat in guess.items() if seat == 0)
                    self._assumptions[label] = (
                        f"no finished game shows how its winners are written, so {first} is the first player."
                    )

    def _guess(self, best: list[Scheme], used: set[str], shown: bool) -> Scheme | None:
        """The way to read labels that the finished games leave open, or None if there is no likely one."""
        if not best or used <= set(COLOURS):
            usual = {colour: seat for seat, colour in enumerate(customs_of(self._game).colours)}
            return usual if usual in best else None
        if used <= SCORES.keys() or self.column.heading == SEAT_HEADING:
            return best[0]
        if "-1" in used:
            best = [scheme for scheme in best if scheme.get("-1") != DRAW] or best
        # Where there are draws, both players win some games too.
        likely = [
            scheme
            for scheme in best
            if DRAW not in (seats := {scheme.get(label) for label in used}) or {0, 1} <= seats
        ]
        if self.column.heading == WINNER:
            return (likely or best)[0]
        # Solvers write a result of 1 or -1 for the player to move.
        return likely[0] if len(likely) == 1 and not shown and "-1" not in used else None

    def _numberings(self) -> list[Scheme]:
        seats, words = range(self._game.seats), ("", "p", "player")
        from_zero = {f"{word}{seat}": seat for word in words for seat in seats}
        from_one = {f"{word}{seat + 1}": seat for word in words for seat in seats}
        schemes = [from_zero | {"-1": DRAW}]
        if self.column.heading != SEAT_HEADING:
            schemes += [
                from_one | {"0": DRAW},
                {"1": 0, "0": DRAW, "-1": 1},
                from_zero | {str(len(seats)): DRAW},
            ]
        if self.column.heading in ("result", "outcome"):
            schemes.append({"1": 0, "0": 1})
        return schemes

    def _scorings(self) -> list[Scheme]:
        """Where the second player is named first, 1-0 may be the win of either."""
        if self._game.seats != 2:
            return []
        reversed_too = [seat for _, seat in self.column.seat_headings] == [1, 0] and any(
            colour in self.column.seat_headings[0][0] for colour in COLOURS
        )
        return [{"1-0": 0, "0-1": 1}, {"1-0": 1, "0-1": 0}][: 1 + reversed_too]

    def _colourings(self) -> list[Scheme]:
        orders = permutations(COLOURS, min(self._game.seats, len(COLOURS)))
        return [{colour: seat for seat, colour in enumerate(order)} for order in orders]

    def _plain_seat(self, record: Record, cell: str) -> int | None:
        """By the name of one of the players, or by a label that has one meaning."""
        seats = [seat for seat, name in enumerate(record.players) if same_name(name, cell)]
        if len(seats) == 1 and self.column.heading != SEAT_HEADING:
            return seats[0]
        return self._fixed.get(_label(cell))
