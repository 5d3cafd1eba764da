"""What every reader of one import needs: the game, what the user said about the files, and a way to speak."""

import re
from dataclasses import dataclass, field

from gbdtbots.game import Game
from gbdtbots.notation.words import SCORES, known_names, unglued, winner_by_score
from gbdtbots.progress import Progress
from gbdtbots.records.record import printable

MOST_NOTES = 50


@dataclass
class Job:
    game: Game
    progress: Progress
    moves_column: str = ""
    result_column: str = ""
    from_zero: bool = False
    keep_legal: bool = False
    notes: list[str] = field(default_factory=list)
    _said: set[str] = field(default_factory=set)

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
