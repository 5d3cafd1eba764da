"""Who sat where in a table's games, and who won them.

A label has a meaning only if an option, the format, the game or the table's finished games give it one.
For any other, the user is asked.
"""

from collections import Counter
from collections.abc import Iterator

from gbdtbots.game.results import DRAW, returns_of, winner_of
from gbdtbots.loading.customs import customs_of
from gbdtbots.notation.words import COLOURS
from gbdtbots.records.job import Job
from gbdtbots.records.labels import BLANKS, DRAWS, LARGE_NUMBER, LOSSES, ORDINALS, label_of, number_in, plain
from gbdtbots.records.record import Layout, Record, same_name
from gbdtbots.records.referee import Playout

SEAT_HEADING, WINNER = "winnerseat", "winner"
WINNER_HEADINGS = (SEAT_HEADING, WINNER, "result", "outcome")
SCORE_LABELS = {"1-0": 0, "0-1": 1}
OPPOSITES = {
    "0": ("1",),
    "1": ("2", "-1", "0"),
    "2": ("1",),
    "-1": ("1",),
    "1-0": ("0-1",),
    "0-1": ("1-0",),
    "x": ("o",),
    "o": ("x",),
    "true": ("false",),
    "false": ("true",),
    "yes": ("no",),
    "no": ("yes",),
    "win": LOSSES,
    "won": LOSSES,
    "white": ("l",),  # W and L
}
"""Where a key is the first player's win, the second's is the first of these that the column holds."""
MOST_LABELS = 100

Meanings = dict[str, int]
"""The winner's seat, or DRAW, by label."""


