"""Games that a test writes for itself."""

from textwrap import dedent

HEAD = "from dataclasses import dataclass\nfrom typing import NamedTuple\nfrom gbdtbots.game import *\n"


def write_game(folder, source, name="mine"):
    (folder / f"{name}.py").write_text(HEAD + dedent(source))
    return str(folder / f"{name}.py")
