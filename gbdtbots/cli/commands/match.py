"""`match`: two players against each other."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.match_result import print_result
from gbdtbots.cli.terminal.output import ShownProgress, print_json


def match(
    env: options.Env,
    first: options.Player,
    second: options.Player,
    games: Annotated[int, Option(help="How many games to play.")] = 100,
    opening_plies: Annotated[
        int, Option(min=0, max=100, help="Random moves that open each pair of games.")
    ] = 2,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the games to a new replay file, NAME.jsonl.gz.")
    ] = None,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Play two players against each other over paired openings, with the seats swapped."""
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.arena.match import Match
    from gbdtbots.play.arena.match_log import kept_games
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.roster.names import load_player
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.workers import Workers

    data = DataFolder(data_dir)
    game, limit = load_game(env), Limit(simulations, move_time)
    one, other = (load_player(game, name, limit, data) for name in (first, second))
    pairing, progress = Match(game, one, other, games, seed, opening_plies), ShownProgress()
    with kept_games(pairing, save, data, progress) as keep, closing(Workers(workers, cluster)) as pool:
        result = pairing.play(pool, progress, on_games=keep)
    if json:
        print_json(result)
        return
    print_result(game, one.name, other.name, result)
