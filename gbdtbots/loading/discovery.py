"""From the name that a user types to a game."""

import ast
import hashlib
import inspect
import pkgutil
import re
import sys
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from gbdtbots.errors import GbdtbotsError, UsageError, how_to_install, unknown
from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.features.groups import GroupedGame
from gbdtbots.game.position import Position
from gbdtbots.game.protocol import Game
from gbdtbots.game.rules import Rules
from gbdtbots.kernels.cache import source_digest
from gbdtbots.loading.adapters.faults import MisuseError, explain, guard, source_of
from gbdtbots.loading.adapters.unused import is_ours, refuse_unread
from gbdtbots.loading.bundle import Bundle, imported_names

ENVIRONMENTS = "gbdtbots.environments"
ENTRY_POINTS = "gbdtbots.games"
OPENSPIEL = "openspiel"
PREFIXED_CLASSES = "connect_four", "mnk", "quoridor", "tictactoe", OPENSPIEL
"""A class with such a name is the game `my_NAME`. Stored runs and their replays go by that, so it stays."""


def game_names() -> list[str]:
    """The built-in games and those of installed packages."""
    return sorted({*_folders(), *_installed()})


def game_descriptions() -> dict[str, str]:
    """One line about each of `game_names`. No game's code is run."""
    descriptions = {}
    for name, entry in _installed().items():
        descriptions[name] = (entry.dist and entry.dist.metadata["Summary"]) or f"From {entry.module}."
    for name, folder in _folders().items():
        docstring = ast.get_docstring(ast.parse((folder / "__init__.py").read_bytes()))
        descriptions[name] = (docstring or "").partition("\n")[0]
    return dict(sorted(descriptions.items()))


def load_game(source: str) -> Game:
    """The game called `source`: `quoridor`, `mnk:m=9,n=9,k=5`, `my_game.py` or `openspiel:othello`."""
    source = source.strip()
    family, _, parameters = source.partition(":")
    if family.lower() == OPENSPIEL:
        return _load_openspiel(parameters)
    if file := re.fullmatch(r"(.*\.py)(?::([^/\\]*))?", source, re.IGNORECASE):
        return _load_bundle(_read_file(file[1]), file[2] or "")
    return _load_named(family, parameters.lower())


@cache
def game_from_class(rules: type) -> Game:
    """A `Position`, `Rules` or `Game` class, also one from a notebook. Its runs go by the class's name."""
    if not _is_subclass(rules, (Position, Rules, Game)):
        raise UsageError(f"{rules.__name__} is no game. Derive it from gbdtbots.game.Rules or Position.")
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", rules.__name__).lower()
    name = f"my_{name}" if name in PREFIXED_CLASSES else name
    try:
        game, _ = _create(rules, name, "", rules.__module__)
    except GbdtbotsError:
        raise
    except Exception as error:
        raise explain(error, rules.__name__, rules.__module__) from error
    methods = (
        member for base in rules.__mro__ for member in vars(base).values() if inspect.isfunction(member)
    )
    sources = {source_of(method.__globals__, method.__code__.co_filename) for method in methods}
    game.name = game.source = name
    game.fingerprint = hashlib.sha256("\0".join(sorted(sources)).encode()).hexdigest()[:16]
    game._reload = game_from_class, (rules,)
    return game


def rules_text(game: Game) -> str:
    """A few lines on how the game is played: the docstring of its class, or else of its module."""
    described = _defining_class(game)
    if described.__module__.startswith("gbdtbots.loading.adapters"):
        return ""
    if not (described.__doc__ or sys.modules.get(described.__module__).__doc__):
        described = built_in_class(game) or described
    own = vars(described).get("__doc__") or ""
    module = described.__module__
    module = ".".join(module.split(".")[:3]) if module.startswith(ENVIRONMENTS) else module
    written = own and not own.startswith(f"{described.__name__}(")  # a dataclass writes its own
    return inspect.cleandoc(own if written else getattr(sys.modules.get(module), "__doc__", None) or "")


def is_built_in(game: Game) -> bool:
    """Its name does not tell, since a user's file may have any. A file that makes one is the user's game."""
    return _defining_class(game).__module__.startswith(f"{ENVIRONMENTS}.") and game.source in ("", game.name)


def built_in_class(game: Game) -> type | None:
    """The class of the built-in game that this one is, or extends."""
    bases = _defining_class(game).__mro__
    return next((base for base in bases if base.__module__.startswith(f"{ENVIRONMENTS}.")), None)


def built_in_family(game: Game) -> str:
    """That game's name without parameters, or empty."""
    return base.__module__.split(".")[2] if (base := built_in_class(game)) else ""


