"""Commands that messages suggest. Each must work when it is pasted into a shell."""

import os
import shlex
import subprocess


def command_line(*words: object) -> str:
    """For a command that reads runs, use `DataFolder.command` or `Run.command`, which add `--data-dir`."""
    arguments = ["gbdtbots", *map(str, words)]
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)
