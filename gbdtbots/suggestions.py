"""Commands that messages suggest. Each must work when it is pasted into a shell."""

import os
import shlex
import subprocess
from pathlib import Path


def command_line(*words: object, data_dir: Path | str | None = None) -> str:
    """Pass the `data_dir` that the user gave, if the command reads a run. `Run.command` does so itself."""
    arguments = ["gbdtbots", *map(str, words), *(["--data-dir", str(data_dir)] if data_dir else [])]
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)
