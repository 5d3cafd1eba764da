# A gbdtbots bot in one file. It needs Python 3.11 or later, and NumPy.
"""@TITLE@

    choose("MOVE MOVE ...", move_time_ms=500)    # the bot's move after these, in the same notation

`ARCHIVE` is a zip file with the rules of the game, the parts of gbdtbots that play it, and the bot's models.
Write this file anew with `gbdtbots pack --standalone`, rather than editing it. Add your own code at its end.
"""

import base64
import builtins
import importlib.abc
import importlib.util
import io
import sys
import zipfile
from typing import Any

ARCHIVE = "@ARCHIVE@"
PACKAGE = "@PACKAGE@"


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Runs the archive's modules inside `PACKAGE`, where they meet nothing that is installed."""

    def __init__(self) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(ARCHIVE)))
        self.modules = {name.removesuffix(".py") for name in self.archive.namelist() if name.endswith(".py")}
        self.tops = {name.partition(".")[0] for name in self.modules}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        top, _, rest = name.partition(".")
        if top == PACKAGE and any(f"{module}.".startswith(rest and f"{rest}.") for module in self.modules):
            is_package = not rest or any(module.startswith(f"{rest}.") for module in self.modules)
            return importlib.util.spec_from_loader(name, self, is_package=is_package)
        return None

    def get_source(self, name: str) -> str:
        name = name.partition(".")[2]
        return self.archive.read(f"{name}.py").decode() if name in self.modules else ""

    def exec_module(self, module: Any) -> None:
        module.__file__ = f"<{module.__name__.partition('.')[2]}>"
        module.__builtins__ = {**vars(builtins), "__import__": self._import}
        module.__code__ = compile(
            self.get_source(module.__name__), module.__file__, "exec", dont_inherit=True
        )
        exec(module.__code__, vars(module))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or top not in self.tops:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{PACKAGE}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{PACKAGE}.{top}"]


sys.meta_path.insert(0, _importer := _Importer())
_bot = importlib.import_module(f"{PACKAGE}.gbdtbots.export.standalone.thawing").thaw(
    _importer.archive.read("bot.pickle"), PACKAGE, _importer.tops
)

GameClass = _bot.game.rules_class
"""The game's own `Position` or `Rules` class."""
UsageError = importlib.import_module(f"{PACKAGE}.gbdtbots.errors").UsageError
"""What an illegal move or any other wrong call raises."""
legal_moves = _bot.legal_moves
value = _bot.value
choose = _bot.choose
