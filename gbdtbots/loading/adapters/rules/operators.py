"""Operators and library calls, each replaced by an operation that has Python's meaning."""

import ast
import operator
from contextlib import suppress
from typing import Any

from gbdtbots.loading.adapters.rules import arithmetic, cards, lists, syntax
from gbdtbots.loading.adapters.rules.functions import Function
from gbdtbots.loading.adapters.rules.namespace import Namespace

_OPERATIONS: dict[type, tuple[Any, Any]] = {
    ast.Add: (operator.add, lists.add),
    ast.Sub: (operator.sub, arithmetic.subtract),
    ast.Mult: (operator.mul, lists.multiply),
    ast.Div: (operator.truediv, arithmetic.divide),
    ast.FloorDiv: (operator.floordiv, arithmetic.floor_divide),
    ast.Pow: (operator.pow, arithmetic.power),
    ast.LShift: (operator.lshift, arithmetic.shift_left),
    ast.RShift: (operator.rshift, arithmetic.shift_right),
    ast.USub: (operator.neg, arithmetic.negate),
    ast.Invert: (operator.invert, arithmetic.invert),
    ast.Mod: (operator.mod, None),
    ast.BitAnd: (operator.and_, None),
    ast.BitOr: (operator.or_, None),
    ast.BitXor: (operator.xor, None),
}
"""Python's operation, for constants, and the compiled one. None where Numba's own is right."""
_IN_PLACE = {ast.Add: lists.add_in_place, ast.Sub: lists.subtract_in_place, ast.Mult: lists.multiply_in_place}
LARGEST_FOLDED_POWER = 1024


class Operators(ast.NodeTransformer):
    def __init__(self, function: Function, namespace: Namespace) -> None:
        self._function, self._namespace, self._call = function, namespace, namespace.call
        assignments = (node for node in ast.walk(function.definition) if isinstance(node, ast.Assign))
        self._begun_empty = {
            name for node in assignments for name, value in syntax.assigned(node) if self._is_empty(value)
        }
        """Numba gives these lists a type that holds all that the function adds to them."""

    def _is_empty(self, node: ast.expr) -> bool:
        is_set = self._namespace.called(node) is set and not getattr(node, "args", None)
        return is_set or (isinstance(node, ast.List) and not node.elts)

    def visit(self, node: Any) -> Any:
        if (value := folded(node)) is not None:
            fits = isinstance(value, float) or arithmetic.LOWEST <= value <= arithmetic.HIGHEST
            found = ast.Constant(value) if fits else self._call(arithmetic.too_large, ast.Constant(0))
        else:
            found = super().visit(node)
        return ast.copy_location(found, node)

    # Arithmetic

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_fraction = isinstance(node.op, ast.Pow) and _has_minus(node.right)
        self.generic_visit(node)
        operation = arithmetic.negative_power if is_fraction else _OPERATIONS.get(type(node.op), (0, None))[1]
        return self._call(operation, node.left, node.right) if operation else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            node.operand = self._test(node.operand)
            return node
        self.generic_visit(node)
        return (
            self._call(_OPERATIONS[type(node.op)][1], node.operand) if type(node.op) in _OPERATIONS else node
        )

    def visit_AugAssign(self, node: Any) -> ast.stmt:
        operation = _IN_PLACE.get(type(node.op)) or _OPERATIONS.get(type(node.op), (0, None))[1]
        node.value = self.visit(node.value)
        if operation:
            return ast.Assign([node.target], self._call(operation, syntax.name(node.target.id), node.value))
        return node  # type: ignore[no-any-return]

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = self._namespace.called(node)
        is_fraction = function is pow and _has_minus(node.args[-1])
        self.generic_visit(node)
        is_plain = not node.keywords and not any(isinstance(each, ast.Starred) for each in node.args)
        if is_plain and (operation := arithmetic.IN_PLACE_OF.get((function, len(node.args)))):
            return self._call(arithmetic.negative_power if is_fraction else operation, *node.args)
        if function is enumerate and [keyword.arg for keyword in node.keywords] == ["start"]:
            node.args.append(node.keywords.pop().value)
        if function is zip and [keyword.arg for keyword in node.keywords] == ["strict"]:
            given = ast.Tuple(node.args, ast.Load())
            checked = self._call(lists.equally_long, given, node.keywords.pop().value)
            node.args = [ast.Starred(checked, ast.Load())]
        if function is bool:
            node.args = [self._call(lists.testable, each) for each in node.args]
        if getattr(function, "__module__", None) == "math":
            return self._call(arithmetic.finite, node)
        if isinstance(node.func, ast.Attribute) and node.args:
            self._check_added(node.func, node.args)
        return node

    def _check_added(self, method: ast.Attribute, arguments: list[ast.expr]) -> None:
        owner = method.value
        is_repeatable = not any(isinstance(part, ast.Attribute) for part in ast.walk(owner))
        if not is_repeatable or getattr(owner, "id", None) in self._begun_empty:
            return
        if any(isinstance(part, ast.Call) and not self._namespace.called(part) for part in ast.walk(owner)):
            return
        if method.attr in ("append", "insert", "add"):
            arguments[-1] = self._call(lists.item_for, owner, arguments[-1])
        elif method.attr == "extend":
            arguments[-1] = self._call(lists.items_for, owner, arguments[-1])

    # Comparisons and truth

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        sides, first = [node.left, *node.comparators], node.ops[0]
        if len(sides) == 2 and isinstance(first, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            test = self._call(lists.equal if isinstance(first, ast.Eq | ast.NotEq) else lists.among, *sides)
            return ast.UnaryOp(ast.Not(), test) if isinstance(first, ast.NotEq | ast.NotIn) else test
        if not any(map(self._is_number, sides)):
            operand = cards.no_row if isinstance(first, ast.Is | ast.IsNot) else lists.as_list
            node.left, *node.comparators = (self._call(operand, side) for side in sides)
        return node

    def _is_number(self, node: ast.expr) -> bool:
        field, depth = self._function.part(node)
        return isinstance(node, ast.Constant | ast.Compare | ast.UnaryOp) or bool(field and not depth)

    def _test(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp):
            node.values = [*map(self._test, node.values)]
            return node
        is_sure = self._is_number(node)
        return self.visit(node) if is_sure else self._call(lists.testable, self.visit(node))

    def _with_test(self, node: Any) -> Any:
        test, node.test = self._test(node.test), ast.Constant(True)
        self.generic_visit(node)
        node.test = test
        return node

    visit_If = visit_While = visit_IfExp = visit_Assert = _with_test  # noqa: N815

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        node.values = [
            self.visit(each)
            if each is node.values[-1] or self._is_number(each)
            else self._call(lists.no_array, self.visit(each))
            for each in node.values
        ]
        return node


def _has_minus(node: ast.expr) -> bool:
    value = folded(node)
    return value < 0 if value is not None else isinstance(getattr(node, "op", None), ast.USub)


def folded(node: ast.AST) -> Any:
    """The value of arithmetic on constants, which may pass 64 bits on the way. Otherwise None."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, int | float) else None
    if not isinstance(node, ast.BinOp | ast.UnaryOp) or type(node.op) not in _OPERATIONS:
        return None
    operands = [folded(each) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    if None in operands or (isinstance(node.op, ast.Pow | ast.LShift) and operands[1] > LARGEST_FOLDED_POWER):
        return None
    with suppress(ArithmeticError, TypeError, ValueError):  # the line may never be reached
        value = _OPERATIONS[type(node.op)][0](*operands)
        return value if isinstance(value, int | float) else None
    return None
