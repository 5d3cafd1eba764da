"""From a user's plain Python to functions that Numba can compile.

Numba knows neither methods nor lists among a module's globals. So each function that the rules reach is
rewritten, under its own file name and line numbers. The position becomes a record, a method becomes a
function, and whatever cannot change, from `SIZE` to `self.grid.rows`, becomes a constant.
"""

import ast
import builtins
import inspect
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

import numpy as np
import xxhash

from gbdtbots.adapters.faults import GameError, source_of
from gbdtbots.adapters.rules import runtime, syntax
from gbdtbots.adapters.rules.layout import Layout, not_a_field
from gbdtbots.kernels.cache import SOURCE_DIGEST, keep_on_disk
from gbdtbots.kernels.compiling import jit

LONGEST_TUPLE = 32
"""A longer constant becomes an array, which compiles faster."""
POSITION = object()
"""Stands for the position among what is known of a function's arguments."""
Rewrite = Callable[[ast.FunctionDef], None]

_NO_DICT = "Use a list that is indexed by number in place of a dict."
_UNSUPPORTED: dict[type, str] = {
    ast.Dict: _NO_DICT,
    ast.DictComp: _NO_DICT,
    ast.SetComp: "Write set([... for ...]), or mark things in a list.",
    ast.Lambda: "Write a loop in place of the lambda.",
    ast.NamedExpr: "Use := only in the test of an `if` or a `while`. Here, assign on a line of its own.",
    ast.Try: "Test with `if` in place of `try`.",
    ast.With: "Leave out `with`.",
    ast.Global: "Keep all that changes in the position: set it in start, as self.NAME.",
    ast.Import: "Move the import to the top of the file.",
    ast.ImportFrom: "Move the import to the top of the file.",
    ast.ClassDef: "Use whole numbers, tuples and lists in place of a class.",
}


def cannot_compile(file: str, line: int, text: str, advice: str) -> GameError:
    return GameError(
        f"Cannot compile {file}, line {line}\n    {text.strip()}\n{advice} "
        "To run the game without compiling, far more slowly, set compiled = False in its class."
    )


@lru_cache(maxsize=32)
def _definitions(source: str) -> dict[int, ast.FunctionDef]:
    """By their first line."""
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    return {
        min([found.lineno, *(node.lineno for node in found.decorator_list)]): found for found in functions
    }


@dataclass
class _Known(ast.expr):
    """An expression whose value is known now."""

    value: Any
    _fields = ()


@dataclass
class Translated(ast.expr):
    """Lets a rewrite call a function that is translated already."""

    name: str
    _fields = ()


