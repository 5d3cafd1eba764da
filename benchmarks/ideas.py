"""What an idea is worth: bots with and without it train for equal CPU time, then play on equal clocks."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gbdtbots.environments.connect_four.game import ConnectFour
from gbdtbots.environments.quoridor.game import Quoridor
from gbdtbots.features.batch import Batch
from gbdtbots.features.groups import FeatureSet, Group
from gbdtbots.game import Codes, Game, MoveLists, States
from gbdtbots.models.bot import Models
from gbdtbots.models.forest import Scores
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.scoring import summarise
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.searching import BotPlayer, SearchAgent
from gbdtbots.seeds import derive_seed
from gbdtbots.settings.species import load_species, read_overrides
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.workers import Workers
from species import train_for

NO_GATE = [
    "arena.games=2",
    "arena.threshold=0",
    "arena.simulations=8",
    "arena.baseline_games=0",
    "arena.rating_games=0",
]
GAMES: dict[str, type[Game]] = {"connect_four": ConnectFour, "quoridor": Quoridor}


def blinded(rules: type[Game], pattern: str) -> type[Game]:
    """The features whose names hold `pattern` are always zero. They still take their time."""

    def blind(group: Group) -> Group:
        hidden = [place for place, column in enumerate(group.columns) if re.search(pattern, column.name)]

        def fill(batch: Batch, codes: Codes) -> None:
            group.fill(batch, codes)
            codes[hidden] = 0

        return group._replace(fill=fill)

    class Blinded(rules):
        def __init__(self) -> None:
            super().__init__()
            self.of_positions, self.of_moves = (
                FeatureSet([*map(blind, features.groups)], features.find_patterns)
                for features in (self.of_positions, self.of_moves)
            )

    return Blinded


class UnsolvedRaces(Quoridor):
    solve = Game.solve


class ValuingChildren(Models):
    """No policy model: a move's prior follows the value of the position that it leads to."""

    def move_scores(self, states: States, legal: MoveLists) -> Scores:
        parents = states.take(legal.owners())
        children = self.game.apply(parents, legal.moves)
        values = self.game.solve(children).values * (1.0 - 2 * self.game.movers(parents))
        unknown = np.isnan(values)
        values[unknown] = -self.values(children[unknown])
        return 8 * values


class Side(NamedTuple):
    settings: str = ""
    rules: type[Game] | None = None
    bot: type[Models] = Models


def setting(key: str, tried: Any, usual: Any) -> tuple[Side, Side]:
    return Side(f"{key}={tried}"), Side(f"{key}={usual}")


PARITY = "odd|even|parity|good|bad|seat|spare|neutral|unrefuted|contested|follow_up"
BLOCKING = "delay|worst|lead_if|lead_after|usable|detour|narrows|sealing|cutting|blockable|exposed|prevents"
SHARED = {
    "every_child": (Side(bot=ValuingChildren), Side()),
    "large_forest": (Side("value.trees=160 value.leaves=127"), Side("value.trees=120 value.leaves=63")),
    "lambda_0.7": setting("samples.td_lambda", 0.7, 0.0),
    "lambda_0.9": setting("samples.td_lambda", 0.9, 0.7),
    "even_openings": setting("self_play.opening_draws", 4, 1),
    "long_openings": setting("self_play.random_opening_plies", 14, 4),
}
IDEAS = {
    "connect_four": SHARED | {"parity": (Side(), Side(rules=blinded(ConnectFour, PARITY)))},
    "quoridor": SHARED
    | {
        "blocking": (Side(), Side(rules=blinded(Quoridor, f"{BLOCKING}|follow_up"))),
        "race": (Side(), Side(rules=UnsolvedRaces)),
    },
}
"""For each idea, the side with it and the side without."""


@dataclass(frozen=True)
class OwnRulesPlayer(BotPlayer):
    """Searches by its bot's version of the game, not the match's."""

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> SearchAgent:
        return super().agent(self.bot.game, tables, rng)


def trained(side: Side, seed: int, arguments: argparse.Namespace) -> tuple[BotPlayer, float]:
    """With the CPU seconds that it took. Sides that learn alike share a run."""
    game = (side.rules or GAMES[arguments.env])()
    overrides = read_overrides([*NO_GATE, *arguments.set, *side.settings.split()])
    recipe = derive_seed(type(game).__name__, seed, str(load_species("gbdt").settings(game, overrides)))
    run = DataFolder(arguments.data_dir / f"{recipe:x}").configure_run(game, "gbdt", seed, overrides)
    log = train_for(run, arguments.seconds)
    spent, champion = min(log[1:], key=lambda entry: abs(entry[0] - arguments.seconds))
    bot = side.bot.of(run, champion)
    return OwnRulesPlayer("bot", bot, run.settings.search, Limit(move_time_ms=arguments.move_time)), spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env", choices=IDEAS)
    parser.add_argument("ideas", nargs="*", help="all, if none is named")
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time, to train each bot")
    parser.add_argument("--move-time", type=int, default=2, help="in ms")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--games", type=int, default=200, help="for each seed")
    parser.add_argument("--set", action="append", default=[], help="a setting for both sides")
    parser.add_argument("--data-dir", type=Path, default=Path("build/ideas"))
    arguments = parser.parse_args()
    game = GAMES[arguments.env]()
    for idea in arguments.ideas or IDEAS[arguments.env]:
        outcomes, elos, seconds = [], [], []
        for seed in range(arguments.seeds):
            players, spent = zip(
                *(trained(side, seed, arguments) for side in IDEAS[arguments.env][idea]), strict=True
            )
            played = Match(game, *players, arguments.games, seed, opening_plies=4).outcomes(Workers(1))
            outcomes += played
            elos.append(round(summarise(played).elo))
            seconds.append(spent)
        result, (tried, usual) = summarise(outcomes), np.mean(seconds, axis=0)
        print(
            f"{idea:14} {result.elo:+5.0f} Elo ({result.elo_low:+.0f} to {result.elo_high:+.0f}); "
            f"by seed {elos}; trained for {tried:.0f} s against {usual:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
