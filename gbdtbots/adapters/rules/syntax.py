"""Pieces of Python in the plainer forms that Numba compiles well."""

import ast
from typing import Any

HOLDS = "holds__"
_REDUCTIONS = {
    "all": ("pass", "if not ITEM: return False", "return True"),
    "any": ("pass", "if ITEM: return True", "return False"),
    "sum": ("total__ = 0", "total__ += ITEM", "return total__"),
}


def is_comprehension(node: ast.AST | None) -> bool:
    return isinstance(node, ast.ListComp | ast.GeneratorExp)


def parameters(names: list[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def bound_names(tree: ast.AST) -> set[str]:
    names = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    names |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    return names | {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}


def free_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - bound_names(tree)


def statements(template: str, at: Any, **parts: ast.expr) -> list[ast.stmt]:
    """`template`, on the line of `at`, with `parts` in place of the names in capitals."""

    class Filling(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    filled: ast.Module = Filling().visit(tree)
    return filled.body


def as_loops(comprehension: Any, body: list[ast.stmt]) -> list[ast.stmt]:
    """The loops and tests of a comprehension around `body`."""
    for generator in reversed(comprehension.generators):
        for test in reversed(generator.ifs):
            body = [ast.copy_location(ast.If(test, body, []), test)]
        body = [ast.copy_location(ast.For(generator.target, generator.iter, body, []), comprehension)]
    return body


def reduction(kind: str, comprehension: Any, name: str, free: list[str]) -> Any:
    before, each, after = (
        statements(part, comprehension, ITEM=comprehension.elt) for part in _REDUCTIONS[kind]
    )
    definition: Any = statements(f"def {name}(): pass", comprehension)[0]
    definition.args, definition.body = parameters(free), [*before, *as_loops(comprehension, each), *after]
    return definition


def assigns(test: ast.expr) -> bool:
    return any(isinstance(node, ast.NamedExpr) for node in ast.walk(test))


def tested(test: ast.expr) -> list[ast.stmt]:
    """Statements that set HOLDS to a test's result, without `:=`, whose value Numba loses track of."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return [*tested(test.operand), *statements(f"{HOLDS} = not {HOLDS}", test)]
    if isinstance(test, ast.BoolOp):
        steps = tested(test.values[0])
        for value in test.values[1:]:
            branch: Any = statements(f"if {'not' * isinstance(test.op, ast.Or)} {HOLDS}: pass", test)[0]
            branch.body = tested(value)
            steps.append(branch)
        return steps
    hoisted: list[ast.stmt] = []

    class Hoisting(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            if isinstance(node, ast.IfExp | ast.BoolOp) or is_comprehension(node):
                return node  # its parts may never be reached
            if not isinstance(node := self.generic_visit(node), ast.NamedExpr):
                return node
            hoisted.append(ast.copy_location(ast.Assign([node.target], node.value), node))
            return ast.Name(node.target.id, ast.Load())

    last = statements(f"{HOLDS} = True if TEST else False", test, TEST=Hoisting().visit(test))
    return hoisted + last
