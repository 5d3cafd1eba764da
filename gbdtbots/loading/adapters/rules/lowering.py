"""Statements and displays in the plainer forms that Numba compiles. None of this needs a name's value."""

import ast
from abc import ABC, abstractmethod
from typing import Any

from gbdtbots.loading.adapters.rules.advice import RefusalError
from gbdtbots.loading.adapters.rules.lists import present
from gbdtbots.loading.adapters.rules.syntax import (
    Known,
    as_loops,
    assigned,
    expression,
    is_comprehension,
    statements,
    within,
)

_FILLING = "append", "add", "extend", "insert", "update"


def lower(definition: ast.FunctionDef, file: ast.Module) -> None:
    """Inner functions are left for their own turn."""
    nodes = list(within(definition))
    results = [node.value for node in nodes if isinstance(node, ast.Return)]
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
        if loop := next(filter(_is_endless, nodes), None):
            raise RefusalError("A generator is run to its end at once. Give this loop an end.", loop)
        _Listing().rewrite(definition)
    elif len(results) > 1 and all(results) and any(map(_is_empty_list, results)):
        _Listing().rewrite(definition)
    _Lowering(definition, file).generic_visit(definition)


def _is_endless(node: ast.AST) -> bool:
    forever = isinstance(node, ast.While) and isinstance(node.test, ast.Constant)
    return forever and not any(isinstance(part, ast.Break | ast.Return) for part in within(node))


def _is_empty_list(node: ast.AST | None) -> bool:
    return isinstance(node, ast.List) and not node.elts


