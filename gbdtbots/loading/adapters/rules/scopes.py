"""Inner functions and comprehensions. Numba's closures are frail, so each becomes a function of its own.

Once no two scopes share a name, what such a function needs from outside is just the names that it reads and
does not set.
"""

import ast
from typing import Any

from gbdtbots.loading.adapters.rules.syntax import bound_names, expression, free_names, statements, within


def separate(definition: ast.FunctionDef) -> None:
    """Gives the variables of each inner scope names of their own. See `written_name`."""
    innermost_first = list(ast.walk(definition))[:0:-1]
    for number, scope in enumerate(innermost_first):
        if isinstance(scope, ast.FunctionDef):
            own = {argument.arg for argument in ast.walk(scope.args) if isinstance(argument, ast.arg)}
            own |= _set_within(scope) - _nonlocal_within(scope)
            _rename(scope, own, number, [*scope.args.defaults])
        elif isinstance(scope, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            own = set().union(*(bound_names(loop.target) for loop in scope.generators))
            _rename(scope, own, number, [scope.generators[0].iter])
    _box_nonlocals(definition)


def written_name(name: str) -> str:
    return name.rpartition("__")[0]


def _set_within(scope: ast.FunctionDef) -> set[str]:
    names = (node for node in within(scope, comprehensions=False) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _nonlocal_within(scope: ast.FunctionDef) -> set[str]:
    return {name for node in within(scope) if isinstance(node, ast.Nonlocal) for name in node.names}


def _rename(scope: ast.AST, names: set[str], number: int, outside: list[ast.expr]) -> None:
    kept = {node for part in outside for node in ast.walk(part)}
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and node.id in names and node not in kept:
            node.id += f"__{number}"
        elif isinstance(node, ast.arg) and node.arg in names:
            node.arg += f"__{number}"


def _box_nonlocals(definition: ast.FunctionDef) -> None:
    """A number that an inner function sets goes into a list, which both can then change."""
    given = {argument.arg for argument in definition.args.args}
    inner = inner_functions(definition).values()
    own = given | _set_within(definition)
    boxed = own & {name for scope in inner for name in _nonlocal_within(scope) & _set_within(scope)}

    class Boxing(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id not in boxed:
                return node
            item: Any = expression(f"{node.id}__box[0]", node)
            item.ctx = node.ctx
            return item  # type: ignore[no-any-return]

        def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
            return ast.copy_location(ast.Pass(), node) if own.issuperset(node.names) else node

    Boxing().generic_visit(definition)
    for name in sorted(boxed):
        definition.body[:0] = statements(f"{name}__box = [{name if name in given else 0}]", definition)


def inner_functions(definition: ast.FunctionDef) -> dict[str, ast.FunctionDef]:
    found = (node for node in ast.walk(definition) if isinstance(node, ast.FunctionDef))
    return {node.name: node for node in found if node is not definition}


def needed_names(tree: ast.AST, reads: dict[str, set[str]]) -> set[str]:
    """What it reads from outside, also through the inner functions that it calls, which read these."""
    names = list(free_names(tree))
    for name in names:
        names += reads.get(name, set()) - set(names)
    return set(names) - reads.keys()
