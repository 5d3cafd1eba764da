"""From a user's plain Python to functions that Numba can compile.

Numba knows neither methods nor lists among a module's globals. So each function that the rules reach is
rewritten, under its own file name and line numbers. `scopes` and `lowering` make its syntax plainer, and
this module then resolves its names: the position becomes a record, a method becomes a function, and whatever
cannot change, from `SIZE` to `self.grid.rows`, becomes a constant. `meaning` has the last word.
"""

import ast
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from gbdtbots.game import Rules
from gbdtbots.loading.adapters.faults import source_of
from gbdtbots.loading.adapters.rules import advice, cards, constants, idioms, lists, runtime, scopes, syntax
from gbdtbots.loading.adapters.rules.advice import MistakeError, RefusalError
from gbdtbots.loading.adapters.rules.arguments import bind, signature_of, spread
from gbdtbots.loading.adapters.rules.changes import CHANGING
from gbdtbots.loading.adapters.rules.functions import FieldPart, Function, field_part
from gbdtbots.loading.adapters.rules.layout import not_a_field
from gbdtbots.loading.adapters.rules.lowering import lower
from gbdtbots.loading.adapters.rules.names import POSITION, Names
from gbdtbots.loading.adapters.rules.namespace import Namespace
from gbdtbots.loading.adapters.rules.syntax import Known, Translated, expression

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
        self._namespace, self._layout = namespace, namespace.layout
        self._names = Names(function, known, namespace.layout)
        self._module, self._path, self._file = function.__globals__, function.__code__.co_filename, file
        self._is_ours = function.__module__.startswith(f"{__package__}.")
        self._line = 0
        """The line in hand, for a refusal."""
        self._inner: dict[str, _Inner] = {}
        """The functions that are defined inside this one."""
        self._inner_reads: dict[str, set[str]] = {}
        """The names that each of those reads from outside itself."""
        self._needs_no_copy: set[ast.expr] = set()
        """Slices and fields that are only indexed or summed up, and so can be read where they lie."""
        self._indexed_by: dict[ast.expr, ast.Subscript] = {}
        """For `table[row]` in `table[row][column]`, the whole."""
        self._constant_lists: dict[ast.expr, Any] = {}
        """For the translation of a constant table or of one of its rows, a Python value like it."""

    # Definitions

    def translate_whole(self, definition: ast.FunctionDef, name: str, rewrite: Rewrite | None) -> None:
        """With the functions and comprehensions inside it."""
        self._line = definition.lineno
        try:
            given = signature_of(definition).parameters
            definition.args = syntax.parameters([each for each in given if not self._names.is_constant(each)])
            definition.decorator_list, definition.returns = [], None
            scopes.separate(definition)
            if rewrite:
                rewrite(definition)
            self._names.read_variables(definition)
            inner = scopes.inner_functions(definition)
            self._inner_reads = {called: syntax.free_names(node) for called, node in inner.items()}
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
        is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in syntax.within(definition))
        lower(definition, self._file)
        self._names.variables += syntax.bound_names(definition) - set(self._names.variables)
        results = [node for node in syntax.within(definition) if isinstance(node, ast.Return) and node.value]
        self.generic_visit(definition)
        for result in results if len(results) > 1 else ():
            result.value = self._table_as_list(result.value)
        self._namespace.functions.append(
            Function(
                ast.fix_missing_locations(definition),
                self._path,
                self._module,
                self._layout,
                self._names.positions(),
                self._is_ours,
                is_generator,
            )
        )

    def _needed(self, tree: ast.AST) -> list[str]:
        """The variables that an inner function must be given."""
        names = scopes.needed_names(tree, self._inner_reads) & set(self._names.variables)
        names |= {*self._names.positions()[:1]} - syntax.bound_names(tree)
        return sorted(name for name in names if not self._names.is_constant(name))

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
        self._namespace.lazy.add(items := self._loop(list, node))
        return items

    # Names

    def visit(self, node: ast.AST) -> Any:
        found = self._partly(node)
        if (
            self._names.is_position(found)
            and found.id != self._names.positions()[0]
            and isinstance(found.ctx, ast.Load)
        ):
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
        if rows := self._named_rows(value):
            return self._namespace.call(rows.reader(), self._namespace.constant(rows.words))
        if constants.is_table(value):
            if (table := constants.frozen(value)) is None:
                raise RefusalError("A constant table holds numbers, or rows of them, all equally deep.")
            if isinstance(table, runtime.Ragged):
                if isinstance(table.items, runtime.Ragged):
                    raise RefusalError("The rows of this table differ in length. Read it as TABLE[row].")
                return self.call(runtime.rows_of, self._namespace.constant(table))
            self._constant_lists[name := self._namespace.constant(table)] = value
            return name
        if isinstance(value, FunctionType | MethodType) and _is_translated(value):
            raise RefusalError(f"Call {value.__name__} where it is needed, and do not keep it as a value.")
        if isinstance(value, np.ndarray):
            raise RefusalError(advice.NO_NUMPY)
        if not callable(value):
            raise RefusalError(
                f"Compiled rules cannot use {value!r:.40}. Use whole numbers, tuples and lists."
            )
        return self._namespace.constant(value)

    def _named_rows(self, table: Any) -> cards.NamedRows | None:
        """A `NamedTuple` cannot share a variable with a plain tuple, so unused names are left out."""
        if (first := cards.first_row(table)) is None:
            return None
        if constants.frozen(table) is None:
            return cards.named_rows(table)
        read = {node.attr for node in ast.walk(self._file) if isinstance(node, ast.Attribute)}
        if read.isdisjoint(first._fields):
            return None
        with suppress(RefusalError):
            rows = cards.named_rows(table)
            return None if isinstance(rows.kind.dtype, cards.Row) else rows
        return None

    def visit_Known(self, node: Known) -> ast.expr:
        return node

    def visit_Translated(self, node: Translated) -> ast.expr:
        return syntax.name(node.name)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if self._names.is_constant(node.id):
            return Known(self._names.known[node.id])
        if node.id in self._inner:
            raise RefusalError(f"Call {node.id} where it is needed, and do not keep it as a value.")
        if node.id in self._names.variables:
            return node
        if node.id not in self._names.outer:
            raise MistakeError(f"There is nothing called {node.id}. Define or import it.")
        return Known(self._names.outer[node.id])

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        owner, start = self._partly(node.value), self._layout.start
        if self._names.is_position(owner) and node.attr not in self._layout.fields:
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

    def _part(self, node: ast.AST) -> FieldPart:
        return field_part(node, self._names.positions(), self._layout)

    def _as_written(self, found: Any, node: ast.expr) -> Any:
        """Where a field was set up with tuples, reading it gives tuples."""
        field, depth = self._part(found)
        if (
            field not in self._layout.of_tuples
            or not isinstance(found.ctx, ast.Load)
            or node in self._needs_no_copy
        ):
            return found
        width = ast.Constant(self._layout.record[field].shape[-1])
        if depth == 1:
            return ast.Call(self._namespace.constant(to_fixed_tuple), [found, width], [])
        if depth != 2:
            return found
        self._needs_no_copy.add(node)
        parts = {"FIXED": Known(to_fixed_tuple), "WIDTH": width, "ROWS": node}
        rows = self.visit(expression("[FIXED(row__, WIDTH) for row__ in ROWS]", node, **parts))
        self._namespace.copied_fields.add(rows)
        return rows

    def _table_as_list(self, node: Any) -> Any:
        """Tuples of different lengths could not share a name, as lists do."""
        if not constants.is_list(self._constant_lists.get(node)):
            return node
        return ast.Call(self._namespace.constant(list), [node], [])

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        is_read, is_slice = isinstance(node.ctx, ast.Load), isinstance(node.slice, ast.Slice)
        if not is_slice:
            self._needs_no_copy.add(node.value)
            self._indexed_by[node.value] = node
        table, index = self._partly(node.value), self.visit(node.slice)
        if isinstance(table, Known):
            if not is_read:
                raise MistakeError(advice.NO_GLOBAL)
            if isinstance(table.value, np.ndarray) and not is_slice:
                return self._numpy_item(table.value, index, node)
            is_ragged = isinstance(table.value, list | tuple) and constants.is_object(table.value)
            if is_ragged and not is_slice and not self._named_rows(table.value):
                rows = constants.frozen(table.value)
                if isinstance(rows.items, runtime.Ragged):
                    row: ast.expr = self.call(runtime.rows_in, self._namespace.constant(rows), index)
                else:
                    row = self._namespace.call(runtime.row_of, self._namespace.constant(rows), index)
                self._constant_lists[row] = table.value[0]
                return row
            table = self._as_constant(table.value)
        if is_read and isinstance(index, ast.Constant) and isinstance(index.value, str):
            return ast.copy_location(ast.Attribute(table, cards.KEY + index.value, node.ctx), node)
        whole = self._constant_lists.get(table)
        table = self._table_as_list(table) if is_slice else table
        found = ast.copy_location(ast.Subscript(table, index, node.ctx), node)
        if not is_slice:
            self._constant_lists[found] = whole[0] if whole and isinstance(whole, list | tuple) else None
            return self._as_written(found, node)
        copies = is_read and not self._is_ours and node not in self._needs_no_copy
        return self._namespace.call(lists.as_list, found) if copies else found

    def _numpy_item(self, table: Any, index: ast.expr, node: ast.Subscript) -> ast.expr:
        """A NumPy table may be read down to single numbers. Its rows would not be lists."""
        indices, outer = len(getattr(index, "elts", [index])), node
        while outer in self._indexed_by:
            indices, outer = indices + 1, self._indexed_by[outer]
        if indices != table.ndim:
            raise RefusalError(advice.NO_NUMPY)
        widened = table.astype(np.float64 if table.dtype.kind == "f" else np.int64)
        return ast.copy_location(ast.Subscript(self._namespace.constant(widened), index, node.ctx), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.left, node.right = map(self._table_as_list, (node.left, node.right))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        node.body, node.orelse = map(self._table_as_list, (node.body, node.orelse))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Eq | ast.NotEq):
            sides = map(self._table_as_list, (node.left, *node.comparators))
            node.left, *node.comparators = sides
        return node

    def visit_Assign(self, node: Any) -> Any:
        name = getattr(node.targets[0], "id", "")
        if self._names.is_constant(name):
            return ast.Pass()
        if self._names.known.get(name) is POSITION:
            if self._names.copies_position(node.value):
                node.value = ast.Call(self._namespace.constant(runtime.copy_of_position), node.value.args, [])
            return node
        for place, (part, _) in reversed(list(enumerate(syntax.assigned(node)))):
            if self._names.is_constant(part):
                del node.targets[0].elts[place], node.value.elts[place]
        self.generic_visit(node)
        if self._names.variables.count(name) > 1:
            node.value = self._table_as_list(node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if self._part(node.target).depth:
            raise MistakeError(advice.KEEPS_LENGTH, node)
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        self.generic_visit(node)
        if any(self._part(target).field for target in node.targets):
            raise MistakeError(advice.KEEPS_LENGTH, node)
        if not all(isinstance(target, ast.Subscript) for target in node.targets):
            raise RefusalError("Leave out `del`.", node)
        return node

    # Calls

    def visit_Call(self, node: ast.Call) -> Any:
        called = node.func
        if isinstance(called, ast.Name) and (inner := self._inner.get(called.id)):
            return self._call_inner(inner, node)
        if self._names.copies_position(node):
            raise RefusalError(advice.COPY_STAYS)
        if isinstance(called, ast.Attribute) and not self._names.has_methods(called.value):
            if other := idioms.reworded_method(node, called):
                return self.visit(other)
            if called.attr in CHANGING and self._part(called.value).depth:
                raise MistakeError(advice.KEEPS_LENGTH)
        if not isinstance(target := self._partly(called), Known):
            node.func, node.args = target, [*map(self.visit, node.args)]
            if any(keyword.arg == "key" for keyword in node.keywords):
                raise RefusalError(advice.NO_KEY)
            node.keywords = [*map(self.visit, node.keywords)]
            return node

        function, receiver = _unbound(target, self._layout.start, self._names.positions())
        if function is super:
            return Known(super(self._names.outer["__class__"], self._layout.start))
        if function is type and node.args and self._names.is_position(node.args[0]):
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

    def _call_library(self, function: Any, node: ast.Call) -> Any:
        owner = getattr(function, "__self__", None)
        if "random" in str(getattr(function, "__module__", None) or type(owner).__module__).split("."):
            raise MistakeError(advice.NO_RANDOM)
        if isinstance(owner, dict | list | set):
            raise RefusalError(advice.NO_DICT if isinstance(owner, dict) else advice.NO_GLOBAL)
        if str(getattr(function, "__module__", "")).partition(".")[0] == "numpy":
            raise RefusalError(advice.NO_NUMPY)
        if idioms.is_loop(function, node):
            return self._loop(function, *node.args)
        if function in _READING:
            self._needs_no_copy.update(
                each for each in node.args if isinstance(getattr(each, "slice", 0), ast.Slice)
            )
        if other := idioms.reworded(function, node):
            over_range = (
                bool(node.args) and self._names.looked_up(getattr(node.args[-1], "func", node)) is range
            )
            found = self.visit(other)
            if function in idioms.LAZY and not (function is reversed and over_range):
                self._namespace.lazy.add(found)
            return found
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
            if self._names.is_position(argument):
                known[name] = POSITION
            passed.append(self._as_constant(argument.value) if isinstance(argument, Known) else argument)
        return ast.Call(syntax.name(translate(self._namespace, function, known, rewrite)), passed, [])


def _is_translated(function: Any) -> bool:
    return function.__module__.split(".")[0] not in _LIBRARIES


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
