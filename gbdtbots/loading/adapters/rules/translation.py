"""From a user's plain Python to functions that Numba can compile.

Numba knows neither methods nor lists among a module's globals. So each function that the rules reach is
rewritten, under its own file name and line numbers. `scopes` and `lowering` make its syntax plainer, and
this module then resolves its names: the position becomes a record, a method becomes a function, and whatever
cannot change, from `SIZE` to `self.grid.rows`, becomes a constant.
"""

import ast
import builtins
import inspect
import sys
from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from gbdtbots.game import Rules
from gbdtbots.loading.adapters.faults import source_of
from gbdtbots.loading.adapters.rules import advice, constants, idioms, runtime, scopes, syntax
from gbdtbots.loading.adapters.rules.advice import MistakeError, RefusalError
from gbdtbots.loading.adapters.rules.arguments import bind, signature_of, spread
from gbdtbots.loading.adapters.rules.changes import CHANGING
from gbdtbots.loading.adapters.rules.layout import not_a_field
from gbdtbots.loading.adapters.rules.lowering import lower
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.syntax import Known, Translated, expression

POSITION = object()
"""Stands for the position among what is known of a function's variables."""
Rewrite = Callable[[ast.FunctionDef], None]
_READING = sum, min, max, len, all, any
_LIBRARIES = "numpy", *sys.stdlib_module_names


def translate(
    namespace: Namespace, function: Any, known: Mapping[str, Any], rewrite: Rewrite | None = None
) -> str:
    """The name of its translation, where the `known` parameters are the position or constant objects."""
    key = function, rewrite, *((name, id(value)) for name, value in known.items())
    if key not in namespace.names:
        namespace.names[key] = name = namespace.new_name(function.__name__)
        file, line = function.__code__.co_filename, function.__code__.co_firstlineno
        source = namespace.sources.setdefault(file, source_of(function.__globals__, file))
        tree, definitions = syntax.parsed(source)
        if line not in definitions:
            raise advice.cannot_compile(file, source, line, "Write it with `def`, in a file or a notebook.")
        Body(namespace, function, tree, known).translate_whole(deepcopy(definitions[line]), name, rewrite)
    return namespace.names[key]


class _Inner(NamedTuple):
    name: str
    signature: inspect.Signature
    outer: list[str]
    """The variables from outside, which it is passed after its own arguments."""


