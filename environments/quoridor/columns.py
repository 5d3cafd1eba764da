"""Declares features one by one, and gives each its index for the kernels."""

from gbdtbots.game import Feature

SIGNED = 100
"""The offset of every column that may be negative."""
OWN, OPPONENT = 0, 1


class Columns:
    def __init__(self) -> None:
        self.features: list[Feature] = []

    def add(self, name: str, description: str, offset: int = 0) -> int:
        self.features.append(Feature(name, description, offset=offset))
        return len(self.features) - 1

    def add_pair(self, name: str, description: str, offset: int = 0) -> int:
        """A column for each side, at the index plus OWN or OPPONENT. `{}` in the description is the side."""
        first = self.add(f"own_{name}", description.format("the mover"), offset)
        self.add(f"opponent_{name}", description.format("the opponent"), offset)
        return first
