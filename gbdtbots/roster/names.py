"""From the name that a user types to a player."""

import re
from contextlib import suppress
from pathlib import Path

from gbdtbots.errors import UsageError, unknown
from gbdtbots.game import Game
from gbdtbots.loading.discovery import built_in_family, built_in_game, is_built_in
from gbdtbots.loading.signature import rules_signature
from gbdtbots.pipeline.generation import Generation, generation_of, require_playable
from gbdtbots.play.engines import engine_player, names_engine
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.play.players.levels import LEVELS, LevelPlayer
from gbdtbots.roster.packed import SUFFIX, names_packed, unpack
from gbdtbots.settings.species import load_species, species_folder, species_names
from gbdtbots.store.data_folder import USUAL_DATA, DataFolder, game_slug
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.run import UNTRAINED

PRETRAINED = "pretrained"
HUMAN = "human"


def load_player(game: Game, name: str, limit: Limit, data: DataFolder = USUAL_DATA) -> Player:
    if names_engine(name):
        return engine_player(game, name, limit)
    if name.lower() in BASELINES:
        return BASELINES[name.lower()](game, limit)
    return player_of(game, *find_bot(game, name, data), limit)


def player_of(game: Game, generation: Generation, level: int | None, limit: Limit) -> Player:
    """A level has its own limit."""
    if level is None:
        return generation.player(game, limit)
    bot = generation.player(game, Limit(LEVELS[level].simulations))
    return LevelPlayer(with_level(generation.name, level), bot, LEVELS[level])


def split_level(name: str) -> tuple[str, int | None]:
    """`pretrained@3` is `pretrained` at level 3."""
    found = re.fullmatch(r"(.+?)\s*@\s*([-+\w]*)", name)
    if not found or names_engine(name):
        return name, None
    if found[2] not in map(str, LEVELS):
        raise UsageError(
            f"There is no level '{found[2]}'. Write {with_level(found[1], min(LEVELS))} for the easiest, "
            f"up to {with_level(found[1], max(LEVELS))}."
        )
    return found[1], int(found[2])


def with_level(name: str, level: int | None) -> str:
    return name if level is None else f"{name}@{level}"


def find_generation(game: Game, name: str, data: DataFolder = USUAL_DATA) -> Generation:
    """`gbdt-6`, `gbdt-best`, `pretrained` or `friend.gbdtbot`, at whatever level."""
    return find_bot(game, name, data)[0]


def find_bot(game: Game, name: str, data: DataFolder = USUAL_DATA) -> tuple[Generation, int | None]:
    """With its level, which a packed bot may bring along."""
    name, level = split_level(name)
    if names_packed(name):
        unpacked = unpack(game, name)
        return unpacked.generation, level or unpacked.level
    return _stored_generation(game, name, data), level


def _stored_generation(game: Game, name: str, data: DataFolder) -> Generation:
    if name.lower() == PRETRAINED:
        return _pretrained(game, data)
    if name.lower() in BASELINES:
        raise UsageError(
            f"{name} has no models and no levels. "
            f"Name a generation, such as gbdt-best, gbdt-6 or {PRETRAINED}."
        )
    if name.lower() == HUMAN:
        play = data.command("play", game.source, HUMAN, f"{data.default_species(game)}-best")
        serve = data.command("serve", game.source)
        raise UsageError(f"A human can play in the terminal or the browser only. Use `{play}`, or `{serve}`.")
    found = re.fullmatch(r"(.+)-(best|\d{1,9})", name.lower())
    if not found or found[1] not in (*species_names(), *data.species_with_runs(game)):
        advice = f"A packed bot's file name ends in {SUFFIX}." if "." in name else ""
        raise unknown("player", name, player_names(game, data), advice)
    run = data.open_run(game, found[1])
    if not run.folder.exists():
        require_playable(run)
    generation = run.champion() if found[2] == "best" else int(found[2])
    if generation not in run.generations() or (found[2] == "best" and not run.folder.exists()):
        raise UsageError(
            f"There is no {name} in {run.folder}; the newest generation there is {run.generations()[-1]}. "
            f"Check --data-dir, or train it: {run.command('train', max(generation, 2))}"
        )
    return generation_of(run, generation)


def player_names(game: Game, data: DataFolder) -> list[str]:
    """Every player of this game that needs no outside program."""
    names = [*BASELINES, *([PRETRAINED] if pretrained_folder(game) else [])]
    with_runs = data.species_with_runs(game)
    for species in with_runs:
        with suppress(UsageError):  # this gbdtbots cannot use its settings
            run = data.open_run(game, species)
            names += [*map(run.player_name, run.generations()), f"{species}-best"]
    if (species := data.default_species(game)) not in with_runs:
        names.append(f"{species}-{UNTRAINED}")
    return names


def pretrained_folder(game: Game) -> Path | None:
    """A game that extends a built-in one has its bot too, unless the rules differ."""
    base = game if is_built_in(game) else built_in_game(built_in_family(game))
    if not base or not (folder := species_folder() / PRETRAINED / game_slug(base)).is_dir():
        return None
    return folder if base is game or rules_signature(base) == rules_signature(game) else None


def _pretrained(game: Game, data: DataFolder) -> Generation:
    if not (path := pretrained_folder(game)):
        species = data.default_species(game)
        raise UsageError(
            f"No pretrained bot ships for {game.name}. Train one, then name it {species}-best: "
            f"{data.command('train', game.source, species, 6)}"
        )
    folder = GenerationFolder(path, int(min(path.glob("value_model_[0-9]*.txt")).stem.rpartition("_")[2]))
    # It searches as the species does today, for as long as it did in training.
    info = folder.info("value")
    own = {"search.simulations": info.settings["search.simulations"]}
    return Generation(PRETRAINED, folder, load_species(info.species).settings(game, own))
