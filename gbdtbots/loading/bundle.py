"""A user's game file and the local modules that it imports, as a value that can travel and be run."""

import ast
import builtins
import hashlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any, Self

from gbdtbots.errors import UsageError
from gbdtbots.kernels.cache import SOURCE_DIGEST, cache_folder

MOST_BYTES = 8 << 20
NEVER_LOCAL = {"gbdtbots", *sys.stdlib_module_names}


def imported_names(source: bytes, package: Sequence[str]) -> Iterator[list[str]]:
    """The dotted names, split, that `source` may import as modules, also inside its functions."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return  # running the file reports it
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            module = [*base, *(node.module.split(".") if node.module else [])]
            yield from ([*module, alias.name] for alias in node.names)


@dataclass(frozen=True)
class Bundle:
    folder: str
    """Where the files were read. A worker may have no such folder."""
    files: tuple[tuple[str, bytes], ...]
    """Each file's path within the folder, and its content. The game's own file is first."""

    @classmethod
    def read(cls, path: Path) -> Self:
        files: dict[str, bytes] = {}
        waiting = [PurePosixPath(path.name)]
        while waiting:
            file = waiting.pop()
            if str(file) in files or not (path.parent / file).is_file():
                continue
            if (path.parent / file).stat().st_size + sum(map(len, files.values())) > MOST_BYTES:
                raise UsageError(
                    f"{path.name} and the modules that it imports exceed {MOST_BYTES >> 20} MB. "
                    "Install the large ones as a package."
                )
            files[str(file)] = source = (path.parent / file).read_bytes()
            for name in imported_names(source, file.parent.parts):
                for depth in range(len(name) if name[0] not in NEVER_LOCAL else 0):
                    module = "/".join(name[: depth + 1])
                    waiting += [PurePosixPath(f"{module}.py"), PurePosixPath(module, "__init__.py")]
        return cls(str(path.parent), tuple(files.items()))

    @property
    def path(self) -> Path:
        return Path(self.folder, self.files[0][0])

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(sorted(self.files)).encode()).hexdigest()[:16]

    @property
    def package(self) -> str:
        """Each version runs under a name of its own, so it meets no other version's modules."""
        place = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:8]
        return f"_gbdtbots_game_{self.fingerprint}_{place}"

    def run(self) -> ModuleType:
        """The game's module, from the bundle's own bytes: never from the disk or a .pyc file."""
        if self.package not in sys.modules:
            sys.meta_path.insert(0, _Importer(self))
        return import_module(f"{self.package}.{_module_name(self.files[0][0])}")


def _module_name(file: str) -> str:
    return file[: -len(".py")].removesuffix("/__init__").replace(".", "_").replace("/", ".")


class _Importer(MetaPathFinder, Loader):
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._package = bundle.package
        self._contents = dict(bundle.files)
        self._files = {f"{self._package}.{_module_name(file)}": file for file in self._contents}
        self._local = {_module_name(file).partition(".")[0] for file in self._contents} - NEVER_LOCAL
        # The game's file may be named after a library that it imports, as in chess.py.
        self._main = _module_name(bundle.files[0][0])
        self._builtins = {**vars(builtins), "__import__": self._import}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self._files)
        if not is_package and name not in self._files:
            return None
        return ModuleSpec(name, self, is_package=is_package or self._files[name].endswith("/__init__.py"))

    def get_source(self, name: str) -> str:
        return decode_source(self._contents[self._files[name]])

    def exec_module(self, module: ModuleType) -> None:
        if file := self._files.get(module.__name__):
            module.__file__ = str(Path(self._bundle.folder, file))
            vars(module)["__builtins__"] = self._builtins
            vars(module)[SOURCE_DIGEST] = self._package
            uses_numba = any(name[0] == "numba" for name in imported_names(self._contents[file], []))
            origin = self._snapshot(file) if uses_numba else module.__file__
            exec(compile(self._contents[file], origin, "exec", dont_inherit=True), vars(module))

    def _snapshot(self, file: str) -> str:
        """Numba's own `cache=True` needs a file that exists, so give it one that belongs to this version."""
        copy = cache_folder() / self._package / file
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.exists():
                copy.write_bytes(self._contents[file])
        except OSError:
            return str(Path(self._bundle.folder, file))
        return str(copy)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        imports_itself = top == self._main and (globals or {}).get("__name__") == f"{self._package}.{top}"
        if level or top not in self._local or imports_itself:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]
