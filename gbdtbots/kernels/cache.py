"""Machine code on disk. This module and `dispatcher` are the ones that use Numba's private parts.

Numba's own cache watches only a function's own file, which must exist, and trusts what it reads back. This
one is keyed on all the source that a kernel can call into, wherever that came from.
"""

import hashlib
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import xxhash
from llvmlite.binding import address_of_symbol
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from gbdtbots.kernels.turns import cache_folder as cache_folder
from gbdtbots.kernels.turns import turn_to_compile

SOURCE_DIGEST = "__source_digest__"
"""A module that was not read from a folder holds a digest of its source under this name."""
WITHOUT_REFERENCE_COUNTS = {"_nrt": False}
CHECKSUM_BYTES = 8
RECURSIVE_CALL = ".numba.unresolved$"


def source_digest(folder: Path) -> str:
    """Changes whenever a Python file in `folder` does."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()


_digest_at_import = cache(source_digest)


def keep_on_disk(dispatcher: Any) -> None:
    """Give a Numba function the cache, unless its source is unknown, as in a notebook."""
    function = dispatcher.py_func
    file = Path(function.__code__.co_filename)
    digest = function.__globals__.get(SOURCE_DIGEST) or (file.is_file() and _digest_at_import(file.parent))
    if digest and function.__module__ != "__main__":
        dispatcher._cache = _KernelCache(function, digest + _digest_at_import(Path(__file__).parent))
    dispatcher._compiler.compile = partial(_compile_once, dispatcher, dispatcher._compiler.compile)


def _compile_once(dispatcher: Any, compile_it: Callable[..., Any], arguments: Any, return_type: Any) -> Any:
    """Called where the cache had nothing. Another process may be compiling the same kernel right now."""
    stored, context = dispatcher._cache, dispatcher.targetctx
    path = stored.path(arguments, context.codegen()) if isinstance(stored, _KernelCache) else None
    with turn_to_compile(dispatcher.__name__, path):
        if (compiled := stored.load_overload(arguments, context)) is not None:
            context.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
            return compiled
        compiled = compile_it(arguments, return_type)
        if path:
            _save(path, compiled)
        return compiled


class _KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature. A file that cannot be written or read costs only the time to compile."""

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        self._function, self._digest = function, digest

    def path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        place = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        terms = self._digest, place, signature, codegen.magic_tuple(), numba.__version__, sys.version
        key = xxhash.xxh3_128_hexdigest(repr(terms).encode() + dumps(captured))
        return cache_folder() / "kernels" / f"{function.__name__.strip('<>')}_{key}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            stored = self.path(signature, context.codegen()).read_bytes()
            checksum, content = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == xxhash.xxh3_64_digest(content):  # LLVM would abort the process on a cut file
                rtsys.initialize(context)
                symbols, parts = pickle.loads(content)
                if not all(map(address_of_symbol, symbols)):
                    context.refresh()  # it imports all of Numba, which takes longer than most commands do
                return CompileResult._rebuild(context, *parts)
        return None


def _save(path: Path, compiled: Any) -> None:
    if compiled.library.has_dynamic_globals:  # it holds addresses of this process
        return
    module = compiled.library._final_module
    outside = [each.name for each in (*module.functions, *module.global_variables) if each.is_declaration]
    if any(name.startswith(RECURSIVE_CALL) for name in outside):  # it is linked only while compiling
        return
    content = dumps(([name for name in outside if not name.startswith("llvm.")], compiled._reduce()))
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(xxhash.xxh3_64_digest(content) + content)
        Path(file.name).replace(path)
