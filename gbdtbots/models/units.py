"""Feature codes as text in the game's own units."""

from gbdtbots.game import Feature


def number_text(number: float) -> str:
    return f"{number:.6g}" if abs(number) < 1e5 else f"{number:.12g}"


def value_text(feature: Feature, code: int) -> str:
    """What a code stands for: a whole number, or the range of its bin."""
    if not feature.bins:
        return str(code - feature.offset)
    if code == 0:
        return f"≤ {number_text(feature.bins[0])}"
    if code >= len(feature.bins):
        return f"> {number_text(feature.bins[-1])}"
    return f"{number_text(feature.bins[code - 1])} to {number_text(feature.bins[code])}"


def typical_value(feature: Feature, code: int) -> float:
    """One number for a code: the middle of its bin, or the only edge of an outer bin."""
    if not feature.bins:
        return code - feature.offset
    edges = feature.bins[max(min(code, len(feature.bins)) - 1, 0) : code + 1]
    return sum(edges) / len(edges)
