"""Writes that a crash leaves either done or not begun: temporary name, sync, rename."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gbdtbots.errors import GbdtbotsError

PARTIAL = ".partial"
REPLACED = ".replaced"
RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2, 4) if os.name == "nt" else ()
"""Windows refuses a rename while anyone reads the file, be it `status` or a virus scanner."""


def write_file(path: Path, content: bytes) -> None:
    write_files(path.parent, {path.name: content})


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file is replaced until all are on disk. They then appear in order, so put a manifest last."""
    partials = {name: _partial(folder / name) for name in files}
    with _explained(folder):
        try:
            _make_folder(folder)
            for name, content in files.items():
                _write_synced(partials[name], content)
            for name, partial in partials.items():
                _rename(partial, folder / name)
            _sync_folder(folder)
        finally:
            for partial in partials.values():
                partial.unlink(missing_ok=True)


@contextmanager
def staged_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a file to write. It becomes `path` if the block ends without an error."""
    _make_folder(path.parent)
    partial = _partial(path)
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(partial, path)
        _sync_folder(path.parent)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield a place to write. It becomes `folder`, whole, if the block ends without an error."""
    partial, replaced = _partial(folder), folder.with_name(f".{folder.name}{REPLACED}")
    with _explained(folder.parent):
        try:
            _make_folder(folder.parent)
            partial.mkdir()
            yield partial
            if folder.exists():
                _rename(folder, replaced)
            _rename(partial, folder)
            _sync_folder(folder.parent)
        finally:
            _remove(partial)
            if replaced.exists():
                _settle(replaced)


def recover(root: Path) -> None:
    """Clear up after a killed writer. Only the holder of the run's lock may call this."""
    with _explained(root):
        for replaced in list(root.rglob(f".*{REPLACED}")):
            _settle(replaced)
        for partial in list(root.rglob(f".*{PARTIAL}")):
            _remove(partial)


def _settle(replaced: Path) -> None:
    folder = replaced.with_name(replaced.name[1 : -len(REPLACED)])
    if folder.exists():
        _remove(replaced)
    else:
        _rename(replaced, folder)


def _rename(source: Path, target: Path) -> None:
    for pause in RENAME_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")


def _make_folder(folder: Path) -> None:
    """A new folder is an entry of its parent, which a power cut could lose with all that is in it."""
    if not folder.is_dir():
        _make_folder(folder.absolute().parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.absolute().parent)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _write_synced(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(folder, error) from error


def cannot_write(folder: Path, error: OSError) -> GbdtbotsError:
    return GbdtbotsError(
        f"Cannot write in {folder}: {error.strerror}. Free some space or choose another --data-dir, "
        "then run the command again; finished work is kept."
    )
