"""`balance`: a game designer's first questions."""

from contextlib import closing
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.balance_text import print_balances, print_stopped_games
from gbdtbots.cli.terminal.output import ShownProgress, print_json

MOST_GAMES = 100_000


def balance(
    envs: Annotated[
        list[str],
        Argument(metavar="ENV...", help="A game, or variants to compare: kalah.py:seeds=3 kalah.py:seeds=4"),
    ],
    player: Annotated[
        str | None, Option("--player", metavar="PLAYER", help="Who plays. Default: each game's champion.")
    ] = None,
    games: Annotated[
        int, Option(min=1, max=MOST_GAMES, help="Games from the start. The other figures scale with it.")
    ] = 200,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Find how fair a game is: each seat's score, draws, length, first moves and the weight of skill."""
    from dataclasses import asdict

    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.arena.balance import Study
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.roster.judges import judges_of
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.workers import Workers

    data = DataFolder(data_dir)
    # Every game and player is loaded first, so that a mistake in the last costs no play.
    variants = [
        (game, judges_of(game, player, Limit(simulations, move_time), data)) for game in map(load_game, envs)
    ]
    progress, found = ShownProgress(), []
    for game, judges in variants:
        if judges.untrained:
            words = "train", game.source, data.default_species(game), "--minutes", "5"
            progress.note(
                f"{judges.player.name} is untrained, so its figures for {game.name} are those of weak play. "
                f"For better ones, first run: {data.command(*words)}"
            )
    with closing(Workers(workers, cluster)) as pool:
        for game, judges in variants:
            study = Study(game, judges.player, games, seed, pool, progress)
            found.append(study.balance(judges.baselines, judges.ladder))
            if json:
                print_json(asdict(found[-1]) | {"untrained": judges.untrained})
    if not json:
        for (game, _), figures in zip(variants, found, strict=True):
            print_stopped_games(game, figures)
        print_balances(found, [judges.untrained for _, judges in variants])
