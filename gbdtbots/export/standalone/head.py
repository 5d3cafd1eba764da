# A gbdtbots bot in one file. It needs Python 3.11 or later, and NumPy.
"""@TITLE@

    choose("MOVE MOVE ...", move_time_ms=500)    # the bot's move after these, in the same notation
    value("MOVE MOVE ...")                       # from -1 to 1, for the mover
    legal_moves("MOVE MOVE ...")

Below are the game's rules, what the bot knows of the game, the runtime, and the models' arrays.
Add your own code at the end. `gbdtbots pack --standalone` then replaces this file only with --force.
"""

import __future__

import base64
import builtins
import importlib.abc
import importlib.util
import io
import sys
from typing import Any

import numpy

SOURCES: dict[str, str] = {}
"""The text of each module."""

# @SOURCES@

PACKAGE = "@PACKAGE@"


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Runs `SOURCES` inside `PACKAGE`, where they meet nothing that is installed."""

    tops = {name.partition(".")[0] for name in SOURCES} - {"numpy", *sys.stdlib_module_names}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        top, _, rest = name.partition(".")
        if top == PACKAGE and any(f"{module}.".startswith(rest and f"{rest}.") for module in SOURCES):
            is_package = not rest or any(module.startswith(f"{rest}.") for module in SOURCES)
            return importlib.util.spec_from_loader(name, self, is_package=is_package)
        return None

    def get_source(self, name: str) -> str:
        return SOURCES.get(name.partition(".")[2], "")

    def exec_module(self, module: Any) -> None:
        module.__file__ = f"<{module.__name__.partition('.')[2]}>"
        module.__builtins__ = {**vars(builtins), "__import__": self._import}
        # The runtime's annotations name much that was left out.
        flags = __future__.annotations.compiler_flag if module.__file__.startswith("<gbdtbots.") else 0
        code = compile(self.get_source(module.__name__), module.__file__, "exec", flags, dont_inherit=True)
        exec(code, vars(module))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or top not in self.tops:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{PACKAGE}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{PACKAGE}.{top}"]


# The trees and the pattern tables, as an .npz file.
ARRAYS = "@ARRAYS@"

sys.meta_path.insert(0, _Importer())
_bot = importlib.import_module(f"{PACKAGE}.gbdtbots.this_bot").load(
    numpy.load(io.BytesIO(base64.b64decode(ARRAYS)), allow_pickle=False)
)

GameClass = _bot.game.rules_class
"""The game's own `Position` or `Rules` class."""
UsageError = importlib.import_module(f"{PACKAGE}.gbdtbots.errors").UsageError
"""What an illegal move or any other wrong call raises."""
legal_moves = _bot.legal_moves
value = _bot.value
choose = _bot.choose
