"""How Python calls a compiled loop."""

import inspect
from traceback import walk_tb
from typing import Any

from numba.core.errors import NumbaError
from numba.core.ir import Loc

from gbdtbots.kernels.cache import WITHOUT_REFERENCE_COUNTS, keep_on_disk
from gbdtbots.kernels.dispatcher import Kernel, _Whole
from gbdtbots.loading.adapters.rules import scratch


class Entry:
    """It keeps the rules' lists in the scratch block, and on the heap once they have overrun that."""

    def __init__(self, space: dict[str, Any], name: str) -> None:
        self._in_scratch = _caller(space, name, "in_scratch", _ScratchCaller)
        self._on_heap = _caller(space, name, "on_heap", _Caller)
        self._fits = True

    def __call__(self, *arguments: Any) -> Any:
        if self._fits:
            try:
                with scratch.block_in_use:
                    return self._in_scratch(*arguments)
            except MemoryError:
                self._fits = False
        return self._on_heap(*arguments)


class _Caller(Kernel):
    _refusal: NumbaError | None = None

    def compile(self, signature: Any) -> Any:
        """A crash of the compiler is a refusal too. Neither is tried again."""
        if self._refusal is None:
            try:
                return super().compile(signature)
            except NumbaError as error:
                self._refusal = error
            except Exception as error:
                self._refusal = NumbaError("\n".join([repr(error), *_places(error)]))
        raise self._refusal.with_traceback(None)


class _ScratchCaller(_Caller):
    def _translate(self, arguments: tuple[Any, ...], return_type: Any, kind: Any) -> Any:
        return super()._translate(arguments, return_type, scratch.InScratch if kind is _Whole else kind)


def _caller(space: dict[str, Any], name: str, suffix: str, kind: type[_Caller]) -> Any:
    """It passes its arguments on. It counts no references, as the scratch block would never release them."""
    parameters = ", ".join(inspect.signature(space[name].py_func).parameters)
    exec(f"def {name}_{suffix}({parameters}): return {name}({parameters})", space)
    options = {"nopython": True, "nogil": True, **WITHOUT_REFERENCE_COUNTS}
    keep_on_disk(kernel := kind(space[f"{name}_{suffix}"], targetoptions=options))
    return kernel


def _places(crash: Exception) -> list[str]:
    """The lines that Numba was at, the innermost first."""
    owners = [frame.f_locals.get("self") for frame, _ in walk_tb(crash.__traceback__)]
    places = (getattr(owner, "loc", None) for owner in reversed(owners))
    return [str(place) for place in places if isinstance(place, Loc)]
