"""The players behind `balance`: one to judge a game, and those that it is measured against."""

from contextlib import suppress
from typing import NamedTuple

from gbdtbots.errors import UsageError
from gbdtbots.game import Game
from gbdtbots.play.engines import names_engine
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.play.players.varying import VaryingPlayer
from gbdtbots.roster.names import (
    PRETRAINED,
    find_bot,
    load_player,
    player_names,
    player_of,
)
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.run import UNTRAINED

RUNGS = (2, 4)
"""The levels between random play and the bot."""


class Judges(NamedTuple):
    player: Player
    baselines: list[Player]
    ladder: list[Player]
    untrained: bool = False


def judges_of(game: Game, name: str | None, limit: Limit, data: DataFolder) -> Judges:
    name = name or _default_name(game, data)
    baselines = []
    for baseline in BASELINES.values():
        with suppress(UsageError):  # it cannot play this game
            baselines.append(baseline(game, Limit()))
    ladder = [BASELINES["random"](game, Limit())]
    if names_engine(name) or name.lower() in BASELINES:
        return Judges(load_player(game, name, limit, data), baselines, ladder)
    generation, level = find_bot(game, name, data)
    ladder += [player_of(game, generation, rung, limit) for rung in RUNGS if level is None or rung < level]
    if simulations := pace_of(game).balance_simulations:
        limit = limit.or_simulations(simulations)
    player = player_of(game, generation, level, limit)
    if level is None:  # a level varies by itself
        player = VaryingPlayer(player.name, player)
    return Judges(player, baselines, ladder, untrained=generation.folder is None)


def _default_name(game: Game, data: DataFolder) -> str:
    species, names = data.default_species(game), player_names(game, data)
    champions = [name for name in (f"{species}-best", PRETRAINED, *names) if name in names]
    return next((n for n in champions if n == PRETRAINED or n.endswith("-best")), f"{species}-{UNTRAINED}")