def _is_empty_set(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "set" and not node.args


class Collecting(ast.NodeTransformer, ABC):
    """Makes a function hand over, one by one, the items that it would return or yield."""

    first: str
    none_yet: str
    last: str

    @abstractmethod
    def one(self, item: ast.expr) -> list[ast.stmt]: ...

    def rewrite(self, definition: ast.FunctionDef) -> None:
        self.generic_visit(definition)
        definition.body[:0] = statements(self.first, definition)
        definition.body += statements(self.last, definition)

    def each(self, items: Any) -> list[ast.stmt]:
        if is_comprehension(items):
            return as_loops(items, self.one(items.elt))
        if isinstance(items, ast.List | ast.Tuple):
            parts = (
                self.each(item.value) if isinstance(item, ast.Starred) else self.one(item)
                for item in items.elts
            )
            return [statement for part in parts for statement in part]
        if isinstance(items, ast.IfExp):
            branches = (self.each(branch) or [ast.Pass()] for branch in (items.body, items.orelse))
            return [ast.copy_location(ast.If(items.test, *branches), items)]
        if isinstance(items, ast.BoolOp) and isinstance(items.op, ast.Or):
            first, *others = map(self.each, items.values)
            return first + [ast.If(expression(self.none_yet, items), other, []) for other in others if other]
        loop: Any = statements("for item__ in ITEMS: pass", items, ITEMS=items)[0]
        loop.body = self.one(expression("item__", items))
        return [loop]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        return [*(self.each(node.value) if node.value else []), *statements(self.last, node)]

    def visit_Expr(self, node: ast.Expr) -> Any:
        if isinstance(node.value, ast.Yield) and node.value.value:
            return self.one(node.value.value)
        if isinstance(node.value, ast.YieldFrom):
            return self.each(node.value.value) or ast.Pass()
        return node


class _Listing(Collecting):
    """Numba's generators leak what they hold when a loop breaks, and it has no type for `return []`."""

    first, none_yet, last = "items__ = []", "not items__", "return items__"

    def one(self, item: ast.expr) -> list[ast.stmt]:
        return statements("items__.append(ITEM)", item, ITEM=item)


def _fillings(tree: ast.AST) -> list[tuple[str, str, ast.expr]]:
    """The name, the method and the last argument of each call such as `seen.add(cell)`."""
    return [
        (node.func.value.id, node.func.attr, node.args[-1])
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args
        if node.func.attr in _FILLING and isinstance(node.func.value, ast.Name)
    ]


class _Lowering(ast.NodeTransformer):
    def __init__(self, definition: ast.FunctionDef, file: ast.Module) -> None:
        self._definition, self._file = definition, file
        self._names: dict[ast.expr, str] = {}
        """What each value is assigned to."""
        self._begun_empty: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    # Compiled code need only fail. The interpreter then fails too, with the message.

    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        return ast.copy_location(ast.Raise(Known(ValueError), None), node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.msg = None
        return self.generic_visit(node)

    # Assignments

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self._names.update({value: name for name, value in assigned(node)})
        self._begun_empty.update(name for name, value in assigned(node) if name and _is_empty_list(value))
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """Numba learns what an empty list holds from `extend`, but not from `+=`."""
        name = getattr(node.target, "id", "")
        if isinstance(node.op, ast.Add) and name in self._begun_empty:
            return self.generic_visit(statements(f"{name}.extend(ITEMS)", node, ITEMS=node.value)[0])
        return self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        if isinstance(node.ctx, ast.Store):
            raise RefusalError("Take a slice in place of the name with a star.", node)
        return self.generic_visit(node)

    def visit_While(self, node: ast.While) -> ast.AST:
        if _assigns(node.test) and not node.orelse:
            node.body[:0] = statements("if not TEST: break", node.test, TEST=node.test)
            node.test = ast.Constant(True)
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> Any:
        node.body[:0] = _narrowing(node.test, ast.IsNot, ast.And)
        node.orelse[:0] = _narrowing(node.test, ast.Is, ast.Or)
        before: list[ast.stmt] = []
        if _assigns(node.test):
            before, node.test = _tested(node.test), expression("holds__", node)
        return [*map(self.generic_visit, before), self.generic_visit(node)]

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """As in `cell is not None and self.cells[cell]`."""
        names = _compared_with_none(node, ast.IsNot, ast.And) + _compared_with_none(node, ast.Is, ast.Or)
        for part in ast.walk(node):
            if isinstance(part, ast.Subscript) and getattr(part.slice, "id", "") in names:
                part.slice = expression("PRESENT(INDEX)", part, PRESENT=Known(present), INDEX=part.slice)
        return self.generic_visit(node)

    # Lists

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        items = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        return expression("SET(ITEMS)", node, SET=Known(set), ITEMS=items)

    def visit_ListComp(self, node: ast.expr) -> ast.expr:
        return node  # it becomes a function

    def visit_GeneratorExp(self, node: ast.expr) -> ast.expr:
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        for empty, other, test in ((node.orelse, node.body, "TEST"), (node.body, node.orelse, "not TEST")):
            if _is_empty_list(empty):
                template = f"[each__ for once__ in (0,) if {test} for each__ in ITEMS]"
                return expression(template, node, TEST=node.test, ITEMS=other)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        if (
            len(sides) == 2
            and isinstance(node.ops[0], ast.Eq | ast.NotEq)
            and any(map(_is_empty_list, sides))
        ):
            node.left, *node.comparators = (
                expression("LEN(SIDE)", node, LEN=Known(len), SIDE=side) for side in sides
            )
        return self.generic_visit(node)

    def visit_List(self, node: ast.List) -> Any:
        if not node.elts:
            return self._empty(node, "append", "[ITEM] * 0")
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load) or not any(isinstance(item, ast.Starred) for item in node.elts):
            return node
        whole, *others = (
            _as_list(item.value) if isinstance(item, ast.Starred) else expression("[ITEM]", item, ITEM=item)
            for item in node.elts
        )
        for other in others:
            whole = expression("WHOLE + OTHER", node, WHOLE=whole, OTHER=other)
        return whole

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return (
            self._empty(node, "add", "set([ITEM] * 0)") if _is_empty_set(node) else self.generic_visit(node)
        )

    def _empty(self, node: ast.expr, method: str, template: str) -> ast.expr:
        """Numba learns what it holds only if this function fills it. If not, see how the file does."""
        name = self._names.get(node, "")
        for part in within(self._definition, comprehensions=False) if name else ():
            grown: Any = part.target if isinstance(part, ast.AugAssign) else None
            grown = part.value if isinstance(part, ast.Attribute) and part.attr in _FILLING else grown
            if getattr(grown, "id", "") == name:
                return node
        items = [(filled, item) for filled, how, item in _fillings(self._file) if how == method]
        likely = [item for filled, item in items if filled == name.partition("__")[0]]
        likely += [item for _, item in items if method == "add"]
        parts = getattr(likely[0], "elts", ()) if likely and isinstance(likely[0], ast.Tuple) else ()
        return expression(template, node, ITEM=expression("0," * len(parts) or "0", node))


def _as_list(items: ast.expr) -> ast.expr:
    return expression("LIST(ITEMS)", items, LIST=Known(list), ITEMS=items)


def _compared_with_none(test: ast.expr, how: type, joined: type) -> list[str]:
    parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, joined) else [test]
    compared = (
        getattr(part.left, "target", part.left)
        for part in parts
        if isinstance(part, ast.Compare) and isinstance(part.ops[0], how)
        if getattr(part.comparators[0], "value", 0) is None
    )
    return [each.id for each in compared if isinstance(each, ast.Name)]


def _narrowing(test: ast.expr, how: type, joined: type) -> list[ast.stmt]:
    """Tells Numba which names are not None in one branch of this test."""
    lines = (f"{name} = PRESENT({name})" for name in _compared_with_none(test, how, joined))
    return statements("\n".join(lines), test, PRESENT=Known(present))


def _assigns(test: ast.expr) -> bool:
    return any(isinstance(node, ast.NamedExpr) for node in within(ast.Expr(test), comprehensions=False))


def _tested(test: ast.expr) -> list[ast.stmt]:
    """Statements that set `holds__` to a test's result, without `:=`, whose value Numba loses track of."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return [*_tested(test.operand), *statements("holds__ = not holds__", test)]
    if isinstance(test, ast.BoolOp):
        steps = _tested(test.values[0])
        for value in test.values[1:]:
            branch: Any = statements(
                "if not holds__: pass" if isinstance(test.op, ast.Or) else "if holds__: pass", test
            )[0]
            branch.body = _tested(value)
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

    last = statements("holds__ = True if TEST else False", test, TEST=Hoisting().visit(test))
    return hoisted + last
