"""What the names of one function stand for: a variable, the position, or something known before play."""

import ast
import builtins
import inspect
from collections.abc import Mapping
from copy import copy, deepcopy
from types import FunctionType
from typing import Any

from gbdtbots.game import Rules
from gbdtbots.loading.adapters.rules import constants, syntax
from gbdtbots.loading.adapters.rules.layout import Layout

POSITION = object()
"""Stands for the position among what is known of a function's variables."""


class Names:
    def __init__(self, function: FunctionType, known: Mapping[str, Any], layout: Layout) -> None:
        self.known = dict(known)
        """The variables that hold `POSITION`, or one constant object."""
        captured = (cell.cell_contents for cell in function.__closure__ or ())
        closure = dict(zip(function.__code__.co_freevars, captured, strict=True))
        self.outer = vars(builtins) | function.__globals__ | closure
        """What the function sees around it."""
        self.variables: list[str] = []
        """Each as often as it is given a value."""
        self._start: Rules = layout.start
        self._fields = layout.fields

    def read_variables(self, definition: ast.FunctionDef) -> None:
        """Also follows aliases, such as `grid = self.grid` and `trial = copy(self)`."""
        self.variables = syntax.stored_names(definition)
        assignments = (node for node in ast.walk(definition) if isinstance(node, ast.Assign))
        for node in sorted(assignments, key=lambda node: getattr(node, "lineno", 0)):
            for name, value in syntax.assigned(node):
                if self.variables.count(name) != 1:
                    continue
                if value is node.value and (self.is_position(value) or self.copies_position(value)):
                    self.known[name] = POSITION
                elif constants.is_object(found := self.looked_up(value)):
                    self.known[name] = found

    def looked_up(self, node: ast.expr) -> Any:
        """The value of a dotted name, if it is known."""
        if isinstance(node, ast.Attribute):
            if not self.is_position(node.value):
                return getattr(self.looked_up(node.value), node.attr, None)
            is_worked_out = isinstance(inspect.getattr_static(self._start, node.attr, None), property)
            is_fixed = node.attr not in self._fields and not is_worked_out
            return getattr(self._start, node.attr, None) if is_fixed else None
        if not isinstance(node, ast.Name) or self.is_position(node):
            return None
        return self.known.get(node.id, None if node.id in self.variables else self.outer.get(node.id))

    def copies_position(self, node: ast.expr) -> bool:
        if not (isinstance(node, ast.Call) and len(node.args) == 1 and self.is_position(node.args[0])):
            return False
        return self.looked_up(node.func) in (copy, deepcopy)

    def is_constant(self, name: str) -> bool:
        return self.known.get(name, POSITION) is not POSITION

    def is_position(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and self.known.get(node.id) is POSITION

    def positions(self) -> list[str]:
        """The first is the function's own."""
        return [name for name, value in self.known.items() if value is POSITION]

    def has_methods(self, node: ast.expr) -> bool:
        """Whether the expression is an object whose methods are translated, and no list."""
        is_super = isinstance(node, ast.Call) and self.looked_up(node.func) is super
        return is_super or self.is_position(node) or hasattr(self.looked_up(node), "__dict__")
