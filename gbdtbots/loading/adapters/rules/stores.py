"""Assignments as Python means them.

In Python, `self.hand = cards` makes both names hold one list, and leaves the old list to whoever holds it.
Compiled, the position's list stays where it is and is filled. That is the same unless something else holds
the old list or the new one, so each such assignment tests this, and leaves the other case to the interpreter.
"""

import ast
from copy import deepcopy
from itertools import combinations
from typing import Any

from gbdtbots.loading.adapters.rules import arithmetic, lists, runtime, syntax
from gbdtbots.loading.adapters.rules.effects import Program
from gbdtbots.loading.adapters.rules.flow import Liveness
from gbdtbots.loading.adapters.rules.functions import Function
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.signals import InterpreterNeededError
from gbdtbots.loading.adapters.rules.syntax import loaded_names, statements, stored_names

SHARED = "A field's list is replaced while it or the new one is held elsewhere. Copy it with list(...)."


class Stores(ast.NodeTransformer):
    """Leaves only assignments with one target each, and no `+=` but on a variable."""

    def __init__(
        self, function: Function, program: Program, namespace: Namespace, risky: dict[ast.AST, str]
    ) -> None:
        """The `risky` statements are always left to the interpreter, with this advice."""
        self._function, self._program, self._namespace, self._risky = function, program, namespace, risky
        self._live = Liveness(function.definition)
        self._looped_over: list[str] = []
        self._call = namespace.call
        given = stored_names(function.definition)
        self._callers_lists = {name for name in function.parameters if given.count(name) == 1}

    def visit(self, node: Any) -> Any:
        if not isinstance(node, ast.stmt):
            return node
        guards = (
            self._give_up(node, [self._call(runtime.always)], self._risky[node])
            if node in self._risky
            else []
        )
        guards += self._guard_calls(node)
        steps = super().visit(node)
        steps = guards + (steps if isinstance(steps, list) else [steps])
        return [step if hasattr(step, "lineno") else ast.copy_location(step, node) for step in steps]

    def _give_up(self, node: ast.stmt, tests: list[ast.expr], advice: str = SHARED) -> list[ast.stmt]:
        if not tests:
            return []
        return statements(
            f"if TEST: raise ERROR({self._namespace.site(self._function, node, advice)})",
            node,
            TEST=ast.BoolOp(ast.Or(), tests) if len(tests) > 1 else tests[0],
            ERROR=self._namespace.constant(InterpreterNeededError),
        )

    def _keep(self, value: ast.expr, steps: list[ast.stmt]) -> ast.expr:
        """A variable with this value, worked out now."""
        name = self._namespace.new_name("kept")
        steps.append(ast.Assign([ast.Name(name, ast.Store())], value))
        return syntax.name(name)

    def _shared_with(self, value: ast.expr, names: set[str]) -> list[ast.expr]:
        holders = sorted({*names, *self._looped_over} - {*self._function.positions})
        return [self._call(lists.shares, value, syntax.name(name)) for name in holders]

    # Lists that a called function replaces

    def _guard_calls(self, node: ast.stmt) -> list[ast.stmt]:
        is_compound = isinstance(node, ast.If | ast.While | ast.For)
        head: Any = getattr(node, "test", getattr(node, "iter", None)) if is_compound else node
        tests: list[ast.expr] = []
        for call in ast.walk(head):
            if not (callee := self._program.callee(call)) or not (
                fields := self._program.whole[callee].replaces
            ):
                continue
            passed = {part for each in call.args for part in ast.walk(each)}  # type: ignore[attr-defined]
            around = [part for part in ast.walk(head) if part not in passed]
            live = self._live.before[node]
            if not is_compound:
                live = live & (self._live.after[node] | {getattr(part, "id", "") for part in around})
            if any(self._function.part(part).field in fields for part in around) or (
                isinstance(node, ast.While) and self._gets_lists(node, live, fields)
            ):
                tests.append(self._call(runtime.always))
            for position in sorted(loaded_names(call) & {*self._function.positions}):
                for field in sorted(fields):
                    tests += self._shared_with(syntax.expression(f"{position}.{field}", node), live)
        return self._give_up(node, tests)

    def _gets_lists(self, loop: ast.While, live: set[str], fields: set[str]) -> bool:
        """Whether a variable may come to hold one of these fields after the loop's first test."""
        held = self._program.effects(self._function, map(syntax.name, live & {*stored_names(loop)})).reads
        return any(f".{field}" in held for field in fields)

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        steps: list[ast.stmt] = []
        outer = list(self._looped_over)
        if self._program.effects(self._function, node.body).replaces:
            node.iter = self._hold(node.iter, steps)
        if not all(isinstance(target, ast.Name) for target in _leaves(node.target)):
            item = self._namespace.new_name("item")
            first = ast.copy_location(ast.Assign([node.target], syntax.name(item)), node)
            self._live.before[first] = self._live.after[first] = self._live.before[node.body[0]]
            node.target, node.body = ast.Name(item, ast.Store()), [first, *node.body]
        self.generic_visit(node)
        self._looped_over = outer
        return [*steps, node]

    def _hold(self, items: Any, steps: list[ast.stmt]) -> Any:
        """Names the lists that a loop reads, since the loop holds them too."""
        if self._namespace.called(items) in (enumerate, zip, range):
            items.args = [self._hold(each, steps) for each in items.args]
            return items
        kept = self._keep(items, steps)
        self._looped_over.append(ast.unparse(kept))
        return kept

    # Assignments

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, steps = node.target, list[ast.stmt]()
        if isinstance(target, ast.Name):
            return node
        stored: Any = deepcopy(target)
        if isinstance(target, ast.Subscript):
            stored.value = self._keep(target.value, steps)
            if not isinstance(target.slice, ast.Slice):
                stored.slice = self._keep(target.slice, steps)
        read = deepcopy(stored)
        read.ctx = ast.Load()
        value = self._keep(self._call(lists.as_list, read) if _is_slice(target) else read, steps)
        steps.append(ast.AugAssign(ast.Name(ast.unparse(value), ast.Store()), node.op, node.value))
        if self._function.part(target).field and not _is_slice(target):
            return [*steps, ast.Assign([stored], self._for_field(target, value))]
        return steps + self._store(stored, value)

    def visit_Assign(self, node: ast.Assign) -> Any:
        targets = [leaf for target in node.targets for leaf in _leaves(target)]
        if all(isinstance(target, ast.Name) for target in targets):
            return node
        values = {target: self._namespace.new_name("value") for target in targets}
        steps: list[ast.stmt] = [ast.Assign([_renamed(each, values) for each in node.targets], node.value)]
        replaced: list[tuple[ast.expr, ast.expr]] = []
        for target in targets:
            value = syntax.name(values[target])
            if self._function.is_replaced(target):
                target.ctx = ast.Load()
                replaced.append((self._keep(target, steps), value))
            else:
                steps += self._store(target, value)
        return steps + self._replace(node, targets, replaced) if replaced else steps

    def _for_field(self, target: ast.expr, value: ast.expr) -> ast.expr:
        holds_fractions = self._function.part(target).field == "_results"
        return value if holds_fractions else self._call(arithmetic.whole_item, value)

    def _store(self, target: Any, value: ast.expr) -> list[ast.stmt]:
        (field, depth), steps = self._function.part(target), list[ast.stmt]()
        if field and depth and not _is_slice(target):  # a tuple, which nothing can change
            target.ctx = ast.Load()
            return [ast.Expr(self._call(lists.fill, target, value))]
        if field and not depth:
            value = self._for_field(target, value)
        elif isinstance(target, ast.Subscript):
            target.value = self._keep(target.value, steps)
            value = self._call(lists.items_for if _is_slice(target) else lists.item_for, target.value, value)
        return [*steps, ast.Assign([target], value)]

    def _replace(
        self, node: ast.stmt, targets: list[Any], pairs: list[tuple[ast.expr, ast.expr]]
    ) -> list[ast.stmt]:
        """`pairs` holds each list of the position with its new value."""
        live, places = self._live.after[node], ast.Tuple([place for place, _ in pairs], ast.Load())
        tests: list[ast.expr] = []
        for place, value in pairs:
            tests += self._shared_with(place, live) + self._shared_with(value, live | self._callers_lists)
            tests.append(self._call(lists.stays_elsewhere, value, places))
        for one, other in combinations(pairs, 2):
            tests += [self._call(lists.shares, *both) for both in zip(one, other, strict=True)]
        # The lists are filled last, so no other target may lie in one of them.
        replaced = {self._function.part(each).field for each in targets if self._function.is_replaced(each)}
        others = [each for each in targets if not self._function.is_replaced(each)]
        subscripts = (each for each in others if isinstance(each, ast.Subscript))
        if {f".{field}" for field in replaced} & self._program.effects(self._function, subscripts).reads:
            tests.append(self._call(runtime.always))
        steps = self._give_up(node, tests)
        copies = [(place, self._keep(self._call(lists.snapshot, value), steps)) for place, value in pairs]
        return steps + [ast.Expr(self._call(lists.fill, *pair)) for pair in copies]


def _is_slice(target: ast.expr) -> bool:
    return isinstance(getattr(target, "slice", None), ast.Slice)


def _leaves(target: ast.expr) -> list[Any]:
    if isinstance(target, ast.Tuple | ast.List):
        return [leaf for part in target.elts for leaf in _leaves(part)]
    return [target]


def _renamed(target: ast.expr, names: dict[Any, str]) -> ast.expr:
    if isinstance(target, ast.Tuple | ast.List):
        return ast.Tuple([_renamed(part, names) for part in target.elts], ast.Store())
    return ast.Name(names[target], ast.Store())