class Winners:
    """Counts every row of a table, decides what its labels mean, and then settles each row."""

    def __init__(self, job: Job, layout: Layout) -> None:
        self._job, self._game, self.layout = job, job.game, layout
        seats = range(self._game.seats)
        self._plain = dict.fromkeys(DRAWS, DRAW)
        for seat, ordinal in zip(seats, ORDINALS, strict=False):
            self._plain |= {ordinal: seat, f"{ordinal}player": seat}
        if layout.heading == SEAT_HEADING:
            self._plain |= {str(seat): seat for seat in seats} | {"-1": DRAW}
        self._labels: set[str] = set()
        self._finished: Counter[tuple[str | int, int, bool]] = Counter()
        """Games by their label or the seat that it plainly names, their winner, and whether it moved last."""
        self._meanings: Meanings = {}
        self._colour_seats: Meanings = {}
        self._is_contradicted = False

    def count(self, record: Record, playout: Playout) -> None:
        said = self._said(record)
        if isinstance(said, str):
            if said not in self._labels and len(self._labels) >= MOST_LABELS:
                return
            self._labels.add(said)
        if playout.returns and playout.seats:
            winner = winner_of(playout.returns)
            if winner != DRAW or self._game.seats == 2:  # a record may name any of several who share the lead
                self._finished[said, winner, winner == playout.seats[-1]] += 1

    def decide(self) -> None:
        self._labels |= self._job.numbers_seen.get(self.layout.table, set())
        self._colour_seats = self._seats_by_colour()
        self._meanings = {
            mark.casefold(): seat for seat, mark in enumerate(self._game.marks) if mark.isalpha()
        }
        if self._labels.isdisjoint(LOSSES):  # beside an L, a W is no colour
            self._meanings |= self._colour_seats
        self._meanings |= self._scores() | (self._by_options() or self._numbers())
        agreement = sum(
            games if self._meanings[label] == winner else -games
            for (label, winner, _), games in self._finished.items()
            if isinstance(label, str) and label in self._meanings
        )
        self._is_contradicted = agreement < 0

    def checked(self) -> Iterator[tuple[int, int, int]]:
        """For finished games: the stated winner, the real one, and how many games have that pair."""
        for (said, winner, _), games in self._finished.items():
            if (stated := self._meanings.get(said) if isinstance(said, str) else said) is not None:
                yield stated, winner, games

    def settle(self, record: Record, finished: bool) -> str:
        """Seat the record's players and give it the stated result. Returns what must be asked first."""
        said, colours = self._said(record), self.layout.colours
        if colours:
            seats = [self._colour_seats.get(colour) for colour in colours]
            if None in seats or len(set(seats)) < len(seats):
                return self._ask_who_moves_first(colours)
            names = dict(zip(seats, record.players, strict=True))
            record.players = [names.get(seat, "") for seat in range(self._game.seats)]
        seat = self._meanings.get(said) if isinstance(said, str) else said
        if isinstance(said, str) and not finished and said not in BLANKS:
            if seat is None:
                return self._ask_who_won(said)
            if self._is_contradicted:
                return (
                    f"The finished games contradict what `{self.layout.written}` was taken to mean. Give the "
                    "value of the first player's win with --first-wins, or that player with --first-player."
                )
        if seat is not None:
            record.returns = returns_of(self._game, seat)
        return ""

    def _said(self, record: Record) -> str | int:
        """The seat that the winner's cell plainly names, or else its label."""
        layout, cell = self.layout, record.winner
        named = [at for at, name in enumerate(record.players) if same_name(name, cell)]
        named = named or [at for at, heading in enumerate(layout.players) if heading == (plain(cell) or None)]
        if len(named) == 1 and layout.heading != SEAT_HEADING:
            return layout.colours[named[0]] if layout.colours else named[0]
        return self._plain.get(label := label_of(cell), label)

    def _shown(self, labels: set[str]) -> Meanings:
        """What the finished games show these labels to mean. Nothing, if they disagree."""
        pairs = {(str(label), winner) for label, winner, _ in self._finished if label in labels}
        shown = dict(pairs)
        return shown if len(shown) == len(pairs) == len(set(shown.values())) else {}

    def _seats_by_colour(self) -> Meanings:
        job, seats = self._job, set(range(self._game.seats))
        used = {*self.layout.colours, *self._labels.intersection(COLOURS)}
        usual = customs_of(self._game).colours
        given = label_of(job.first_wins) if self._labels.isdisjoint(LOSSES) else ""
        if first := self.layout.first_colour or (given if given in COLOURS else ""):
            known = {first: 0}
        elif usual and used <= set(usual):
            return {colour: seat for seat, colour in enumerate(usual)}
        else:
            known = {colour: seat for colour, seat in self._shown(used).items() if seat != DRAW}
        colours_left, seats_left = used - known.keys(), seats - set(known.values())
        if len(colours_left) == len(seats_left) == 1:
            known[colours_left.pop()] = seats_left.pop()
        return known

    def _scores(self) -> Meanings:
        """1-0 is the first player's win, unless White or the colour on the left could claim it."""
        colours = self.layout.colours
        if self._game.seats != 2:
            return {}
        if not colours or 0 in (self._colour_seats.get(colours[0]), self._colour_seats.get("white")):
            return SCORE_LABELS
        return self._completed(self._shown(set(SCORE_LABELS)))

    def _by_options(self) -> Meanings:
        job = self._job
        given = {
            label_of(value): seat for seat, value in enumerate((job.first_wins, job.second_wins)) if value
        }
        meanings = self._completed(given)
        if given == {"1": 0} and meanings.get("0") == 1:
            # The 0 may be a draw if a game shows that, or if any value could be the second player's instead.
            strange = self._labels - meanings.keys() - self._meanings.keys() - {*BLANKS, *SCORE_LABELS}
            is_drawn = any(label == "0" and winner == DRAW for label, winner, _ in self._finished)
            if (
                is_drawn
                or strange
                or any(not seen.isdisjoint(("2", "-1")) for seen in job.numbers_seen.values())
            ):
                return given
        return meanings

    def _numbers(self) -> Meanings:
        shown = self._shown(set(filter(number_in, self._labels))) if self._has_only_seats() else {}
        if WINNER not in self.layout.heading:
            # A solver's score is the mover's. That is ruled out once two labels stand for the mover's win.
            cases = {
                (label, last) for label, winner, last in self._finished if label in shown and winner != DRAW
            }
            if len(cases) == len({last for _, last in cases}):
                return {}
        meanings = self._completed(shown)
        return shown if meanings.get("0") == 1 and "0" not in shown else meanings  # that 0 may be a draw

    def _has_only_seats(self) -> bool:
        """Whether the column's numbers are few and small enough to be seats and a draw, and not scores."""
        numbers = set(filter(None, map(number_in, self._labels)))
        return LARGE_NUMBER not in numbers and len(numbers) <= self._game.seats + 1

    def _completed(self, known: Meanings) -> Meanings:
        """With the labels whose meaning follows from those that are known."""
        seats, labels = self._game.seats, self._labels
        if any(map(number_in, known)) and not self._has_only_seats():
            return known
        if seats != 2:
            starts = {int(label) - seat for label, seat in known.items() if label.isdecimal()}
            if starts not in ({0}, {1}):
                return known
            return {str(min(starts) + seat): seat for seat in (DRAW, *range(seats))}
        by_seat = {seat: label for label, seat in known.items()}
        if 0 in by_seat:
            by_seat.setdefault(1, self._opposite(by_seat[0]))
        elif (
            1 in by_seat and len(firsts := [one for one in labels if self._opposite(one) == by_seat[1]]) == 1
        ):
            by_seat[0] = firsts[0]
        rest = set(filter(number_in, labels)) - set(by_seat.values())
        if number_in(by_seat.get(0, "")) and by_seat.get(1) and len(rest) == 1:
            by_seat.setdefault(DRAW, rest.pop())
        return {label: seat for seat, label in by_seat.items() if label} | known

    def _opposite(self, label: str) -> str:
        return next((other for other in OPPOSITES.get(label, ()) if other in self._labels), "")

    def _ask_who_moves_first(self, colours: tuple[str, ...]) -> str:
        if self._game.seats != 2:
            return "Nothing shows the colours' order. Call their columns player1, player2 and so on."
        choices = " or ".join(f"--first-player {colour}" for colour in sorted(colours))
        return f"Nothing shows which colour moves first in {self._game.name}. Add {choices}."

    def _ask_who_won(self, label: str) -> str:
        layout = self.layout
        values = ", ".join(sorted(value[:20] for value in self._labels.difference(BLANKS))[:6])
        start = f"`{layout.written}` does not say which seat won an unfinished game. It holds: {values}."
        if label in COLOURS and self._labels.isdisjoint(LOSSES):
            return f"{start} Give the colour that moves first with --first-player."
        if not (number_in(label) or label in OPPOSITES or label in LOSSES):
            return (
                f"{start} Write first, second or draw, or name the first player's column with "
                "--first-player, or give the wins' values with --first-wins and --second-wins."
            )
        if self._job.first_wins:
            return f"{start} Check --first-wins, and give the second player's value with --second-wins."
        question = f"{start} Give the value that always means the first player's win with --first-wins."
        if WINNER in layout.heading or label in SCORE_LABELS:
            return question
        return f"{question} A solver's scores are the mover's and have none, so leave such a column out."
