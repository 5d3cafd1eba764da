"""A Numba function that takes about half the time to compile. Like the cache, it uses Numba's private parts.

Numba makes every function complete: it wraps it for Python and for C, optimises it and emits its machine
code, once for each constant that it is called with, and then does most of that again within each caller. Here
a kernel that another calls is only translated for LLVM, once. The one that Python calls is optimised whole.
"""

from contextlib import suppress
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import numba
from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import lookup_environment
from numba.core.registry import CPUDispatcher
from numba.core.typing import make_concrete_template

MANGLED, PYTHON_WRAPPER = "_ZN", "_ZN7cpython"
_callers: ContextVar[tuple["Kernel", ...]] = ContextVar("callers", default=())
"""The kernels that are being translated, the outermost first."""


class Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, py_func: Any, *arguments: Any, **keywords: Any) -> None:
        super().__init__(py_func, *arguments, **keywords)
        self._parts: dict[tuple[Any, ...], Any] = {}
        self._compiler.compile = self._compile_whole

    @cached_property
    def ordinary(self) -> Any:
        """The same function as Numba would compile it."""
        return numba.jit(**self.targetoptions)(self.py_func)

    def _compile_whole(self, arguments: tuple[Any, ...], return_type: Any) -> Any:
        with suppress(Exception):
            compiled = self._translate(arguments, return_type, _Whole)
            for variable in compiled.library._final_module.global_variables:
                if environment := lookup_environment(variable.name):  # a part needs its own to print
                    compiled.library.codegen.set_env(variable.name, environment)
            return compiled
        # It recurses, needs an argument to be a constant, or holds kernels as values. Or it is at fault, and
        # Numba says how.
        self.ordinary.compile(return_type(*arguments) if return_type else arguments)
        return self.ordinary.overloads[arguments]._replace(metadata=None)  # which holds its own timings

    def _translate(self, arguments: tuple[Any, ...], return_type: Any, kind: type[JITCodeLibrary]) -> Any:
        if self in _callers.get():
            raise RecursionError
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_cfunc_wrapper = True
        flags.no_cpython_wrapper = flags.no_compile = kind is _Part
        library = kind(self.targetctx.codegen(), self.py_func.__qualname__)
        library.enable_object_caching()
        outside = _callers.set((*_callers.get(), self))
        try:
            return compiler.compile_extra(
                self.typingctx, self.targetctx, self.py_func, arguments, return_type, flags, {}, library
            )
        finally:
            _callers.reset(outside)

    # What Numba asks of a function that the code in hand calls

    is_compiling = False
    """Or Numba would link a recursive call by a name that the whole no longer has."""

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self if _callers.get() else self.ordinary)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        parameters, folded = self._compiler.fold_argument_types(arguments, keywords)
        general = tuple(map(_without_value, folded))
        if general not in self._parts:
            part = self._parts[general] = self._translate(general, None, _Part)
            self.targetctx.insert_user_function((self, general), part.fndesc, [part.library])
        template = make_concrete_template(self.__name__, self.__name__, [self._parts[general].signature])
        return template, parameters, general, {}

    def get_overload(self, arguments: Any) -> Any:
        return self, tuple(arguments)

    def get_compile_result(self, signature: Any) -> Any:
        return self.ordinary.get_compile_result(signature)


def _without_value(kind: Any) -> Any:
    return kind.literal_type if isinstance(kind, types.IntegerLiteral | types.BooleanLiteral) else kind


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """Code that only Python calls, so that no copy of a function need stay once it is inlined."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            name = function.name
            if (
                name.startswith(MANGLED)
                and not name.startswith(PYTHON_WRAPPER)
                and not function.is_declaration
            ):
                function.linkage = "internal"
        super()._optimize_final_module()