class Body(ast.NodeTransformer):
    """The translation of one function."""

    def __init__(
        self, namespace: Namespace, function: FunctionType, file: ast.Module, known: Mapping[str, Any]
    ) -> None:
        self._namespace, self._layout, self._known = namespace, namespace.layout, dict(known)
        self._path, self._file, self._line = function.__code__.co_filename, file, 0
        self._is_ours = function.__module__.startswith(f"{__package__}.")
        captured = (cell.cell_contents for cell in function.__closure__ or ())
        closure = dict(zip(function.__code__.co_freevars, captured, strict=True))
        self._outer = vars(builtins) | function.__globals__ | closure
        self._only_read: set[ast.expr] = set()
        self._tables: dict[ast.expr, Any] = {}
        """For the translation of a constant table or of one of its rows, a value like it."""

    # Definitions

    def translate_whole(self, definition: ast.FunctionDef, name: str, rewrite: Rewrite | None) -> None:
        """With the functions and comprehensions inside it."""
        self._line = definition.lineno
        try:
            given = signature_of(definition).parameters
            definition.args = syntax.parameters([each for each in given if not self._is_constant(each)])
            definition.decorator_list, definition.returns = [], None
            scopes.separate(definition)
            if rewrite:
                rewrite(definition)
            self._variables = syntax.stored_names(definition)
            self._follow_aliases(definition)
            inner = scopes.inner_functions(definition)
            self._reads = {called: syntax.free_names(node) for called, node in inner.items()}
            self._inner = {
                called: _Inner(self._namespace.new_name(called), signature_of(node), self._needed(node))
                for called, node in inner.items()
            }
            self._translate(definition, name)
        except RefusalError as refusal:
            source = self._namespace.sources[self._path]
            line, is_mistake = refusal.line or self._line, isinstance(refusal, MistakeError)
            raise advice.cannot_compile(self._path, source, line, str(refusal), is_mistake) from None

    def _translate(self, definition: ast.FunctionDef, name: str) -> None:
        definition.name, definition.decorator_list, definition.returns = name, [], None
        lower(definition, self._file)
        self._variables += syntax.bound_names(definition) - set(self._variables)
        results = [node for node in syntax.within(definition) if isinstance(node, ast.Return) and node.value]
        self.generic_visit(definition)
        for result in results if len(results) > 1 else ():
            result.value = self._table_as_list(result.value)
        self._namespace.add(self._path, definition)

    def _follow_aliases(self, definition: ast.FunctionDef) -> None:
        """Such as `grid = self.grid`, and `trial = copy(self)`."""
        assignments = (node for node in ast.walk(definition) if isinstance(node, ast.Assign))
        for node in sorted(assignments, key=lambda node: getattr(node, "lineno", 0)):
            for name, value in syntax.assigned(node):
                if self._variables.count(name) != 1:
                    continue
                if value is node.value and (self._is_position(value) or self._copies_position(value)):
                    self._known[name] = POSITION
                elif constants.is_object(found := self._looked_up(value)):
                    self._known[name] = found

    def _looked_up(self, node: ast.expr) -> Any:
        """The value of a dotted name, if it is known."""
        if isinstance(node, ast.Attribute):
            if not self._is_position(node.value):
                return getattr(self._looked_up(node.value), node.attr, None)
            is_worked_out = isinstance(inspect.getattr_static(self._layout.start, node.attr, None), property)
            is_fixed = node.attr not in self._layout.fields and not is_worked_out
            return getattr(self._layout.start, node.attr, None) if is_fixed else None
        if not isinstance(node, ast.Name) or self._is_position(node):
            return None
        return self._known.get(node.id, None if node.id in self._variables else self._outer.get(node.id))

    def _copies_position(self, node: ast.expr) -> bool:
        is_call = isinstance(node, ast.Call) and len(node.args) == 1 and self._is_position(node.args[0])
        return is_call and self._looked_up(node.func) in (copy, deepcopy)  # type: ignore[attr-defined]

    def _needed(self, tree: ast.AST) -> list[str]:
        """The variables that an inner function must be given."""
        names = scopes.needed_names(tree, self._reads) & set(self._variables)
        names |= {*self._positions()[:1]} - syntax.bound_names(tree)
        return sorted(name for name in names if not self._is_constant(name))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        inner = self._inner[node.name]
        node.args = syntax.parameters([*inner.signature.parameters, *inner.outer])
        self._translate(node, inner.name)
        return ast.Pass()

    def _loop(self, kind: Any, *arguments: ast.expr) -> ast.expr:
        definition = idioms.as_function(kind, *arguments)
        outer, name = self._needed(definition), self._namespace.new_name(kind.__name__)
        definition.args = syntax.parameters(outer)
        self._translate(definition, name)
        return ast.copy_location(ast.Call(syntax.name(name), [*map(syntax.name, outer)], []), arguments[0])

    def visit_ListComp(self, node: ast.expr) -> ast.expr:
        return self._loop(list, node)

    def visit_GeneratorExp(self, node: ast.expr) -> ast.expr:
        return self._loop(list, node)

    # Names

    def visit(self, node: ast.AST) -> Any:
        found = self._partly(node)
        if self._is_position(found) and found.id != self._positions()[0] and isinstance(found.ctx, ast.Load):
            raise RefusalError(advice.COPY_STAYS)
        return ast.copy_location(self._as_constant(found.value), node) if isinstance(found, Known) else found

    def _partly(self, node: ast.AST) -> Any:
        """As `visit`, but what is known stays a Python value, so that its attributes can be looked up."""
        self._line = getattr(node, "lineno", self._line)
        if type(node) in advice.FOR_SYNTAX:
            raise RefusalError(advice.FOR_SYNTAX[type(node)])
        return super().visit(node)

    def _as_constant(self, value: Any) -> ast.expr:
        value = value.item() if isinstance(value, np.generic) else value
        if value is None or isinstance(value, bool | float | str):
            return ast.Constant(value)
        if isinstance(value, int):
            return ast.Constant(int(value))
        if isinstance(value, dict):
            raise RefusalError(advice.NO_DICT)
        if constants.is_table(value):
            if (table := constants.frozen(value)) is None:
                raise RefusalError("A constant table holds numbers, or rows of them, all equally deep.")
            if isinstance(table, runtime.Ragged):
                if isinstance(table.items, runtime.Ragged):
                    raise RefusalError("The rows of this table differ in length. Read it as TABLE[row].")
                return self.call(runtime.rows_of, self._namespace.constant(table))
            self._tables[name := self._namespace.constant(table)] = value
            return name
        if isinstance(value, FunctionType | MethodType) and _is_translated(value):
            raise RefusalError(f"Call {value.__name__} where it is needed, and do not keep it as a value.")
        if not (isinstance(value, np.ndarray) or callable(value)):
            raise RefusalError(
                f"Compiled rules cannot use {value!r:.40}. Use whole numbers, tuples and lists."
            )
        return self._namespace.constant(value)

    def _is_constant(self, name: str) -> bool:
        return self._known.get(name, POSITION) is not POSITION

    def _is_position(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and self._known.get(node.id) is POSITION

    def _positions(self) -> list[str]:
        """The first is the function's own."""
        return [name for name, value in self._known.items() if value is POSITION]

    def visit_Known(self, node: Known) -> ast.expr:
        return node

    def visit_Translated(self, node: Translated) -> ast.expr:
        return syntax.name(node.name)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if self._is_constant(node.id):
            return Known(self._known[node.id])
        if node.id in self._inner:
            raise RefusalError(f"Call {node.id} where it is needed, and do not keep it as a value.")
        if node.id in self._variables:
            return node
        if node.id not in self._outer:
            raise MistakeError(f"There is nothing called {node.id}. Define or import it.")
        return Known(self._outer[node.id])

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        owner, start = self._partly(node.value), self._layout.start
        if self._is_position(owner) and node.attr not in self._layout.fields:
            if not isinstance(node.ctx, ast.Load):
                raise MistakeError(not_a_field(node.attr))
            if not hasattr(start, node.attr):
                raise MistakeError(f"There is no self.{node.attr}. Check its spelling, or set it in start.")
            if isinstance(getter := inspect.getattr_static(start, node.attr), property):
                return self._call(getter.fget, [owner], [])
            return Known(getattr(start, node.attr), owner)
        if not isinstance(owner, Known):
            return self._as_written(ast.copy_location(ast.Attribute(owner, node.attr, node.ctx), node), node)
        if not isinstance(node.ctx, ast.Load):
            raise MistakeError(advice.NO_GLOBAL)
        if not hasattr(owner.value, node.attr):
            raise MistakeError(f"{ast.unparse(node.value)} has nothing called {node.attr}.")
        return Known(getattr(owner.value, node.attr))

    # Lists. Those of the position are arrays once compiled, and constant ones are tuples or arrays.

    def _depth(self, node: ast.AST) -> tuple[str, int]:
        """The field that a translated expression reads, and how many more indices it would take."""
        if isinstance(node, ast.Subscript):
            field, depth = self._depth(node.value)
            return field, depth - (not isinstance(node.slice, ast.Slice))
        if (
            isinstance(node, ast.Attribute)
            and self._is_position(node.value)
            and node.attr in self._layout.fields
        ):
            return node.attr, self._layout.record[node.attr].ndim
        return "", 0

    def _as_written(self, found: Any, node: ast.expr) -> Any:
        """Where a field was set up with tuples, reading it gives tuples."""
        field, depth = self._depth(found)
        if (
            field not in self._layout.of_tuples
            or not isinstance(found.ctx, ast.Load)
            or node in self._only_read
        ):
            return found
        width = ast.Constant(self._layout.record[field].shape[-1])
        if depth == 1:
            return ast.Call(self._namespace.constant(to_fixed_tuple), [found, width], [])
        if depth != 2:
            return found
        self._only_read.add(node)
        parts = {"FIXED": Known(to_fixed_tuple), "WIDTH": width, "ROWS": node}
        return self.visit(expression("[FIXED(row__, WIDTH) for row__ in ROWS]", node, **parts))

    def _table_as_list(self, node: Any) -> Any:
        """Tuples of different lengths could not share a name, as lists do."""
        if not constants.is_list(self._tables.get(node)):
            return node
        return ast.Call(self._namespace.constant(list), [node], [])

    def _listed(self, node: ast.expr) -> ast.expr:
        return self.call(runtime.as_list, node) if self._depth(node)[1] > 0 else node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        is_read, is_slice = isinstance(node.ctx, ast.Load), isinstance(node.slice, ast.Slice)
        if not is_slice:
            self._only_read.add(node.value)
        table, index = self._partly(node.value), self.visit(node.slice)
        if isinstance(table, Known):
            if not is_read:
                raise MistakeError(advice.NO_GLOBAL)
            if isinstance(table.value, list | tuple) and constants.is_object(table.value) and not is_slice:
                rows = constants.frozen(table.value)
                reader = runtime.rows_in if isinstance(rows.items, runtime.Ragged) else runtime.row_of
                row = self.call(reader, self._namespace.constant(rows), index)
                self._tables[row] = table.value[0]
                return row
            table = self._as_constant(table.value)
        whole = self._tables.get(table)
        table = self._table_as_list(table) if is_slice else table
        found = ast.copy_location(ast.Subscript(table, index, node.ctx), node)
        if not is_slice:
            self._tables[found] = whole[0] if whole and isinstance(whole, list | tuple) else None
            return self._as_written(found, node)
        copies = is_read and not self._is_ours and node not in self._only_read
        return self.call(runtime.as_list, found) if copies else found

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.left, node.right = (self._table_as_list(self._listed(side)) for side in (node.left, node.right))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        node.body, node.orelse = map(self._table_as_list, (node.body, node.orelse))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Eq | ast.NotEq):
            sides = (self._table_as_list(self._listed(side)) for side in (node.left, *node.comparators))
            node.left, *node.comparators = sides
        return node

    def visit_Assign(self, node: Any) -> Any:
        name = getattr(node.targets[0], "id", "")
        if self._is_constant(name):
            return ast.Pass()
        if self._known.get(name) is POSITION:
            if self._copies_position(node.value):
                node.value = ast.Call(self._namespace.constant(runtime.copy_of_position), node.value.args, [])
            return node
        for place, (part, _) in reversed(list(enumerate(syntax.assigned(node)))):
            if self._is_constant(part):
                del node.targets[0].elts[place], node.value.elts[place]
        self.generic_visit(node)
        if self._variables.count(name) > 1:
            node.value = self._table_as_list(node.value)
        # A list of the position is filled, and not replaced. So `a, b = b, a` needs copies first.
        steps: list[ast.stmt] = [node]
        targets: Any = getattr(node.targets[0], "elts", node.targets)
        for place, target in enumerate(targets):
            if isinstance(target, ast.Attribute) and self._depth(target)[1]:
                held = self._namespace.new_name("held")
                targets[place], target.ctx = ast.Name(held, ast.Store()), ast.Load()
                filling = ast.Expr(self.call(runtime.assign, target, syntax.name(held)))
                steps.append(ast.copy_location(filling, node))
        if isinstance(node.value, ast.Tuple) and len(steps) > 1:
            node.value.elts = [*map(self._listed, node.value.elts)]
        return steps

    # Calls

    def visit_Call(self, node: ast.Call) -> Any:
        called = node.func
        if isinstance(called, ast.Name) and (inner := self._inner.get(called.id)):
            return self._call_inner(inner, node)
        if self._copies_position(node):
            raise RefusalError(advice.COPY_STAYS)
        if isinstance(called, ast.Attribute) and not self._has_methods(called.value):
            if other := idioms.reworded_method(node, called):
                return self.visit(other)
            if called.attr in CHANGING and self._depth(called.value)[1]:
                raise MistakeError(
                    "A list of the position keeps its length. Give it room in start, and keep a count."
                )
        if not isinstance(target := self._partly(called), Known):
            node.func, node.args = target, [*map(self.visit, node.args)]
            if any(keyword.arg == "key" for keyword in node.keywords):
                raise RefusalError(advice.NO_KEY)
            node.keywords = [*map(self.visit, node.keywords)]
            return node

        function, receiver = _unbound(target, self._layout.start, self._positions())
        if function is super:
            return Known(super(self._outer["__class__"], self._layout.start))
        if function is type and node.args and self._is_position(node.args[0]):
            return Known(type(self._layout.start))
        if function is Rules.finish and node.args and isinstance(node.args[0], ast.Tuple):
            node.args[0] = ast.List(node.args[0].elts, ast.Load())  # which may mix 1 and -0.5
        if function in self._namespace.replacements:
            return self._namespace.replacements[function](self, [*map(self.visit, node.args)])
        if isinstance(function, FunctionType) and _is_translated(function):
            arguments = spread(node, inspect.signature(function), len(receiver))
            call = self._call(function, [*receiver, *map(self._partly, arguments)], node.keywords)
            return ast.copy_location(call, node)
        return self._call_library(function, node)

    def _has_methods(self, node: ast.expr) -> bool:
        """Of its own, unlike a list."""
        is_super = isinstance(node, ast.Call) and self._looked_up(node.func) is super
        return is_super or self._is_position(node) or hasattr(self._looked_up(node), "__dict__")

    def _call_library(self, function: Any, node: ast.Call) -> Any:
        owner = getattr(function, "__self__", None)
        if "random" in str(getattr(function, "__module__", None) or type(owner).__module__).split("."):
            raise MistakeError(advice.NO_RANDOM)
        if isinstance(owner, dict | list | set):
            raise RefusalError(advice.NO_DICT if isinstance(owner, dict) else advice.NO_GLOBAL)
        if idioms.is_loop(function, node):
            return self._loop(function, *node.args)
        if function in _READING:
            self._only_read.update(
                each for each in node.args if isinstance(getattr(each, "slice", 0), ast.Slice)
            )
        if other := idioms.reworded(function, node):
            return self.visit(other)
        node.args, node.keywords = [*map(self.visit, node.args)], [*map(self.visit, node.keywords)]
        node.func = self._as_constant(function)
        return node

    def _call_inner(self, inner: _Inner, node: ast.Call) -> ast.Call:
        names = {scopes.written_name(name): name for name in inner.signature.parameters}
        named = {names.get(str(each.arg), str(each.arg)): each.value for each in node.keywords}
        given = bind(ast.unparse(node.func), inner.signature, spread(node, inner.signature), named)
        arguments = [*(self.visit(deepcopy(each)) for each in given.values()), *map(syntax.name, inner.outer)]
        return ast.copy_location(ast.Call(syntax.name(inner.name), arguments, []), node)

    def call(self, function: Any, *arguments: Any, rewrite: Rewrite | None = None) -> ast.Call:
        """Each argument is translated already, or is a Python value."""
        if function in runtime.OVERLOADED:
            return ast.Call(self._namespace.constant(function), list(arguments), [])
        return self._call(function, list(arguments), [], rewrite)

    def _call(
        self, function: Any, arguments: list[Any], keywords: list[ast.keyword], rewrite: Rewrite | None = None
    ) -> ast.Call:
        named = {str(keyword.arg): self._partly(keyword.value) for keyword in keywords}
        known, passed = {}, []
        for name, given in bind(function.__name__, inspect.signature(function), arguments, named).items():
            argument = given if isinstance(given, ast.expr) else Known(given)
            if isinstance(argument, Known) and constants.is_object(argument.value):
                known[name] = argument.value
                continue
            if self._is_position(argument):
                known[name] = POSITION
            passed.append(self._as_constant(argument.value) if isinstance(argument, Known) else argument)
        return ast.Call(syntax.name(translate(self._namespace, function, known, rewrite)), passed, [])


def _is_translated(function: Any) -> bool:
    return function.__module__.split(".")[0] not in _LIBRARIES and function not in runtime.OVERLOADED


def _unbound(target: Known, start: Rules, positions: list[str]) -> tuple[Any, list[ast.expr]]:
    """A method's function and its first argument. A cache is left out."""
    function, receiver = target.value, list[ast.expr]()
    if isinstance(function, MethodType) and "random" not in function.__module__.split("."):
        is_own = function.__self__ is start
        receiver = [(target.position or syntax.name(positions[0])) if is_own else Known(function.__self__)]
        function = function.__func__
    if not callable(function):
        raise MistakeError(f"{function!r:.40} is no function. Leave out the brackets after it.")
    return function.__wrapped__ if hasattr(function, "cache_info") else function, receiver
