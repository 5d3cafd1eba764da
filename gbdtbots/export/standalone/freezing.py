"""A bot's live objects as bytes that `thawing` reads, on any version of Python or NumPy that it runs on."""

import copyreg
import inspect
import io
import pickle
import struct
import sys
from functools import lru_cache
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from gbdtbots.export.standalone import thawing
from gbdtbots.game import Game
from gbdtbots.models.inputs import Inputs
from gbdtbots.store.generations import TrainingInfo

LEFT_BEHIND: dict[str, Any] = {"_reload": (), "_loops": None, "sample": None, "_readings": {}, "source": ""}
"""Of a game: how it was loaded, its compiled loops, and the random games that it was probed by."""
_Cached = type(lru_cache(len))


class Freezer(pickle.Pickler):
    def __init__(self, rules_class: type, remake: tuple[Any, ...] | None) -> None:
        """`remake` holds the arguments of `thawing.made_class`, where a function makes the game's class."""
        super().__init__(file := io.BytesIO(), protocol=5)
        self._file, self._rules_class, self._remake = file, rules_class, remake
        self.modules: set[str] = set()
        """Those that the frozen objects' classes and functions come from."""

    def freeze(self, value: Any) -> bytes:
        self.dump(value)
        return self._file.getvalue()

    def persistent_id(self, value: Any) -> str | None:
        return value.__name__ if isinstance(value, ModuleType) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType):
            self.modules.add(value.__module__)
        if value is self._rules_class and self._remake:
            return thawing.made_class, self._remake
        if isinstance(value, Game):
            state = {name: LEFT_BEHIND.get(name, field) for name, field in vars(value).items()}
            return copyreg.__newobj__, (type(value),), state  # type: ignore[attr-defined]
        if isinstance(value, FunctionType) and "<" in value.__qualname__:
            return _inner_function(value)
        if isinstance(value, _Cached) and inspect.ismethod(value.__wrapped__):
            return lru_cache, (value.__wrapped__,)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            np.save(stored := io.BytesIO(), value)
            return thawing.array, (stored.getvalue(),)
        if isinstance(value, np.generic):
            return type(value), (value.item(),)
        if isinstance(value, struct.Struct):
            return struct.Struct, (value.format,)
        if isinstance(value, Inputs):
            return copyreg.__newobj__, (Inputs,), vars(value)  # type: ignore[attr-defined]
        if isinstance(value, TrainingInfo):
            facts = {name: getattr(value, name) for name in value.__struct_fields__}
            return (
                SimpleNamespace,
                (),
                {name: fact for name, fact in facts.items() if isinstance(fact, int | str)},
            )
        return NotImplemented


def _inner_function(function: FunctionType) -> tuple[Any, ...]:
    code, module = function.__code__, sys.modules[function.__module__]
    place = code.co_name, code.co_firstlineno
    alike = thawing.inner_code(compile(source_of(module.__name__), "", "exec"), *place)
    number = [list(other.co_positions()) for other in alike].index(list(code.co_positions()))
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    state = dict(zip(code.co_freevars, cells, strict=True)), function.__defaults__, function.__kwdefaults__
    return thawing.inner_function, (module, *place, number), state, None, None, thawing.fill_function


def source_of(module: str) -> str:
    """As it really ran, which for a user's file the disk may no longer hold."""
    loader: Any = sys.modules[module].__loader__
    return loader.get_source(module) or ""
