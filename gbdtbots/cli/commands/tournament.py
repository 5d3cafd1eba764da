"""`tournament`: a round robin, with ratings."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import ShownProgress, print_json, print_table
from gbdtbots.errors import UsageError

if TYPE_CHECKING:
    from gbdtbots.play.arena.tournament import Results

OPPONENTS_A_TABLE = 9
"""More would not fit 80 columns."""


def tournament(
    env: options.Env,
    players: Annotated[
        list[str], Argument(metavar="PLAYER...", help="Two or more: gbdt-2 gbdt-best rollout alphabeta ...")
    ],
    games: Annotated[int, Option(help="How many games each pair plays.")] = 40,
    simulations: options.Simulations = None,
    move_time: options.MoveTime = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Play every pair of players, and rate them. Results are stored and reused."""
    import msgspec

    from gbdtbots.loading.discovery import load_game
    from gbdtbots.play.arena.tournament import MAX_PLAYERS, play_tournament
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.roster.names import load_player
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.workers import Workers

    data = DataFolder(data_dir)
    if len(players) > MAX_PLAYERS:
        raise UsageError(
            f"{len(players):,} players are too many for a round robin. Name up to {MAX_PLAYERS}."
        )
    game, limit = load_game(env), Limit(simulations, move_time)
    entrants = [load_player(game, name, limit, data) for name in players]
    with closing(Workers(workers, cluster)) as pool:
        results = play_tournament(game, entrants, games, seed, data, pool, ShownProgress())
    if json:
        pairs = [
            {"first": first, "second": second} | msgspec.to_builtins(result)
            for first, second, result in results.pairings
        ]
        print_json({"players": results.standings, "pairs": pairs})
        return
    _print_standings(results, has_stakes=game.seats != 2 or tuple(game.return_range) != (-1, 1))
    _print_cross_table(results)
    played = games * len(results.pairings)
    distinct = sum(pairing.result.distinct_games for pairing in results.pairings)
    repeats = f", {distinct:,} of them distinct" if distinct < played else ""
    print(f"\n{played:,} game{'s' * (played != 1)}{repeats}. Ratings average 0.")


def _print_standings(results: "Results", has_stakes: bool) -> None:
    """Where a win may be large or small, Elo does not say who gains most, so the returns are shown too."""
    rows = (
        [
            f"{place} {standing.name}",
            f"{standing.elo:+z.0f}",
            f"{standing.elo_low:+z.0f} to {standing.elo_high:+z.0f}",
            f"{standing.score:.1%}",
            *(f"{count:,}" for count in (standing.wins, standing.draws, standing.losses)),
            *[f"{standing.return_lead:+z.3f}"] * has_stakes,
        ]
        for place, standing in enumerate(results.standings, 1)
    )
    headings = ["player", "Elo", "95% interval", "score", "wins", "draws", "losses"]
    print_table(headings + ["return\nlead"] * has_stakes, rows)


def _print_cross_table(results: "Results") -> None:
    from gbdtbots.play.arena.tournament import sides_of

    places = list(enumerate((standing.name for standing in results.standings), 1))
    against = {name: sides_of(name, results.pairings) for _, name in places}
    for start in range(0, len(places), OPPONENTS_A_TABLE):
        columns = places[start : start + OPPONENTS_A_TABLE]
        rows = (
            [
                f"{place} {name}",
                *("-" if other == name else f"{against[name][other].score:.0%}" for _, other in columns),
            ]
            for place, name in places
        )
        headings = ["player", *(str(place) for place, _ in columns)]
        print_table(headings, rows, "Each row's score against each column")
