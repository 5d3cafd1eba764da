"""Play the games that measure each generation: against earlier ones, the yardstick and the baselines."""

import time
from collections.abc import Iterable
from contextlib import suppress

from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.history import opponents, yardstick
from gbdtbots.pipeline.history.measurements import (
    Measurement,
    MeasurementRecord,
    RatingMatch,
    Yardstick,
    read_measurements,
    save_measurements,
)
from gbdtbots.pipeline.history.tensorboard import write_events
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.ratings import as_rated
from gbdtbots.play.arena.schedule import play_matches
from gbdtbots.play.arena.timing import TimedMatch, TimedResult
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.records import MatchResult
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.workers import Workers

YARDSTICK = "yardstick"


def measure_run(run: Run, generations: Iterable[int], workers: Workers, progress: Progress) -> None:
    """Measure what is missing for these generations, if they are gated or untrained."""
    baselines = opponents.baselines_of(run)
    for generation in generations:
        if generation == UNTRAINED or run.gate(generation):
            plan = run.plan(max(generation, UNTRAINED + 1))
            wanted = baselines if run.under(plan).settings.arena.baseline_games else []
            try:
                _measure(run, generation, wanted, workers, progress)
            except (StaleModelError, DamagedFileError):
                progress.note(f"Generation {generation} no longer loads, so it is not measured.")
    with suppress(DamagedFileError):  # whoever needs that file reports it
        write_events(run)


def _measure(
    run: Run, generation: int, baselines: list[Player], workers: Workers, progress: Progress
) -> None:
    """All its matches share the pool at once, and are stored together."""
    started, record = time.perf_counter(), read_measurements(run, generation)
    seed, limit = derive_seed(run.seed, "baselines", generation) >> 16, opponents.measuring_limit(run)

    def player(number: int) -> Player:
        return generation_of(run, number).player(run.game, limit)

    def match(bot: Player, opponent: Player, games: int, seed: int = seed) -> Match:
        return Match(run.game, bot, opponent, games, seed, run.settings.arena.opening_plies)

    matches: dict[int | str, Match | TimedMatch] = {}
    if generation != UNTRAINED and run.settings.arena.rating_games and not record.rating_matches:
        for earlier, games in opponents.rating_games(run, generation).items():
            matches[earlier] = match(player(generation), player(earlier), games, seed + earlier)
    for baseline in baselines:
        name = baseline.name
        if name not in record.baselines and (games := opponents.games_against(run, name, generation)):
            plain = match(player(generation), baseline, games)
            matches[name] = plain if opponents.is_chosen(run, "baseline_games") else TimedMatch(plain)
    has_yardstick = baselines and generation != UNTRAINED and learner_for(run.settings).searches
    if has_yardstick and not record.yardstick and (terms := yardstick.terms_for(run, generation)):
        plain = match(player(generation), BASELINES["rollout"](run.game, Limit()), terms.games)
        matches[YARDSTICK] = TimedMatch(plain, (terms.bot_seconds, terms.rollout_seconds))
    if not matches:
        return
    results: dict[int | str, tuple[MatchResult, float]] = {}
    for key, result in play_matches(matches, f"Generation {generation}: measuring", workers, progress):
        now = time.perf_counter()
        results[key], started = (result, now - started), now
    for key, played in matches.items():
        opponent = played.second if isinstance(played, Match) else played.match.second
        _store(run, record, key, opponent, *results[key])
    save_measurements(run, generation, record)
    scores = [
        f"{as_rated(result, run.game).score:.0%} against {_opponent(run, key, result)} ({result.games} games)"
        for key in matches
        if (result := results[key][0]).games >= opponents.FEWEST_TELLING_GAMES
    ]
    if scores:
        progress.note(f"Generation {generation} scored {', '.join(scores)}.")


def _store(
    run: Run, record: MeasurementRecord, key: int | str, opponent: Player, result: MatchResult, seconds: float
) -> None:
    timed = TimedResult.of(result)
    if isinstance(key, int):
        models = run.model_checksums(key)
        record.rating_matches[key] = RatingMatch(models=models, result=result, seconds=seconds)
    elif key == YARDSTICK:
        own, rollouts = (round(side.move_simulations) for side in timed.thinking)
        odds = round(yardstick.odds_of(timed), 2)
        record.yardstick = Yardstick(
            odds=odds, simulations=own, rollout_simulations=rollouts, result=timed, seconds=seconds
        )
    else:
        record.baselines[key] = Measurement(opponent=opponent.identity or key, result=timed, seconds=seconds)


def _opponent(run: Run, key: int | str, result: MatchResult) -> str:
    if key == YARDSTICK:
        return f"rollout with {yardstick.odds_of(TimedResult.of(result)):.1f} times its time"
    return run.player_name(key) if isinstance(key, int) else key
