"""Inside a standalone file: the bot's objects as they were packed, with the game already probed."""

import io
import pickle
from collections.abc import Collection, Iterator
from importlib import import_module
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

OWN_MODULES = "_gbdtbots_game_"
"""How the package begins in which the product runs a user's files."""


def thaw(frozen: bytes, package: str, tops: Collection[str]) -> Any:
    """The modules under `tops` are found within `package`."""

    def module_of(name: str) -> Any:
        name = plain_name(name)
        return import_module(f"{package}.{name}" if name.partition(".")[0] in tops else name)

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(module_of(module).__name__, name)

        def persistent_load(self, module: str) -> Any:
            return module_of(module)

    return Unpickler(io.BytesIO(frozen)).load()


def plain_name(module: str) -> str:
    return module.partition(".")[2] if module.startswith(OWN_MODULES) else module


def inner_code(code: CodeType, name: str, line: int) -> Iterator[CodeType]:
    """The functions of that name that begin on that line."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            if (constant.co_name, constant.co_firstlineno) == (name, line):
                yield constant
            yield from inner_code(constant, name, line)


def inner_function(module: Any, name: str, line: int, number: int) -> FunctionType:
    """From the module's source, so that the file does not depend on one Python's bytecode."""
    code = list(inner_code(module.__code__, name, line))[number]
    return FunctionType(code, vars(module), closure=tuple(CellType() for _ in code.co_freevars))


def fill_function(function: FunctionType, state: tuple[dict[str, Any], Any, Any]) -> None:
    captured, function.__defaults__, function.__kwdefaults__ = state
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        cell.cell_contents = captured[name]


def array(stored: bytes) -> Any:
    return np.load(io.BytesIO(stored))


def made_class(create: Any, parameters: dict[str, int]) -> type:
    made = create(**parameters)
    return made if isinstance(made, type) else type(made)
