"""Several matches on one pool. A short match is too small to share out, so it goes to a worker whole."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TypeVar

from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.match_log import kept_games
from gbdtbots.play.arena.timing import TimedMatch
from gbdtbots.progress import Progress
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.data_folder import USUAL_DATA, DataFolder
from gbdtbots.store.records import MatchResult
from gbdtbots.workers import Workers

Key = TypeVar("Key")


def play_matches(
    matches: Mapping[Key, Match | TimedMatch],
    label: str,
    workers: Workers,
    progress: Progress,
    data: DataFolder = USUAL_DATA,
) -> Iterator[tuple[Key, MatchResult]]:
    """Each result as it comes in. It is the one that `Match.play` gives, however the work is shared.

    If a match that cannot be repeated breaks off, its finished games are kept in `data`.
    """
    shared = {
        key: match
        for key, match in matches.items()
        if isinstance(match, Match) and not _goes_whole(match, len(matches))
    }
    if whole := [key for key in matches if key not in shared]:
        with progress.task(label, sum(matches[key].games for key in whole), "games") as advance:
            for key, result in workers.run(whole, lambda key: partial(_play_here, matches[key])):
                yield key, result
                advance(matches[key].games)
    for key, match in shared.items():
        with kept_games(match, None, data, progress) as keep:
            result = match.play(workers, progress, on_games=keep)
        yield key, result


def _goes_whole(match: Match, matches: int) -> bool:
    """Whether there are more matches to share out than this one has chunks."""
    if not match.repeatable:
        return False
    return match.games <= matches * pace_of(match.game).match_chunk_games


def _play_here(match: Match | TimedMatch) -> MatchResult:
    return match.play(Workers(1)) if isinstance(match, Match) else match.play()
