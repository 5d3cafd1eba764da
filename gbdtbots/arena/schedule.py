"""Several matches on one pool. A short match is too small to share out, so it goes to a worker whole."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TypeVar

from gbdtbots.arena.match import CHUNK_GAMES, INTERPRETED_CHUNK_GAMES, Match
from gbdtbots.progress import Progress
from gbdtbots.store.records import MatchResult
from gbdtbots.workers import Workers

Key = TypeVar("Key")


def play_matches(
    matches: Mapping[Key, Match], label: str, workers: Workers, progress: Progress
) -> Iterator[tuple[Key, MatchResult]]:
    """Each result as it comes in. It is the one that `Match.play` gives, however the work is shared."""
    whole = [key for key, match in matches.items() if _goes_whole(match, len(matches))]
    if whole:
        with progress.task(label, sum(matches[key].games for key in whole), "games") as advance:
            for key, result in workers.run(whole, lambda key: partial(_play_here, matches[key])):
                yield key, result
                advance(matches[key].games)
    for key, match in matches.items():
        if not _goes_whole(match, len(matches)):
            yield key, match.play(workers, progress)


def _goes_whole(match: Match, matches: int) -> bool:
    """Whether there are more matches to share out than this one has chunks."""
    if match.first.one_game_at_a_time or match.second.one_game_at_a_time:
        return False
    return match.games <= matches * (CHUNK_GAMES if match.game.compiled else INTERPRETED_CHUNK_GAMES)


def _play_here(match: Match) -> MatchResult:
    return match.play(Workers(1))
