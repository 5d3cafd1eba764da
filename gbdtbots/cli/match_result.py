"""A match's result in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbdtbots.game import Game
    from gbdtbots.store.records import MatchResult


def print_result(game: "Game", first: str, second: str, result: "MatchResult") -> None:
    print(f"{first} against {second}: {result.wins} wins, {result.draws} draws, {result.losses} losses")
    print(f"Score {result.score:.1%} in {result.games} games, {result.distinct_games} of them distinct")
    print(f"Elo {result.elo:+.0f} (95%: {result.elo_low:+.0f} to {result.elo_high:+.0f})")
