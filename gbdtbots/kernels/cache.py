"""Machine code on disk. This is the one module that uses Numba's private parts.

Numba's own cache watches only a function's own file, which must exist, and trusts what it reads back. This
one is keyed on all the source that a kernel can call into, wherever that came from.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import xxhash
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

SOURCE_DIGEST = "__source_digest__"
"""A module that was not read from a folder holds a digest of its source under this name."""
WITHOUT_REFERENCE_COUNTS = {"_nrt": False}
CHECKSUM_BYTES = 8


def source_digest(folder: Path) -> str:
    """Changes whenever a Python file in `folder` does."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()


_digest_at_import = cache(source_digest)


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("gbdtbots"))


def keep_on_disk(dispatcher: Any) -> None:
    """Give a Numba function the cache, unless its source is unknown, as in a notebook."""
    function = dispatcher.py_func
    file = Path(function.__code__.co_filename)
    digest = function.__globals__.get(SOURCE_DIGEST) or (file.is_file() and _digest_at_import(file.parent))
    if digest and function.__module__ != "__main__":
        dispatcher._cache = _KernelCache(function, digest + _digest_at_import(Path(__file__).parent))


class _KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature. A file that cannot be written or read costs only the time to compile."""

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        self._function, self._digest = function, digest

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        place = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        terms = self._digest, place, signature, codegen.magic_tuple(), numba.__version__, sys.version
        key = xxhash.xxh3_128_hexdigest(repr(terms).encode() + dumps(captured))
        return cache_folder() / "kernels" / f"{function.__name__.strip('<>')}_{key}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            stored = self._path(signature, context.codegen()).read_bytes()
            checksum, content = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == xxhash.xxh3_64_digest(content):  # LLVM would abort the process on a cut file
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses of this process
            return
        path, content = self._path(signature, compiled.codegen), dumps(compiled._reduce())
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(xxhash.xxh3_64_digest(content) + content)
            Path(file.name).replace(path)
