"""When much of a file fails in one way, the games in it that happen to be legal are misread too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gbdtbots.game import OVER, Game
from gbdtbots.game.results import winner_of
from gbdtbots.notation.words import COLOURS, PASSES, RESIGNATIONS, SWAPS, cells_of, known_names
from gbdtbots.records.record import Record, Rejection
from gbdtbots.records.referee import Playout

FROM_ZERO = "If the records count from 0, add --from-zero."
FEWEST = 3
"""Fewer faults of one kind may be slips."""
YEAR = 4
"""Where moves are digits, a title that starts with a year starts with so many."""
TELLING_MOVES = 30
"""With so many moves in column j, column i cannot be empty by chance."""
CAUSES = {
    "zero": "{some} a move is {word}, but {game} counts from 1. " + FROM_ZERO,
    "score": "{some} a score such as {word} stands among the moves. Remove the scores.",
    "past the end": "{some} a word such as {word} follows the last move. It may be a result, or the games "
    "may have other rules.",
    "unknown": "{some} there is a word such as {word}, which is no move of {game}. They may have another "
    "board size or notation.",
    "illegal": "{some} a move is illegal, such as {word}. They may have other rules, or be written from "
    "another side of the board.",
    "contradicted": "{some} the stated result is not that of the moves. The results may mean something "
    "else, or the players be the other way round.",
    "j": "Many moves are in column j and none in i, so the records skip that letter. Rename their columns.",
    "one move": "Every game has one move, as if one game were spread over many lines. Put each on one line.",
}


def counts_from_zero(game: Game, word: str) -> bool:
    """Whether `word` is a 0 or an a0, in a game that counts from 1."""
    names = known_names(game)
    if word == "0":
        return "1" in names and "0" not in names
    cells = cells_of(game)
    return bool(cells and re.fullmatch(f"[{cells.columns}]0", word.lower())) and "a0" not in names


@dataclass(slots=True)
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    held_back: int = 0


class Trust:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._files: defaultdict[str, _Tally] = defaultdict(_Tally)
        self._folders: dict[str, _Tally] | None = None
        self._causes: dict[str, str] = {}
        self._familiar = {*COLOURS, *PASSES, *RESIGNATIONS, *map(str.lower, known_names(game))}
        cells = cells_of(game)
        self._has_column_j = bool(cells and "ij" in cells.columns)
        numbers = (int(number) for name in known_names(game) for number in re.findall(r"\d+$", name))
        self._highest = re.compile(rf"(?<!\d){max(numbers, default=0)}(?!\d)")

    def count(self, record: Record, playout: Playout) -> None:
        if record.id:  # a replay, whose notation is beyond doubt
            return
        tally, ply = self._files[record.place.file], len(playout.seats)
        counts, played = tally.counts, " ".join(record.moves[:ply])
        counts["games"] += 1
        counts["highest"] += bool(self._highest.search(played))
        if self._has_column_j:
            counts.update({letter: played.count(letter) for letter in "ij"})
        if playout.stuck_at is None:
            counts["finished"] += playout.returns is not None
            counts["one move"] += ply == 1 and playout.returns is None
            stated = winner_of(record.returns) if record.returns else playout.last_word
            if playout.returns and stated is not None and not record.winner:
                self.count_result(record.place.file, stated, winner_of(playout.returns), 1)
        elif kind := self._kind_of_fault(record.moves[ply:], playout):
            counts[kind] += 1
            tally.examples.setdefault(kind, f"'{record.moves[ply][:40]}'")
        else:
            counts["games"] -= 1

    def count_result(self, file: str, stated: int, real: int, games: int) -> None:
        # Where several seats share the lead, a record may name any of them.
        if self._game.seats == 2:
            self._files[file].counts.update({"checked": games, "contradicted": games * (stated != real)})

    def holds_back(self, record: Record) -> bool:
        """To be asked when every game has been counted."""
        if record.id:
            return False
        source, tally = self._source(record.place.file)
        if source not in self._causes:
            self._causes[source] = self._cause(tally)
        tally.held_back += bool(self._causes[source])
        return bool(self._causes[source])

    def refusals(self) -> Iterator[Rejection]:
        for source, cause in self._causes.items():
            if cause:
                games = (self._files.get(source) or (self._folders or {})[source]).held_back
                yield Rejection(
                    source,
                    None,
                    f"{cause} The rest may be misread too, so {games:,} legal game{'s' * (games > 1)} "
                    f"{'were' if games > 1 else 'was'} not imported. To import the rest as written, add "
                    "--keep-legal.",
                )

    def _source(self, file: str) -> tuple[str, _Tally]:
        """Files of one game each are judged together, by their folder."""
        if self._folders is None:
            self._folders = defaultdict(_Tally)
            for name, tally in self._files.items():
                if tally.counts["games"] == 1:
                    folder = self._folders[str(Path(name).parent)]
                    folder.counts += tally.counts
                    folder.examples = tally.examples | folder.examples
        tally, parent = self._files[file], str(Path(file).parent)
        return (parent, self._folders[parent]) if tally.counts["games"] == 1 else (file, tally)

    def _kind_of_fault(self, rest: list[str], playout: Playout) -> str:
        """Empty for a title and for a swap, which say nothing about the other games."""
        assert playout.stuck_at is not None
        word = rest[0]
        if word.lower() in SWAPS or (len(playout.seats) <= YEAR and any(map(self._is_prose, rest))):
            return ""
        if counts_from_zero(self._game, word):
            return "zero"
        if self._game.movers(playout.stuck_at)[0] == OVER:
            return "past the end"
        if re.fullmatch(r"[-+]\d+|½", word):
            return "score"
        names = self._game.move_names or (known_names(self._game) if cells_of(self._game) else ())
        return "unknown" if names and word.lower() not in names and re.search(r"\d", word) else "illegal"

    def _is_prose(self, word: str) -> bool:
        word = word.lower()
        return len(word) > 2 and word.isalpha() and word not in self._familiar

    def _cause(self, tally: _Tally) -> str:
        counts, games = tally.counts, tally.counts["games"]
        ended = counts["past the end"] + counts["finished"]
        found = {
            "zero": counts["zero"] >= max(1, games / 10 if counts["highest"] else 0),
            "score": counts["score"] >= max(1, games / 10),
            "past the end": counts["past the end"] >= max(FEWEST, ended / 2),
            "unknown": counts["unknown"] >= max(FEWEST, games / 4),
            "illegal": counts["illegal"] >= max(FEWEST, (games + 1) / 2),
            "contradicted": counts["contradicted"] >= max(2, counts["checked"] / 4),
            "j": counts["j"] >= TELLING_MOVES and not counts["i"],
            "one move": counts["one move"] == games >= FEWEST,
        }
        kind = next((kind for kind, holds in found.items() if holds), "")
        return kind and CAUSES[kind].format(
            some=f"In {counts[kind]:,} of {games:,} games",
            word=tally.examples.get(kind),
            game=self._game.name,
        )
