"""A round robin, with ratings. Each pair's result is stored, and serves any later tournament of that pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.game import Game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.ratings import Pairing, Rating, fit_ratings
from gbdtbots.play.arena.schedule import play_matches
from gbdtbots.play.players.agent import Player
from gbdtbots.progress import Progress
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.manifests import DamagedFileError, Versioned, read_manifest, write_manifest
from gbdtbots.store.records import MatchResult
from gbdtbots.workers import Workers

MAX_PLAYERS = 200


class PairRecord(Versioned, kw_only=True):
    """The file's name is a digest of all that decides the games."""

    game: str
    players: list[str]
    seed: int
    result: MatchResult


@dataclass(frozen=True)
class Standing:
    """One player's totals. Ratings average 0."""

    name: str
    elo: float
    elo_low: float
    elo_high: float
    score: float
    wins: int
    draws: int
    losses: int
    return_lead: float
    """How far its mean return lay above its opponents', in the game's own units."""


class Side(NamedTuple):
    score: float
    wins: int
    draws: int
    losses: int
    return_lead: float


@dataclass(frozen=True)
class Results:
    standings: list[Standing]
    """The highest rating first."""
    pairings: list[Pairing[str]]
    """Each pair once, in the order of their names."""


def play_tournament(
    game: Game,
    players: Sequence[Player],
    games: int,
    seed: int,
    data: DataFolder,
    workers: Workers,
    progress: Progress,
) -> Results:
    """`games` for each pair. A player that is named twice takes part once."""
    store = data.tournaments(game)
    matches = {
        (first.name, second.name): Match(game, first, second, games, seed)
        for first, second in combinations(_entrants(players, progress), 2)
    }
    results = {pair: result for pair, match in matches.items() if (result := _stored(store, match))}
    if results:
        progress.note(f"Reusing {len(results)} of {len(matches)} pairings from {store}.")
    missing = {pair: match for pair, match in matches.items() if pair not in results}
    storing = True
    for pair, result in play_matches(missing, "Tournament", workers, progress, data):
        results[pair] = result
        if storing and (path := _path(store, matches[pair])):
            try:
                write_manifest(path, PairRecord(game=game.name, players=[*pair], seed=seed, result=result))
            except GbdtbotsError:  # the runs of a read-only folder can still be rated
                progress.note(f"Cannot write in {store}, so these results will not be kept.")
                storing = False
    pairings = [Pairing(*pair, results[pair]) for pair in matches]
    ratings = fit_ratings(pairings, chance=game.has_chance)
    standings = [_standing(name, rating, pairings) for name, rating in ratings.items()]
    standings.sort(key=lambda standing: (-round(standing.elo, 3), standing.name))
    return Results(standings, pairings)


def sides_of(name: str, pairings: Sequence[Pairing[str]]) -> dict[str, Side]:
    """This player's results, by opponent."""
    sides = {}
    for first, second, result in pairings:
        lead = result.return_lead or 0.0
        if first == name:
            sides[second] = Side(result.score, result.wins, result.draws, result.losses, lead)
        elif second == name:
            sides[first] = Side(1 - result.score, result.losses, result.draws, result.wins, -lead)
    return sides


def _entrants(players: Sequence[Player], progress: Progress) -> list[Player]:
    """In the order of their names, so that a pair meets the same way however they were listed."""
    by_name: dict[str, Player] = {}
    for player in players:
        if by_name.setdefault(player.name, player) is not player:
            progress.note(f"{player.name} is named more than once, and plays once.")
    if len(by_name) < 2:
        raise UsageError("A tournament needs two different players. Add another, such as random or gbdt-1.")
    return [by_name[name] for name in sorted(by_name)]


def _standing(name: str, rating: Rating, pairings: Sequence[Pairing[str]]) -> Standing:
    results = sides_of(name, pairings).values()
    return Standing(
        name,
        *rating,
        score=sum(result.score for result in results) / len(results),
        wins=sum(result.wins for result in results),
        draws=sum(result.draws for result in results),
        losses=sum(result.losses for result in results),
        return_lead=sum(result.return_lead for result in results) / len(results),
    )


def _path(store: Path, match: Match) -> Path | None:
    """None where the same call may give other games: on a clock, or with an outside engine."""
    return store / f"pair_{match.digest}.json" if match.repeatable else None


def _stored(store: Path, match: Match) -> MatchResult | None:
    try:
        record = (path := _path(store, match)) and read_manifest(path, PairRecord)
    except DamagedFileError:
        return None  # derived, so it is simply played again
    return record.result if record else None