class Translator:
    """Collects the translated functions of one game in a module of their own."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.sources: dict[str, str] = {}
        """The text of each file that a function came from."""
        self.replacements: dict[Any, Callable[[Any, list[ast.expr]], ast.expr]] = {}
        """For a function, what takes the place of a call with these arguments."""
        self._constants: dict[str, Any] = {}
        self._functions: list[tuple[str, ast.FunctionDef]] = []
        self._names: dict[Any, str] = {}
        self._digest = xxhash.xxh3_128(repr(layout.record).encode())

    def function(
        self, function: Any, known: Mapping[str, Any] | None = None, rewrite: Rewrite | None = None
    ) -> str:
        """The name of its translation, where these parameters are the position or constant objects."""
        known = known or {}
        key = function, rewrite, *((name, id(value)) for name, value in known.items())
        if key not in self._names:
            self._names[key] = name = f"{function.__name__}_{len(self._names)}"
            file = function.__code__.co_filename
            source = self.sources.setdefault(file, source_of(function.__globals__, file))
            line = function.__code__.co_firstlineno
            if line not in _definitions(source):
                raise cannot_compile(
                    file, line, function.__name__, "It must be a `def` in a file or a notebook."
                )
            definition = deepcopy(_definitions(source)[line])
            _Body(self, function, known).translate(definition, name, rewrite)
        return self._names[key]

    def add(self, file: str, definition: ast.FunctionDef) -> None:
        self._functions.append((file, ast.fix_missing_locations(definition)))
        self._digest.update(ast.unparse(definition).encode())

    def new_name(self, stem: str) -> str:
        return self._names.setdefault(object(), f"{stem}_{len(self._names)}")

    def constant(self, value: Any) -> ast.Name:
        name = self.new_name("constant")
        self._constants[name] = value
        for part in value if isinstance(value, runtime.Ragged) else [value]:
            text = (part.shape, part.dtype, part.tobytes()) if isinstance(part, np.ndarray) else part
            self._digest.update(repr(getattr(text, "__qualname__", text)).encode())
        return ast.Name(name, ast.Load())

    def finish(self, entries: list[str]) -> list[Any]:
        """The entries as Numba functions. Each compiles at its first call, or is read from the cache."""
        module = ModuleType(f"_gbdtbots_rules_{self._digest.hexdigest()}")
        if sys.modules.setdefault(module.__name__, module) is module:
            space = vars(module)
            space.update(self._constants, **{SOURCE_DIGEST: module.__name__})
            for file, definition in self._functions:
                exec(compile(ast.Module([definition], []), file, "exec"), space)
                # The loops that move a state's words are ours, and would not vectorise with checks.
                checked = not definition.name.startswith(("pack_", "unpack_")) or file != inspect.getfile(
                    Layout
                )
                space[definition.name] = jit(
                    space[definition.name], boundscheck=checked, error_model="python"
                )
            for name in entries:
                keep_on_disk(space[name])
        return [getattr(sys.modules[module.__name__], name) for name in entries]


class _Body(ast.NodeTransformer):
    """The translation of one function."""

    def __init__(self, translator: Translator, function: FunctionType, known: Mapping[str, Any]) -> None:
        self.translator, self._function, self._known = translator, function, known
        self._file, self._layout = function.__code__.co_filename, translator.layout
        self._only_read: list[ast.expr] = []
        captured = (cell.cell_contents for cell in function.__closure__ or ())
        self._outer = (
            vars(builtins)
            | function.__globals__
            | dict(zip(function.__code__.co_freevars, captured, strict=True))
        )

    def translate(self, definition: ast.FunctionDef, name: str, rewrite: Rewrite | None) -> None:
        self._line, arguments = definition.lineno, definition.args
        if arguments.vararg or arguments.kwarg or arguments.kwonlyargs:
            self.refuse("Give the function plain parameters, without * or **.")
        parameters = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
        kept = [each for each in parameters if self._known.get(each, POSITION) is POSITION]
        definition.name, definition.decorator_list, definition.returns = name, [], None
        definition.args = syntax.parameters(kept)
        if rewrite:
            try:
                rewrite(definition)
            except ValueError as advice:
                self.refuse(str(advice))
        self._locals = syntax.bound_names(definition)
        self.generic_visit(definition)
        self.translator.add(self._file, definition)

    def refuse(self, advice: str) -> NoReturn:
        text = self.translator.sources[self._file].split("\n")[self._line - 1]
        raise cannot_compile(self._file, self._line, text, advice)

    def visit(self, node: ast.AST) -> Any:
        found = self._partly(node)
        return ast.copy_location(self._as_constant(found.value), node) if isinstance(found, _Known) else found

    def _partly(self, node: ast.AST) -> Any:
        """As `visit`, but what is known stays a Python value, so that its attributes can be looked up."""
        self._line = getattr(node, "lineno", self._line)
        if type(node) in _UNSUPPORTED:
            self.refuse(_UNSUPPORTED[type(node)])
        return super().visit(node)

    def _as_constant(self, value: Any) -> ast.expr:
        value = value.item() if isinstance(value, np.generic) else value
        if value is None or isinstance(value, bool | float | str):
            return ast.Constant(value)
        if isinstance(value, int):
            return ast.Constant(int(value))
        if isinstance(value, list | tuple | set | frozenset | range):
            value = _frozen(sorted(value) if isinstance(value, set | frozenset) else value)
            if value is None or isinstance(value, runtime.Ragged):
                self.refuse(
                    "A constant table holds numbers. If its rows differ in length, read it as TABLE[row]."
                )
        elif isinstance(value, dict):
            self.refuse(_NO_DICT)
        elif not (isinstance(value, np.ndarray) or callable(value)):
            self.refuse(f"Compiled rules cannot use {value!r:.40}. Use whole numbers, tuples and lists.")
        return self.translator.constant(value)

    def _is_position(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and self._known.get(node.id) is POSITION

    def _is_list_field(self, node: ast.AST) -> bool:
        return (
            isinstance(node, ast.Attribute)
            and self._is_position(node.value)
            and node.attr in (self._layout.record.names or ())
            and self._layout.record[node.attr].ndim > 0
        )

    def call(self, function: Any, *arguments: Any, rewrite: Rewrite | None = None) -> ast.Call:
        """Each argument is translated already, or is a Python value."""
        if function is runtime.as_list:
            return ast.Call(self.translator.constant(function), list(arguments), [])
        return self._call(function, list(arguments), [], rewrite)

    def visit_Translated(self, node: Translated) -> ast.expr:
        return ast.Name(node.name, ast.Load())

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if self._known.get(node.id, POSITION) is not POSITION:
            return _Known(self._known[node.id])
        if node.id in self._locals:
            return node
        if node.id not in self._outer:
            self.refuse(f"There is nothing called {node.id}. Define or import it.")
        return _Known(self._outer[node.id])

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        owner = self._partly(node.value)
        if self._is_position(owner) and node.attr not in (self._layout.record.names or ()):
            if not isinstance(node.ctx, ast.Load) or not hasattr(self._layout.start, node.attr):
                self.refuse(not_a_field(node.attr))
            if isinstance(getter := inspect.getattr_static(self._layout.start, node.attr), property):
                return self._call(getter.fget, [owner], [])
            return _Known(getattr(self._layout.start, node.attr))
        if not isinstance(owner, _Known):
            return ast.copy_location(ast.Attribute(owner, node.attr, node.ctx), node)
        if not hasattr(owner.value, node.attr):
            self.refuse(f"{ast.unparse(node.value)} has nothing called {node.attr}.")
        return _Known(getattr(owner.value, node.attr))

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        table, index = self._partly(node.value), self.visit(node.slice)
        if isinstance(table, _Known):
            if not isinstance(node.ctx, ast.Load):
                self.refuse("Keep all that changes in the position: set it in start, as self.NAME.")
            if isinstance(table.value, list | tuple) and isinstance(
                rows := _frozen(table.value), runtime.Ragged
            ):
                return self.call(runtime.row_of, self.translator.constant(rows), index)
            table = self._as_constant(table.value)
        found = ast.copy_location(ast.Subscript(table, index, node.ctx), node)
        copies = isinstance(index, ast.Slice) and isinstance(node.ctx, ast.Load) and not self._is_ours()
        copies = copies and node not in self._only_read
        return self.call(runtime.as_list, found) if copies else found

    def _is_ours(self) -> bool:
        return self._function.__module__.startswith(f"{__package__}.")

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.left, node.right = map(self._listed, (node.left, node.right))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Eq | ast.NotEq):
            node.left, node.comparators[0] = map(self._listed, (node.left, node.comparators[0]))
        return node

    def _listed(self, node: ast.expr) -> ast.expr:
        return self.call(runtime.as_list, node) if self._is_list_field(node) else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if len(node.targets) == 1 and self._is_list_field(target := node.targets[0]):
            target.ctx = ast.Load()  # type: ignore[attr-defined]
            return ast.copy_location(ast.Expr(self.call(runtime.assign, target, node.value)), node)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def visit_While(self, node: ast.While) -> Any:
        if syntax.assigns(node.test) and not node.orelse:
            node.body = [*syntax.statements("if not TEST: break", node.test, TEST=node.test), *node.body]
            node.test = ast.Constant(True)
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> Any:
        if not syntax.assigns(node.test):
            return self.generic_visit(node)
        before, node.test = syntax.tested(node.test), ast.Name(syntax.HOLDS, ast.Load())
        self._locals.add(syntax.HOLDS)
        return [*map(self.visit, before), self.generic_visit(node)]

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return self.visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        called = node.func
        if isinstance(called, ast.Attribute) and not hasattr(self._layout.start, called.attr):
            if self._is_list_field(called.value) and called.attr in (
                "append",
                "pop",
                "remove",
                "insert",
                "extend",
            ):
                self.refuse(
                    "A list of the position keeps its length. Give it room in start, and keep a count."
                )
            if called.attr in runtime.LIST_METHODS and len(node.args) == 1:
                return self.call(
                    runtime.LIST_METHODS[called.attr], *map(self.visit, (called.value, *node.args))
                )
        target = self._partly(called)
        if not isinstance(target, _Known):
            return ast.copy_location(
                ast.Call(target, [*map(self.visit, node.args)], [*map(self.visit, node.keywords)]), node
            )

        function, receiver = target.value, list[ast.expr]()
        if isinstance(function, MethodType):
            on_position = function.__self__ is self._layout.start
            receiver = [self._position_name() if on_position else _Known(function.__self__)]
            function = function.__func__
        library = str(
            getattr(function, "__module__", None) or type(getattr(function, "__self__", 0)).__module__
        )
        if "random" in library.split("."):
            self.refuse(
                "Rules draw no random numbers. Set self.turn = CHANCE, and list the outcomes as moves."
            )
        if function in (all, any, sum) and len(node.args) == 1 and syntax.is_comprehension(node.args[0]):
            return self._reduction(function.__name__, node.args[0])
        if function in (all, any, sum, min, max, len):
            self._only_read += node.args
        function = runtime.BUILT_INS.get(function, function)
        if function in self.translator.replacements:
            return self.translator.replacements[function](self, [*map(self.visit, node.args)])
        if isinstance(function, FunctionType) and function.__module__.split(".")[0] not in (
            "numpy",
            *sys.stdlib_module_names,
        ):
            return ast.copy_location(
                self._call(function, [*receiver, *map(self._partly, node.args)], node.keywords), node
            )
        node.args, node.keywords = [*map(self.visit, node.args)], [*map(self.visit, node.keywords)]
        node.func = self._as_constant(function)
        return node

    def _position_name(self) -> ast.Name:
        return ast.Name(next(name for name, value in self._known.items() if value is POSITION), ast.Load())

    def _call(
        self,
        function: Any,
        arguments: list[ast.expr],
        keywords: list[ast.keyword],
        rewrite: Rewrite | None = None,
    ) -> ast.Call:
        if any(isinstance(argument, ast.Starred) for argument in arguments):
            self.refuse("Unpack the tuple into names first, and pass those.")
        named = {str(keyword.arg): self._partly(keyword.value) for keyword in keywords}
        try:
            bound = inspect.signature(function).bind(*arguments, **named)
        except TypeError as error:
            self.refuse(f"The call of {function.__name__} does not fit its parameters: {error}.")
        bound.apply_defaults()
        known, passed = {}, []
        for name, given in bound.arguments.items():
            argument = given if isinstance(given, ast.expr) else _Known(given)
            if isinstance(argument, _Known) and _is_object(argument.value):
                known[name] = argument.value
                continue
            if self._is_position(argument):
                known[name] = POSITION
            passed.append(self._as_constant(argument.value) if isinstance(argument, _Known) else argument)
        return ast.Call(ast.Name(self.translator.function(function, known, rewrite), ast.Load()), passed, [])

    def _reduction(self, name: str, comprehension: Any) -> ast.Call:
        """`all`, `any` or `sum` as a loop of its own, which stops early and builds no list."""
        free = sorted(syntax.free_names(comprehension) & self._locals)
        definition = syntax.reduction(name, comprehension, self.translator.new_name(name), free)
        inner = _Body(self.translator, self._function, self._known)
        inner.translate(definition, definition.name, None)
        return ast.Call(
            ast.Name(definition.name, ast.Load()), [ast.Name(each, ast.Load()) for each in free], []
        )


def _is_object(value: Any) -> bool:
    """Such as a grid: Numba cannot take it, but its attributes and methods are known."""
    if isinstance(value, list | tuple):
        return isinstance(_frozen(value), runtime.Ragged)
    return hasattr(value, "__dict__") and not isinstance(value, int)


def _frozen(items: Any) -> Any:
    """A list of numbers, or of such lists, as a constant that Numba takes. None for any other."""
    table = np.array(items, object)
    if all(isinstance(item, int | float | np.number) for item in table.flat):
        numbers = np.array(
            table.tolist(), np.float64 if any(isinstance(item, float) for item in table.flat) else np.int64
        )
        return _tuples(numbers.tolist()) if 0 < numbers.size <= LONGEST_TUPLE else numbers
    if table.ndim == 1 and all(isinstance(row, list | tuple | range) for row in items):
        joined = _frozen([item for row in items for item in row])
        if isinstance(joined, tuple | np.ndarray) and not isinstance(joined, runtime.Ragged):
            return runtime.Ragged(np.cumsum([0, *map(len, items)]), np.array(joined))
    return None


def _tuples(items: Any) -> Any:
    return tuple(map(_tuples, items)) if isinstance(items, list) else items
