"""A bot's explanations of one position, in a player's words and with their places on the board."""

from typing import Any

from gbdtbots.game import Board
from gbdtbots.models.explain import Explainer, Explanation, Part
from gbdtbots.play.arena.line import Line
from gbdtbots.report.wording import in_words
from gbdtbots.web.views import seat_names

PLACES_SHOWN = 12
PATTERNS_SHOWN = 3
PARTS_SHOWN = 6
DIFFERENCES_SHOWN = 3
SMALLEST_DIFFERENCE = 0.05


class Reasons:
    def __init__(self, line: Line, board: Board | None, explainer: Explainer) -> None:
        self._line, self._board, self._explainer = line, board, explainer
        self._moves: dict[str, Explanation] = {}

    def of_position(self) -> dict[str, Any]:
        return self._brief(self._explainer.value(self._line.state))

    def of_move(self, move: str) -> dict[str, Any]:
        return self._brief(self._explain(move))

    def differences(self, better: str, worse: str) -> list[dict[str, Any]]:
        """The features that speak most for one move over another, each with its value for the `other`."""
        theirs = {part.feature: part for part in self._explain(worse).parts}
        pairs = [
            (part.contribution - other.contribution, part, other)
            for part in self._explain(better).parts
            if (other := theirs.get(part.feature)) and other.value != part.value
        ]
        pairs.sort(key=lambda pair: -pair[0])
        return [
            self._part(part) | {"other": self._in_words(other).value}
            for lead, part, other in pairs[:DIFFERENCES_SHOWN]
            if lead >= SMALLEST_DIFFERENCE
        ]

    def _explain(self, move: str) -> Explanation:
        if move not in self._moves:
            self._moves[move] = self._explainer.move(self._line.state, self._line.read(move))
        return self._moves[move]

    def _brief(self, explanation: Explanation) -> dict[str, Any]:
        """The base, the leading parts and the rest still add up to the output."""
        rest, places = explanation.parts[PARTS_SHOWN:], {place.name: place for place in explanation.places}
        return {
            "output": explanation.output,
            "base": explanation.base,
            "parts": list(map(self._part, explanation.parts[:PARTS_SHOWN])),
            "rest": sum(part.contribution for part in rest),
            "rest_count": len(rest),
            "places": [place for place in explanation.places[:PLACES_SHOWN] if place.contribution],
            "patterns": [
                {"contribution": pattern.contribution, "places": [places[name] for name in pattern.cells]}
                for pattern in explanation.patterns[:PATTERNS_SHOWN]
            ],
        }

    def _part(self, part: Part) -> dict[str, Any]:
        shapes = self._board.reasons.get(part.feature, ()) if self._board else ()
        return vars(self._in_words(part)) | {"shapes": shapes}

    def _in_words(self, part: Part) -> Part:
        return in_words(part, seat_names(self._line.game), self._line.mover)