def built_in_game(name: str) -> Game | None:
    """For a name from a file, which must never lead to a user's code."""
    family, _, parameters = name.partition(":")
    return _load_named(family, parameters) if family in _folders() else None


def is_namesake(game: Game, built_in: bool | None) -> bool:
    """Whether something stored under the game's name is of the other game of that name.

    `built_in` is what it says of its game, or None if it does not say.
    """
    return built_in not in (None, is_built_in(game)) and game.name.partition(":")[0] in _folders()


def title_of(name: str, built_in: bool) -> str:
    """The game's name in a message that must tell namesakes apart."""
    return f"the built-in game {name}" if built_in else f"your own game {name}"


def _defining_class(game: Game) -> type:
    return getattr(game, "rules_class", type(game)) if isinstance(game, GroupedGame) else type(game)


@cache
def companion_module(game: Game, name: str) -> ModuleType | None:
    """The module `name` in a built-in game's folder, for what only some games have."""
    return folder_module(built_in_family(game), name)


def folder_module(family: str, name: str) -> ModuleType | None:
    if family in _folders() and find_spec(f"{ENVIRONMENTS}.{family}.{name}"):
        return import_module(f"{ENVIRONMENTS}.{family}.{name}")
    return None


def _folders() -> dict[str, Path]:
    roots = import_module(ENVIRONMENTS).__path__
    return {
        module.name: Path(root, module.name)
        for root in roots
        for module in pkgutil.iter_modules([root])
        if module.ispkg
    }


def _installed() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group=ENTRY_POINTS)}


def _load_openspiel(text: str) -> Game:
    try:
        from gbdtbots.loading.adapters.openspiel.game import load_openspiel
    except ModuleNotFoundError as error:
        if error.name != "pyspiel":
            raise
        raise UsageError(f"OpenSpiel is not installed. {how_to_install('openspiel')}") from None
    game = load_openspiel(text)
    game._reload = load_game, (game.source,)
    return game


def _read_file(text: str) -> Bundle:
    path = Path(text).expanduser().absolute()
    try:
        if not path.is_file():
            raise UsageError(
                f"There is no game file {path}. Check the path, or write one with: gbdtbots new {path.stem}"
            )
        return Bundle.read(path)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None


@cache
def _load_bundle(bundle: Bundle, parameters: str) -> Game:
    """Cached by content, so a process loads each version of a game once and never a stale one."""
    try:
        game, values = _create(bundle.run(), bundle.path.stem, parameters, bundle.package)
    except GbdtbotsError:
        raise
    except Exception as error:
        raise explain(error, str(bundle.path), bundle.package) from error
    if not _rules_class(game):
        guard(game, str(bundle.path), bundle.package)
    game.name = bundle.path.stem + values
    game.source = f"{bundle.path}{values}"
    game.fingerprint = bundle.fingerprint
    if family := built_in_family(game):
        game.fingerprint = hashlib.sha256(
            (game.fingerprint + _folder_fingerprint(family)).encode()
        ).hexdigest()[:16]
    game._reload = _load_bundle, (bundle, parameters)
    return game


@cache
def _load_named(typed: str, parameters: str) -> Game:
    family = typed.lower()
    if family in _folders():
        package = f"{ENVIRONMENTS}.{family}"
        game, _ = _create(import_module(package), family, parameters, package)
        game.fingerprint = _folder_fingerprint(family)
    elif entry := _installed().get(family):
        game = _load_installed(entry, parameters)
    elif Path(f"{typed}.py").is_file():
        raise UsageError(f"Unknown game '{typed}'. For the file, write {typed}.py.")
    else:
        raise unknown("game", typed, game_names(), "A .py file or openspiel:NAME also names a game.")
    game.source = game.name
    game._reload = load_game, (game.source,)
    return game


def _load_installed(entry: EntryPoint, parameters: str) -> Game:
    package = entry.module.partition(".")[0]
    try:
        game, values = _create(entry.load(), entry.name.lower(), parameters, package)
    except GbdtbotsError:
        raise
    except Exception as error:
        raise explain(error, entry.value, package) from error
    if not _rules_class(game):
        guard(game, entry.value, package)
    game.name = entry.name.lower() + values
    top = sys.modules[package]
    files = [file for folder in getattr(top, "__path__", ()) for file in sorted(Path(folder).rglob("*.py"))]
    contents = [file.read_bytes() for file in files or [Path(inspect.getfile(top))]]
    game.fingerprint = hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]
    return game


