"""Play the games that measure each generation: against earlier ones, the yardstick and the baselines."""

import time
from collections.abc import Iterable
from contextlib import suppress

from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.history import opponents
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
from gbdtbots.play.arena.schedule import play_matches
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

    def player(number: int, limit: Limit = limit) -> Player:
        return generation_of(run, number).player(run.game, limit)

    def match(bot: Player, opponent: Player, games: int, seed: int = seed) -> Match:
        return Match(run.game, bot, opponent, games, seed, run.settings.arena.opening_plies)

    matches: dict[int | str, Match] = {}
    if generation != UNTRAINED and run.settings.arena.rating_games and not record.rating_matches:
        for earlier, games in opponents.rating_games(run, generation).items():
            matches[earlier] = match(player(generation), player(earlier), games, seed + earlier)
    for baseline in baselines:
        if baseline.name not in record.baselines:
            games = opponents.games_against(run, baseline.name, generation)
            matches[baseline.name] = match(player(generation), baseline, games)
    terms = None
    searches = learner_for(run.settings).searches
    has_yardstick = searches and any(baseline.name == "rollout" for baseline in baselines)
    if generation != UNTRAINED and has_yardstick and not record.yardstick:
        terms = opponents.yardstick_terms(run, generation)
        rollout = BASELINES["rollout"](run.game, Limit(terms.rollout_simulations))
        matches[YARDSTICK] = match(player(generation, Limit(terms.simulations)), rollout, terms.games)
    if not matches:
        return
    results: dict[int | str, tuple[MatchResult, float]] = {}
    for key, result in play_matches(matches, f"Generation {generation}: measuring", workers, progress):
        now = time.perf_counter()
        results[key], started = (result, now - started), now
    tallies = [_note(run, record, key, matches[key], *results[key], terms) for key in matches]
    save_measurements(run, generation, record)
    progress.note(f"Generation {generation} against {', '.join(tallies)}.")


def _note(
    run: Run,
    record: MeasurementRecord,
    key: int | str,
    match: Match,
    result: MatchResult,
    seconds: float,
    terms: opponents.YardstickTerms | None,
) -> str:
    """Put a result in its place in the record, and say it in a few words."""
    name = match.second.name
    if isinstance(key, int):
        models = run.model_checksums(key)
        record.rating_matches[key] = RatingMatch(models=models, result=result, seconds=seconds)
    elif key == YARDSTICK and terms:
        name += f" at {terms.odds:.0f}x the cost"
        record.yardstick = Yardstick(
            odds=terms.odds,
            simulations=terms.simulations,
            rollout_simulations=terms.rollout_simulations,
            result=result,
            seconds=seconds,
        )
    else:
        record.baselines[key] = Measurement(
            opponent=match.second.identity or key, result=result, seconds=seconds
        )
    return f"{name} +{result.wins} ={result.draws} -{result.losses}"
