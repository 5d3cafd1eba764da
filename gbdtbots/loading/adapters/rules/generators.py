"""Compiled, a generator runs to its end at once. Where that could show, the interpreter takes over."""

import ast
from typing import Any

from gbdtbots.loading.adapters.rules.effects import Effects, Program, fields_among
from gbdtbots.loading.adapters.rules.functions import Function
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.syntax import stored_names

RUNNING = "A generator is kept for later, or something changes while it runs. Put list(...) around it."
TUPLES = "A list of tuples of the position is held while it changes. Read it as self.NAME[index]."


def risky_statements(function: Function, program: Program, namespace: Namespace) -> dict[ast.AST, str]:
    """Each with its advice."""
    uses = _Uses(function, program, namespace)
    risky = {}
    for node in ast.walk(function.definition):
        if uses.is_lazy(node) and not uses.is_safe(node):
            risky[uses.statement(node)] = RUNNING
        elif node in namespace.copied_fields and not uses.is_safe_copy(node):
            risky[uses.statement(node)] = TUPLES
    return risky


class _Uses:
    def __init__(self, function: Function, program: Program, namespace: Namespace) -> None:
        self._function, self._program, self._namespace = function, program, namespace
        self._parents = _parents(function.definition)

    def statement(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, ast.stmt) else self.statement(self._parents[node])

    def is_lazy(self, node: Any, callers: tuple[Function, ...] = ()) -> bool:
        if node in self._namespace.lazy:
            return True
        if (callee := self._program.callee(node)) is None or callee in callers:
            return False
        results = (each.value for each in ast.walk(callee.definition) if isinstance(each, ast.Return))
        return callee.is_generator or any(self.is_lazy(result, (*callers, callee)) for result in results)

    def _effects(self, *trees: ast.AST) -> Effects:
        return self._program.effects(self._function, trees)

    def _user(self, node: ast.AST) -> tuple[ast.AST, Any]:
        """What takes this value's items, and the outermost expression that only passes them on."""
        parent = self._parents[node]
        passes_on = self._namespace.called(parent) in (enumerate, zip) or isinstance(parent, ast.IfExp)
        return self._user(parent) if passes_on else (node, parent)

    def _disturbs(self, code: list[ast.stmt], node: ast.AST) -> bool:
        changed = self._effects(*code).writes
        if node in self._namespace.lazy:  # it reads the variables themselves, and not arguments
            changed |= {name for statement in code for name in stored_names(statement)} & {
                each.id for each in getattr(node, "args", ()) if isinstance(each, ast.Name)
            }
        return bool(changed & self._effects(node).reads)

    def is_safe(self, node: ast.AST) -> bool:
        (value, user), own = self._user(node), self._effects(node)
        if isinstance(user, ast.For):
            stops = value is not node or any(
                isinstance(each, ast.Break | ast.Return) for each in ast.walk(user)
            )
            shows = own.writes and (stops or own.writes & self._effects(*user.body).reads)
            return not shows and not self._disturbs(user.body, node)
        if callee := self._program.callee(user):
            name = callee.parameters[user.args.index(value)]
            body = callee.definition.body
            return not own.writes and not self._effects(user).writes & own.reads and _is_read_once(name, body)
        if isinstance(user, ast.Assign) and isinstance(target := user.targets[0], ast.Name):
            later = self._until_read(user, target.id)
            return (
                not own.writes
                and len(_reads(target.id, self._function.definition.body)) == 1
                and _is_read_once(target.id, later)
                and not self._disturbs(later, node)
            )
        if isinstance(user, ast.Compare):
            return not own.writes
        return isinstance(user, ast.Call | ast.Return | ast.Assign | ast.AugAssign | ast.Starred)

    def _until_read(self, assignment: ast.stmt, name: str) -> list[ast.stmt]:
        parent: Any = self._parents[assignment]
        block: list[ast.stmt] = parent.body if assignment in parent.body else parent.orelse
        later = block[block.index(assignment) + 1 :]
        return next((later[: place + 1] for place, each in enumerate(later) if _reads(name, [each])), [])

    def is_safe_copy(self, node: ast.AST) -> bool:
        _, user = self._user(node)
        if isinstance(user, ast.For):
            return not self._disturbs(user.body, node)
        if self._program.callee(user):
            changed = self._effects(user).writes
        elif isinstance(user, ast.Compare | ast.Call | ast.Subscript | ast.BinOp):
            return True
        else:
            changed = self._program.whole[self._function].writes
        return not fields_among(changed) & self._effects(node).reads


def _parents(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def _reads(name: str, code: list[ast.stmt]) -> list[ast.Name]:
    names = (node for statement in code for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [node for node in names if node.id == name and isinstance(node.ctx, ast.Load)]


def _is_read_once(name: str, code: list[ast.stmt]) -> bool:
    """A second reading would find a generator empty."""
    loops = (
        node for statement in code for node in ast.walk(statement) if isinstance(node, ast.For | ast.While)
    )
    return len(_reads(name, code)) == 1 and not any(
        _reads(name, loop.body if isinstance(loop, ast.For) else [loop]) for loop in loops
    )
