"""Guards that follow the flow: against a name that has no value yet, and loops and calls without end."""

import ast
from typing import Any

from numba import types

from gbdtbots.loading.adapters.rules import emitting, syntax
from gbdtbots.loading.adapters.rules.effects import Program
from gbdtbots.loading.adapters.rules.functions import Function
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.operators import folded
from gbdtbots.loading.adapters.rules.signals import (
    MOST_DEPTH,
    MOST_ROUNDS,
    EndlessLoopError,
    InterpreterNeededError,
)
from gbdtbots.loading.adapters.rules.syntax import loaded_names, statements, stored_names

GROWING = "append", "extend", "insert"


class Liveness:
    """Which variables may still be read, before and after each statement."""

    def __init__(self, definition: ast.FunctionDef) -> None:
        self.before: dict[ast.stmt, set[str]] = {}
        self.after: dict[ast.stmt, set[str]] = {}
        self._variables = set(stored_names(definition))
        self.at_start = self._block(definition.body, set(), {})

    def _block(self, block: list[ast.stmt], live: set[str], jumps: dict[type, set[str]]) -> set[str]:
        for statement in reversed(block):
            self.after[statement] = live
            live = self.before[statement] = self._statement(statement, live, jumps) & self._variables
        return live

    def _statement(self, node: ast.stmt, after: set[str], jumps: dict[type, set[str]]) -> set[str]:
        if isinstance(node, ast.If):
            branches = self._block(node.body, after, jumps) | self._block(node.orelse, after, jumps)
            return loaded_names(node.test) | branches
        if isinstance(node, ast.For | ast.While):
            return self._loop(node, after, jumps)
        if isinstance(node, ast.Return | ast.Raise):
            return loaded_names(node)
        if isinstance(node, ast.AugAssign):
            return after | loaded_names(node) | set(stored_names(node))
        return jumps.get(type(node), after - set(stored_names(node)) | loaded_names(node))

    def _loop(self, node: ast.For | ast.While, after: set[str], jumps: dict[type, set[str]]) -> set[str]:
        head = self._block(node.orelse, after, jumps)
        if isinstance(node, ast.While):
            head = set() if getattr(node.test, "value", None) is True else head | loaded_names(node.test)
        targets = set(stored_names(node.target)) if isinstance(node, ast.For) else set()
        while (
            not (body := self._block(node.body, head, {ast.Break: after, ast.Continue: head}) - targets)
            <= head
        ):
            head = head | body
        return head | loaded_names(node.iter) if isinstance(node, ast.For) else head


def _if_assigned(typing: Any, flag: Any, kind: Any) -> emitting.Choice:
    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        why = "A variable may be read before it has a value. Give it one at the top of its function."
        emitting.give_up_if(context, builder, builder.not_(operands[0]), why)
        return emitting.last_operand(context, builder, signature, operands)

    return kind(types.boolean, kind), emit


if_assigned = emitting.binary("if_assigned", _if_assigned)


class _Flagging(ast.NodeTransformer):
    """Gives each of these names a flag, which its assignments set and its reads test."""

    def __init__(self, names: set[str], namespace: Namespace) -> None:
        self._names, self._namespace = names, namespace

    def _flags(self, node: ast.AST) -> list[ast.stmt]:
        return statements(
            "\n".join(f"{name}__set = True" for name in stored_names(node) if name in self._names), node
        )

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._names or not isinstance(node.ctx, ast.Load):
            return node
        return self._namespace.call(if_assigned, syntax.name(f"{node.id}__set"), node)

    def visit_Expr(self, node: Any) -> Any:
        """Numba learns what an empty list holds only from a plain `name.append(...)`."""
        owner = getattr(getattr(node.value, "func", None), "value", None)
        if not isinstance(owner, ast.Name) or owner.id not in self._names:
            return self.generic_visit(node)
        node.value.args = [*map(self.visit, node.value.args)]
        return [ast.copy_location(ast.Expr(self.visit(syntax.name(owner.id))), node), node]

    def visit_Assign(self, node: ast.Assign) -> list[ast.AST]:
        return [self.generic_visit(node), *self._flags(node)]

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body[:0] = self._flags(ast.copy_location(ast.Expr(node.target), node))
        return node


def guard_unassigned(function: Function, namespace: Namespace) -> None:
    """Numba would read 0."""
    definition = function.definition
    if names := Liveness(definition).at_start - set(function.parameters):
        _Flagging(names, namespace).generic_visit(definition)
        definition.body[:0] = statements(
            "\n".join(f"{name}__set = False" for name in sorted(names)), definition
        )


def may_be_endless(node: ast.AST, namespace: Namespace) -> bool:
    """A `for` loop may be, if its range is vast or it lengthens the list that it reads."""
    if not isinstance(node, ast.For):
        return isinstance(node, ast.While)
    if isinstance(node.iter, ast.Call) and namespace.called(node.iter) is range:
        return any(abs(folded(bound) or 0) > MOST_ROUNDS for bound in node.iter.args)
    read = loaded_names(node.iter)
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and part.attr in GROWING and loaded_names(part) & read:
            return True
        if isinstance(part, ast.AugAssign) and getattr(part.target, "id", None) in read:
            return True
    return isinstance(node.iter, ast.Name) and any(
        isinstance(part, ast.Call) and node.iter.id in (getattr(each, "id", None) for each in part.args)
        for part in ast.walk(node)
    )


def limit_rounds(function: Function, loops: list[Any], namespace: Namespace) -> None:
    class Counting(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            self.generic_visit(node)
            if node not in loops:
                return node
            rounds, site = namespace.new_name("rounds"), namespace.site(function, node)
            node.body[:0] = statements(
                f"{rounds} += 1\nif {rounds} > {MOST_ROUNDS}: raise ERROR({site})",
                node,
                ERROR=namespace.constant(EndlessLoopError),
            )
            return [*statements(f"{rounds} = 0", node), node]

    Counting().generic_visit(function.definition)


def limit_depth(program: Program, namespace: Namespace) -> None:
    """Functions that can reach themselves get one more parameter, which counts how deep they are."""
    calls = {
        function: {node: callee for node in ast.walk(function.definition) if (callee := program.callee(node))}
        for function in namespace.functions
    }

    def is_recursive(function: Function) -> bool:
        reached = list(calls[function].values())
        for callee in reached:
            reached += set(calls[callee].values()) - set(reached)
        return function in reached

    recursive = [function for function in namespace.functions if is_recursive(function)]
    for function, callees in calls.items():
        for call, callee in callees.items():
            if callee in recursive:
                depth = syntax.expression("depth__ + 1" if function in recursive else "0", call)
                call.args.append(depth)  # type: ignore[attr-defined]
    for function in recursive:
        definition = function.definition
        definition.args.args.append(ast.arg("depth__"))
        site = namespace.site(function, definition, "A function calls itself too deeply. Loop over a stack.")
        definition.body[:0] = statements(
            f"if depth__ > {MOST_DEPTH}: raise ERROR({site})",
            definition,
            ERROR=namespace.constant(InterpreterNeededError),
        )
