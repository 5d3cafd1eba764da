"""For `adapters.faults`: there are no compiled copies of the user's files."""

from pathlib import Path

cache_folder = Path
