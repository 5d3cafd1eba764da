"""Small tools for Python's syntax trees."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple


@dataclass(eq=False)
class Known(ast.expr):
    """An expression whose value is known before the game is played."""

    value: Any = None
    position: ast.expr | None = None
    """Of a method of the rules: the position that it was read from."""
    _fields = ()

    def __deepcopy__(self, memo: Any) -> "Known":
        return self


@dataclass(eq=False)
class Translated(ast.expr):
    """Lets a rewrite call a function that is translated already."""

    name: str = ""
    _fields = ()


class Parsed(NamedTuple):
    tree: ast.Module
    functions: dict[int, ast.FunctionDef]
    """By their first line, which is that of the first decorator."""


@lru_cache(maxsize=32)
def parsed(source: str) -> Parsed:
    tree = ast.parse(source)
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    first_lines = {
        min([each.lineno, *(node.lineno for node in each.decorator_list)]): each for each in functions
    }
    return Parsed(tree, first_lines)


def is_comprehension(node: ast.AST | None) -> bool:
    return isinstance(node, ast.ListComp | ast.GeneratorExp)


def within(scope: ast.AST, comprehensions: bool = True) -> Iterator[ast.AST]:
    """All below this node, but not what inner functions hold."""
    for node in ast.iter_child_nodes(scope):
        yield node
        is_scope = is_comprehension(node) or isinstance(node, ast.SetComp)
        if not isinstance(node, ast.FunctionDef) and (comprehensions or not is_scope):
            yield from within(node, comprehensions)


def parameters(names: list[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def stored_names(tree: ast.AST) -> list[str]:
    """Each as often as it is given a value."""
    nodes = list(ast.walk(tree))
    names = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return names + [node.arg for node in nodes if isinstance(node, ast.arg)]


def loaded_names(tree: ast.AST) -> set[str]:
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }


def assigned(assignment: Any) -> list[tuple[str, ast.expr]]:
    """Each target's name, if it has one, with its value. `a, b = 1, 2` gives two."""
    target, value = assignment.targets[0], assignment.value
    targets, values = getattr(target, "elts", ()), getattr(value, "elts", ())
    pairs = zip(targets, values, strict=True) if 0 < len(targets) == len(values) else [(target, value)]
    return [(getattr(target, "id", ""), value) for target, value in pairs]


def bound_names(tree: ast.AST) -> set[str]:
    return {*stored_names(tree), *(node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))}


def free_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - bound_names(tree)


def name(text: str) -> ast.Name:
    return ast.Name(text, ast.Load())


def statements(template: str, at: Any, **parts: ast.expr) -> list[ast.stmt]:
    """`template`, on the line of `at`, with `parts` in place of the names in capitals."""

    class Filling(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        for place in node._attributes:
            vars(node).pop(place, None)
        ast.copy_location(node, at)
    filled: ast.Module = Filling().visit(tree)
    return filled.body


def expression(template: str, at: Any, **parts: ast.expr) -> ast.expr:
    return statements(template, at, **parts)[0].value  # type: ignore[attr-defined, no-any-return]


def as_loops(comprehension: Any, body: list[ast.stmt]) -> list[ast.stmt]:
    """The loops and tests of a comprehension around `body`."""
    for generator in reversed(comprehension.generators):
        for test in reversed(generator.ifs):
            body = [ast.copy_location(ast.If(test, body, []), test)]
        body = [ast.copy_location(ast.For(generator.target, generator.iter, body, []), comprehension)]
    return body
