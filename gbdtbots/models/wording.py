"""A feature and its value in a player's words."""

import re
from collections.abc import Sequence

ANSWERS = {"0": "no", "1": "yes"}
MOMENTS = {"before": "", "after": "After the move: ", "change": "What the move adds to "}
OWN, OTHERS = ("own", "my"), ("other", "opponent", "their", "next1")
_ENTRY = r"(-?\d+) (?:is )?([a-z][^,().]*)"
_LEGEND = re.compile(rf"(?: \(|[:.] )({_ENTRY}(?:, (?:and )?{_ENTRY})+)\)?\.?$")
"""Such as `(0 pawn, 1 wall)`, at the end of a description."""


def from_name(name: str) -> str:
    """A description for a feature that has none: `own_pips` is the mover's pips."""
    words = name.replace("_", " ").split() or [name]
    moment = MOMENTS[words.pop(0)] if words[0] in MOMENTS and len(words) > 1 else ""
    if words[0] in (*OWN, *OTHERS) and len(words) > 1:
        text = f"the {'mover' if words[0] in OWN else 'opponent'}'s {' '.join(words[1:])}"
    else:
        text = f"{' '.join(words)}, for the mover"
    return capitalized(moment + text)


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_sides(text: str, names: Sequence[str], mover: int) -> str:
    """`The mover's walls` as `Blue's walls`."""
    seats = len(names)
    sides = {"the mover": 0, "the next seat": 1} | {f"the seat {n} turns on": n for n in range(2, seats)}
    if seats == 2:  # among more, "the opponent" names nobody
        sides |= {"the opponent": 1, "an opponent": 1}
    return re.sub(
        rf"\b({'|'.join(sides)})\b",
        lambda found: names[(mover + sides[found[1].lower()]) % seats],
        text,
        flags=re.IGNORECASE,
    )


def in_words(description: str, value: str) -> tuple[str, str]:
    """A `Whether` is answered by yes or no, and a code by what its description says that it stands for."""
    value = re.sub(r"\b\d+\.\d{3,}", lambda found: _rounded(float(found[0])), value)
    if re.search(r"(^|: )whether ", description, re.IGNORECASE) and value in ANSWERS:
        return description.replace(" (1 is yes)", "").rstrip("."), ANSWERS[value]
    if code := re.search(r", with one number for | as one number", description):
        return description[: code.start()], ""
    if legend := _LEGEND.search(description):
        meanings = dict(re.findall(_ENTRY, legend[1]))
        if value in meanings or value == "0":
            return description[: legend.start()], meanings.get(value, "none")
    return description.rstrip("."), value


def _rounded(number: float) -> str:
    return f"{number:.2g}" if number < 1 else f"{number:.1f}"
