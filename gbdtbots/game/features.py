"""What a column of features means."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    """One `uint8` column. A model finds it by `name`, and refuses it if its meaning has changed."""

    name: str
    """Letters, digits and underscores."""
    description: str = ""
    version: str = "1"
    """Change this whenever the same position would get another code."""
    offset: int = 0
    """For whole numbers that may be negative: code = number + offset."""
    bins: tuple[float, ...] = ()
    """For any other number, ascending cuts: code = how many cuts lie below the number."""

    @property
    def meaning(self) -> tuple[str, int, tuple[float, ...]]:
        return self.version, self.offset, self.bins

    def threshold(self, code: int) -> float:
        """The test `column <= code` as `number <= threshold`, in the game's own units."""
        if self.bins:
            return self.bins[code] if code < len(self.bins) else float("inf")
        return int(code) - self.offset
