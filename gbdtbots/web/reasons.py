"""A bot's reasons in one position, as the page takes them."""

from functools import cache
from typing import Any

from gbdtbots.models.explain import Explainer
from gbdtbots.models.reasons import Reasons
from gbdtbots.play.arena.line import Line
from gbdtbots.web.views import seat_names

REASONS_SHOWN = 5
TINTS_SHOWN = 12
DIFFERENCES_SHOWN = 3
SMALLEST_DIFFERENCE = 0.05


class PositionReasons:
    def __init__(self, line: Line, explainer: Explainer) -> None:
        self._line, self._explainer = line, explainer
        self._all = cache(self._reasons)

    def of(self, move: str | None = None) -> dict[str, Any]:
        """Of a move's score, or of the position's."""
        found = self._all(move).leading(REASONS_SHOWN)
        return vars(found) | {"tints": [tint._asdict() for tint in found.tints[:TINTS_SHOWN]]}

    def differences(self, better: str, worse: str) -> list[dict[str, Any]]:
        """The features that speak most for one move over another, each with its value for the `other`."""
        theirs = {reason.feature: reason for reason in self._all(worse).reasons}
        pairs = [
            (reason.contribution - other.contribution, reason, other)
            for reason in self._all(better).reasons
            if (other := theirs.get(reason.feature)) and other.value != reason.value
        ]
        pairs.sort(key=lambda pair: -pair[0])
        return [
            {"text": reason.text, "value": reason.value, "other": other.value}
            for lead, reason, other in pairs[:DIFFERENCES_SHOWN]
            if lead >= SMALLEST_DIFFERENCE
        ]

    def _reasons(self, move: str | None) -> Reasons:
        line = self._line
        return self._explainer.reasons(
            line.state, seat_names(line.game), None if move is None else line.read(move)
        )
