"""Where a page or a drawing is saved. It takes the place of nothing but another such file."""

import os
from pathlib import Path

from gbdtbots.errors import GbdtbotsError, UsageError

STANDARD_OUTPUT = Path("-")


def check_destination(path: Path, option: str, suffix: str) -> None:
    """Call this before the work, so that a refusal costs none."""
    from gbdtbots.store.replays import SUFFIX

    if path == STANDARD_OUTPUT:
        return
    target = _target(path)
    fix = f"Give {option} a file name that ends in {suffix}, or - for standard output."
    if SUFFIX in target.name.lower():
        raise UsageError(f"{path} is named like a replay file, and replays are never overwritten. {fix}")
    if target.exists() and not target.is_file():
        raise UsageError(f"{path} is {'a folder' if target.is_dir() else 'not a plain file'}. {fix}")
    if target.exists() and target.suffix.lower() != suffix:
        with target.open("rb") as file:
            if file.read(1) not in (b"", b"<"):
                raise UsageError(f"{path} holds something else, and was left as it is. {fix}")


def save(path: Path, option: str, text: str) -> None:
    from gbdtbots.store.atomic import write_file

    if path == STANDARD_OUTPUT:
        print(text)
        return
    try:
        write_file(_target(path), text.encode())
    except GbdtbotsError as error:
        cause = getattr(error.__cause__, "strerror", error)
        raise GbdtbotsError(f"Cannot write {path}: {cause}. Give {option} another place.") from None


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path.expanduser()))
