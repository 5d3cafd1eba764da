"""A function whose names are resolved, as the later steps of the translation see it."""

import ast
from dataclasses import dataclass
from typing import Any, NamedTuple

from gbdtbots.loading.adapters.rules.layout import Layout


class FieldPart(NamedTuple):
    """What `self.hands`, `self.hands[0]` or `self.hands[0][1]` is."""

    field: str
    """Empty for any other expression."""
    depth: int
    """How many more indices it takes to reach a number."""


def field_part(node: ast.AST, positions: list[str], layout: Layout) -> FieldPart:
    if isinstance(node, ast.Subscript):
        field, depth = field_part(node.value, positions, layout)
        return FieldPart(field, depth - (not isinstance(node.slice, ast.Slice)) if field else 0)
    if (
        isinstance(node, ast.Attribute)
        and getattr(node.value, "id", None) in positions
        and node.attr in layout.fields
    ):
        return FieldPart(node.attr, layout.record[node.attr].ndim)
    return FieldPart("", 0)


@dataclass(eq=False)
class Function:
    definition: ast.FunctionDef
    file: str
    module: dict[str, Any]
    layout: Layout
    positions: list[str]
    """The variables that hold the position, or a copy of it."""
    is_ours: bool
    """The package's own loops are written for Numba, and need no guards."""
    is_generator: bool

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in self.definition.args.args]

    def part(self, node: ast.AST) -> FieldPart:
        return field_part(node, self.positions, self.layout)

    def is_replaced(self, target: ast.AST) -> bool:
        """Whether a store to this target puts another list into the position."""
        field, depth = self.part(target)
        is_slice = isinstance(getattr(target, "slice", None), ast.Slice)
        return depth > (field in self.layout.of_tuples) and not is_slice
