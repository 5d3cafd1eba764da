"""What a piece of translated code may read and change, also through the functions that it calls."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gbdtbots.loading.adapters.rules.changes import CHANGING
from gbdtbots.loading.adapters.rules.functions import Function
from gbdtbots.loading.adapters.rules.syntax import stored_names

REORDERING = "sort", "reverse"


@dataclass
class Effects:
    """A field is called `.name` here, to tell it from a variable."""

    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    """The fields that change, and the variables whose lists do."""
    replaces: set[str] = field(default_factory=set)
    """The fields that are given another list, or another row. These have no dot."""


def fields_among(names: set[str]) -> set[str]:
    return {name for name in names if name.startswith(".")}


class Program:
    """All functions of a game."""

    def __init__(self, functions: list[Function]) -> None:
        self._by_name = {function.definition.name: function for function in functions}
        self._sources = {function: _sources(function.definition) for function in functions}
        self.whole = {function: Effects() for function in functions}
        """The effects of each function's body."""
        known = None
        while known != self.whole:  # a function may call itself, or one that comes later
            known = dict(self.whole)
            for function in functions:
                self.whole[function] = self.effects(function, function.definition.body)

    def callee(self, node: ast.AST) -> Function | None:
        return self._by_name.get(getattr(node.func, "id", "")) if isinstance(node, ast.Call) else None

    def effects(self, function: Function, trees: Iterable[ast.AST]) -> Effects:
        found = Effects()
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                found.reads |= self._lists_in(function, node, set())
            if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
                found.writes |= self._lists_in(function, node, set())
                if function.is_replaced(node):
                    found.replaces.add(function.part(node).field)
            elif isinstance(node, ast.Attribute) and node.attr in (*CHANGING, *REORDERING):
                found.writes |= self._lists_in(function, node.value, set())
            elif isinstance(node, ast.Call) and (callee := self.callee(node)):
                inner = self.whole[callee]
                found.reads |= fields_among(inner.reads)
                found.writes |= fields_among(inner.writes)
                found.replaces |= inner.replaces
                for parameter, argument in zip(callee.parameters, node.args, strict=False):
                    if parameter in inner.writes:
                        found.writes |= self._lists_in(function, argument, set())
        return found

    def _lists_in(self, function: Function, node: ast.AST, seen: set[str]) -> set[str]:
        """The fields and variables with which this expression's value may share a list."""
        if isinstance(node, ast.Attribute) and (name := function.part(node).field):
            return {f".{name}"}
        parts: Iterable[ast.AST] = ast.iter_child_nodes(node)
        found: set[str] = set()
        if isinstance(node, ast.Name):
            if node.id in seen or node.id in function.positions or node.id not in self._sources[function]:
                return found
            seen.add(node.id)
            found, parts = {node.id}, self._sources[function][node.id]
        elif isinstance(node, ast.Subscript):
            parts = [node.value]
        elif isinstance(node, ast.Compare | ast.UnaryOp):
            parts = []
        elif callee := self.callee(node):
            layout = function.layout
            found = {name for name in fields_among(self.whole[callee].reads) if layout.record[name[1:]].ndim}
        return found.union(*(self._lists_in(function, part, seen) for part in parts))


def _sources(definition: ast.FunctionDef) -> dict[str, list[ast.expr]]:
    """For each variable, the expressions that it gets its values from."""
    sources: dict[str, list[ast.expr]] = {name: [] for name in stored_names(definition)}
    for target, value in _bindings(definition):
        for name in stored_names(target):
            sources[name].append(value)
    return sources


def _bindings(definition: ast.FunctionDef) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in ast.walk(definition):
        if isinstance(node, ast.For):
            yield node.target, node.iter
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                targets, values = getattr(target, "elts", ()), getattr(node.value, "elts", ())
                is_paired = 0 < len(targets) == len(values)
                yield from zip(targets, values, strict=True) if is_paired else [(target, node.value)]
