"""Species files, and the `--set` overrides that go on top of them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from gbdtbots.errors import UsageError, unknown
from gbdtbots.features.groups import has_grid_features
from gbdtbots.game import Game
from gbdtbots.game.whole import all_plies
from gbdtbots.loading.discovery import OPENSPIEL, built_in_family, is_built_in
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import Settings, dotted

MAX_FILE_BYTES = 1_000_000
MAX_EXTENDS = 20


@dataclass(frozen=True)
class Species:
    name: str
    description: str
    files: tuple[tuple[Path, dict[str, Any]], ...]
    """Each file with its content, the base first."""

    def keys(self, game: Game) -> dict[str, Any]:
        """What the files say for this game. A file outranks its base, and `games` its other tables."""
        values: dict[str, Any] = {}
        for path, content in self.files:
            general = {key: content[key] for key in content.keys() - {"description", "extends", *TABLES}}
            # What a built-in species has tuned for a game is not meant for a user's game of that name.
            is_tuned = is_built_in(game) or game.name.startswith(f"{OPENSPIEL}:")
            per_game = content.get("games", {}) if is_tuned or path.parent != species_folder() else {}
            tables = [general, content.get("grid", {}) if has_grid_features(game) else {}]
            tables += [content.get("chance", {}) if game.has_chance else {}]
            tables += [content.get("solitaire", {}) if is_solitaire(game) else {}]
            tables += [content.get(pace_of(game).species_table or "", {})]
            if game.has_hidden_information:
                tables += [content.get("hidden", {})]
                tables += [{} if game.is_duel or all_plies(game) else content.get("hidden_seats", {})]
            tables += [content.get("games", {}).get(built_in_family(game), {})]
            tables += [per_game.get(name.lower(), {}) for name in (game.name.partition(":")[0], game.name)]
            for table in tables:
                values.update(dotted(table))
            Settings.from_keys(values, f"in {path}")
        return values

    def own_keys(self, game: Game) -> dict[str, Any]:
        """What the user's files say, without the built-in species that they extend."""
        own = tuple(file for file in self.files if file[0].parent != species_folder())
        return replace(self, files=own).keys(game)

    def settings(self, game: Game, overrides: dict[str, Any] | None = None) -> Settings:
        return Settings.from_keys(self.keys(game) | (overrides or {}), "given with --set")


TABLES = ("games", "interpreted", "grid", "chance", "solitaire", "hidden", "hidden_seats")


def is_solitaire(game: Game) -> bool:
    return game.seats == 1 and game.has_chance


def species_folder() -> Path:
    return Path(import_module("gbdtbots.species").__path__[0])


def species_names() -> list[str]:
    return sorted(path.stem for path in species_folder().glob("*.toml"))


def is_species_file(source: str) -> bool:
    return source.lower().endswith(".toml")


def species_name(source: str) -> str:
    """What a species is called in a run's folder and in a player's name."""
    name = Path(source).stem if is_species_file(source) else source
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise UsageError(f"'{name}' cannot name a species. Use letters, digits and underscores.")
    return name.lower()


def load_species(source: str) -> Species:
    """A built-in species by name, or a TOML file by path."""
    files: list[tuple[Path, dict[str, Any]]] = []
    base: str | None = source
    while base is not None:
        path = _find(base, files[0][0].parent if files else Path())
        if len(files) == MAX_EXTENDS:
            raise UsageError(f"{source} extends itself, or more than {MAX_EXTENDS} files. Mend `extends`.")
        files.insert(0, (path, _read(path)))
        base = files[0][1].get("extends")
    return Species(species_name(source), files[-1][1].get("description", ""), tuple(files))


def _find(source: str, folder: Path) -> Path:
    if is_species_file(source):
        return folder / source
    if source.lower() not in species_names():
        raise unknown("species", source, species_names(), "A path to a .toml file works too.")
    return species_folder() / f"{source.lower()}.toml"


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UsageError(f"{path} is too large for a species file. The limit is 1 MB.")
        text = path.read_text(encoding="utf-8-sig")
        content = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"Cannot open the species file {path}: {error.strerror}. Check the path.") from None
    except tomllib.TOMLDecodeError as error:
        # Quoted with escapes, the line shows up a no-break space or a curly quote.
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        raise UsageError(f"Cannot read {path}: {error}: {line[:80]!a}. A species file is TOML.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Cannot read {path}: {error}. A species file is TOML, saved as UTF-8.") from None
    for key in ("description", "extends"):
        if not isinstance(content.get(key, ""), str):
            raise UsageError(f'In {path}, `{key}` must be text, as in {key} = "gbdt".')
    games = content.get("games", {})
    tables = [content.get(name, {}) for name in TABLES if name != "games"]
    tables += [*(games.values() if isinstance(games, dict) else [games])]
    if not all(isinstance(table, dict) for table in tables):
        raise UsageError(
            f"In {path}, [interpreted], [grid], [chance], [solitaire], [hidden], [hidden_seats] and each "
            "[games.NAME] must be a table of settings. The number of games is `games` under [self_play]."
        )
    for table in tables:  # a slip in another game's table should not wait for that game
        Settings.from_keys(dict(dotted(table)), f"in {path}")
    content["games"] = {name.lower(): table for name, table in games.items()}
    return content


def read_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as dotted keys. A value is read as TOML, or else as bare text."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UsageError(f"Cannot read --set {assignment}. Write KEY=VALUE, as in self_play.games=200.")
        try:
            overrides[key.lower()] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            overrides[key.lower()] = text
    return overrides
