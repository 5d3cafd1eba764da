"""The files that `new` writes."""

import keyword
import re
from importlib import resources

from gbdtbots.errors import UsageError
from gbdtbots.loading.discovery import ENVIRONMENTS, built_in_class, built_in_family, is_built_in, load_game

EXTENSION = """\
# {game} with features of your own, in plain Python that gbdtbots compiles. See docs/extending.md.

from {package} import {base}


class {title}({base}):
{parameters}{features}"""


def game_template(name: str, compiled: bool = False) -> str:
    """The source of a small working game, to be saved as `name`.py and edited."""
    title = _class_name(name, "Position", "Rules", "Grid")
    file = resources.files(__package__) / ("rules_template.py" if compiled else "template.py")
    return re.sub(
        "MyGame|my_game", lambda found: title if found[0] == "MyGame" else name, file.read_text("utf-8")
    )


def extension_template(name: str, env: str) -> str:
    """The source of a built-in game with one more feature, which the game's folder holds as an example."""
    game = load_game(env)
    if not (is_built_in(game) and (base := built_in_class(game))):
        raise UsageError(
            f"--extends takes a built-in game, and {game.name} is none. `gbdtbots list` names them. "
            "A game of your own takes `features` in its own class."
        )
    package = f"{ENVIRONMENTS}.{built_in_family(game)}"
    values = game.name.partition(":")[2].replace(",", ", ")
    return EXTENSION.format(
        game=game.name,
        package=package,
        base=base.__name__,
        title=_class_name(name, base.__name__),
        parameters=values and f"    def __init__(self):\n        super().__init__({values})\n\n",
        features=(resources.files(package) / "extension.txt").read_text("utf-8"),
    )


def _class_name(name: str, *taken: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.ASCII):
        raise UsageError(f"Cannot name a game '{name}'. Use letters, digits and underscores, as in my_game.")
    title = "".join(word.capitalize() for word in re.split(r"[-_]", name))
    return f"{title}Game" if keyword.iskeyword(title) or title in taken else title
