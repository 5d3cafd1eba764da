"""The translated functions of one game, and their constants, in a module of their own."""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
import xxhash

from gbdtbots.kernels.cache import SOURCE_DIGEST, source_digest
from gbdtbots.kernels.compiling import jit
from gbdtbots.loading.adapters.rules import runtime, syntax
from gbdtbots.loading.adapters.rules.blame import place
from gbdtbots.loading.adapters.rules.entries import Entry
from gbdtbots.loading.adapters.rules.functions import Function
from gbdtbots.loading.adapters.rules.layout import Layout


class Site(NamedTuple):
    """A line at which compiled code may give up."""

    place: str
    """The file, the line's number and its text."""
    advice: str


class Namespace:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.sources: dict[str, str] = {}
        """The text of each file that a function came from."""
        self.replacements: dict[Any, Callable[[Any, list[ast.expr]], ast.expr]] = {}
        """For a function, what takes the place of a call with these arguments."""
        self.sites: list[Site] = []
        self._constants: dict[str, Any] = {}
        self.functions: list[Function] = []
        self.lazy: set[ast.AST] = set()
        """The expressions that give a list where Python gives a generator."""
        self.copied_fields: set[ast.AST] = set()
        """The expressions that give a copy where Python gives the position's own list of tuples."""
        self.names: dict[Any, str] = {}
        """Of each function's translations, and of all else in the module."""
        self._digest = xxhash.xxh3_128(f"{layout.record!r}{_digest_of_operations()}".encode())

    def new_name(self, stem: str) -> str:
        return self.names.setdefault(object(), f"{stem}_{len(self.names)}")

    def constant(self, value: Any) -> ast.Name:
        name = self.new_name("constant")
        self._constants[name] = value
        self._digest.update(repr(_content(value)).encode())
        return syntax.name(name)

    def call(self, function: Any, *arguments: ast.expr) -> ast.expr:
        """A call of a function that Numba knows."""
        return ast.Call(self.constant(function), list(arguments), [])

    def called(self, node: ast.AST) -> Any:
        """The function that such a call calls. None for any other node."""
        return self._constants.get(getattr(node.func, "id", "")) if isinstance(node, ast.Call) else None

    def site(self, function: Function, node: ast.stmt, advice: str = "") -> int:
        self.sites.append(Site(place(function.module, function.file, node.lineno), advice))
        return len(self.sites) - 1

    def finish(self, entries: list[str]) -> list[Entry]:
        """Each entry compiles at its first call, or is read from the cache."""
        for function in self.functions:
            self._digest.update(ast.unparse(ast.fix_missing_locations(function.definition)).encode())
        module = ModuleType(f"_gbdtbots_rules_{self._digest.hexdigest()}")
        if sys.modules.setdefault(module.__name__, module) is module:
            space = vars(module)
            space.update(self._constants, **{SOURCE_DIGEST: module.__name__})
            for function in self.functions:
                file, definition = function.file, function.definition
                exec(compile(ast.Module([definition], []), file, "exec"), space)
                # The loops that move a state's words are ours, and would not vectorise with checks.
                ours = definition.name.startswith(("pack_", "unpack_")) and file == inspect.getfile(Layout)
                space[definition.name] = jit(
                    space[definition.name],
                    boundscheck=not ours,
                    error_model="python",
                    forceinline=definition.name in entries,  # or it would be optimised again in its caller
                    _nrt=True,
                )
            for name in entries:
                space[f"{name}_entry"] = space[name] if numba.config.DISABLE_JIT else Entry(space, name)
        return [getattr(sys.modules[module.__name__], f"{name}_entry") for name in entries]


@cache
def _digest_of_operations() -> str:
    return source_digest(Path(__file__).parent)


def _content(value: Any) -> Any:
    """All that compiled code takes from a constant, in a form whose text leaves nothing out."""
    if isinstance(value, runtime.Ragged):
        return [*map(_content, value)]
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    return getattr(value, "__qualname__", value), getattr(value, "_fields", ())
