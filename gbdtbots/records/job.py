"""What every reader of one import needs: the game, what the user said about the files, and a way to speak."""

import re
from dataclasses import dataclass, field

from gbdtbots.game import Game
from gbdtbots.loading.customs import customs_of
from gbdtbots.notation.words import COLOURS, SCORES, known_names, unglued, winner_by_score
from gbdtbots.progress import Progress
from gbdtbots.records.labels import label_of
from gbdtbots.records.record import Place, printable

MOST_NOTES = 50
RIVAL_COLOURS = {"white": "black", "black": "white", "red": "yellow", "yellow": "red"}


@dataclass
class Job:
    game: Game
    progress: Progress
    moves_column: str = ""
    result_column: str = ""
    from_zero: bool = False
    keep_legal: bool = False
    first_wins: str = ""
    second_wins: str = ""
    first_player: str = ""
    numbers_seen: dict[Place, set[str]] = field(default_factory=dict)
    """The numbers in each table's winner column, even in rows that were rejected."""
    notes: list[str] = field(default_factory=list)
    _said: set[str] = field(default_factory=set)

    @property
    def colours(self) -> tuple[str, ...]:
        """By seat, as far as --first-player or the game says."""
        if (first := label_of(self.first_player)) not in COLOURS:
            return customs_of(self.game).colours
        return (first, RIVAL_COLOURS[first]) if first in RIVAL_COLOURS else (first,)

    def note(self, text: str, file: str = "") -> None:
        """The same words are said once, of the first file that earns them."""
        if text not in self._said and len(self._said) < MOST_NOTES:
            self._said.add(text)
            self.notes.append(printable(f"{file}: {text}" if file else text))
            self.progress.note(self.notes[-1])

    def respell(self, words: list[str]) -> list[str]:
        """With `from_zero`, each number in a move goes up by one."""
        if not self.from_zero or not words:
            return words
        last = words[-1].strip("[](){}")
        count = len(words) - (last in SCORES or winner_by_score(last) is not None)
        moves = (move for word in words[:count] for move in unglued(word, known_names(self.game)))
        raised = [re.sub(r"\d{1,4}", lambda digits: str(int(digits[0]) + 1), move) for move in moves]
        return raised + words[count:]