def _rules_class(game: Game) -> type | None:
    """The Position or Rules class that an adapter stands for."""
    adapted = type(game).__module__.startswith("gbdtbots.loading.adapters")
    return getattr(game, "rules_class", None) if adapted else None


def _folder_fingerprint(family: str) -> str:
    """Covers the game's folder and those of the games that it builds on."""
    folders, prefix = _folders(), ENVIRONMENTS.split(".")
    used = [family]
    for name in used:
        for file in sorted(folders[name].glob("*.py")):
            source = file.read_bytes()
            if not any(other.encode() in source for other in folders if other not in used):
                continue  # parsing every file would slow each command's start
            for module in imported_names(source, [*prefix, name]):
                if module[:2] == prefix:
                    used += [other for other in module[2:3] if other in folders and other not in used]
    return hashlib.sha256("".join(source_digest(folders[name]) for name in used).encode()).hexdigest()[:16]


def _create(maker: Any, family: str, parameters: str, package: str) -> tuple[Game, str]:
    """The game of a module, class or function, and its parameters in one spelling, such as `:size=5`."""
    if isinstance(maker, ModuleType):
        maker = getattr(maker, "create", None) or _game_class(maker, package)
    known = {} if _is_subclass(maker, Position) else inspect.signature(maker).parameters
    values = _read_parameters(family, parameters, list(known))
    changed = ",".join(
        f"{key}={values[key]}" for key in known if values.get(key, known[key].default) != known[key].default
    )
    spelling = f":{changed}" if changed else ""
    made = maker if _is_subclass(maker, Position) else _instance(maker, values)
    made = _instance(made, {}) if _is_subclass(made, Rules) else made
    # The adapters are slow to import, and a game that is written over arrays needs neither.
    if _is_subclass(made, Position):
        from gbdtbots.loading.adapters.position.game import PlainGame

        made = PlainGame(made, family + spelling, package)
    elif isinstance(made, Rules):
        from gbdtbots.loading.adapters.rules.game import RulesGame

        made = RulesGame(made, family + spelling, package)
    if isinstance(made, AdaptedGame):
        made.probe()
    elif isinstance(made, Game):
        refuse_unread(type(made))
        if any("features" in vars(base) for base in type(made).__mro__ if not is_ours(base)):
            from gbdtbots.loading.extension import add_own_features

            add_own_features(made, family + spelling, package)
    else:
        raise UsageError(
            f"create() of {family} must return a Game, or a Rules or Position class, not {made!r:.60}."
        )
    return made, spelling


def _instance(maker: Any, values: dict[str, int]) -> Any:
    if _is_subclass(maker, Rules) and inspect.isabstract(maker):
        raise MisuseError(f"{maker.__name__} lacks {', '.join(sorted(maker.__abstractmethods__))}.")
    return maker(**values)


def _is_subclass(value: Any, base: type | tuple[type, ...]) -> bool:
    return isinstance(value, type) and issubclass(value, base)


def _game_class(module: ModuleType, package: str) -> type:
    """The one game that a module defines or, failing that, imports. Base classes do not count."""
    classes = {value for value in vars(module).values() if _is_subclass(value, (Position, Rules, Game))}
    own = {found for found in classes if found.__module__ == module.__name__}
    classes = own or {found for found in classes if f"{found.__module__}.".startswith(f"{package}.")}
    leaves = [found for found in classes if not any(found in other.__mro__[1:] for other in classes)]
    if not leaves:
        raise UsageError(
            f"{module.__file__} defines no game. Derive a class from gbdtbots.game.Rules or Position; "
            "'gbdtbots new NAME' writes an example."
        )
    if len(leaves) > 1:
        names = sorted(found.__name__ for found in leaves)
        raise UsageError(
            f"{module.__file__} defines several games: {', '.join(names)}. "
            f"Choose one with a function create() that returns it."
        )
    return leaves[0]  # type: ignore[no-any-return]


def _read_parameters(family: str, text: str, known: list[str]) -> dict[str, int]:
    parameters = {}
    for item in filter(str.strip, text.split(",")):
        if not known:
            raise UsageError(f"The game {family} takes no parameters. Leave out ':{text}'.")
        found = re.fullmatch(r"\s*(\w+)\s*=\s*(-?\d{1,9})\s*", item)
        if not found:
            example = ",".join(f"{name}=N" for name in known)
            raise UsageError(f"Cannot read the game parameter '{item}'. Write {family}:{example}.")
        if found[1] not in known:
            raise unknown(f"parameter of {family}", found[1], known)
        parameters[found[1]] = int(found[2])
    return parameters
